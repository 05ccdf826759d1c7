import { isRecord, isSameJson } from '@keelson/core/toolkit';
import type { Kind } from '../identity.ts';
import { serverMetadataOf, type Wire, withFields, withMetadata } from '../wire.ts';
import { type FieldSet, memberOf, setOf } from './field-set.ts';
import { entriesOf, ownedBy } from './managed-fields.ts';
import { descend, isAtomicMap, listKeyAt, type Place } from './place.ts';

/** The fields of an object, beside those of its earlier state. */
interface Comparison {
  /** All that it has, with each map and list that holds them, as the server records a create. */
  present: FieldSet;
  /** The same without those maps and lists, as the server records an apply. */
  named: FieldSet;
  /** Those that are new, or have another value. */
  changed: FieldSet;
}

/** Lists and maps are taken apart as the `managedFields` of `before` show. */
export function compareFields(kind: Kind, before: Wire, after: Wire): Comparison {
  const root = { kind, path: '', mine: undefined, others: ownedBy(entriesOf(before)) };
  return compare(ownable(before), ownable(after), root, false);
}

function compare(before: unknown, after: unknown, place: Place, isEntry: boolean): Comparison {
  const [old, next] = [before, after].map((value) => membersOf(value, place, before));
  if (!next) return { present: {}, named: {}, changed: isSameJson(before, after) ? undefined : {} };
  const parts = [...next].map(([member, value]) => ({
    member,
    ...compare(old?.get(member), value, descend(place, member), Array.isArray(after)),
  }));
  const collect = (part: keyof Comparison, isMember: boolean): FieldSet =>
    setOf(
      isMember,
      parts.map((one) => [one.member, one[part]]),
    );
  const isInner = place.path !== '' && place.path !== 'metadata';
  return {
    present: collect('present', isInner),
    named: collect('named', isEntry || (isInner && parts.length === 0)),
    changed: collect('changed', isInner && !old),
  };
}

/** `undefined` for a value that is owned whole. */
function membersOf(value: unknown, place: Place, before: unknown): Map<string, unknown> | undefined {
  if (Array.isArray(value)) {
    const listKey = listKeyAt(place);
    return listKey && new Map(value.map((entry) => [memberOf(entry, listKey), entry]));
  }
  if (!isRecord(value) || isAtomicMap(place, before)) return undefined;
  return new Map(Object.entries(value).map(([name, field]) => [`f:${name}`, field]));
}

/** Nobody owns an object's identity. */
function ownable(object: Wire): Wire {
  const content = withFields(object, { apiVersion: undefined, kind: undefined });
  return withMetadata(content, { ...serverMetadataOf({}), name: undefined, namespace: undefined });
}
