import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { isFinished, isTerminating } from '../facts/pods.ts';
import type { PodDelete } from '../filters/classifier.ts';
import type { PodDeleteStatus } from '../filters/status.ts';
import type { QueueState } from './order-queue.ts';
import type { GiveUp } from '../drain-error.ts';
import type { PendingPod } from '../facts/pending-pod.ts';
import type { PodState } from '../report.ts';

/** The part of a pod's report that progress events follow. */
export interface PodProgress {
  state: PodState;
  message?: string | undefined;
  budgets?: string[] | undefined;
  pendingPod?: PendingPod | undefined;
}

/** What a pod's state follows from. */
export interface PodFacts extends PodDelete {
  isGone: boolean;
  isLeaving: boolean;
  removedAs: 'evicted' | 'deleted' | undefined;
  failure: GiveUp | undefined;
  refusal: string | undefined;
}

/** When a drain stops waiting for a terminating pod. */
export interface WaitLimits {
  isUnreachable: boolean;
  isAbandoned: boolean;
  skipWaitForDeleteTimeoutSeconds: number | undefined;
}

/** Whether a node that holds this pod counts as drained. It looks at nothing that the drain has recorded. */
export function mayStay({ pod, status }: PodDelete, limits: WaitLimits): boolean {
  if (isSkipped(status) || isCompleted(pod, status)) return true;
  return isTerminating(pod) && (limits.isAbandoned || overdueAt(pod, limits) <= Date.now());
}

/** The state of a pod that is not being removed at the moment. Without a `queueState`, it does not block the drain. */
export function assess(
  { pod, status, failure, refusal, isGone, isLeaving, removedAs }: PodFacts,
  limits: WaitLimits,
  isNodeDeleted: boolean,
): PodProgress & { queueState?: QueueState } {
  if (isSkipped(status)) return { state: 'skipped', message: status.message };
  if (isCompleted(pod, status)) return { state: 'completed' };
  if (isGone) return { state: removedAs ?? 'gone' };
  if (isNodeDeleted) return { state: 'unconfirmed', message: 'its node was deleted' };
  if (status.reason === 'Error') return { state: 'refused', queueState: 'stuck', message: status.message };
  if (isLeaving) {
    if (limits.isAbandoned) return { state: 'unconfirmed', message: 'its node is unreachable' };
    if (overdueAt(pod, limits) <= Date.now())
      return { state: 'unconfirmed', message: 'it has been terminating for too long' };
    const finalizers = pod.metadata?.finalizers?.join(', ');
    const message = limits.isUnreachable
      ? 'its node is unreachable, so nothing confirms that it has stopped'
      : finalizers && `it has the finalizers ${finalizers}`;
    return { state: 'terminating', queueState: 'busy', message: message || undefined };
  }
  if (status.drainBehavior === 'WaitCompleted')
    return { state: 'waiting', queueState: 'busy', message: status.message };
  if (refusal) return { state: 'refused', queueState: 'stuck', message: refusal };
  if (failure) return { state: 'failed', queueState: 'stuck', message: failure.message };
  return { state: 'pending', queueState: 'ready' };
}

/** The time from which a terminating pod is no longer waited for. */
export function overdueAt(pod: V1Pod, { skipWaitForDeleteTimeoutSeconds: seconds }: WaitLimits): number {
  return seconds ? (toMillis(pod.metadata?.deletionTimestamp) ?? Infinity) + seconds * 1000 : Infinity;
}

function isSkipped(status: PodDeleteStatus): boolean {
  return status.drainBehavior === 'Skip' && status.reason !== 'Error';
}

function isCompleted(pod: V1Pod, status: PodDeleteStatus): boolean {
  return status.drainBehavior === 'WaitCompleted' && isFinished(pod);
}
