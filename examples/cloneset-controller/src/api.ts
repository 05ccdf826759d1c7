import { defineResource, type KubeObject, type Resource } from '@keelson/core';
import type { V1LabelSelector, V1PersistentVolumeClaim, V1PodTemplateSpec } from '@kubernetes/client-node';

/** As in crd.yaml, which describes the fields and gives the numbers their defaults. */
export interface CloneSet extends KubeObject {
  metadata: { namespace: string; name: string; uid: string; generation: number; deletionTimestamp?: Date };
  spec: {
    replicas: number;
    selector: V1LabelSelector;
    template: V1PodTemplateSpec & Required<Pick<V1PodTemplateSpec, 'spec'>>;
    volumeClaimTemplates?: V1PersistentVolumeClaim[];
    maxUnavailable: number;
    minReadySeconds: number;
    revisionHistoryLimit: number;
  };
  status?: CloneSetStatus;
}

export interface CloneSetStatus {
  observedGeneration: number;
  replicas: number;
  readyReplicas: number;
  availableReplicas: number;
  updatedReplicas: number;
  updateRevision: string;
  labelSelector: string;
}

export const CloneSets: Resource<CloneSet> = defineResource({
  apiVersion: 'examples.keelson.dev/v1',
  kind: 'CloneSet',
  plural: 'clonesets',
  namespaced: true,
});
