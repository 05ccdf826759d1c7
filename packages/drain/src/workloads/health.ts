import type { V1Pod } from '@kubernetes/client-node';
import {
  Deployments,
  getControllerOf,
  getIfExists,
  type KubeClient,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  StatefulSets,
} from '@keelson/core';
import { availableAt, isFinished, isReady, isTerminating, onNode } from '../facts/pods.ts';
import type { Workload } from '../facts/run-marks.ts';
import { HASH_LABEL } from '../facts/surge-record.ts';
import { type Controller, findHoldup, podSelection } from '../facts/workloads.ts';

export interface WorkloadHealth {
  ready: number;
  /** Ready for at least `minReadySeconds`. */
  available: number;
  /** How many pods it asks for now. `Infinity` if that is unknown. */
  replicas: number;
  message?: string | undefined;
}

const CONTROLLERS: Resource<Controller>[] = [Deployments, StatefulSets, ReplicaSets, ReplicationControllers];

/** The workload that keeps this pod running. A pod that runs to completion has none. */
export function workloadOf(pod: V1Pod): Workload | undefined {
  const owner = getControllerOf(pod);
  if (!owner || (pod.spec?.restartPolicy ?? 'Always') !== 'Always') return undefined;
  const { apiVersion, kind, name } = owner;
  const namespace = pod.metadata?.namespace ?? '';
  // The Deployment, not its ReplicaSet, since a rollout may move the pods to another one meanwhile.
  const suffix = `-${pod.metadata?.labels?.[HASH_LABEL]}`;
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
  const { replicas = Infinity, minReadySeconds } = controller?.spec ?? {};
  const selection = controller ? podSelection(controller) : isPerNode(workload) ? onNode(nodeName) : {};
  const { items } = await client.list(Pods, { namespace, ...selection, signal });
  const key = workloadKey(workload);
  const owned = items.filter((pod) => {
    const owner = workloadOf(pod);
    return owner && workloadKey(owner) === key;
  });
  const pods = owned.filter((pod) => !isTerminating(pod) && !isFinished(pod));
  const ready = pods.filter(isReady);
  return {
    ready: ready.length,
    available: ready.filter((pod) => availableAt(pod, minReadySeconds) <= Date.now()).length,
    replicas: isPerNode(workload) ? Math.min(owned.length, 1) : replicas,
    message: findHoldup(controller ?? {}, pods)?.message,
  };
}
