import { isBuiltIn, isRecord } from '@keelson/core/toolkit';
import type { Kind } from '../identity.ts';
import { recordAt, valueAt, type Wire } from '../wire.ts';
import { isMember, memberOf } from './field-set.ts';
import type { Ownership } from './managed-fields.ts';
import { descend, isAtomicMap, listKeyAt, type Place } from './place.ts';

/**
 * Sets the fields that a manifest names, and removes those that it omits and only its writer owns. With
 * `dropsUnowned` that is a forced server-side apply, where a map that goes takes its defaults along.
 */
export function mergeManifest(
  kind: Kind,
  live: Wire,
  manifest: Wire,
  { dropsUnowned, ...ownership }: Ownership & { dropsUnowned?: boolean },
): Wire {
  function merge(current: unknown, wanted: unknown, place: Place): unknown {
    if (wanted === null && canHoldNull(place) && !(isRecord(current) && place.others)) return null;
    if (wanted == null) return release(current, place);
    if (Array.isArray(wanted)) return mergeList(Array.isArray(current) ? current : [], wanted, place);
    if (!isRecord(wanted) || isAtomicMap(place, current)) return wanted;
    return mergeRecord(recordAt(current), wanted, place);
  }

  function mergeRecord(current: Wire, wanted: Wire, place: Place): Wire {
    const fields = Object.keys({ ...current, ...wanted }).map((name) => [
      name,
      merge(valueAt(current, name), valueAt(wanted, name), descend(place, `f:${name}`)),
    ]);
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined)) as Wire;
  }

  function mergeList(current: unknown[], wanted: unknown[], place: Place): unknown[] {
    const listKey = listKeyAt(place);
    if (!listKey) return wanted;
    const existing = new Map(current.map((entry) => [memberOf(entry, listKey), entry]));
    const members = wanted.map((entry) => memberOf(entry, listKey));
    const named = new Set(members);
    // The server's order: named entries keep theirs, and each other entry stays behind the one that it followed.
    const anchors = members.flatMap((member, index) => (existing.has(member) ? [index] : [])).reverse();
    const merged: unknown[] = [];
    let placed = 0;
    const placeUpTo = (end: number): void => {
      for (; placed < end; placed++) {
        const member = members[placed] ?? '';
        merged.push(merge(existing.get(member), wanted[placed], descend(place, member)));
      }
    };
    for (const entry of current) {
      const member = memberOf(entry, listKey);
      const inner = descend(place, member);
      if (member === members[anchors.at(-1) ?? -1]) placeUpTo((anchors.pop() ?? 0) + 1);
      else if (!named.has(member) && (!isMember(inner.mine) || isMember(inner.others))) {
        // An entry that stays keeps its key.
        const key = listKey.map((name) => [name, valueAt(entry, name)]);
        const isMap = isRecord(entry) && !isAtomicMap(inner, entry);
        merged.push(isMap ? mergeRecord(entry, Object.fromEntries(key) as Wire, inner) : entry);
      }
    }
    placeUpTo(wanted.length);
    return merged;
  }

  /** What is left of a value that the manifest omits. */
  function release(value: unknown, place: Place): unknown {
    const { mine, others, path } = place;
    if (!mine || value === undefined) return value;
    if (dropsUnowned && !others && !path.startsWith('metadata')) return undefined;
    const hasParts = Array.isArray(value) ? listKeyAt(place) : isRecord(value) && !isAtomicMap(place, value);
    if (!hasParts) return others ? value : undefined;
    const rest = Array.isArray(value) ? mergeList(value, [], place) : mergeRecord(recordAt(value), {}, place);
    return Object.keys(rest).length > 0 ? rest : undefined;
  }

  return mergeRecord(live, manifest, { kind, path: '', ...ownership });
}

/** Elsewhere a null is what YAML makes of a key with nothing under it. */
function canHoldNull({ kind, path }: Place): boolean {
  return !isBuiltIn(kind.apiVersion) && path.includes('.') && !path.startsWith('metadata.');
}
