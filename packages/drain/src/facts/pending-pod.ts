import type { V1Pod } from '@kubernetes/client-node';
import { findCondition } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { compareText, isTerminating, podName } from './pods.ts';

/** A pod that cannot start, and that a drain is waiting for. */
export interface PendingPod {
  namespace: string;
  name: string;
  /** Such as `Unschedulable` or `ImagePullBackOff`. */
  reason: string;
  /** The message from the scheduler or the kubelet. Control characters are escaped. */
  message: string;
}

const NORMAL_START = ['ContainerCreating', 'PodInitializing'];

/** What keeps a pod Pending, if the scheduler or its kubelet has said so. */
export function whyPending(pod: V1Pod): PendingPod | undefined {
  if (pod.status?.phase !== 'Pending' || isTerminating(pod)) return undefined;
  const scheduled = findCondition(pod, 'PodScheduled');
  const cause =
    scheduled?.status === 'False'
      ? scheduled
      : [...(pod.status.initContainerStatuses ?? []), ...(pod.status.containerStatuses ?? [])]
          .map(({ state }) => state?.waiting)
          .find((waiting) => waiting?.reason && !NORMAL_START.includes(waiting.reason));
  if (!cause) return undefined;
  const { namespace = '', name = '' } = pod.metadata ?? {};
  const reason = printable(cause.reason ?? 'Unschedulable');
  return { namespace, name, reason, message: printable(cause.message || reason) };
}

/** The first such pod by name, so that a message does not change with the order of events. */
export function findPendingPod(pods: Iterable<V1Pod>): PendingPod | undefined {
  const [first] = [...pods].filter(whyPending).sort((a, b) => compareText(podName(a), podName(b)));
  return first && whyPending(first);
}

export function describePendingPod({ namespace, name, message }: PendingPod): string {
  return `pod ${namespace}/${name} is Pending: ${message}`;
}
