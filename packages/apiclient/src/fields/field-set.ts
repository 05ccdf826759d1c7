// A field set is the `fieldsV1` of an entry of `metadata.managedFields`. Its keys are `f:name` for a field,
// `k:{"name":"web"}` for a list entry with that key, `v:"text"` for a list entry with that value, and `.` for the
// value itself. A set with no keys stands for a whole value.
import { isRecord } from '@keelson/core/toolkit';
import { recordAt, valueAt, type Wire } from '../wire.ts';

/** `undefined` is the empty set. */
export type FieldSet = Wire | undefined;

export function isWhole(set: Wire): boolean {
  return Object.keys(set).length === 0;
}

/** True if the set holds the value itself, and not only parts of it. */
export function isMember(set: FieldSet): boolean {
  return set !== undefined && (isWhole(set) || '.' in set);
}

export function setOf(holdsValue: boolean, parts: readonly (readonly [string, FieldSet])[]): FieldSet {
  const held = parts.filter(([, part]) => part !== undefined);
  if (held.length === 0) return holdsValue ? {} : undefined;
  return Object.fromEntries(holdsValue ? [['.', {}], ...held] : held) as Wire;
}

export function unionOf(sets: readonly FieldSet[]): FieldSet {
  return sets.reduce((a, b) => combine(a, b, (inA, inB) => inA || inB), undefined);
}

export function intersectionOf(a: FieldSet, b: FieldSet): FieldSet {
  return combine(a, b, (inA, inB) => inA && inB);
}

export function differenceOf(a: FieldSet, b: FieldSet): FieldSet {
  return combine(a, b, (inA, inB) => inA && !inB);
}

/** The part of a set that lies in or below the whole values of `scope`. */
export function within(set: FieldSet, scope: Wire): FieldSet {
  if (!set || isWhole(scope)) return set;
  return setOf(
    false,
    partsOf(scope).map((key) => [key, within(partOf(set, key), recordAt(scope, key))]),
  );
}

/** Each value of the set as a path, such as `.spec.containers[{"name":"web"}].image`. */
export function pathsIn(set: FieldSet, path = ''): string[] {
  const step = (key: string): string => (key.startsWith('f:') ? `.${key.slice(2)}` : `[${key.slice(2)}]`);
  return [
    ...(isMember(set) ? [path] : []),
    ...partsOf(set).flatMap((key) => pathsIn(partOf(set, key), path + step(key))),
  ];
}

function combine(a: FieldSet, b: FieldSet, keeps: (inA: boolean, inB: boolean) => boolean): FieldSet {
  if (!a || !b) return keeps(Boolean(a), Boolean(b)) ? (a ?? b) : undefined;
  const keys = new Set([...partsOf(a), ...partsOf(b)]);
  const parts = [...keys].map((key) => [key, combine(partOf(a, key), partOf(b, key), keeps)] as const);
  return setOf(keeps(isMember(a), isMember(b)), parts);
}

function partsOf(set: FieldSet): string[] {
  return Object.keys(set ?? {}).filter((key) => key !== '.');
}

function partOf(set: FieldSet, key: string): FieldSet {
  return valueAt(set, key) as FieldSet;
}

/** The fields that identify an entry of this list: none if its value does, `undefined` if the set does not say. */
export function listKeyOf(set: Wire): string[] | undefined {
  const member = Object.keys(set).find((key) => /^[kv]:/.test(key));
  if (member === undefined) return undefined;
  return member.startsWith('v:') ? [] : Object.keys(JSON.parse(member.slice(2)) as Wire);
}

/** The key under which a field set holds a list entry. */
export function memberOf(entry: unknown, listKey: readonly string[]): string {
  if (listKey.length === 0) return `v:${toGoJson(entry)}`;
  // A port's protocol is the one built-in key that has a default.
  const fields = listKey.map((name) => [name, valueAt(entry, name) ?? (name === 'protocol' ? 'TCP' : null)]);
  return `k:${toGoJson(Object.fromEntries(fields))}`;
}

/** The part of a value that the set covers. List entries keep their order. */
export function extract(value: unknown, set: Wire): unknown {
  if (isWhole(set)) return value;
  if (isRecord(value)) {
    const names = Object.keys(set).flatMap((key) => (key.startsWith('f:') ? [key.slice(2)] : []));
    return Object.fromEntries(
      names.map((name) => [name, extract(valueAt(value, name), recordAt(set, `f:${name}`))]),
    );
  }
  const listKey = listKeyOf(set);
  if (!Array.isArray(value) || !listKey) return value;
  const owned = value.flatMap((entry) => {
    const member = valueAt(set, memberOf(entry, listKey));
    return isRecord(member) ? [extract(entry, member)] : [];
  });
  // If an entry was not found, its key may be spelled in another way, so no entry can be ruled out.
  return owned.length < partsOf(set).length ? value : owned;
}

function toGoJson(value: unknown): string {
  return JSON.stringify(value).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
}
