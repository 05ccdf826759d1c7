import { quote } from '@keelson/core/toolkit';
import { UNSUPPORTED } from './json-schema.ts';
import { podTemplate, resourceRequirements } from './kubernetes-types.ts';
import { traceable } from './zod-markers.ts';

/** A CEL expression that the API server evaluates on each write. */
export interface Rule {
  /** Such as `self.min <= self.max`. A rule that names `oldSelf` runs only on updates. */
  rule: string;
  message?: string | undefined;
  messageExpression?: string | undefined;
  /** The field to blame, such as `.min`. */
  fieldPath?: string | undefined;
  reason?:
    | 'FieldValueInvalid'
    | 'FieldValueForbidden'
    | 'FieldValueRequired'
    | 'FieldValueDuplicate'
    | undefined;
  optionalOldSelf?: boolean | undefined;
}

/** Metadata for one field. Pass it to zod's `.meta()` or Valibot's `v.metadata()`. */
export type Marker = Record<`x-${string}`, unknown>;

export const IMMUTABLE = 'x-keelson-immutable';
export const RULE_PREFIX = 'x-keelson-rule:';

/**
 * The field cannot be changed, added or removed after the object is created. In `status` it can be set once.
 *
 * @example
 * engine: z.enum(['postgres', 'mysql']).meta(immutable())
 */
export function immutable(): Marker {
  return traceable({ [IMMUTABLE]: true });
}

/**
 * Adds a CEL rule to a field. Only the API server evaluates it.
 *
 * @example
 * z.object({ min: z.int(), max: z.int() }).meta(rule('self.min <= self.max', 'min must not exceed max'))
 */
export function rule(expression: string, message?: string | Omit<Rule, 'rule'>): Marker {
  if (typeof expression !== 'string' || !expression.trim()) {
    throw new TypeError(`rule() needs a CEL expression such as "self > 0", but got ${quote(expression)}.`);
  }
  const details = typeof message === 'string' ? { message } : message;
  if (/[\r\n]/.test(details?.message ?? expression.trim())) {
    throw new TypeError(`The rule ${quote(expression)} needs a message of one line.`);
  }
  // Libraries merge metadata by key, so each rule needs a key of its own.
  return traceable({ [RULE_PREFIX + expression]: { ...details, rule: expression } });
}

/**
 * Identifies a list's items by these fields. Duplicates are refused, and server-side apply merges item by item.
 * With no fields, the list is a set of scalars.
 *
 * @example
 * users: z.array(z.object({ name: z.string() })).meta(listKeys('name'))
 */
export function listKeys(...fields: string[]): Marker {
  return fields.length > 0
    ? { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': fields }
    : { 'x-kubernetes-list-type': 'set' };
}

// Given `.meta(immutable)`, zod copies the function's own properties, so `crdFor` finds this one and refuses.
for (const [name, marker] of Object.entries({
  immutable,
  rule,
  listKeys,
  podTemplate,
  resourceRequirements,
})) {
  Object.assign(marker, { [UNSUPPORTED]: `its marker is not called. Write ${name}()` });
}
