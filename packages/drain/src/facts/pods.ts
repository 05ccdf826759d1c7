import type { V1Pod } from '@kubernetes/client-node';
import { findCondition, formatKey, getControllerOf, keyOf, toMillis } from '@keelson/core';

export function isFinished(pod: V1Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

export function isTerminating(pod: V1Pod): boolean {
  return Boolean(pod.metadata?.deletionTimestamp);
}

export function isReady(pod: V1Pod): boolean {
  return findCondition(pod, 'Ready')?.status === 'True';
}

/** When a pod counts as available to its controller. `Infinity` if it is not Ready. */
export function availableAt(pod: V1Pod, minReadySeconds: number | undefined): number {
  if (!isReady(pod)) return Infinity;
  if (!minReadySeconds) return 0;
  return (toMillis(findCondition(pod, 'Ready')?.lastTransitionTime) ?? Infinity) + minReadySeconds * 1000;
}

/** Its claim is deleted with the pod. */
export function hasEphemeralVolume(pod: V1Pod): boolean {
  return pod.spec?.volumes?.some((volume) => volume.ephemeral) ?? false;
}

/** An `emptyDir` that would survive a reboot. */
export function hasEmptyDirOnDisk(pod: V1Pod): boolean {
  return (
    pod.spec?.volumes?.some(
      ({ emptyDir }) => emptyDir && !/^(Memory$|HugePages)/.test(emptyDir.medium ?? ''),
    ) ?? false
  );
}

export function hasEmptyDir(pod: V1Pod): boolean {
  return pod.spec?.volumes?.some((volume) => volume.emptyDir) ?? false;
}

/** The scheduler may put such a pod's replacement back on a cordoned node. */
export function toleratesCordon(pod: V1Pod): boolean {
  return (pod.spec?.tolerations ?? []).some(
    ({ key, operator, effect }) =>
      (key ? key === 'node.kubernetes.io/unschedulable' : operator === 'Exists') &&
      (!effect || effect === 'NoSchedule'),
  );
}

export const NOT_REPLACED: string =
  'a StatefulSet does not replace a pod of an unreachable node until the node or the pod object is deleted';

/** Its controller waits until the pod object is deleted, which does not happen while the kubelet is unreachable. */
export function isReplacedByName(pod: V1Pod): boolean {
  return getControllerOf(pod)?.kind === 'StatefulSet' && !isFinished(pod);
}

export function podName(pod: V1Pod): string {
  return formatKey(keyOf(pod));
}

export function uidOf(pod: V1Pod): string {
  return pod.metadata?.uid ?? '';
}

export function createdAt(pod: V1Pod): number {
  return toMillis(pod.metadata?.creationTimestamp) ?? 0;
}

export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function onNode(nodeName: string): { fieldSelector: Record<string, string> } {
  return { fieldSelector: { 'spec.nodeName': nodeName } };
}
