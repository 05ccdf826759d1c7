import type { V1Pod } from '@kubernetes/client-node';
import { printable } from '@keelson/core/toolkit';
import type { PendingPod } from '../facts/pending-pod.ts';
import { isFinished, isTerminating } from '../facts/pods.ts';
import { makePodDeleteStatusOkay, orderOf, type PodDeleteStatus, refusalsOf } from '../filters/status.ts';
import type { BudgetGate } from './budget-gate.ts';
import type { PodNotes } from './context.ts';
import type { GiveUp } from '../drain-error.ts';
import type { PodReport, PodState } from '../report.ts';

/** The part of a pod's report that progress events follow. */
export interface PodProgress {
  state: PodState;
  message?: string | undefined;
  budgets?: string[] | undefined;
  pendingPod?: PendingPod | undefined;
}

/** All that a drain knows about one pod, by UID. */
export class TrackedPod {
  /** The latest state that was seen. */
  pod: V1Pod;
  /** It arrived after the first list. */
  readonly isLate: boolean;
  status: PodDeleteStatus = makePodDeleteStatusOkay();
  needsClassifying = true;
  isGone = false;
  /** The server has accepted its removal, which the watch may not show yet. */
  isAccepted = false;
  /** Set when a request of ours did, or may have, removed it. */
  removedAs: 'evicted' | 'deleted' | undefined;
  bypassedBudgets: string[] = [];
  /** Requests sent to remove it, over all of its turns. */
  attempts = 0;
  /** Set while it waits for its budget. */
  gate: BudgetGate | undefined;
  /** How often its predecessors were evicted from this node. */
  returns = 0;
  failure: GiveUp | undefined;
  notes: PodNotes | undefined;
  progress: PodProgress | undefined;

  constructor(pod: V1Pod, isLate: boolean) {
    this.pod = pod;
    this.isLate = isLate;
  }

  get isLeaving(): boolean {
    return this.isGone || this.isAccepted || isTerminating(this.pod);
  }

  update(pod: V1Pod): void {
    // A live read can be ahead of the watch, and a pod never stops terminating.
    if (this.isGone || (isTerminating(this.pod) && !isTerminating(pod))) return;
    // A terminating pod keeps its order, so it is not classified again unless it was refused.
    const mayChangeVerdict = !isTerminating(pod) || this.status.reason === 'Error';
    if (mayChangeVerdict && filterInputs(pod) !== filterInputs(this.pod)) this.needsClassifying = true;
    this.pod = pod;
  }

  /** Returns whether anything changed. */
  show(progress: PodProgress): boolean {
    const old = this.progress;
    this.progress = progress;
    return (
      progress.state !== old?.state ||
      progress.message !== old.message ||
      String(progress.budgets ?? []) !== String(old.budgets ?? [])
    );
  }

  toReport(): PodReport {
    const { namespace = '', name = '', uid = '' } = this.pod.metadata ?? {};
    const { drainBehavior, reason, message: warning } = this.status;
    const { state = 'pending', message, budgets = [], pendingPod } = this.progress ?? {};
    return {
      namespace,
      name,
      uid,
      state,
      order: orderOf(this.status),
      ...(message && { message: printable(message) }),
      ...(drainBehavior === 'Drain' && reason === 'Warning' && warning && { warning: printable(warning) }),
      ...(state === 'refused' && { refusals: refusalsOf(this.status) }),
      ...(pendingPod && { pendingPod }),
      budgets: [...budgets],
      bypassedBudgets: [...this.bypassedBudgets],
      surged: this.notes?.surged ?? false,
      ...(this.notes?.noSurge && { noSurge: this.notes.noSurge }),
    };
  }
}

function filterInputs(pod: V1Pod): string {
  const { labels, annotations, ownerReferences } = pod.metadata ?? {};
  const hasStarted = Boolean(pod.status?.startTime);
  return JSON.stringify([
    labels,
    annotations,
    ownerReferences,
    hasStarted,
    isFinished(pod),
    isTerminating(pod),
  ]);
}
