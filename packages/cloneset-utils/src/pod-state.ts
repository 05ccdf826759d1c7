import {
  findCondition,
  type ListOptions,
  Pods,
  type Reader,
  toMillis,
  type ObjectInput,
} from '@keelson/core';
import { checkClient, checkDuration } from '@keelson/core/toolkit';
import type { V1Pod } from '@kubernetes/client-node';

/** True unless the pod has finished or is being deleted. Only active pods count as replicas. */
export function isPodActive({ metadata, status }: ObjectInput<V1Pod>): boolean {
  return status?.phase !== 'Succeeded' && status?.phase !== 'Failed' && !metadata?.deletionTimestamp;
}

/**
 * Lists pods through a client or a cache, and keeps the active ones.
 *
 * @example
 * const pods = await getActivePods(manager.cache, { namespace: 'shop', labelSelector: 'app=web' });
 */
export async function getActivePods(
  reader: Pick<Reader, 'list'>,
  options: ListOptions = {},
): Promise<V1Pod[]> {
  checkClient(reader);
  const { items } = await reader.list(Pods, options);
  return items.filter(isPodActive);
}

/** True if the pod's phase is `Running` and its `Ready` condition is `True`. */
export function isRunningAndReady(pod: ObjectInput<V1Pod>): boolean {
  return pod.status?.phase === 'Running' && findCondition(pod, 'Ready')?.status === 'True';
}

/** True if the pod is running, and has been ready for longer than `minReadySeconds`; for 0, if it is ready. */
export function isRunningAndAvailable(
  pod: ObjectInput<V1Pod>,
  minReadySeconds: number,
  now: Date | number = Date.now(),
): boolean {
  checkDuration('minReadySeconds', minReadySeconds);
  if (!isRunningAndReady(pod)) return false;
  if (!minReadySeconds) return true;
  const readyAt = toMillis(findCondition(pod, 'Ready')?.lastTransitionTime);
  return readyAt !== undefined && readyAt + minReadySeconds * 1000 < Number(now);
}
