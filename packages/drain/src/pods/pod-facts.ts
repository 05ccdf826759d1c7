import type { V1Pod } from '@kubernetes/client-node';
import { findCondition, formatKey, keyOf } from '@keelson/core';

export function isFinished(pod: V1Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

export function isTerminating(pod: V1Pod): boolean {
  return Boolean(pod.metadata?.deletionTimestamp);
}

export function isReady(pod: V1Pod): boolean {
  return findCondition(pod, 'Ready')?.status === 'True';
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

export function podName(pod: V1Pod): string {
  return formatKey(keyOf(pod));
}

export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function onNode(nodeName: string): { fieldSelector: Record<string, string> } {
  return { fieldSelector: { 'spec.nodeName': nodeName } };
}
