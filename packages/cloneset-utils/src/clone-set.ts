import {
  defineResource,
  formatKey,
  keyOf,
  type KubeObject,
  type Resource,
  type ObjectInput,
} from '@keelson/core';
import type { V1LabelSelector, V1PersistentVolumeClaim, V1PodTemplateSpec } from '@kubernetes/client-node';

/** The common fields of OpenKruise's CloneSet, `v1alpha1` or `v1beta1`. A workload of your own fits if it has them. */
export interface CloneSet extends KubeObject {
  spec?: {
    replicas?: number;
    selector?: V1LabelSelector;
    template?: V1PodTemplateSpec;
    volumeClaimTemplates?: V1PersistentVolumeClaim[];
    minReadySeconds?: number;
    revisionHistoryLimit?: number;
  };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    updatedReplicas?: number;
    currentRevision?: string;
    updateRevision?: string;
    labelSelector?: string;
  };
}

/** The `apiVersion` and `kind` of OpenKruise's CloneSet. */
export const CONTROLLER_KIND: { readonly apiVersion: string; readonly kind: string } = Object.freeze({
  apiVersion: 'apps.kruise.io/v1alpha1',
  kind: 'CloneSet',
});

/** OpenKruise's CloneSets, for a client. */
export const CloneSets: Resource<CloneSet> = defineResource({
  ...CONTROLLER_KIND,
  plural: 'clonesets',
  namespaced: true,
});

/** `namespace/name`: the key under which a controller's expectations are kept. */
export function getControllerKey(cloneSet: ObjectInput<KubeObject>): string {
  return formatKey(keyOf(cloneSet));
}
