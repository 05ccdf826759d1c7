import type { V1LabelSelector, V1ObjectMeta, V2CrossVersionObjectReference } from '@kubernetes/client-node';
import { defineResource, type KubeObject, type Resource } from '@keelson/core';
import type { V2beta1MetricSpec } from './hpa-v2beta1.ts';
import type { VpaResourcePolicy, VpaStatus } from './vpa.ts';

/** Scales one workload both horizontally and vertically, through an HPA and a VPA that it owns. */
export interface Hvpa extends KubeObject {
  spec: HvpaSpec;
  status?: HvpaStatus | undefined;
}

/** The `Hvpa` kind, for a client or a manager. */
export const Hvpas: Resource<Hvpa> = defineResource({
  apiVersion: 'autoscaling.k8s.io/v1alpha1',
  kind: 'Hvpa',
  plural: 'hvpas',
  namespaced: true,
});

/** The desired state of an Hvpa. */
export interface HvpaSpec {
  /** A Deployment, StatefulSet, ReplicaSet, DaemonSet or ReplicationController in the same namespace. */
  targetRef: V2CrossVersionObjectReference;
  /** Backs the scale subresource, and never drives a decision. */
  replicas?: number | undefined;
  /** Two times of day, each as `HHMMSS+hhmm`. */
  maintenanceTimeWindow?: { begin: string; end: string } | undefined;
  /** The first interval that holds the target's replica count gives the weight. Without one it is 0. */
  weightBasedScalingIntervals?: WeightInterval[] | undefined;
  hpa: ChildSpec<HpaTemplateSpec>;
  vpa: ChildSpec<VpaTemplateSpec> & {
    /** How far above its request a new limit is set. Default: their ratio is kept. */
    limitsRequestsGapScaleParams?: ResourceChanges | undefined;
  };
}

/** The vertical share of scaling, from 0 to 100, for a range of replica counts. */
export interface WeightInterval {
  vpaWeight?: number | undefined;
  /** Default, and for 0: `minReplicas`. */
  startReplicaCount?: number | undefined;
  /** Default, and for 0: `maxReplicas`. */
  lastReplicaCount?: number | undefined;
}

/** Horizontal or vertical scaling, and the HPA or VPA that recommends it. */
export interface ChildSpec<Spec> {
  /** Whether the child should exist. */
  deploy?: boolean | undefined;
  /** Must match the template's labels. Required even if `deploy` is false. */
  selector: V1LabelSelector;
  template: { metadata?: V1ObjectMeta | undefined; spec?: Spec | undefined };
  scaleUp?: ScalePolicy | undefined;
  scaleDown?: ScalePolicy | undefined;
}

/** The part of an HPA's spec that an Hvpa chooses. */
export interface HpaTemplateSpec {
  /** Default 1. */
  minReplicas?: number | undefined;
  maxReplicas: number;
  metrics?: V2beta1MetricSpec[] | undefined;
}

/** The part of a VPA's spec that an Hvpa chooses. */
export interface VpaTemplateSpec {
  resourcePolicy?: VpaResourcePolicy | undefined;
}

/** When a scale-up or a scale-down is allowed. */
export interface ScalePolicy {
  updatePolicy?: UpdatePolicy | undefined;
  /** The minimum time since the last scaling on either axis, as a Go duration such as `1h30m`. */
  stabilizationDuration?: string | undefined;
  /** Smaller vertical steps are blocked. Default: 200m of CPU and 200M of memory. */
  minChange?: ResourceChanges | undefined;
}

/** Whether scaling happens always (the default), never, or only in the maintenance window. */
export interface UpdatePolicy {
  updateMode?: 'Auto' | 'Off' | 'MaintenanceWindow' | undefined;
}

/** An amount for each resource, as a quantity, as a percentage of the request, or both. */
export type ResourceChanges = {
  [Name in 'cpu' | 'memory' | 'replicas']?:
    | { value?: string | undefined; percentage?: number | undefined }
    | undefined;
};

/** The scalings that the controller applied or blocked. Scalars that are 0 or false are left out. */
export interface HvpaStatus {
  replicas?: number | undefined;
  /** The target's pod selector, as a string. */
  targetSelector?: string | undefined;
  hpaScaleUpUpdatePolicy?: UpdatePolicy | undefined;
  hpaScaleDownUpdatePolicy?: UpdatePolicy | undefined;
  vpaScaleUpUpdatePolicy?: UpdatePolicy | undefined;
  vpaScaleDownUpdatePolicy?: UpdatePolicy | undefined;
  /** The weights at the last scaling. */
  hpaWeight?: number | undefined;
  vpaWeight?: number | undefined;
  /** Set when a pod ran out of memory, and cleared by the next scaling. */
  overrideScaleUpStabilization?: boolean | undefined;
  lastScaling?: ScalingStatus | undefined;
  /** From the last reconcile that blocked anything. */
  lastBlockedScaling?: BlockedScaling[] | undefined;
  /** Why the spec is invalid. */
  lastError?:
    | {
        description?: string | undefined;
        lastUpdateTime?: string | undefined;
        lastOperation?: string | undefined;
      }
    | undefined;
}

/** A step on one or both axes, taken or blocked. */
export interface ScalingStatus {
  lastScaleTime?: string | undefined;
  hpaStatus?: { currentReplicas?: number | undefined; desiredReplicas?: number | undefined } | undefined;
  vpaStatus?: VpaStatus | undefined;
}

/** In the order in which the vertical decision tests them. */
export const BLOCKING_REASONS = [
  'Weight',
  'UpdatePolicy',
  'StabilizationWindow',
  'MaintenanceWindow',
  'MinChange',
] as const;

/** Why a step was not taken. */
export type BlockingReason = (typeof BLOCKING_REASONS)[number];

/** All that was blocked for one reason. */
export interface BlockedScaling {
  reason: BlockingReason;
  scalingStatus: ScalingStatus;
}
