import { quote } from '../errors/text.ts';
import { isSameJson } from '../objects/deep-json.ts';
import { isRecord } from '../objects/json.ts';
import { fieldOf, type JsonSchema, MAX_SCHEMA_DEPTH } from './json-schema.ts';

/** One way in which a schema takes less than another. */
export interface SchemaChange {
  code:
    | 'field-removed'
    | 'type-changed'
    | 'newly-required'
    | 'tightened'
    | 'default-changed'
    | 'merge-changed';
  path: string;
  /** Continues a sentence that starts with the path. */
  change: string;
}

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const BOUNDS = ['Length', 'Items', 'Properties', 'imum'];
// Whether another one of these takes less cannot be decided, so each new one counts.
const OPAQUE = ['pattern', 'format', 'multipleOf', 'anyOf', 'oneOf', 'not'];

/** What `next` drops or refuses of the values that `old` holds. */
export function compareSchemas(old: JsonSchema, next: JsonSchema): SchemaChange[] {
  const changes: SchemaChange[] = [];

  function visit(before: JsonSchema, after: JsonSchema | undefined, path: string, depth: number): void {
    if (depth > 2 * MAX_SCHEMA_DEPTH)
      throw new RangeError(`The schema is nested more than ${2 * MAX_SCHEMA_DEPTH} levels deep.`);
    const report = (code: SchemaChange['code'], change: string, step = ''): void =>
      void changes.push({ code, path: path + step || '.', change });
    if (!after) return report('field-removed', 'is removed');
    if (!holdsType(after, before))
      return report('type-changed', `changes from ${typeName(before)} to ${typeName(after)}`);
    if (before.nullable && !after.nullable) report('type-changed', 'can no longer be null');
    for (const check of newChecks(before, after)) report('tightened', `gains ${check}`);
    if (!isSameJson(before.default, after.default)) report('default-changed', 'gets another default');
    if (mergeRule(before) !== mergeRule(after))
      report('merge-changed', 'is merged differently by server-side apply');
    for (const name of after.required ?? []) {
      if (!before.required?.includes(name) && fieldOf(after, name)?.default === undefined)
        report('newly-required', 'becomes required', `.${name}`);
    }

    const child = (field: JsonSchema, other: JsonSchema | undefined, step: string): void => {
      if (other ?? !after[KEEPS_UNKNOWN]) visit(field, other, path + step, depth + 1);
    };
    for (const [name, field] of Object.entries(before.properties ?? {})) {
      // The API server keeps these three, whatever the schema says.
      const isEnvelope = depth === 0 && /^(apiVersion|kind|metadata)$/.test(name);
      if (!isEnvelope || fieldOf(after, name)) child(field, fieldOf(after, name), `.${name}`);
    }
    if (before.items) child(before.items, after.items, '[]');
    const others = othersOf(before);
    if (!others) return;
    if (!after[KEEPS_UNKNOWN]) child(others, othersOf(after), '.*');
    // A field that gets a schema may hold any of the other values already.
    for (const [name, field] of Object.entries(after.properties ?? {})) {
      if (Object.hasOwn(before.properties ?? {}, name)) continue;
      if (others.type) child(others, field, `.${name}`);
      else if (field.properties && !field[KEEPS_UNKNOWN]) report('field-removed', 'is removed', `.${name}.*`);
      else report('tightened', 'gains a schema', `.${name}`);
    }
  }

  visit(old, next, '', 0);
  return changes;
}

/** The schema of the fields that have no name in it. */
function othersOf(node: JsonSchema): JsonSchema | undefined {
  if (typeof node.additionalProperties === 'object') return node.additionalProperties;
  return node.additionalProperties === true || node[KEEPS_UNKNOWN] ? { [KEEPS_UNKNOWN]: true } : undefined;
}

function typeName(node: JsonSchema): string {
  return node['x-kubernetes-int-or-string'] ? 'integer or string' : String(node.type ?? 'any value');
}

function holdsType(after: JsonSchema, before: JsonSchema): boolean {
  const [from, to] = [typeName(before), typeName(after)];
  if (from === to || to === 'any value') return true;
  return (
    (to === 'number' && from === 'integer') || (to === 'integer or string' && /^(integer|string)$/.test(from))
  );
}

function mergeRule(node: JsonSchema): string {
  if (node.type !== 'array') return JSON.stringify(node['x-kubernetes-map-type'] ?? 'granular');
  return JSON.stringify([node['x-kubernetes-list-type'] ?? 'atomic', node['x-kubernetes-list-map-keys']]);
}

function newChecks(before: JsonSchema, after: JsonSchema): string[] {
  const checks: string[] = [];
  for (const [prefix, direction] of [
    ['min', 1],
    ['max', -1],
  ] as const) {
    for (const keyword of BOUNDS.map((suffix) => prefix + suffix)) {
      const flag = keyword.endsWith('imum') ? `exclusiveM${keyword.slice(1)}` : '';
      const loosest = prefix === 'min' && !flag ? 0 : -direction * Infinity;
      const [old, bound] = [Number(before[keyword] ?? loosest), Number(after[keyword] ?? loosest)];
      if (direction * bound > direction * old || (bound === old && after[flag] && !before[flag]))
        checks.push(`${after[flag] ? flag : keyword} ${bound}`);
    }
  }
  // A nullable field's enum is in its allOf.
  const [old, allowed] = [before, after].map(
    (node) => node.enum ?? node.allOf?.find((part) => part.enum)?.enum,
  );
  const texts = new Set(allowed?.map((value) => JSON.stringify(value)));
  const dropped = old?.map((value) => JSON.stringify(value)).find((text) => !texts.has(text));
  if (allowed && (!old || dropped)) checks.push(dropped ? `an enum without ${dropped}` : 'an enum');
  for (const keyword of OPAQUE) {
    if (after[keyword] !== undefined && !isSameJson(before[keyword], after[keyword]))
      checks.push(`a new ${keyword}`);
  }
  const parts = new Set(before.allOf?.map(canonical));
  if (after.allOf?.some((part) => !part.enum && !parts.has(canonical(part)))) checks.push('a new allOf');
  const rulesOf = (node: JsonSchema): string[] =>
    (node['x-kubernetes-validations'] ?? []).map((entry) => (entry as { rule: string }).rule);
  const rules = new Set(rulesOf(before));
  for (const rule of rulesOf(after)) if (!rules.has(rule)) checks.push(`the rule ${quote(rule)}`);
  return checks;
}

/** The API server returns keywords in an order of its own. */
function canonical(node: JsonSchema): string {
  return JSON.stringify(node, (_key, value: unknown) =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)))
      : value,
  );
}
