import {
  isAlreadyExists,
  isNotFound,
  keyOf,
  type KubeClient,
  listWatch,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  type KubeObject,
  type Resource,
  StorageClasses,
} from '@keelson/core';
import type {
  V1NodeSelectorTerm,
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1StorageClass,
} from '@kubernetes/client-node';
import { keepTrying } from './keep-trying.ts';

const DRIVER = 'keelson-testenv';
const ZONE = 'topology.kubernetes.io/zone';
// The volume controller sets this once no existing volume fits and, with WaitForFirstConsumer, a node is chosen.
const WANTS_VOLUME = 'volume.kubernetes.io/storage-provisioner';
const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

type Client = Pick<KubeClient, 'get' | 'list' | 'watch' | 'create' | 'delete'>;

/** Acts as the external provisioner of every storage class. The controller manager binds what it creates. */
export async function provisionVolumes(
  client: Client,
  signal: AbortSignal,
  onFailure: (error: unknown) => void,
): Promise<void> {
  async function forEach<T extends KubeObject>(resource: Resource<T>, act: (object: T) => Promise<void>) {
    const backoff = { initialMs: 50, maxMs: 500 };
    for await (const event of listWatch(client, resource, { backoff, signal })) {
      if (!('object' in event) || event.type === 'deleted' || event.object.metadata?.deletionTimestamp)
        continue;
      await keepTrying(signal, () => act(event.object)).catch(
        (error: unknown) => isAlreadyExists(error) || isNotFound(error) || onFailure(error),
      );
    }
  }

  async function provision(claim: V1PersistentVolumeClaim): Promise<void> {
    const { storageClassName: className, volumeName } = claim.spec ?? {};
    const annotations = claim.metadata?.annotations ?? {};
    if (volumeName || (className !== undefined && !annotations[WANTS_VOLUME])) return;
    const storageClass = className
      ? await client.get(StorageClasses, { name: className }, { signal })
      : undefined;
    const nodeName = annotations[SELECTED_NODE];
    const node = nodeName ? await client.get(Nodes, { name: nodeName }, { signal }) : undefined;
    const volume = buildVolume(claim, storageClass, node?.metadata?.labels?.[ZONE]);
    await client.create(PersistentVolumes, volume, { signal });
  }

  async function reclaim(volume: V1PersistentVolume): Promise<void> {
    const { csi, persistentVolumeReclaimPolicy: policy } = volume.spec ?? {};
    if (csi?.driver !== DRIVER || policy !== 'Delete' || volume.status?.phase !== 'Released') return;
    // The name holds the claim's UID, so no other volume can have taken it.
    await client.delete(PersistentVolumes, keyOf(volume), { signal });
  }

  await Promise.all([forEach(PersistentVolumeClaims, provision), forEach(PersistentVolumes, reclaim)]);
}

function buildVolume(
  claim: V1PersistentVolumeClaim,
  storageClass: V1StorageClass | undefined,
  zone: string | undefined,
): V1PersistentVolume {
  const { uid = '', namespace = '', name: claimName = '' } = claim.metadata ?? {};
  const { accessModes = [], resources, storageClassName = '', volumeMode = 'Filesystem' } = claim.spec ?? {};
  const name = `pvc-${uid}`;
  const term = topologyOf(storageClass, zone);
  return {
    metadata: {
      name,
      annotations: { 'pv.kubernetes.io/provisioned-by': storageClass?.provisioner ?? DRIVER },
    },
    spec: {
      accessModes,
      storageClassName,
      volumeMode,
      capacity: { storage: resources?.requests?.['storage'] ?? '' },
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace, name: claimName, uid },
      csi: { driver: DRIVER, volumeHandle: name },
      persistentVolumeReclaimPolicy: storageClass?.reclaimPolicy ?? 'Delete',
      ...(term && { nodeAffinity: { required: { nodeSelectorTerms: [term] } } }),
    },
  };
}

/** The zone of the chosen node, or else the first topology that the class allows. */
function topologyOf(
  storageClass: V1StorageClass | undefined,
  zone: string | undefined,
): V1NodeSelectorTerm | undefined {
  const allowed = zone
    ? [{ key: ZONE, values: [zone] }]
    : storageClass?.allowedTopologies?.[0]?.matchLabelExpressions;
  if (!allowed) return undefined;
  return {
    matchExpressions: allowed.map(({ key, values }) => ({ key, operator: 'In', values: values.slice(0, 1) })),
  };
}
