import type { V1Pod } from '@kubernetes/client-node';
import {
  Deployments,
  getControllerOf,
  getIfExists,
  type Reader,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  StatefulSets,
} from '@keelson/core';
import { HASH_LABEL } from '../facts/surge-record.ts';
import type { Controller } from '../facts/workloads.ts';

/** What keeps a set of pods running. */
export interface Workload {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
  /** If it is known, a new controller of the same name does not count. */
  uid?: string | undefined;
}

const CONTROLLERS: Resource<Controller>[] = [Deployments, StatefulSets, ReplicaSets, ReplicationControllers];

/** The pod's own controller. A pod that runs to completion has no workload. */
export function ownerOf(pod: V1Pod): Workload | undefined {
  const owner = getControllerOf(pod);
  if (!owner || (pod.spec?.restartPolicy ?? 'Always') !== 'Always') return undefined;
  const { apiVersion, kind, name } = owner;
  return { apiVersion, kind, namespace: pod.metadata?.namespace ?? '', name };
}

/** Like `ownerOf`, but a Deployment in place of its ReplicaSet, since a rollout moves pods to another one. */
export function workloadOf(pod: V1Pod): Workload | undefined {
  const owner = ownerOf(pod);
  const suffix = `-${pod.metadata?.labels?.[HASH_LABEL]}`;
  return owner && resourceOf(owner) === ReplicaSets && owner.name.endsWith(suffix)
    ? { ...owner, kind: 'Deployment', name: owner.name.slice(0, -suffix.length) }
    : owner;
}

export function workloadKey({ apiVersion, kind, namespace, name }: Workload): string {
  return `${apiVersion} ${kind} ${namespace}/${name}`;
}

export function describeWorkload({ kind, namespace, name }: Omit<Workload, 'apiVersion'>): string {
  return `${kind} ${namespace}/${name}`;
}

/** DaemonSet pods and static pods belong to their node, so only that node's pod counts. */
export function isPerNode({ kind }: Workload): boolean {
  return kind === 'DaemonSet' || kind === 'Node';
}

/** Absent for a custom controller, whose rules we do not know. */
export function resourceOf({ apiVersion, kind }: Workload): Resource<Controller> | undefined {
  return CONTROLLERS.find((known) => known.apiVersion === apiVersion && known.kind === kind);
}

/** Resolves to nothing if it is a custom controller, or is gone or being deleted. */
export async function readController(
  client: Pick<Reader, 'get'>,
  workload: Workload,
  signal: AbortSignal | undefined,
): Promise<Controller | undefined> {
  const { namespace, name, uid } = workload;
  const resource = resourceOf(workload);
  const controller = resource && (await getIfExists(client, resource, { namespace, name, uid }, { signal }));
  return controller && !controller.metadata?.deletionTimestamp
    ? { ...controller, kind: workload.kind }
    : undefined;
}
