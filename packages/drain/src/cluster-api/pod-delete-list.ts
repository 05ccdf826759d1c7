import type { V1Pod } from '@kubernetes/client-node';
import type { PodDelete } from '../filters/classifier.ts';

/** The pods of a node, each with its verdict. */
export class PodDeleteList {
  readonly items: readonly PodDelete[];

  constructor(items: readonly PodDelete[] = []) {
    this.items = [...items];
  }

  /** The pods that must be gone before the node is drained: those to evict and those to wait for. */
  pods(): V1Pod[] {
    return this.items.filter(mustLeave).map(({ pod }) => pod);
  }

  /** The pods that stay. */
  skippedPods(): V1Pod[] {
    return this.items.filter((item) => !mustLeave(item)).map(({ pod }) => pod);
  }
}

export function mustLeave({ status }: PodDelete): boolean {
  return (
    status.reason !== 'Error' &&
    (status.drainBehavior === 'Drain' || status.drainBehavior === 'WaitCompleted')
  );
}
