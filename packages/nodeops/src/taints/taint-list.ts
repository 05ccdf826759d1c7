import { cloneObject, toMillis } from '@keelson/core';
import type { V1Taint } from '@kubernetes/client-node';

/** A node holds at most one taint per key and effect. */
export type TaintId = Pick<V1Taint, 'key' | 'effect'>;
type Taints = readonly V1Taint[] | null | undefined;

/** A new list of taints, which shares nothing with the old one. */
export interface TaintChange {
  taints: V1Taint[];
  changed: boolean;
}

/** True if the list has a taint with this key and effect, whatever its value. */
export function taintExists(taints: Taints, taint: Pick<V1Taint, 'key' | 'effect'>): boolean {
  return (taints ?? []).some((other) => hasSameId(other, taint));
}

/** Returns a copy of the list with the taint appended, or in the position of the one with the same key and effect. */
export function addOrUpdateTaint(taints: Taints, taint: V1Taint): TaintChange {
  const old = taints ?? [];
  if (containsTaint(old, taint)) return { taints: cloneObject([...old]), changed: false };
  const updated = taintExists(old, taint)
    ? old.map((other) => (hasSameId(other, taint) ? taint : other))
    : [...old, taint];
  return { taints: cloneObject(updated), changed: true };
}

/** Returns a copy of the list without the taint of this key and effect. An empty effect is not a wildcard. */
export function removeTaint(taints: Taints, taint: Pick<V1Taint, 'key' | 'effect'>): TaintChange {
  const old = taints ?? [];
  const kept = old.filter((other) => !hasSameId(other, taint));
  return { taints: cloneObject(kept), changed: kept.length < old.length };
}

export function hasSameId(a: TaintId, b: TaintId): boolean {
  return a.key === b.key && (a.effect ?? '') === (b.effect ?? '');
}

/** True if the list has this exact taint, including its value and time. */
export function containsTaint(taints: readonly V1Taint[], taint: V1Taint): boolean {
  return taints.some(
    (other) =>
      hasSameId(other, taint) &&
      (other.value ?? '') === (taint.value ?? '') &&
      toMillis(other.timeAdded) === toMillis(taint.timeAdded),
  );
}
