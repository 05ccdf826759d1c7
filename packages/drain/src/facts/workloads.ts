import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import { findCondition, type KubeObject, type Selection } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { describePendingPod, findPendingPod, type PendingPod } from './pending-pod.ts';
import { HASH_LABEL } from './surge-record.ts';

/** A ReplicaSet, StatefulSet or ReplicationController. */
export interface Controller extends KubeObject {
  spec?: { replicas?: number; minReadySeconds?: number; selector?: V1LabelSelector | Record<string, string> };
  status?: { conditions?: { type: string; status: string; message?: string }[] };
}

/** What keeps a workload from getting a new pod started. */
export interface Holdup {
  message: string;
  /** Absent if the controller could not create the pod. */
  pendingPod?: PendingPod;
}

/** Selects the controller's pods. For a Deployment's ReplicaSet, also surged pods and those of other revisions. */
export function podSelection({
  kind,
  metadata,
  spec,
}: Controller): Pick<Selection, 'namespace' | 'labelSelector'> {
  const namespace = metadata?.namespace;
  if (kind === 'ReplicationController')
    return { namespace, labelSelector: { matchLabels: spec?.selector as Record<string, string> } };
  const selector: V1LabelSelector = spec?.selector ?? {};
  const { [HASH_LABEL]: _hash, ...matchLabels } = selector.matchLabels ?? {};
  return { namespace, labelSelector: { ...selector, matchLabels } };
}

/** Why the controller cannot create a pod, such as a full quota. */
export function whyNotCreated(controller: Controller): string | undefined {
  const failure = findCondition(controller, 'ReplicaFailure');
  return failure?.status === 'True' && failure.message ? printable(failure.message) : undefined;
}

/** `isMissingPods`: it has fewer pods than it asks for. */
export function findHoldup(
  controller: Controller | undefined,
  pods: V1Pod[],
  isMissingPods: boolean,
): Holdup | undefined {
  const pendingPod = findPendingPod(pods);
  if (pendingPod) return { message: describePendingPod(pendingPod), pendingPod };
  const message = controller && isMissingPods ? whyNotCreated(controller) : undefined;
  return message === undefined ? undefined : { message };
}
