import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { isFinished, isTerminating } from '../facts/pods.ts';
import type { PodDelete } from '../filters/classifier.ts';
import type { PodDeleteStatus } from '../filters/status.ts';
import type { Standing } from './order-queue.ts';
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

/** Where a pod stands while no removal is under way for it. One without a `standing` holds nothing up. */
export function assess(
  { pod, status, failure, isGone, isLeaving, removedAs }: TrackedPod,
  limits: WaitLimits,
  isNodeDeleted: boolean,
): PodProgress & { standing?: Standing } {
  if (isSkipped(status)) return { state: 'skipped', message: status.message };
  if (isCompleted(pod, status)) return { state: 'completed' };
  if (isGone) return { state: removedAs ?? 'gone' };
  if (isNodeDeleted) return { state: 'unconfirmed', message: 'its node was deleted' };
  if (status.reason === 'Error') return { state: 'refused', standing: 'stuck', message: status.message };
  if (isLeaving) {
    if (limits.isAbandoned) return { state: 'unconfirmed', message: 'its node is unreachable' };
    if (overdueAt(pod, limits) <= Date.now())
      return { state: 'unconfirmed', message: 'it has been terminating for too long' };
    const finalizers = pod.metadata?.finalizers?.join(', ');
    return {
      state: 'terminating',
      standing: 'busy',
      message: finalizers ? `it has the finalizers ${finalizers}` : undefined,
    };
  }
  if (status.drainBehavior === 'WaitCompleted')
    return { state: 'waiting', standing: 'busy', message: status.message };
  if (failure) return { state: 'failed', standing: 'stuck', message: failure.message };
  return { state: 'pending', standing: 'ready' };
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
