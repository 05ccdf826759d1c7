import type {
  V1CSIDriver,
  V1CSINode,
  V1CSIStorageCapacity,
  V1Namespace,
  V1Node,
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1Pod,
  V1StorageClass,
  V1VolumeAttachment,
} from '@kubernetes/client-node';

/** What the scheduler would read. A list that is absent could not be read, and what depends on it is unknown. */
export interface Snapshot {
  nodes: readonly V1Node[];
  pods: readonly V1Pod[];
  namespaces?: readonly V1Namespace[] | undefined;
  claims?: readonly V1PersistentVolumeClaim[] | undefined;
  volumes?: readonly V1PersistentVolume[] | undefined;
  storageClasses?: readonly V1StorageClass[] | undefined;
  csiNodes?: readonly V1CSINode[] | undefined;
  csiDrivers?: readonly V1CSIDriver[] | undefined;
  capacities?: readonly V1CSIStorageCapacity[] | undefined;
  attachments?: readonly V1VolumeAttachment[] | undefined;
}
