import type { V1Container, V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { SURGE_ANNOTATION } from '../facts/surge-record.ts';
import { usesStorage } from './cluster/storage.ts';

/** A pod with only what placement and budgets read, which is a fraction of its size. */
export function trimPod({ metadata = {}, spec, status = {} }: V1Pod): V1Pod {
  const { name, namespace, uid, labels, ownerReferences, creationTimestamp, deletionTimestamp } = metadata;
  const { phase, nominatedNodeName, conditions, containerStatuses, initContainerStatuses } = status;
  const surge = metadata.annotations?.[SURGE_ANNOTATION];
  const annotations = surge && { [SURGE_ANNOTATION]: surge };
  return {
    metadata: {
      name,
      namespace,
      uid,
      labels,
      annotations,
      ownerReferences,
      creationTimestamp,
      deletionTimestamp,
    },
    spec: spec && {
      ...spec,
      containers: spec.containers.map(trimContainer),
      initContainers: spec.initContainers?.map(trimContainer),
      volumes: spec.volumes?.filter((volume) => usesStorage(volume) || volume.iscsi || volume.rbd),
    },
    status: {
      phase,
      nominatedNodeName,
      resources: spec?.resources && status.resources,
      conditions: conditions?.filter(({ type, status: value }) =>
        type === 'PodScheduled' ? value !== 'True' : type === 'Ready' || type === 'PodResizePending',
      ),
      containerStatuses: containerStatuses?.map(trimStatus),
      initContainerStatuses: initContainerStatuses?.map(trimStatus),
    },
  } as V1Pod;
}

function trimContainer({ name, resources, restartPolicy, ports }: V1Container): V1Container {
  return { name, resources, restartPolicy, ports: ports?.filter(({ hostPort }) => hostPort) } as V1Container;
}

function trimStatus({
  name,
  resources,
  allocatedResources,
  restartCount,
  state,
}: V1ContainerStatus): V1ContainerStatus {
  const waiting = state?.waiting && { waiting: state.waiting };
  return { name, resources, allocatedResources, restartCount, state: waiting } as V1ContainerStatus;
}
