// A field set is the `fieldsV1` of an entry of `metadata.managedFields`. Its keys are `f:name` for a field,
// `k:{"name":"web"}` for a list entry with that key, `v:"text"` for a list entry with that value, and `.` for the
// value itself. A set with no keys stands for a whole value.
import { isRecord } from '@keelson/core/toolkit';
import { listAt, recordAt, textAt, valueAt, type Wire } from './wire.ts';

/** The entries of `managedFields` for the object itself, without those of its subresources. */
export function entriesOf(object: Wire, manager: string, operation: 'Apply' | 'Update'): Wire[] {
  return listAt(object, 'metadata', 'managedFields')
    .filter(isRecord)
    .filter((entry) => entry['manager'] === manager && entry['operation'] === operation)
    .filter((entry) => !textAt(entry, 'subresource'));
}

/** The fields that a manager has applied, if the object says. */
export function appliedFieldsOf(object: Wire, manager: string): Wire | undefined {
  const [entry] = entriesOf(object, manager, 'Apply');
  return entry && recordAt(entry, 'fieldsV1');
}

export function unionOf(sets: readonly Wire[]): Wire {
  const keys = new Set(sets.flatMap((set) => Object.keys(set)));
  return Object.fromEntries(
    [...keys].map((key) => [key, unionOf(sets.map((set) => valueAt(set, key)).filter(isRecord))]),
  );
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
  if (Object.keys(set).length === 0) return value;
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
  return owned.length < Object.keys(set).filter((key) => key !== '.').length ? value : owned;
}

function toGoJson(value: unknown): string {
  return JSON.stringify(value).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
}
