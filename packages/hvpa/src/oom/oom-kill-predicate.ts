import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';

/** Decides which pod events may mean that a pod ran out of memory. */
export interface OomKillPredicate {
  create(pod: V1Pod): boolean;
  update(oldPod: V1Pod, newPod: V1Pod): boolean;
  delete(pod: V1Pod): boolean;
}

/** Passes every creation and deletion, and an update only if it shows a new eviction or a new OOM kill. */
export const oomKillPredicate: OomKillPredicate = {
  create: () => true,
  delete: () => true,
  update(oldPod, newPod) {
    if (isEvicted(newPod) && !isEvicted(oldPod)) return true;
    return oomKilledContainers(newPod).some(({ name, restartCount }) => {
      const before = oldPod.status?.containerStatuses?.find((status) => status.name === name);
      return restartCount > (before?.restartCount ?? 0);
    });
  },
};

export function isEvicted(pod: V1Pod): boolean {
  return pod.status?.reason === 'Evicted';
}

export function oomKilledContainers(pod: V1Pod): V1ContainerStatus[] {
  return (pod.status?.containerStatuses ?? []).filter(
    ({ restartCount, lastState }) => restartCount > 0 && lastState?.terminated?.reason === 'OOMKilled',
  );
}
