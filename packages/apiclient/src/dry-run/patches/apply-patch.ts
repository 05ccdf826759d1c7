import type { Resource } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { listKeyOf, memberOf } from '../../field-set.ts';
import { recordAt, valueAt, type Wire, withFields, withMetadata } from '../../wire.ts';
import type { Ownership } from './apply-ledger.ts';
import { knownListKey } from './strategic-patch.ts';

/** A value after an apply, and the fields of it that the manager now owns. */
interface Applied<T = unknown> {
  value: T;
  fields: Wire;
}

/** A place in an object, with what this manager and the others own there. */
interface Place {
  path: string;
  mine: Wire | undefined;
  others: Wire | undefined;
}

const ATOMIC_MAP = /^spec\.(.+\.)?(selector|nodeSelector)$/;
const IDENTITY = { name: undefined, namespace: undefined, uid: undefined, resourceVersion: undefined };

/**
 * Works out a forced server-side apply: it sets the given fields, and removes those that only this manager applied
 * before. A list whose key is neither recorded nor well known is replaced whole, as a CRD's is by default.
 */
export function applyPatch(
  resource: Resource,
  object: Wire,
  body: Wire,
  ownership: Ownership,
): Applied<Wire> {
  function merge(current: unknown, wanted: unknown, place: Place): Applied {
    if (Array.isArray(wanted)) return mergeList(Array.isArray(current) ? current : [], wanted, place);
    if (!isRecord(wanted) || ATOMIC_MAP.test(place.path)) return { value: wanted, fields: {} };
    return mergeRecord(recordAt(current), wanted, place);
  }

  function mergeRecord(current: Wire, wanted: Wire, place: Place): Applied<Wire> {
    const changes = new Map<string, unknown>();
    const fields: Wire = { '.': {} };
    for (const name of new Set([...Object.keys(current), ...Object.keys(wanted)])) {
      const inner = descend(place, `f:${name}`, place.path ? `${place.path}.${name}` : name);
      const [old, next] = [valueAt(current, name), valueAt(wanted, name)];
      const applied = next == null ? undefined : merge(old, next, inner);
      changes.set(name, applied ? applied.value : release(old, inner));
      if (applied) fields[`f:${name}`] = applied.fields;
    }
    return { value: withFields({}, Object.fromEntries(changes)), fields };
  }

  function mergeList(current: unknown[], wanted: unknown[], place: Place): Applied<unknown[]> {
    const listKey = listKeyOf({ ...place.others, ...place.mine }) ?? knownListKey(resource, place.path);
    if (!listKey) return { value: wanted, fields: {} };
    const existing = new Map(current.map((entry) => [memberOf(entry, listKey), entry]));
    const fields: Wire = { '.': {} };
    const entries = wanted.map((entry) => {
      const member = memberOf(entry, listKey);
      const applied = merge(existing.get(member), entry, descend(place, member, place.path));
      fields[member] = applied.fields;
      return { member, value: applied.value };
    });
    // The server's order: applied entries keep theirs, and each other entry stays behind the one that it followed.
    const anchors = entries.flatMap(({ member }, index) => (existing.has(member) ? [index] : [])).reverse();
    const merged: unknown[] = [];
    let placed = 0;
    const placeUpTo = (end: number): void => {
      while (placed < end) merged.push(entries[placed++]?.value);
    };
    for (const entry of current) {
      const member = memberOf(entry, listKey);
      const { mine, others } = descend(place, member, place.path);
      if (member === entries[anchors.at(-1) ?? -1]?.member) placeUpTo((anchors.pop() ?? 0) + 1);
      else if (!(member in fields) && (!mine || others)) merged.push(entry);
    }
    placeUpTo(entries.length);
    return { value: merged, fields };
  }

  /** What is left of a value that the manager does not mention. */
  function release(value: unknown, place: Place): unknown {
    const { mine, others, path } = place;
    if (!mine) return value;
    if (Object.keys(mine).length === 0) return others ? value : undefined;
    // Its defaults go with it. Metadata has none, and simulated patches may have added to it.
    if (!others && ownership.isComplete && !path.startsWith('metadata')) return undefined;
    if (typeof value !== 'object' || value === null) return value;
    const rest = Array.isArray(value) ? mergeList(value, [], place) : mergeRecord(recordAt(value), {}, place);
    return Object.keys(rest.value).length > 0 ? rest.value : undefined;
  }

  // Nobody owns an object's identity. The body's own is passed on, to be checked.
  const { name, namespace, uid, resourceVersion } = recordAt(body, 'metadata');
  const { value, fields } = mergeRecord(object, withMetadata(body, IDENTITY), { path: '', ...ownership });
  return { value: withMetadata(value, withFields({}, { name, namespace, uid, resourceVersion })), fields };
}

function descend({ mine, others }: Place, member: string, path: string): Place {
  return {
    path,
    mine: valueAt(mine, member) as Wire | undefined,
    others: valueAt(others, member) as Wire | undefined,
  };
}
