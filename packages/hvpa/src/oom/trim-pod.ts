import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { isSuspect } from './out-of-memory.ts';

/** Keeps just what `HvpaReconciler` reads of a pod, since it caches every pod that its manager can see. */
export function trimPod(pod: V1Pod): V1Pod {
  if (isSuspect(pod)) return pod;
  const restarts = (pod.status?.containerStatuses ?? []).map(({ name, restartCount }) => ({
    name,
    restartCount,
  }));
  return { status: { containerStatuses: restarts as V1ContainerStatus[] } };
}
