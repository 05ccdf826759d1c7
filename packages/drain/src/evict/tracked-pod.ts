import type { V1Pod } from '@kubernetes/client-node';
import { printable } from '@keelson/core/toolkit';
import type { GiveUp } from '../drain-error.ts';
import type { PendingPod } from '../facts/pending-pod.ts';
import { isFinished, isTerminating } from '../facts/pods.ts';
import { readSurgeRecord, type SurgeRecord } from '../facts/surge-record.ts';
import type { Holdup } from '../facts/workloads.ts';
import { makePodDeleteStatusOkay, orderOf, type PodDeleteStatus, refusalsOf } from '../filters/status.ts';
import type { PodReport } from '../report.ts';
import type { Decision } from '../surge/decide.ts';
import type { QueueState } from './order-queue.ts';
import { assess, type PodFacts, type PodProgress, type WaitLimits } from './pod-state.ts';

/** All that a drain knows about one pod, by UID. Other files say what has happened, and only this one writes. */
export type TrackedPod = Readonly<PodRecord>;

/** `isLate`: it arrived after the first list. `onProgress` is called when its state or message changes. */
export function trackPod(pod: V1Pod, isLate: boolean, onProgress: (tracked: TrackedPod) => void): TrackedPod {
  return new PodRecord(pod, isLate, onProgress);
}

type Verdict = Decision & { workload: PodReport['workload'] | undefined };

class PodRecord implements PodFacts {
  /** The latest state that was seen. */
  pod: V1Pod;
  isLate: boolean;
  status: PodDeleteStatus = makePodDeleteStatusOkay();
  needsClassifying = true;
  isGone = false;
  /** The server has accepted its removal, which the watch may not show yet. */
  isAccepted = false;
  /** Set when a request of ours did, or may have, removed it. */
  removedAs: 'evicted' | 'deleted' | undefined;
  /** Requests sent to remove it, over all of its turns. */
  attempts = 0;
  /** How often its predecessors were evicted from this node. */
  returns = 0;
  failure: GiveUp | undefined;
  /** Why its workload cannot do without it. */
  refusal: string | undefined;
  progress: PodProgress | undefined;
  readonly #onProgress: (tracked: TrackedPod) => void;
  #bypassedBudgets: string[] = [];
  #notes: Pick<PodReport, 'noSurge' | 'workload' | 'downtime' | 'downtimeCause'> = {};
  #isReplaced = false;

  constructor(pod: V1Pod, isLate: boolean, onProgress: (tracked: TrackedPod) => void) {
    this.pod = pod;
    this.isLate = isLate;
    this.#onProgress = onProgress;
  }

  get isLeaving(): boolean {
    return this.isGone || this.isAccepted || isTerminating(this.pod);
  }

  /** Set while it is out of its ReplicaSet. */
  get surge(): SurgeRecord | undefined {
    return readSurgeRecord(this.pod);
  }

  seen(pod: V1Pod): void {
    // A live read can be ahead of the watch, and a pod never stops terminating.
    if (this.isGone || (isTerminating(this.pod) && !isTerminating(pod))) return;
    if (Number(pod.metadata?.resourceVersion) < Number(this.pod.metadata?.resourceVersion)) return;
    // A terminating pod keeps its order, so it is not classified again unless it was refused.
    const mayChangeVerdict = !isTerminating(pod) || this.status.reason === 'Error';
    if (mayChangeVerdict && filterInputs(pod) !== filterInputs(this.pod)) this.needsClassifying = true;
    this.pod = pod;
  }

  /** Only a list or a watch may say so. */
  listed(isThere: boolean): void {
    this.isGone = !isThere;
  }

  /** Without a status, it is being classified. */
  classified(status?: PodDeleteStatus): void {
    if (status) this.status = status;
    else this.needsClassifying = false;
  }

  verdictExpired(): void {
    this.needsClassifying = true;
  }

  returned(times: number): void {
    this.returns = times;
  }

  judged({ action, workload, downtime, cause, noSurge }: Verdict): void {
    const { kind = '', name = '' } = workload ?? {};
    // Under the defaults, most pods need no surge, and one that is out of its ReplicaSet has had its own.
    const why = noSurge ?? (this.surge && !this.#isReplaced ? this.#notes.noSurge : undefined);
    this.#notes = {
      ...(why && { noSurge: { code: why.code, message: printable(why.message) } }),
      ...(workload && { workload: { kind, name }, downtime }),
      ...(cause && action !== 'surge' && { downtimeCause: cause }),
    };
  }

  refused(verdict: Verdict, message: string): void {
    this.judged(verdict);
    this.refusal = message;
    this.#show({ state: 'refused', message });
  }

  failed(failure: GiveUp): void {
    this.failure = failure;
  }

  /** Its turn has come, and it is not surged for a reason that is worth telling. */
  goesWithoutSurge(message: string): void {
    if (this.progress?.state !== 'blocked') this.#show({ state: 'pending', message: `no surge: ${message}` });
  }

  released(stored: V1Pod): void {
    this.seen(stored);
    this.#isReplaced = false;
  }

  awaitsReplacement(holdup: Holdup | undefined): void {
    this.#show({ state: 'replacing', ...holdup });
  }

  replaced(): void {
    this.#isReplaced = true;
  }

  putBack(): void {
    this.#isReplaced = false;
    if (this.progress?.state === 'replacing')
      this.#show({ state: 'pending', message: 'its surge was rolled back' });
  }

  blocked(message: string, budgets?: string[], pendingPod?: PendingPod): void {
    this.#show({ state: 'blocked', message, budgets, pendingPod });
  }

  attempted(): void {
    this.attempts++;
  }

  /** A request of ours has, or may have, removed it. */
  removed(as: 'evicted' | 'deleted', bypassedBudgets: string[] = []): void {
    this.removedAs = as;
    this.#bypassedBudgets = bypassedBudgets;
  }

  /** A live read shows that no request of ours has removed it. */
  survived(): void {
    this.removedAs = undefined;
    this.#bypassedBudgets = [];
  }

  accepted(isAccepted: boolean): void {
    this.isAccepted = isAccepted;
  }

  /** For a pod that is not being removed at the moment. Returns nothing if it does not hold the drain up. */
  review(limits: WaitLimits, isNodeDeleted: boolean): QueueState | undefined {
    const { queueState, ...progress } = assess(this, limits, isNodeDeleted);
    this.#show(progress);
    return queueState;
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
      ...(state === 'refused' && { refusals: this.refusal ? ['downtime'] : refusalsOf(this.status) }),
      ...(pendingPod && { pendingPod }),
      budgets: [...budgets],
      bypassedBudgets: [...this.#bypassedBudgets],
      surged: this.#isReplaced,
      ...this.#notes,
    };
  }

  #show(progress: PodProgress): void {
    const old = this.progress;
    this.progress = progress;
    const isSame =
      progress.state === old?.state &&
      progress.message === old.message &&
      String(progress.budgets ?? []) === String(old.budgets ?? []);
    if (!isSame) this.#onProgress(this);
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
