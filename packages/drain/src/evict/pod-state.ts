import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { isFinished, isTerminating } from '../facts/pods.ts';
import type { PodDelete } from '../filters/classifier.ts';
import type { PodDeleteStatus } from '../filters/status.ts';
import type { QueueState } from './order-queue.ts';
import type { PodProgress, TrackedPod } from './tracked-pod.ts';

/** When a drain stops waiting for a terminating pod. */
export interface WaitLimits {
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
  { pod, status, failure, isGone, isLeaving, removedAs }: TrackedPod,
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
    return {
      state: 'terminating',
      queueState: 'busy',
      message: finalizers ? `it has the finalizers ${finalizers}` : undefined,
    };
  }
  if (status.drainBehavior === 'WaitCompleted')
    return { state: 'waiting', queueState: 'busy', message: status.message };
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
