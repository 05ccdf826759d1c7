import type { V2CrossVersionObjectReference } from '@kubernetes/client-node';
import { defineResource, type KubeObject, type Resource } from '@keelson/core';

/** The fields of a VerticalPodAutoscaler that an Hvpa reads or writes. Others are kept as they are. */
export interface VerticalPodAutoscaler extends KubeObject {
  spec?:
    | {
        targetRef: V2CrossVersionObjectReference;
        updatePolicy?: { updateMode?: string | undefined } | undefined;
        resourcePolicy?: VpaResourcePolicy | undefined;
      }
    | undefined;
  status?: VpaStatus | undefined;
}

/** The `VerticalPodAutoscaler` kind, for a client or a manager. */
export const VerticalPodAutoscalers: Resource<VerticalPodAutoscaler> = defineResource({
  apiVersion: 'autoscaling.k8s.io/v1',
  kind: 'VerticalPodAutoscaler',
  plural: 'verticalpodautoscalers',
  namespaced: true,
});

/** Quantities by resource name. A custom resource may hold them as numbers. */
export type ResourceAmounts = Record<string, string | number>;

/** What a VPA may recommend. */
export interface VpaResourcePolicy {
  containerPolicies?: VpaContainerPolicy[] | undefined;
}

/** The policy for the container of that name, or with `*` for every container without its own policy. */
export interface VpaContainerPolicy {
  containerName?: string | undefined;
  mode?: 'Auto' | 'Off' | undefined;
  minAllowed?: ResourceAmounts | undefined;
  maxAllowed?: ResourceAmounts | undefined;
  /** Default: `cpu` and `memory`. */
  controlledResources?: string[] | undefined;
  controlledValues?: 'RequestsAndLimits' | 'RequestsOnly' | undefined;
}

/** What the VPA's recommender reports. */
export interface VpaStatus {
  recommendation?: { containerRecommendations?: ContainerRecommendation[] | undefined } | undefined;
  conditions?: { type: string; status: string }[] | undefined;
}

/** The requests that one container should have. */
export interface ContainerRecommendation {
  containerName?: string | undefined;
  target: ResourceAmounts;
}
