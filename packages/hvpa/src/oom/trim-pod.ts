import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { isSuspect } from './out-of-memory.ts';

/**
 * A transform for the manager's pod informer that keeps just what `HvpaReconciler` reads. Every pod of the cluster
 * is cached, so use it unless another controller on the same manager reads pods.
 *
 * @example
 * manager.informerFor(Pods, { transform: trimPod });
 */
export function trimPod(pod: V1Pod): V1Pod {
  if (isSuspect(pod)) return pod;
  const restarts = (pod.status?.containerStatuses ?? []).map(({ name, restartCount }) => ({
    name,
    restartCount,
  }));
  return { status: { containerStatuses: restarts as V1ContainerStatus[] } };
}
