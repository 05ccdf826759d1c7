import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import {
  Deployments,
  findCondition,
  getControllerOf,
  getIfExists,
  type KubeClient,
  type KubeObject,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  StatefulSets,
  toMillis,
} from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { isFinished, isReady, isTerminating, onNode } from '../facts/pods.ts';

export interface Workload {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
}

/** A workload, and how many Ready pods it had before a drain. */
export interface Baseline extends Workload {
  ready: number;
}

export interface WorkloadHealth {
  ready: number;
  /** Ready for at least `minReadySeconds`. */
  available: number;
  /** How many pods it asks for now. `Infinity` if that is unknown. */
  replicas: number;
  message?: string | undefined;
}

interface Controller extends KubeObject {
  spec?: { replicas?: number; minReadySeconds?: number; selector?: V1LabelSelector | Record<string, string> };
  status?: { conditions?: { type: string; status: string; message?: string }[] };
}

const CONTROLLERS: Resource<Controller>[] = [Deployments, StatefulSets, ReplicaSets, ReplicationControllers];

/** The workload that keeps this pod running. A pod that runs to completion has none. */
export function workloadOf(pod: V1Pod): Workload | undefined {
  const owner = getControllerOf(pod);
  if (!owner || (pod.spec?.restartPolicy ?? 'Always') !== 'Always') return undefined;
  const { apiVersion, kind, name } = owner;
  const namespace = pod.metadata?.namespace ?? '';
  // The Deployment, not its ReplicaSet, since a rollout may move the pods to another one meanwhile.
  const suffix = `-${pod.metadata?.labels?.['pod-template-hash']}`;
  return apiVersion === 'apps/v1' && kind === 'ReplicaSet' && name.endsWith(suffix)
    ? { apiVersion, kind: 'Deployment', namespace, name: name.slice(0, -suffix.length) }
    : { apiVersion, kind, namespace, name };
}

export function workloadKey({ apiVersion, kind, namespace, name }: Workload): string {
  return `${apiVersion} ${kind} ${namespace}/${name}`;
}

/** DaemonSet pods and static pods belong to their node, so only that node's pod counts. */
export function isPerNode({ kind }: Workload): boolean {
  return kind === 'DaemonSet' || kind === 'Node';
}

/** Counts live pods. A controller's status can still show a pod that was just evicted. */
export async function readHealth(
  client: Pick<KubeClient, 'get' | 'list'>,
  workload: Workload,
  nodeName: string,
  signal: AbortSignal,
): Promise<WorkloadHealth> {
  const { apiVersion, kind, namespace, name } = workload;
  const resource = CONTROLLERS.find((known) => known.apiVersion === apiVersion && known.kind === kind);
  const controller = resource && (await getIfExists(client, resource, { namespace, name }, { signal }));
  if (resource && (!controller || controller.metadata?.deletionTimestamp))
    return { ready: 0, available: 0, replicas: 0 };
  const { selector, replicas = Infinity, minReadySeconds = 0 } = controller?.spec ?? {};
  const labelSelector =
    resource === ReplicationControllers ? { matchLabels: selector as Record<string, string> } : selector;
  const selection = isPerNode(workload) ? onNode(nodeName) : { labelSelector };
  const { items } = await client.list(Pods, { namespace, ...selection, signal });
  const key = workloadKey(workload);
  const owned = items.filter((pod) => {
    const owner = workloadOf(pod);
    return owner && workloadKey(owner) === key;
  });
  const pods = owned.filter((pod) => !isTerminating(pod) && !isFinished(pod));
  const ready = pods.filter(isReady);
  const reason = pods.map(whyNotReady).find(Boolean) ?? whyNoPod(controller);
  return {
    ready: ready.length,
    available: ready.filter((pod) => hasBeenReadyFor(pod, minReadySeconds)).length,
    replicas: isPerNode(workload) ? Math.min(owned.length, 1) : replicas,
    message: reason && printable(reason),
  };
}

function hasBeenReadyFor(pod: V1Pod, seconds: number): boolean {
  const since = toMillis(findCondition(pod, 'Ready')?.lastTransitionTime) ?? 0;
  return seconds === 0 || since + seconds * 1000 <= Date.now();
}

function whyNotReady(pod: V1Pod): string | undefined {
  if (isReady(pod)) return undefined;
  const waiting = pod.status?.containerStatuses?.map(({ state }) => state?.waiting?.reason).find(Boolean);
  return findCondition(pod, 'PodScheduled')?.message ?? (waiting && `${pod.metadata?.name}: ${waiting}`);
}

function whyNoPod(controller: Controller | undefined): string | undefined {
  return controller?.status?.conditions?.find(({ type }) => type === 'ReplicaFailure')?.message;
}
