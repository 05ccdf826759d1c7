import { formatKey, keyOf, quote } from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import { compareKeys, type DeletionKey, deletionKeyOf } from './deletion-key.ts';

/** Among pods that are equally healthy and cost the same, a higher rank is deleted first. */
export interface Ranker {
  getRank(pod: V1Pod): number;
}

/** Pods, and what decides their delete order beyond their own state. */
export interface ActivePodsWithRanks<T extends V1Pod = V1Pod> {
  pods: readonly T[];
  ranker?: Ranker | undefined;
  /** Pods for which this is false go before those for which it is true. */
  isAvailable?: ((pod: T) => boolean) | undefined;
}

/**
 * A new list, first to delete first: unassigned; Pending, Unknown, Running; unavailable; unready; lower deletion cost;
 * higher rank; ready more recently; more restarts; newer; by name. The order of the input does not matter.
 * `ranker` and `isAvailable` are asked once per pod.
 */
export function sortActivePods<T extends V1Pod>(input: ActivePodsWithRanks<T>): T[] {
  return input.pods
    .map((pod) => rankedKeyOf(pod, input))
    .sort(compareKeys)
    .map(({ pod }) => pod);
}

/** The order of `sortActivePods`, for `Array.prototype.sort`. It remembers each pod, so make a new one per sort. */
export function compareActivePods<T extends V1Pod>(
  options: Omit<ActivePodsWithRanks<T>, 'pods'> = {},
): (a: T, b: T) => number {
  const keys = new WeakMap<T, DeletionKey>();
  const lookUp = (pod: T): DeletionKey => {
    let key = keys.get(pod);
    if (!key) keys.set(pod, (key = rankedKeyOf(pod, options)));
    return key;
  };
  return (a, b) => compareKeys(lookUp(a), lookUp(b));
}

function rankedKeyOf<T extends V1Pod>(
  pod: T,
  { ranker, isAvailable }: Omit<ActivePodsWithRanks<T>, 'pods'>,
): DeletionKey<T> {
  const rank = ranker ? ranker.getRank(pod) : 0;
  if (typeof rank !== 'number' || Number.isNaN(rank)) {
    throw new TypeError(
      `The rank of pod ${quote(formatKey(keyOf(pod)))} is ${quote(rank)}. Make getRank return a number.`,
    );
  }
  return deletionKeyOf(pod, rank, isAvailable?.(pod));
}
