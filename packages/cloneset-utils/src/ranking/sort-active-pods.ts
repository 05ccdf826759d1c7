import { formatKey, keyOf, type ObjectInput } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1Pod } from '@kubernetes/client-node';
import { compareKeys, type DeletionKey, deletionKeyOf, markAvailable } from './deletion-key.ts';
import { KeyedRanker, type Ranker } from './keyed-ranker.ts';

/** Pods, and what decides their delete order beyond their own state. */
export interface ActivePodsWithRanks<T extends ObjectInput<V1Pod> = V1Pod> {
  pods: readonly T[];
  ranker?: Ranker | undefined;
  /** Pods for which this is false go before those for which it is true. */
  isAvailable?: ((pod: T) => boolean) | undefined;
}

/**
 * Returns a new list in deletion order. The criteria are, in turn: unassigned; Pending, Unknown, Running; unavailable;
 * unready; lower deletion cost; higher rank; ready more recently; more restarts; newer; name. The order of the input
 * does not matter. `ranker` and `isAvailable` are called once per pod.
 *
 * @example
 * const surplus = sortActivePods({ pods, ranker: createSameNodeRanker(pods) }).slice(0, pods.length - replicas);
 */
export function sortActivePods<T extends ObjectInput<V1Pod>>({
  pods,
  ranker,
  isAvailable,
}: ActivePodsWithRanks<T>): T[] {
  const known = ranker instanceof KeyedRanker ? ranker.keys : [];
  const keys = pods.map((pod, index) => {
    const key = known[index]?.pod === pod ? known[index] : rankedKeyOf(pod, ranker);
    return withAvailability(key, isAvailable?.(pod));
  });
  return keys.sort(compareKeys).map(({ pod }) => pod as T);
}

/** The order of `sortActivePods`, for `Array.prototype.sort`. It remembers each pod, so make a new one per sort. */
export function compareActivePods<T extends ObjectInput<V1Pod>>({
  ranker,
  isAvailable,
}: Omit<ActivePodsWithRanks<T>, 'pods'> = {}): (a: T, b: T) => number {
  const keys = new WeakMap<T, DeletionKey>();
  const lookUp = (pod: T): DeletionKey => {
    let key = keys.get(pod);
    if (key) return key;
    key = withAvailability(rankedKeyOf(pod, ranker), isAvailable?.(pod));
    keys.set(pod, key);
    return key;
  };
  return (a, b) => compareKeys(lookUp(a), lookUp(b));
}

function withAvailability(key: DeletionKey, isAvailable: unknown): DeletionKey {
  if (isAvailable instanceof Promise)
    throw new TypeError('isAvailable returned a promise, and a sort cannot wait. Look the answers up first.');
  return isAvailable ? markAvailable(key) : key;
}

function rankedKeyOf(pod: ObjectInput<V1Pod>, ranker: Ranker | undefined): DeletionKey {
  const rank = ranker ? ranker.getRank(pod as V1Pod) : 0;
  if (typeof rank !== 'number' || Number.isNaN(rank)) {
    throw new TypeError(
      `The rank of pod ${quote(formatKey(keyOf(pod)))} is ${quote(rank)}. Make getRank return a number.`,
    );
  }
  return deletionKeyOf(pod, rank);
}
