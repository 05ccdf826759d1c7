import { KubeObject, KubeClient, Abortable, SelectorInput, Logger, Reader } from "./core.js";
import { V1Pod, V1ObjectMeta, V1LabelSelector, V1Node } from "@kubernetes/client-node";
type PodState = "pending" | "blocked" | "replacing" | "terminating" | "waiting" | "refused" | "failed" | "evicted" | "deleted" | "gone" | "completed" | "skipped" | "unconfirmed";
interface PodReport {
    namespace: string;
    name: string;
    uid: string;
    state: PodState;
    order: number;
    message?: string;
    warning?: string;
    budgets: string[];
    bypassedBudgets: string[];
    surged: boolean;
}
interface DrainWait {
    for: "load-balancers" | "volumes" | "replacements";
    names: string[];
}
interface DrainReport {
    node: string;
    drained: boolean;
    nodeDeleted: boolean;
    startedAt: string;
    durationMs: number;
    pods: PodReport[];
    waiting?: DrainWait;
    rolledBack: boolean;
    warnings: string[];
}
type DrainEvent = {
    node: string;
} & DrainStep;
type DrainStep = {
    type: "started";
    pods: PodReport[];
} | {
    type: "cordoned";
} | {
    type: "pod";
    pod: PodReport;
} | ({
    type: "waiting";
} & DrainWait) | {
    type: "retrying";
    message: string;
} | {
    type: "rolled-back";
} | {
    type: "finished";
    report: DrainReport;
};
type DrainFailure = "refused" | "timeout" | "returning" | "replacement-not-ready" | "uncordoned" | "failed";
declare class DrainError extends Error {
    readonly reason: DrainFailure;
    readonly report: DrainReport;
    constructor(reason: DrainFailure, summary: string, report: DrainReport, options?: ErrorOptions);
}
type DrainBehavior = "Drain" | "Skip" | "WaitCompleted";
type PodDeleteStatusType = "Okay" | "Skip" | "WaitCompleted" | "Warning" | "Error";
declare const PodDeleteStatusType: {
    readonly [Type in PodDeleteStatusType]: Type;
};
interface PodDeleteStatus {
    drainBehavior: DrainBehavior;
    drainOrder?: number | undefined;
    reason: PodDeleteStatusType;
    message?: string | undefined;
}
type PodFilter = (pod: V1Pod, context: {
    signal: AbortSignal | undefined;
}) => PodDeleteStatus | Promise<PodDeleteStatus>;
declare function makePodDeleteStatusOkay(): PodDeleteStatus;
declare function makePodDeleteStatusOkayWithOrder(order: number | null | undefined): PodDeleteStatus;
declare function makePodDeleteStatusSkip(message?: string): PodDeleteStatus;
declare function makePodDeleteStatusWaitCompleted(message?: string): PodDeleteStatus;
declare function makePodDeleteStatusWithWarning(behavior: DrainBehavior, message: string): PodDeleteStatus;
declare function makePodDeleteStatusWithError(message: string): PodDeleteStatus;
interface MachineDrainRule {
    apiVersion?: string;
    kind?: string;
    metadata?: V1ObjectMeta;
    spec: {
        drain: {
            behavior: DrainBehavior;
            order?: number;
        };
        machines?: {
            selector?: V1LabelSelector;
            clusterSelector?: V1LabelSelector;
        }[];
        pods?: {
            selector?: V1LabelSelector;
            namespaceSelector?: V1LabelSelector;
        }[];
    };
}
interface RuleSubjects {
    machine?: KubeObject | undefined;
    cluster?: KubeObject | undefined;
}
declare function drainRulesFilter(client: Pick<KubeClient, "get">, rules: readonly MachineDrainRule[], subjects?: RuleSubjects): PodFilter;
type Filters = readonly PodFilter[] | ((defaults: PodFilter[]) => readonly PodFilter[]);
type DrainClient = Pick<KubeClient, "get" | "list" | "watch" | "patch" | "evict" | "delete">;
interface SurgeOptions {
    maxPerWorkload?: number | undefined;
    readyTimeoutMs?: number | undefined;
}
interface DrainOptions extends Abortable {
    timeoutMs?: number | undefined;
    force?: boolean | undefined;
    deleteEmptyDirData?: boolean | undefined;
    gracePeriodSeconds?: number | undefined;
    unreachable?: "wait" | "abandon" | undefined;
    skipWaitForDeleteTimeoutSeconds?: number | undefined;
    filters?: Filters | undefined;
    rules?: readonly MachineDrainRule[] | undefined;
    self?: {
        namespace: string;
        name: string;
    } | undefined;
    concurrency?: number | undefined;
    onProgress?: ((event: DrainEvent) => void) | undefined;
    surge?: boolean | SurgeOptions | undefined;
    deleteAfterMs?: number | undefined;
    waitForVolumeDetach?: boolean | undefined;
    waitForReplacements?: boolean | undefined;
    leaveLoadBalancers?: {
        delayMs: number;
    } | undefined;
    conditions?: boolean | undefined;
    rollback?: boolean | undefined;
    rollbackTimeoutMs?: number | undefined;
}
declare function drainNode(client: DrainClient, nodeName: string, options?: DrainOptions): Promise<DrainReport>;
declare function skipDeletedFilter(seconds: number): PodFilter;
declare function daemonSetFilter(client: Pick<KubeClient, "get">): PodFilter;
declare function mirrorPodFilter(pod: V1Pod): PodDeleteStatus;
declare function localStorageFilter(pod: V1Pod): PodDeleteStatus;
declare function unreplicatedFilter(pod: V1Pod): PodDeleteStatus;
declare function drainLabelFilter(pod: V1Pod): PodDeleteStatus;
declare function podSelectorFilter(selector: Exclude<SelectorInput, null>): PodFilter;
interface PodDelete {
    pod: V1Pod;
    status: PodDeleteStatus;
}
interface OptOutOptions {
    action?: "refuse" | "wait" | undefined;
}
declare function doNotDisruptFilter(options?: OptOutOptions): PodFilter;
declare function safeToEvictFilter(options?: OptOutOptions): PodFilter;
interface NodeResult {
    node: string;
    outcome: "drained" | "failed" | "not-started";
    report?: DrainReport;
    message?: string;
}
interface FleetReport {
    nodes: NodeResult[];
}
declare class DrainNodesError extends AggregateError {
    readonly report: FleetReport;
    constructor(errors: unknown[], report: FleetReport, stalledBy?: string[]);
}
interface DrainNodesOptions extends DrainOptions {
    maxUnavailable: number | string;
    onDrained?: ((nodeName: string, context: {
        report: DrainReport;
        signal: AbortSignal;
    }) => unknown) | undefined;
    keepCordoned?: boolean | undefined;
    onFailure?: "stop" | "continue" | undefined;
    recoveryTimeoutMs?: number | undefined;
}
declare function drainNodes(client: DrainClient, nodeNames: readonly string[], options: DrainNodesOptions): Promise<FleetReport>;
declare class EvictionResult {
    readonly podsDeletionTimestampSet: V1Pod[];
    readonly podsFailedEviction: Map<string, V1Pod[]>;
    readonly podsToTriggerEvictionLater: V1Pod[];
    readonly podsToWaitCompletedNow: V1Pod[];
    readonly podsToWaitCompletedLater: V1Pod[];
    readonly podsNotFound: V1Pod[];
    readonly podsIgnored: V1Pod[];
    constructor(pods?: Partial<Omit<EvictionResult, "drainCompleted" | "conditionMessage">>);
    drainCompleted(): boolean;
    conditionMessage(startTime: Date | string): string;
}
declare class PodDeleteList {
    readonly items: readonly PodDelete[];
    constructor(items?: readonly PodDelete[]);
    pods(): V1Pod[];
    skippedPods(): V1Pod[];
}
interface DrainHelperOptions {
    client: Pick<KubeClient, "get" | "list" | "patch" | "evict">;
    managementClient?: Pick<KubeClient, "list"> | undefined;
    gracePeriodSeconds?: number | undefined;
    skipWaitForDeleteTimeoutSeconds?: number | undefined;
    filters?: Filters | undefined;
    rules?: readonly MachineDrainRule[] | undefined;
    concurrency?: number | undefined;
    logger?: Logger | undefined;
}
declare class DrainHelper {
    #private;
    constructor(options: DrainHelperOptions);
    cordonNode(node: V1Node, { signal }?: Abortable): Promise<void>;
    getPodsForEviction(nodeName: string, { machine, cluster, signal }?: RuleSubjects & Abortable): Promise<PodDeleteList>;
    evictPods(list: PodDeleteList, { signal }?: Abortable): Promise<EvictionResult>;
}
interface UncordonResult {
    node: V1Node | undefined;
    changed: boolean;
}
declare function uncordonNode(client: Pick<KubeClient, "get" | "list" | "patch">, nodeName: string, { signal }?: Abortable): Promise<UncordonResult>;
interface DrainPlan {
    node: string;
    nodeDeleted: boolean;
    verdict: "ready" | "slow" | "blocked";
    pods: PlannedPod[];
    blockers: DrainBlocker[];
}
interface PlannedPod {
    namespace: string;
    name: string;
    order: number;
    action: "evict" | "surge" | "delete" | "wait" | "skip" | "refuse";
    verdict: DrainPlan["verdict"];
    message?: string;
    budgets: string[];
    warnings: string[];
}
interface DrainBlocker {
    kind: "refused" | "budget-never-opens" | "several-budgets" | "budget-cannot-sync" | "node-unreachable";
    pods: string[];
    budgets: string[];
    message: string;
    remedy: string;
}
declare function planDrain(client: Reader, nodeName: string, options?: DrainOptions): Promise<DrainPlan>;
declare function podListToString(pods: readonly V1Pod[], n: number): string;
export {
    DrainError,
    DrainHelper,
    DrainNodesError,
    EvictionResult,
    PodDeleteList,
    PodDeleteStatusType,
    daemonSetFilter,
    doNotDisruptFilter,
    drainLabelFilter,
    drainNode,
    drainNodes,
    drainRulesFilter,
    localStorageFilter,
    makePodDeleteStatusOkay,
    makePodDeleteStatusOkayWithOrder,
    makePodDeleteStatusSkip,
    makePodDeleteStatusWaitCompleted,
    makePodDeleteStatusWithError,
    makePodDeleteStatusWithWarning,
    mirrorPodFilter,
    planDrain,
    podListToString,
    podSelectorFilter,
    safeToEvictFilter,
    skipDeletedFilter,
    uncordonNode,
    unreplicatedFilter
};
export type { DrainBehavior, DrainBlocker, DrainClient, DrainEvent, DrainFailure, DrainHelperOptions, DrainNodesOptions, DrainOptions, DrainPlan, DrainReport, DrainStep, DrainWait, Filters, FleetReport, MachineDrainRule, NodeResult, OptOutOptions, PlannedPod, PodDelete, PodDeleteStatus, PodFilter, PodReport, PodState, RuleSubjects, SurgeOptions, UncordonResult };
