import { groupOf, type Resource } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import { valueAt, type Wire } from '../../wire.ts';
import { mergeFields } from './merge-patch.ts';
import { NeedsServer } from './needs-server.ts';

const REPLACE = Symbol('replace');
const BY_VALUE = Symbol('by value');
type Strategy = string | typeof REPLACE | typeof BY_VALUE;

const POD_SPEC = String.raw`^(spec\.jobTemplate\.)?(spec\.template\.)?spec\.`;
const CONTAINER = String.raw`${POD_SPEC}(containers|initContainers)\.`;
const WORKLOAD_GROUPS = ['', 'apps', 'batch', 'policy'];

// How a list merges is in the server's schema. These are the lists that operators commonly patch.
const METADATA_LISTS: [RegExp, Strategy][] = [
  [/^metadata\.finalizers$/, BY_VALUE],
  [/^metadata\.ownerReferences$/, 'uid'],
];
const WORKLOAD_LISTS: [RegExp, Strategy][] = [
  [/^status\.conditions$/, 'type'],
  [/^spec\.taints$/, REPLACE],
  [new RegExp(`${POD_SPEC}(containers|initContainers|volumes|imagePullSecrets)$`), 'name'],
  [new RegExp(`${POD_SPEC}tolerations$`), REPLACE],
  [new RegExp(`${CONTAINER}env$`), 'name'],
  [new RegExp(`${CONTAINER}volumeMounts$`), 'mountPath'],
  [new RegExp(`${CONTAINER}(command|args|envFrom)$`), REPLACE],
];

function strategyOf({ apiVersion }: Resource, path: string): Strategy | undefined {
  const lists = WORKLOAD_GROUPS.includes(groupOf(apiVersion))
    ? [...METADATA_LISTS, ...WORKLOAD_LISTS]
    : METADATA_LISTS;
  return lists.find(([pattern]) => pattern.test(path))?.[1];
}

/** The fields that identify an entry of a well-known list: none if its value does. */
export function knownListKey(resource: Resource, path: string): string[] | undefined {
  const strategy = strategyOf(resource, path);
  if (strategy === BY_VALUE) return [];
  return typeof strategy === 'string' ? [strategy] : undefined;
}

/** Applies a strategic merge patch. Throws `NeedsServer` for a list or a directive that it does not know. */
export function strategicPatch(resource: Resource, object: Wire, body: Wire): Wire {
  function merge(current: unknown, patch: unknown, path: string): unknown {
    if (Array.isArray(patch)) return mergeList(Array.isArray(current) ? current : [], patch, path);
    if (!isRecord(patch)) return patch;
    const directive = Object.keys(patch).find((key) => key.startsWith('$'));
    if (directive) throw new NeedsServer(`the strategic patch uses ${quote(directive)}`);
    // The one map that is replaced whole.
    const isAtomic = resource.kind === 'PodDisruptionBudget' && path === 'spec.selector';
    return mergeFields(isAtomic ? {} : current, patch, (old, value, key) =>
      merge(old, value, path ? `${path}.${key}` : key),
    );
  }

  function mergeList(current: unknown[], patch: unknown[], path: string): unknown[] {
    const strategy = strategyOf(resource, path);
    if (strategy === undefined && current.length > 0) {
      throw new NeedsServer(`only the server's schema says how ${quote(path)} merges`);
    }
    if (strategy === undefined || strategy === REPLACE)
      return patch.map((entry) => merge(undefined, entry, path));
    const idOf = (entry: unknown): unknown => (strategy === BY_VALUE ? entry : valueAt(entry, strategy));
    const untouched = new Map(current.map((entry) => [idOf(entry), entry]));
    const isUnique = untouched.size === current.length && new Set(patch.map(idOf)).size === patch.length;
    if (!isUnique || patch.some((entry) => idOf(entry) === undefined)) {
      throw new NeedsServer(`entries of ${quote(path)} lack their key or share it`);
    }
    const positions = new Map(current.map((entry, index) => [idOf(entry), index]));
    const touched = patch.flatMap((entry) => {
      const old = untouched.get(idOf(entry));
      untouched.delete(idOf(entry));
      return valueAt(entry, '$patch') === 'delete' ? [] : [merge(old, entry, path)];
    });
    return interleave([...untouched.values()], touched, (entry) => positions.get(idOf(entry)) ?? -1);
  }

  return merge(object, body, '') as Wire;
}

/** The server's order: patched entries keep the patch's, and an untouched one stays before those that it preceded. */
function interleave(
  untouched: unknown[],
  touched: unknown[],
  positionOf: (entry: unknown) => number,
): unknown[] {
  const merged: unknown[] = [];
  let next = 0;
  for (const entry of touched) {
    while (next < untouched.length && positionOf(untouched[next]) < positionOf(entry))
      merged.push(untouched[next++]);
    merged.push(entry);
  }
  return [...merged, ...untouched.slice(next)];
}
