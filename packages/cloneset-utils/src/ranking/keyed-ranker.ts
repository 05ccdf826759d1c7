import { formatKey, keyOf, type ObjectInput } from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import type { DeletionKey } from './deletion-key.ts';

/** Among pods that are equally healthy and cost the same, a higher rank is deleted first. */
export interface Ranker {
  getRank(pod: V1Pod): number;
}

/** A ranker that keeps the keys it worked with, so that a sort of the same list need not read the pods again. */
export class KeyedRanker implements Ranker {
  /** In the order of the pods. */
  readonly keys: readonly DeletionKey[];
  #ranks: Map<string, number> | undefined;

  constructor(keys: readonly DeletionKey[]) {
    this.keys = keys;
  }

  getRank(pod: ObjectInput<V1Pod>): number {
    this.#ranks ??= new Map(this.keys.map((key) => [idOf(key.pod), key.rank]));
    return this.#ranks.get(idOf(pod)) ?? 0;
  }
}

/** A copy of a pod has the same rank. A pod that was never stored has no UID. */
function idOf(pod: ObjectInput<V1Pod>): string {
  return pod.metadata?.uid || formatKey(keyOf(pod));
}
