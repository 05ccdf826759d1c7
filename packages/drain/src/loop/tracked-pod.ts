import type { V1Pod } from '@kubernetes/client-node';
import { printable } from '@keelson/core';
import type { GiveUp } from '../drain-error.ts';
import { makePodDeleteStatusOkay, orderOf, type PodDeleteStatus } from '../filters/status.ts';
import { isFinished, isTerminating } from '../pods/pod-facts.ts';
import type { PodReport, PodState } from '../report.ts';

/** All that a drain knows about one pod, by UID. */
export class TrackedPod {
  /** The latest state that was seen. */
  pod: V1Pod;
  /** It landed after the first list. */
  readonly isLate: boolean;
  status: PodDeleteStatus = makePodDeleteStatusOkay();
  needsClassifying = true;
  isGone = false;
  /** The server has accepted its removal, which the watch may not show yet. */
  isDoomed = false;
  /** Set when a request of ours did, or may have, removed it. */
  removedAs: 'evicted' | 'deleted' | undefined;
  /** How often its predecessors were evicted from this node. */
  returns = 0;
  failure: GiveUp | undefined;
  surged = false;
  bypassedBudgets: string[] = [];

  state: PodState | undefined;
  message: string | undefined;
  budgets: string[] = [];

  constructor(pod: V1Pod, isLate: boolean) {
    this.pod = pod;
    this.isLate = isLate;
  }

  get isLeaving(): boolean {
    return this.isGone || this.isDoomed || isTerminating(this.pod);
  }

  update(pod: V1Pod): void {
    // A live read can be ahead of the watch, and a pod never stops terminating.
    if (this.isGone || (isTerminating(this.pod) && !isTerminating(pod))) return;
    // A leaving pod keeps its order. One that stays until it is gone need not be classified again.
    const mayChangeVerdict = !isTerminating(pod) || this.status.reason === 'Error';
    if (mayChangeVerdict && filterInputs(pod) !== filterInputs(this.pod)) this.needsClassifying = true;
    this.pod = pod;
  }

  toReport(): PodReport {
    const { namespace = '', name = '', uid = '' } = this.pod.metadata ?? {};
    const { drainBehavior, reason, message: warning } = this.status;
    return {
      namespace,
      name,
      uid,
      state: this.state ?? 'pending',
      order: orderOf(this.status),
      ...(this.message && { message: printable(this.message) }),
      ...(drainBehavior === 'Drain' && reason === 'Warning' && warning && { warning: printable(warning) }),
      budgets: [...this.budgets],
      bypassedBudgets: [...this.bypassedBudgets],
      surged: this.surged,
    };
  }
}

function filterInputs(pod: V1Pod): string {
  const { labels, annotations, ownerReferences } = pod.metadata ?? {};
  return JSON.stringify([labels, annotations, ownerReferences, isFinished(pod), isTerminating(pod)]);
}
