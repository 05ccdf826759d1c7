import { isRecord } from '@keelson/core/toolkit';
import { type IsStable, labelOf } from './fault-plan.ts';
import { ANY_NAMESPACE } from './footprint.ts';
import type { Snapshot } from './snapshot.ts';

/** The annotation that is written to an object to cause a real conflict. */
export const CONFLICT_ANNOTATION = 'testenv.keelson.dev/conflict';

/** The label of what `observe` returned. */
export const OBSERVED = 'observe()';

/** The values at each path. A path has several where objects share a label or items share a list. */
export type Fields = Map<string, string[]>;

/** Objects by label, such as `configmaps/web`. All those of a kind with generated names share the label `pods/*`. */
export type State = Map<string, { count: number; fields: Fields }>;

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
const NAME = /[a-z0-9]([a-z0-9.-]*[a-z0-9])?/g;

const IGNORED_KEYS = new Set([
  'managedFields',
  'resourceVersion',
  'generation',
  'observedGeneration',
  'deployment.kubernetes.io/revision',
  CONFLICT_ANNOTATION,
]);
// A list item has these and a single object does not; the label has the name; the scheduler picks among equal nodes.
const IGNORED_PATHS = new Set(['apiVersion', 'kind', 'metadata.name', 'spec.nodeName']);

/** Flattens a snapshot, without what differs from run to run by nature. */
export function stateOf(snapshot: Snapshot, isStable: IsStable): State {
  const { namespace } = snapshot;
  const state: State = new Map();
  if (snapshot.observed !== undefined) {
    const fields: Fields = new Map();
    flattenInOrder(snapshot.observed, '', fields, namespace);
    state.set(OBSERVED, { count: 1, fields });
  }
  const generated = new Set<string>();
  const labelled = snapshot.objects.map(({ plural, object }) => {
    const name = object.metadata?.name ?? '';
    const label = labelOf(plural, name, namespace);
    if (!isStable(label)) generated.add(name);
    return { label: isStable(label) ? label : `${plural}/*`, object };
  });
  const scrub = (text: string): string =>
    text
      .replace(NAME, (name) => (generated.has(name) ? '*' : name))
      .replaceAll(namespace, ANY_NAMESPACE)
      .replace(UID, '<uid>')
      .replace(TIME, '<time>');

  for (const { label, object } of labelled) {
    const group = state.get(label) ?? { count: 0, fields: new Map() };
    state.set(label, group);
    group.count++;
    flattenObject(object, '', group.fields, scrub);
    // The numbers depend on history. Whether the status has caught up does not.
    const observed = (object as { status?: { observedGeneration?: number } }).status?.observedGeneration;
    if (observed === undefined) continue;
    add(
      group.fields,
      'status.observedGeneration',
      observed === object.metadata?.generation ? 'current' : 'outdated',
    );
  }
  return state;
}

/** The order of a list can depend on history, so items go by their type or name, or else count as a set. */
function flattenObject(value: unknown, path: string, fields: Fields, scrub: (text: string) => string): void {
  if (value === null || IGNORED_PATHS.has(path)) return;
  if (Array.isArray(value)) {
    for (const item of value as unknown[]) {
      const key = isRecord(item) ? (item['name'] ?? item['type']) : undefined;
      flattenObject(item, `${path}[${typeof key === 'string' ? scrub(key) : ''}]`, fields, scrub);
    }
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (!IGNORED_KEYS.has(key)) flattenObject(item, childPath(path, scrub(key)), fields, scrub);
    }
  } else add(fields, path, JSON.stringify(typeof value === 'string' ? scrub(value) : value));
}

function flattenInOrder(value: unknown, path: string, fields: Fields, namespace: string): void {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const scrub = (text: string): string => text.replaceAll(namespace, ANY_NAMESPACE);
  if (entries.length === 0 && value !== undefined) add(fields, path, scrub(JSON.stringify(value)));
  for (const [key, item] of entries) {
    flattenInOrder(
      item,
      Array.isArray(value) ? `${path}[${key}]` : childPath(path, scrub(key)),
      fields,
      namespace,
    );
  }
}

function childPath(path: string, key: string): string {
  if (!/^[\w-]+$/.test(key)) return `${path}[${key}]`;
  return path ? `${path}.${key}` : key;
}

export function parentPath(path: string): string {
  return path.replace(/(\[[^[]*\]|\.?[\w-]+)$/, '');
}

function add(fields: Fields, path: string, value: string): void {
  const values = fields.get(path);
  if (values) values.push(value);
  else fields.set(path, [value]);
}
