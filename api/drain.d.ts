import { V1Pod, V1ObjectMeta, V1LabelSelector, V1Node } from "@kubernetes/client-node";
import { KubeObject, KubeClient, Logger, Abortable, SelectorInput, Selection, Reader } from "@keelson/core";
type DrainBehavior = "Drain" | "Skip" | "WaitCompleted";
type PodDeleteStatusType = "Okay" | "Skip" | "WaitCompleted" | "Warning" | "Error";
declare const PodDeleteStatusType: {
    readonly [Type in PodDeleteStatusType]: Type;
};
type RefusalCode = "unmanaged" | "empty-dir" | "memory-empty-dir" | "do-not-disrupt" | "not-safe-to-evict" | "filter";
interface PodDeleteStatus {
    drainBehavior: DrainBehavior;
    drainOrder?: number | undefined;
    reason: PodDeleteStatusType;
    message?: string | undefined;
    refusals?: RefusalCode[] | undefined;
    expiresAt?: Date | undefined;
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
interface PodDelete {
    pod: V1Pod;
    status: PodDeleteStatus;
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
interface CordonResult {
    node: V1Node | undefined;
    changed: boolean;
}
declare function cordonNode(client: Pick<KubeClient, "get" | "patch">, nodeName: string, { signal }?: Abortable): Promise<CordonResult>;
interface PendingPod {
    namespace: string;
    name: string;
    reason: string;
    message: string;
}
type PodState = "pending" | "blocked" | "replacing" | "terminating" | "waiting" | "refused" | "failed" | "evicted" | "deleted" | "gone" | "completed" | "skipped" | "unconfirmed";
interface PodReport {
    namespace: string;
    name: string;
    uid: string;
    state: PodState;
    order: number;
    message?: string;
    warning?: string;
    refusals?: RefusalCode[];
    pendingPod?: PendingPod;
    budgets: string[];
    bypassedBudgets: string[];
    surged: boolean;
    noSurge?: NoSurge;
}
interface NoSurge {
    code: "not-needed" | "not-ready" | "stateful-set" | "no-deployment" | "recreate-strategy" | "max-surge" | "pinned" | "exclusive-volume" | "topology-spread" | "selected-by-hash" | "no-room" | "replacement-not-ready";
    message: string;
}
interface WorkloadReplacements {
    kind: string;
    namespace: string;
    name: string;
    pods: Replacement[];
    missing: number;
    message?: string;
}
interface Replacement {
    name: string;
    state: "ready" | "starting" | "pending";
    node?: string;
    message?: string;
}
interface DrainWait {
    for: "load-balancers" | "volumes" | "replacements";
    names: string[];
    message?: string;
    pendingPod?: PendingPod;
}
interface DrainReport {
    node: string;
    drained: boolean;
    nodeDeleted: boolean;
    startedAt: string;
    durationMs: number;
    pods: PodReport[];
    waiting?: DrainWait;
    replacements?: WorkloadReplacements[];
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
type DrainClient = Pick<KubeClient, "get" | "list" | "watch" | "patch" | "evict" | "delete">;
interface SurgeOptions {
    when?: "always" | "needed" | ((pod: V1Pod) => boolean) | undefined;
    otherwise?: "fail" | "evict" | undefined;
    maxPerWorkload?: number | undefined;
    readyTimeoutMs?: number | undefined;
}
interface DrainOptions extends Abortable {
    timeoutMs?: number | undefined;
    force?: boolean | undefined;
    deleteEmptyDirData?: boolean | "memory" | undefined;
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
    reportReplacements?: boolean | undefined;
    leaveLoadBalancers?: {
        delayMs: number;
    } | undefined;
    conditions?: boolean | undefined;
    rollback?: boolean | undefined;
    rollbackTimeoutMs?: number | undefined;
}
declare function drainNode(client: DrainClient, nodeName: string, options?: DrainOptions): Promise<DrainReport>;
type DrainFailure = "refused" | "timeout" | "returning" | "replacement-not-ready" | "uncordoned" | "failed";
declare class DrainError extends Error {
    readonly reason: DrainFailure;
    readonly report: DrainReport;
    constructor(reason: DrainFailure, summary: string, report: DrainReport, options?: ErrorOptions);
}
interface DrainStepOptions extends DrainOptions {
    forMs?: number | undefined;
}
interface DrainStepResult {
    done: boolean;
    report: DrainReport;
    message: string;
    requeueAfterMs?: number;
    error?: DrainError;
}
declare function drainStep(client: DrainClient, nodeName: string, options?: DrainStepOptions): Promise<DrainStepResult>;
declare function podListToString(pods: readonly V1Pod[], n: number): string;
interface UncordonResult {
    node: V1Node | undefined;
    changed: boolean;
}
declare function skipDeletedFilter(seconds: number): PodFilter;
declare function daemonSetFilter(client: Pick<KubeClient, "get">): PodFilter;
declare function mirrorPodFilter(pod: V1Pod): PodDeleteStatus;
declare function localStorageFilter(pod: V1Pod): PodDeleteStatus;
declare function unreplicatedFilter(pod: V1Pod): PodDeleteStatus;
declare function drainLabelFilter(pod: V1Pod): PodDeleteStatus;
declare function podSelectorFilter(selector: Exclude<SelectorInput, null>): PodFilter;
interface OptOutOptions {
    action?: "refuse" | "wait" | undefined;
}
declare function doNotDisruptFilter(options?: OptOutOptions): PodFilter;
declare function safeToEvictFilter(options?: OptOutOptions): PodFilter;
type NodePhase = "draining" | "hook" | "recovering" | "settling";
type SkipReason = "finished" | "cordoned" | "unreachable" | "missing";
interface UnsettledWorkload {
    kind: string;
    namespace: string;
    name: string;
    available: number;
    wanted: number;
    message?: string;
}
interface NodeResult {
    node: string;
    outcome: "drained" | "failed" | "not-started";
    report?: DrainReport;
    message?: string;
    skipped?: SkipReason;
    failedIn?: NodePhase;
    unsettled?: UnsettledWorkload[];
    warnings?: string[];
}
interface FleetReport {
    nodes: NodeResult[];
}
type FleetEvent = {
    type: "started";
    nodes: string[];
    maxUnavailable: number;
} | {
    type: "phase";
    node: string;
    phase: NodePhase;
    unsettled?: UnsettledWorkload[];
} | {
    type: "node-finished";
    result: NodeResult;
} | {
    type: "waiting";
    for: "slot" | "node-watch";
    nodes: string[];
    message: string;
} | {
    type: "finished";
    report: FleetReport;
};
declare class DrainNodesError extends AggregateError {
    readonly report: FleetReport;
    constructor(errors: unknown[], report: FleetReport, stalledBy?: string[], advice?: string[]);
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
    runId?: string | undefined;
    settle?: boolean | {
        timeoutMs?: number | undefined;
    } | undefined;
    groupBy?: string | undefined;
    hookTimeoutMs?: number | undefined;
    awaitReboot?: boolean | undefined;
    cordonFirst?: boolean | undefined;
    skipUnreachable?: boolean | undefined;
    onFleetProgress?: ((event: FleetEvent) => void) | undefined;
}
declare function drainNodes(client: DrainClient, nodeNames: readonly string[], options: DrainNodesOptions): Promise<FleetReport>;
interface CordonStatus {
    node: string;
    owner: "run" | "drain" | "other";
    runId?: string;
    manager?: string;
    retired: boolean;
}
interface RunStatus {
    runId: string;
    pending: string[];
    active: {
        node: string;
        phase: NodePhase;
        since: string;
        failed: boolean;
    }[];
    finished: string[];
}
interface SurgeStatus {
    node: string;
    namespace: string;
    name: string;
    replicaSet: string;
}
interface DrainStatus {
    cordons: CordonStatus[];
    runs: RunStatus[];
    surges: SurgeStatus[];
}
interface DrainStatusOptions extends Abortable {
    labelSelector?: Selection["labelSelector"];
    runId?: string | undefined;
}
declare function getDrainStatus(client: Pick<KubeClient, "get" | "list">, { signal, labelSelector, runId }?: DrainStatusOptions): Promise<DrainStatus>;
interface Placement {
    result: "fits" | "tight" | "preempts" | "pinned" | "nowhere" | "unknown";
    reasons: string[];
}
type PlanClient = Reader & Partial<Pick<KubeClient, "evict">>;
interface PlanDrainOptions extends DrainOptions {
    serverDryRun?: boolean | undefined;
}
interface PlanDrainsOptions extends PlanDrainOptions, Omit<DrainNodesOptions, "maxUnavailable"> {
    maxUnavailable?: number | string | undefined;
    nodesKeepRunning?: boolean | undefined;
}
interface FleetPlan {
    verdict: DrainPlan["verdict"];
    nodes: DrainPlan[];
    skipped: SkippedNode[];
    workloads: PlannedWorkload[];
    warnings: string[];
}
interface SkippedNode {
    node: string;
    reason: SkipReason | "under-way";
    message: string;
}
interface PlannedWorkload {
    kind: string;
    namespace: string;
    name: string;
    pods: string[];
    staying?: string[];
    outage: boolean;
    stranded: number;
}
interface DrainPlan {
    node: string;
    nodeDeleted: boolean;
    verdict: "ready" | "slow" | "blocked";
    placementChecked: boolean;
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
    stays?: boolean;
    refusals?: RefusalCode[];
    noSurge?: NoSurge;
    placement?: Placement;
    budgets: string[];
    warnings: string[];
}
interface DrainBlocker {
    kind: "refused" | "budget-never-opens" | "several-budgets" | "budget-cannot-sync" | "node-unreachable" | "stuck-terminating" | "eviction-refused" | "replacement-pending" | "surge-cannot-start" | "pod-returns" | "no-slot" | "held-by-run";
    pods: string[];
    budgets: string[];
    message: string;
    remedy: string;
    remedies: RemedyCode[];
    refusals?: RefusalCode[];
}
type RemedyCode = "allow-or-skip" | "add-replica" | "relax-budget" | "use-surge" | "repair-pods" | "always-allow-unhealthy" | "use-min-available" | "delete-budget" | "add-scale-subresource" | "keep-one-budget" | "recover-node" | "abandon-node" | "add-capacity" | "raise-quota" | "evict-instead" | "allow-eviction" | "release-pod" | "skip-wait" | "unbind-or-skip" | "free-node" | "raise-max-unavailable";
declare function planDrain(client: PlanClient, nodeName: string, options?: PlanDrainOptions): Promise<DrainPlan>;
declare function planDrains(client: PlanClient, nodeNames: readonly string[], options?: PlanDrainsOptions): Promise<FleetPlan>;
declare function uncordonNode(client: Pick<KubeClient, "get" | "list" | "patch">, nodeName: string, { signal }?: Abortable): Promise<UncordonResult>;
export {
    DrainError,
    DrainHelper,
    DrainNodesError,
    EvictionResult,
    PodDeleteList,
    PodDeleteStatusType,
    cordonNode,
    daemonSetFilter,
    doNotDisruptFilter,
    drainLabelFilter,
    drainNode,
    drainNodes,
    drainRulesFilter,
    drainStep,
    getDrainStatus,
    localStorageFilter,
    makePodDeleteStatusOkay,
    makePodDeleteStatusOkayWithOrder,
    makePodDeleteStatusSkip,
    makePodDeleteStatusWaitCompleted,
    makePodDeleteStatusWithError,
    makePodDeleteStatusWithWarning,
    mirrorPodFilter,
    planDrain,
    planDrains,
    podListToString,
    podSelectorFilter,
    safeToEvictFilter,
    skipDeletedFilter,
    uncordonNode,
    unreplicatedFilter
};
export type {
    CordonResult,
    CordonStatus,
    DrainBehavior,
    DrainBlocker,
    DrainClient,
    DrainEvent,
    DrainFailure,
    DrainHelperOptions,
    DrainNodesOptions,
    DrainOptions,
    DrainPlan,
    DrainReport,
    DrainStatus,
    DrainStatusOptions,
    DrainStep,
    DrainStepOptions,
    DrainStepResult,
    DrainWait,
    Filters,
    FleetEvent,
    FleetPlan,
    FleetReport,
    MachineDrainRule,
    NoSurge,
    NodePhase,
    NodeResult,
    OptOutOptions,
    PendingPod,
    Placement,
    PlanClient,
    PlanDrainOptions,
    PlanDrainsOptions,
    PlannedPod,
    PlannedWorkload,
    PodDelete,
    PodDeleteStatus,
    PodFilter,
    PodReport,
    PodState,
    RefusalCode,
    RemedyCode,
    Replacement,
    RuleSubjects,
    RunStatus,
    SkipReason,
    SkippedNode,
    SurgeOptions,
    SurgeStatus,
    UncordonResult,
    UnsettledWorkload,
    WorkloadReplacements
};
