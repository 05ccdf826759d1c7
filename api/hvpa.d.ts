import { V2HorizontalPodAutoscalerSpec, V1LabelSelector, V2CrossVersionObjectReference, V2HorizontalPodAutoscalerStatus, V1ObjectMeta, V1PodTemplateSpec, V2HorizontalPodAutoscaler, V1ListMeta, V2MetricSpec, V1Container, V1Pod } from "@kubernetes/client-node";
import { Resource, KubeObject, KubeClient, SelectorInput, Abortable, Backoff, ObjectKey, Logger } from "@keelson/core";
import { BaseControllerRefManager, CanAdopt, ClaimOptions } from "@keelson/controller-ref";
import { Manager, Registry, ReconcileResult } from "@keelson/runtime";
interface V2beta1HorizontalPodAutoscaler extends KubeObject {
    spec?: Omit<V2HorizontalPodAutoscalerSpec, "metrics" | "behavior"> & {
        metrics?: V2beta1MetricSpec[];
    };
    status?: Omit<V2HorizontalPodAutoscalerStatus, "currentMetrics"> & {
        currentMetrics?: V2beta1MetricStatus[];
    };
}
declare const HorizontalPodAutoscalersV2beta1: Resource<V2beta1HorizontalPodAutoscaler>;
type V2beta1MetricSpec = V2beta1Metric<"target">;
type V2beta1MetricStatus = V2beta1Metric<"current">;
interface V2beta1Metric<X extends "target" | "current"> {
    type: string;
    resource?: {
        name: string;
    } & Utilization<X> & Amount<`${X}AverageValue`>;
    containerResource?: {
        name: string;
        container: string;
    } & Utilization<X> & Amount<`${X}AverageValue`>;
    pods?: {
        metricName: string;
        selector?: V1LabelSelector;
    } & Amount<`${X}AverageValue`>;
    object?: {
        target: V2CrossVersionObjectReference;
        metricName: string;
        selector?: V1LabelSelector;
    } & Amount<`${X}Value` | "averageValue">;
    external?: {
        metricName: string;
        metricSelector?: V1LabelSelector;
    } & Amount<`${X}Value` | `${X}AverageValue`>;
}
type Utilization<X extends string> = {
    [Name in `${X}AverageUtilization`]?: number;
};
type Amount<Names extends string> = {
    [Name in Names]?: string | number;
};
interface VerticalPodAutoscaler extends KubeObject {
    spec?: {
        targetRef: V2CrossVersionObjectReference;
        updatePolicy?: {
            updateMode?: string | undefined;
        } | undefined;
        resourcePolicy?: VpaResourcePolicy | undefined;
    } | undefined;
    status?: VpaStatus | undefined;
}
declare const VerticalPodAutoscalers: Resource<VerticalPodAutoscaler>;
type ResourceAmounts = Record<string, string | number>;
interface VpaResourcePolicy {
    containerPolicies?: VpaContainerPolicy[] | undefined;
}
interface VpaContainerPolicy {
    containerName?: string | undefined;
    mode?: "Auto" | "Off" | undefined;
    minAllowed?: ResourceAmounts | undefined;
    maxAllowed?: ResourceAmounts | undefined;
    controlledResources?: string[] | undefined;
    controlledValues?: "RequestsAndLimits" | "RequestsOnly" | undefined;
}
interface VpaStatus {
    recommendation?: {
        containerRecommendations?: ContainerRecommendation[] | undefined;
    } | undefined;
    conditions?: {
        type: string;
        status: string;
    }[] | undefined;
}
interface ContainerRecommendation {
    containerName?: string | undefined;
    target: ResourceAmounts;
}
interface Hvpa extends KubeObject {
    spec: HvpaSpec;
    status?: HvpaStatus | undefined;
}
declare const Hvpas: Resource<Hvpa>;
interface HvpaSpec {
    targetRef: V2CrossVersionObjectReference;
    replicas?: number | undefined;
    maintenanceTimeWindow?: {
        begin: string;
        end: string;
    } | undefined;
    weightBasedScalingIntervals?: WeightInterval[] | undefined;
    hpa: ChildSpec<HpaTemplateSpec>;
    vpa: ChildSpec<VpaTemplateSpec> & {
        limitsRequestsGapScaleParams?: ResourceChanges | undefined;
    };
}
interface WeightInterval {
    vpaWeight?: number | undefined;
    startReplicaCount?: number | undefined;
    lastReplicaCount?: number | undefined;
}
interface ChildSpec<Spec> {
    deploy?: boolean | undefined;
    selector: V1LabelSelector;
    template: {
        metadata?: V1ObjectMeta | undefined;
        spec?: Spec | undefined;
    };
    scaleUp?: ScalePolicy | undefined;
    scaleDown?: ScalePolicy | undefined;
}
interface HpaTemplateSpec {
    minReplicas?: number | undefined;
    maxReplicas: number;
    metrics?: V2beta1MetricSpec[] | undefined;
}
interface VpaTemplateSpec {
    resourcePolicy?: VpaResourcePolicy | undefined;
}
interface ScalePolicy {
    updatePolicy?: UpdatePolicy | undefined;
    stabilizationDuration?: string | undefined;
    minChange?: ResourceChanges | undefined;
}
interface UpdatePolicy {
    updateMode?: "Auto" | "Off" | "MaintenanceWindow" | undefined;
}
type ResourceChanges = {
    [Name in "cpu" | "memory" | "replicas"]?: {
        value?: string | undefined;
        percentage?: number | undefined;
    } | undefined;
};
interface HvpaStatus {
    replicas?: number | undefined;
    targetSelector?: string | undefined;
    hpaScaleUpUpdatePolicy?: UpdatePolicy | undefined;
    hpaScaleDownUpdatePolicy?: UpdatePolicy | undefined;
    vpaScaleUpUpdatePolicy?: UpdatePolicy | undefined;
    vpaScaleDownUpdatePolicy?: UpdatePolicy | undefined;
    hpaWeight?: number | undefined;
    vpaWeight?: number | undefined;
    overrideScaleUpStabilization?: boolean | undefined;
    lastScaling?: ScalingStatus | undefined;
    lastBlockedScaling?: BlockedScaling[] | undefined;
    lastError?: {
        description?: string | undefined;
        lastUpdateTime?: string | undefined;
        lastOperation?: string | undefined;
    } | undefined;
}
interface ScalingStatus {
    lastScaleTime?: string | undefined;
    hpaStatus?: {
        currentReplicas?: number | undefined;
        desiredReplicas?: number | undefined;
    } | undefined;
    vpaStatus?: VpaStatus | undefined;
}
declare const BLOCKING_REASONS: readonly [
    "Weight",
    "UpdatePolicy",
    "StabilizationWindow",
    "MaintenanceWindow",
    "MinChange"
];
type BlockingReason = (typeof BLOCKING_REASONS)[number];
interface BlockedScaling {
    reason: BlockingReason;
    scalingStatus: ScalingStatus;
}
interface Target extends KubeObject {
    spec?: {
        replicas?: number;
        selector?: V1LabelSelector | Record<string, string>;
        template?: V1PodTemplateSpec;
    };
}
interface HvpaControllerRefManagerOptions {
    client: Pick<KubeClient, "get" | "patch">;
    controller: Hvpa;
    selector: SelectorInput;
    canAdopt?: CanAdopt | undefined;
    isAutoscalingV2Enabled?: boolean | undefined;
}
type Hpa = V2HorizontalPodAutoscaler | V2beta1HorizontalPodAutoscaler;
declare class HvpaControllerRefManager extends BaseControllerRefManager {
    #private;
    constructor({ client, controller, selector, canAdopt, isAutoscalingV2Enabled, }: HvpaControllerRefManagerOptions);
    canAdopt(options?: Abortable): Promise<void>;
    claimHpas<T extends Hpa>(hpas: readonly T[], options?: ClaimOptions<T>): Promise<T[]>;
    claimVpas(vpas: readonly VerticalPodAutoscaler[], options?: ClaimOptions<VerticalPodAutoscaler>): Promise<VerticalPodAutoscaler[]>;
    adoptHpa<T extends Hpa>(hpa: T, options?: Abortable): Promise<T | undefined>;
    adoptVpa(vpa: VerticalPodAutoscaler, options?: Abortable): Promise<VerticalPodAutoscaler | undefined>;
    releaseHpa<T extends Hpa>(hpa: T, options?: Abortable): Promise<T | undefined>;
    releaseVpa(vpa: VerticalPodAutoscaler, options?: Abortable): Promise<VerticalPodAutoscaler | undefined>;
}
interface UpdateOptions extends Abortable {
    backoff?: Backoff | undefined;
}
type Client = Pick<KubeClient, "get" | "update">;
declare function updateHpaV2WithRetries(client: Client, key: ObjectKey, mutate: (hpa: V2HorizontalPodAutoscaler) => unknown, options?: UpdateOptions): Promise<V2HorizontalPodAutoscaler>;
declare function updateHpaWithRetries(client: Client, key: ObjectKey, mutate: (hpa: V2beta1HorizontalPodAutoscaler) => unknown, options?: UpdateOptions): Promise<V2beta1HorizontalPodAutoscaler>;
declare function updateVpaWithRetries(client: Client, key: ObjectKey, mutate: (vpa: VerticalPodAutoscaler) => unknown, options?: UpdateOptions): Promise<VerticalPodAutoscaler>;
interface HpaList<T> {
    apiVersion?: string;
    kind?: string;
    metadata?: V1ListMeta;
    resourceVersion?: string;
    items: T[];
}
declare function convertHpaV2beta1ToV2(hpa: V2beta1HorizontalPodAutoscaler): V2HorizontalPodAutoscaler;
declare function convertHpaV2ToV2beta1(hpa: V2HorizontalPodAutoscaler): V2beta1HorizontalPodAutoscaler;
declare function convertHpaListV2beta1ToV2(list: HpaList<V2beta1HorizontalPodAutoscaler>): HpaList<V2HorizontalPodAutoscaler>;
declare function convertHpaListV2ToV2beta1(list: HpaList<V2HorizontalPodAutoscaler>): HpaList<V2beta1HorizontalPodAutoscaler>;
declare function convertTargetRefV2beta1ToV2(ref: V2CrossVersionObjectReference): V2CrossVersionObjectReference;
declare function convertMetricSpecV2beta1ToV2(metric: V2beta1MetricSpec): V2MetricSpec;
interface HpaStatus {
    currentReplicas?: number | undefined;
    desiredReplicas?: number | undefined;
    conditions?: {
        type: string;
        status: string;
    }[] | undefined;
}
interface ScalingInput {
    hvpa: Hvpa;
    target: Target;
    hpaStatus?: HpaStatus | null | undefined;
    vpaStatus?: VpaStatus | null | undefined;
    now: Date | string;
}
interface ScalingDecision {
    replicas: number | undefined;
    containers: V1Container[];
    vpaWeight: number;
    hpaScaled: boolean;
    vpaScaled: boolean;
    appliedScaling: Omit<ScalingStatus, "lastScaleTime">;
    blockedScaling: BlockedScaling[];
}
declare function decideScaling(input: ScalingInput): ScalingDecision;
interface HvpaReconcilerOptions {
    client: Pick<KubeClient, "get" | "list" | "create" | "update" | "updateStatus" | "patch" | "delete" | "resourceFor">;
    enableDetailedMetrics?: boolean | undefined;
    isAutoscalingV2Enabled?: boolean | undefined;
    concurrency?: number | undefined;
}
interface HvpaCallOptions extends Abortable {
    logger?: Logger | undefined;
}
declare class HvpaReconciler {
    #private;
    constructor(options: HvpaReconcilerOptions);
    setupWithManager(manager: Manager, { signal }?: Abortable): Promise<void>;
    addMetrics(registry: Registry): void;
    reconcile(key: ObjectKey, { signal, logger }?: HvpaCallOptions): Promise<ReconcileResult>;
    manageCache(hvpa: Hvpa | undefined, key: ObjectKey, found: boolean, { signal, logger }?: HvpaCallOptions): Promise<void>;
}
interface OomKillPredicate {
    create(pod: V1Pod): boolean;
    update(oldPod: V1Pod, newPod: V1Pod): boolean;
    delete(pod: V1Pod): boolean;
}
declare const oomKillPredicate: OomKillPredicate;
declare function trimPod(pod: V1Pod): V1Pod;
declare function validateHvpa(hvpa: Hvpa): string[];
export {
    HorizontalPodAutoscalersV2beta1,
    HvpaControllerRefManager,
    HvpaReconciler,
    Hvpas,
    VerticalPodAutoscalers,
    convertHpaListV2ToV2beta1,
    convertHpaListV2beta1ToV2,
    convertHpaV2ToV2beta1,
    convertHpaV2beta1ToV2,
    convertMetricSpecV2beta1ToV2,
    convertTargetRefV2beta1ToV2,
    decideScaling,
    oomKillPredicate,
    trimPod,
    updateHpaV2WithRetries,
    updateHpaWithRetries,
    updateVpaWithRetries,
    validateHvpa
};
export type {
    BlockedScaling,
    BlockingReason,
    ChildSpec,
    ContainerRecommendation,
    HpaList,
    HpaStatus,
    HpaTemplateSpec,
    Hvpa,
    HvpaCallOptions,
    HvpaControllerRefManagerOptions,
    HvpaReconcilerOptions,
    HvpaSpec,
    HvpaStatus,
    OomKillPredicate,
    ResourceAmounts,
    ResourceChanges,
    ScalePolicy,
    ScalingDecision,
    ScalingInput,
    ScalingStatus,
    Target,
    UpdateOptions,
    UpdatePolicy,
    V2beta1HorizontalPodAutoscaler,
    V2beta1Metric,
    V2beta1MetricSpec,
    V2beta1MetricStatus,
    VerticalPodAutoscaler,
    VpaContainerPolicy,
    VpaResourcePolicy,
    VpaStatus,
    VpaTemplateSpec,
    WeightInterval
};
