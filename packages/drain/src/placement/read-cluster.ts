import type {
  V1CSIDriver,
  V1CSINode,
  V1CSIStorageCapacity,
  V1Node,
  V1Pod,
  V1ResourceQuota,
} from '@kubernetes/client-node';
import {
  ConfigMaps,
  defineResource,
  getIfExists,
  isForbidden,
  Jobs,
  type KubeObject,
  Namespaces,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  type Reader,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  ResourceQuotas,
  StatefulSets,
  StorageClasses,
  VolumeAttachments,
} from '@keelson/core';
import { isAutoscaled } from '../facts/autoscalers.ts';
import { isFinished } from '../facts/pods.ts';
import { requiredTerms, selectsNamespacesByLabel } from './cluster/affinity-terms.ts';
import type { Snapshot } from './cluster/snapshot.ts';
import { usesStorage } from './cluster/storage.ts';
import { controllerKindOf, Controllers } from './controllers.ts';
import type { ClusterReader } from './cluster-reader.ts';

/** All that placement is decided from. */
export interface ClusterFacts {
  snapshot: Snapshot;
  controllers: Controllers;
  quotas: V1ResourceQuota[] | undefined;
  /** Without these, no pod can be placed. */
  hasNodesAndPods: boolean;
}

export const AUTOSCALER_STATUS = { namespace: 'kube-system', name: 'cluster-autoscaler-status' } as const;

const storageResource = <T extends KubeObject>(
  kind: string,
  plural: string,
  namespaced = false,
): Resource<T> => defineResource<T>({ apiVersion: 'storage.k8s.io/v1', kind, plural, namespaced });

/** Reads only the kinds that the pods of these nodes depend on, so that a missing right matters only when it must. */
export async function readCluster(
  reader: ClusterReader,
  isOut: (nodeName: string | undefined) => boolean,
): Promise<ClusterFacts> {
  const [nodes, allPods, quotas] = await Promise.all([
    reader.all(Nodes),
    reader.all(Pods),
    reader.all(ResourceQuotas),
  ]);
  const pods = allPods ?? [];
  const leaving = pods.filter((pod) => isOut(pod.spec?.nodeName) && !isFinished(pod));
  const kinds = new Set(leaving.map(controllerKindOf));
  const volumes = leaving.flatMap(({ spec }) => spec?.volumes ?? []);
  const readIf = async <T extends KubeObject>(
    isNeeded: boolean,
    resource: Resource<T>,
  ): Promise<T[] | undefined> => (isNeeded ? reader.all(resource) : undefined);

  const hasStorage = volumes.some(usesStorage);
  const [ReplicaSet, StatefulSet, ReplicationController, Job, namespaces, claims, persistentVolumes] =
    await Promise.all([
      readIf(kinds.has('ReplicaSet'), ReplicaSets),
      readIf(kinds.has('StatefulSet'), StatefulSets),
      readIf(kinds.has('ReplicationController'), ReplicationControllers),
      readIf(kinds.has('Job'), Jobs),
      readIf(pods.some(needsNamespaces), Namespaces),
      readIf(hasStorage, PersistentVolumeClaims),
      readIf(hasStorage, PersistentVolumes),
    ]);
  const provisions =
    volumes.some(({ ephemeral }) => ephemeral) || (claims ?? []).some(({ spec }) => !spec?.volumeName);
  const [csiNodes, attachments, storageClasses, csiDrivers, capacities] = await Promise.all([
    readIf(hasStorage, storageResource<V1CSINode>('CSINode', 'csinodes')),
    readIf(hasStorage, VolumeAttachments),
    readIf(provisions, StorageClasses),
    readIf(hasStorage, storageResource<V1CSIDriver>('CSIDriver', 'csidrivers')),
    readIf(
      provisions,
      storageResource<V1CSIStorageCapacity>('CSIStorageCapacity', 'csistoragecapacities', true),
    ),
  ]);
  return {
    snapshot: {
      nodes: nodes ?? [],
      pods,
      namespaces,
      claims,
      volumes: persistentVolumes,
      storageClasses,
      csiNodes,
      csiDrivers,
      capacities,
      attachments,
    },
    controllers: new Controllers({ ReplicaSet, StatefulSet, ReplicationController, Job }),
    quotas,
    hasNodesAndPods: nodes !== undefined && allPods !== undefined,
  };
}

/** Whether something would add a node for a Pending pod. Without the right to read its status, only nodes tell. */
export async function showsAutoscaler(
  client: Reader,
  nodes: readonly V1Node[],
  signal: AbortSignal,
): Promise<boolean> {
  if (nodes.some(isAutoscaled)) return true;
  return getIfExists(client, ConfigMaps, AUTOSCALER_STATUS, { signal }).then(Boolean, (error: unknown) =>
    isForbidden(error) ? false : Promise.reject(error),
  );
}

function needsNamespaces(pod: V1Pod): boolean {
  return (
    requiredTerms(pod, 'podAntiAffinity').some(selectsNamespacesByLabel) ||
    requiredTerms(pod, 'podAffinity').some(selectsNamespacesByLabel)
  );
}
