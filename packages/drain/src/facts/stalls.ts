import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { readiness } from './nodes.ts';
import { whyPending } from './pending-pod.ts';
import { isFinished, isReady, isTerminating, podName } from './pods.ts';

/** Visible evidence that a pod will not become Ready by waiting. */
export interface Stall {
  message: string;
  /** False if the cluster replaces it by itself, after some minutes. */
  isLasting: boolean;
}

// By then the kubelet waits more than a minute between restarts.
const MANY_RESTARTS = 5;

export function findStall(pod: V1Pod, node: V1Node | undefined): Stall | undefined {
  const isStateful = getControllerOf(pod)?.kind === 'StatefulSet';
  if (isFinished(pod) || (isTerminating(pod) && !isStateful) || (isReady(pod) && !isTerminating(pod)))
    return undefined;
  if (node && (readiness(node) ?? 'True') !== 'True') {
    const message = `${podName(pod)} is on ${pod.spec?.nodeName}, which is not Ready`;
    return { message, isLasting: isStateful || !getControllerOf(pod) || !isDueForEviction(pod, node) };
  }
  const why = isTerminating(pod) ? undefined : (whyCrashing(pod) ?? pendingMessage(pod));
  return why ? { message: `${podName(pod)} ${why}`, isLasting: true } : undefined;
}

/** A replacement of such a pod would most likely crash as well. */
export function whyCrashing(pod: V1Pod): string | undefined {
  if (isReady(pod)) return undefined;
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const restarts = Math.max(0, ...statuses.map(({ restartCount }) => restartCount));
  return restarts >= MANY_RESTARTS ? `has restarted ${restarts} times` : undefined;
}

function pendingMessage(pod: V1Pod): string | undefined {
  const pending = whyPending(pod);
  return pending && `is Pending (${pending.reason})`;
}

/** Whether the taint manager will delete it. */
function isDueForEviction(pod: V1Pod, node: V1Node): boolean {
  return (node.spec?.taints ?? []).some(
    (taint) =>
      taint.effect === 'NoExecute' &&
      (pod.spec?.tolerations ?? []).every(
        ({ key, effect, tolerationSeconds }) =>
          (key && key !== taint.key) || (effect && effect !== 'NoExecute') || tolerationSeconds !== undefined,
      ),
  );
}
