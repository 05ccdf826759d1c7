import { V1Pod, V1ObjectMeta, V1LabelSelector, V1Node, V1PolicyRule } from "@kubernetes/client-node";
import { KubeObject, KubeClient, Abortable, Logger, SelectorInput, Selection, Reader } from "@keelson/core";
type DrainBehavior = "Drain" | "Skip" | "WaitCompleted";
type PodDeleteStatusType = "Okay" | "Skip" | "WaitCompleted" | "Warning" | "Error";
declare const PodDeleteStatusType: {
    readonly [Type in PodDeleteStatusType]: Type;
};
type RefusalCode = "unmanaged" | "job-unchecked" | "empty-dir" | "memory-empty-dir" | "downtime" | "do-not-disrupt" | "not-safe-to-evict" | "filter";
interface PodDeleteStatus {
    drainBehavior: DrainBehavior;
    drainOrder?: number | undefined;
    reason: PodDeleteStatusType;
    message?: string | undefined;
    refusals?: RefusalCode[] | undefined;
    expiresAt?: Date | undefined;
}
interface PodDelete {
    pod: V1Pod;
    status: PodDeleteStatus;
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
interface PendingPod {
    namespace: string;
    name: string;
    reason: string;
    message: string;
}
type Downtime = "none" | "brief" | "lasting";
interface NoSurge {
    code: "not-needed" | "not-ready" | "stateful-set" | "no-deployment" | "recreate-strategy" | "max-surge" | "pinned" | "exclusive-volume" | "topology-spread" | "selected-by-hash" | "no-room" | "replacement-not-ready";
    message: string;
}
type DowntimeCause = "no-surge" | "own-node" | "no-room" | "not-created" | "not-available";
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
    workload?: {
        kind: string;
        name: string;
    };
    downtime?: Downtime | "unknown";
    downtimeCause?: DowntimeCause;
}
interface Outage {
    kind: string;
    namespace: string;
    name: string;
    since: string;
    durationMs: number;
    isOver: boolean;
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
    outages: Outage[];
    waiting?: DrainWait;
    replacements?: WorkloadReplacements[];
    rolledBack: boolean;
    warnings: string[];
}
type DrainEvent = {
    node: string;
} & DrainProgress;
type DrainProgress = {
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
type DrainClient = Pick<KubeClient, "get" | "list" | "watch" | "patch" | "evict" | "delete"> & Partial<Pick<KubeClient, "create">>;
declare const DEFAULTS: {
    readonly allowDowntime: "brief";
    readonly surge: {
        readonly when: "needed";
        readonly maxPerWorkload: 1;
        readonly readyTimeoutMs: 300000;
    };
    readonly doNotDisrupt: "wait";
    readonly concurrency: 20;
    readonly rollbackTimeoutMs: 30000;
};
interface WorkloadName {
    kind: string;
    namespace: string;
    name: string;
}
interface SurgeOptions {
    when?: "always" | "needed" | ((pod: V1Pod) => boolean | Promise<boolean>) | undefined;
    otherwise?: "fail" | "evict" | undefined;
    maxPerWorkload?: number | undefined;
    readyTimeoutMs?: number | undefined;
}
interface DrainOptions extends Abortable {
    timeoutMs?: number | undefined;
    ignoreMissing?: boolean | undefined;
    force?: boolean | undefined;
    deleteEmptyDirData?: boolean | "memory" | undefined;
    doNotDisrupt?: "wait" | "refuse" | "ignore" | undefined;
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
    allowDowntime?: Downtime | ((workload: WorkloadName) => Downtime | Promise<Downtime>) | undefined;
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
interface DrainHelperOptions extends Pick<DrainOptions, "force" | "deleteEmptyDirData" | "doNotDisrupt" | "self" | "ignoreMissing"> {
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
declare function cordonNode(client: Pick<KubeClient, "get" | "patch">, nodeName: string, options?: Pick<DrainOptions, "signal" | "ignoreMissing">): Promise<CordonResult>;
declare function drainNode(client: DrainClient, nodeName: string, options?: DrainOptions): Promise<DrainReport>;
type DrainFailure = "refused" | "not-found" | "timeout" | "returning" | "replacement-not-ready" | "uncordoned" | "failed";
declare class DrainError extends Error {
    readonly reason: DrainFailure;
    readonly report: DrainReport;
    readonly facts: string;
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
type NodePhase = "checking" | "draining" | "hook" | "recovering" | "replacing" | "settling";
interface UnsettledWorkload {
    kind: string;
    namespace: string;
    name: string;
    available: number;
    wanted: number;
    message?: string;
}
type SlotHolders = SlotCause & {
    nodes: string[];
    message: string;
};
type SlotCause = {
    cause: "run" | "unreplaced";
    runId: string;
} | {
    cause: "cordon";
    manager?: string;
} | {
    cause: "drain" | "leaving" | "not-ready";
};
type SkipReason = "finished" | "cordoned" | "retired" | "unreachable" | "missing" | "leaving" | "joined";
type NodeFailureCode = "hook-timeout" | "not-rebooted" | "not-ready" | "not-replaced";
declare class NodeNotFoundError extends Error {
    readonly reason = "not-found";
    readonly nodes: string[];
    constructor(nodes: string[]);
}
interface NodeResult {
    node: string;
    outcome: "drained" | "failed" | "not-started";
    report?: DrainReport;
    message?: string;
    skipped?: SkipReason;
    failedIn?: NodePhase;
    code?: NodeFailureCode;
    removed?: boolean;
    replacedBy?: string;
    unsettled?: UnsettledWorkload[];
    warnings?: string[];
}
interface FleetReport {
    nodes: NodeResult[];
    outages: Outage[];
    stalledBy?: SlotHolders[];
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
    for: "slot" | "node-watch" | "run";
    nodes: string[];
    message: string;
} | {
    type: "finished";
    report: FleetReport;
};
declare class DrainNodesError extends AggregateError {
    readonly report: FleetReport;
    constructor(errors: unknown[], report: FleetReport);
}
type FleetClient = DrainClient & Pick<KubeClient, "create" | "update">;
interface RecordOptions {
    recordNamespace?: string | undefined;
}
interface DrainNodesOptions extends DrainOptions, RecordOptions {
    maxUnavailable: number | string;
    onDrained?: ((nodeName: string, context: {
        report: DrainReport;
        signal: AbortSignal;
    }) => unknown) | undefined;
    awaitReboot?: boolean | undefined;
    beforeNode?: ((nodeName: string, context: {
        signal: AbortSignal;
    }) => boolean | Promise<boolean>) | undefined;
    pool?: string | V1LabelSelector | undefined;
    keepCordoned?: boolean | undefined;
    onFailure?: "stop" | "continue" | undefined;
    recoveryTimeoutMs?: number | undefined;
    runId?: string | undefined;
    settle?: boolean | {
        timeoutMs?: number | undefined;
    } | undefined;
    groupBy?: string | undefined;
    hookTimeoutMs?: number | undefined;
    leaseDurationMs?: number | undefined;
    cordonFirst?: boolean | undefined;
    skipUnreachable?: boolean | undefined;
    onFleetProgress?: ((event: FleetEvent) => void) | undefined;
}
declare function abandonRun(client: Pick<KubeClient, "get" | "list" | "patch" | "update">, runId: string, options?: RecordOptions & Abortable): Promise<{
    restored: string[];
}>;
declare function drainNodes(client: FleetClient, nodeNames: readonly string[], options: DrainNodesOptions): Promise<FleetReport>;
interface RunStatus {
    runId: string;
    holder?: string;
    pending: string[];
    active: {
        node: string;
        phase: NodePhase;
        since: string;
        failed: boolean;
    }[];
    finished: string[];
}
interface CordonStatus {
    node: string;
    owner: "run" | "drain" | "other";
    runId?: string;
    manager?: string;
    retired: boolean;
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
    warnings?: string[];
}
interface DrainStatusOptions extends Abortable, RecordOptions {
    labelSelector?: Selection["labelSelector"];
    runId?: string | undefined;
}
declare function getDrainStatus(client: Pick<KubeClient, "list">, options?: DrainStatusOptions): Promise<DrainStatus>;
interface RulesOptions extends DrainOptions {
    checkAdmission?: boolean | undefined;
}
declare function drainRbacRules(options?: RulesOptions): V1PolicyRule[];
declare function runRbacRules(options?: RulesOptions & Partial<DrainNodesOptions>): Record<"cluster" | "records", V1PolicyRule[]>;
interface MoveOptions extends Pick<DrainOptions, "surge" | "allowDowntime" | "gracePeriodSeconds" | "signal"> {
    deadline?: Date | undefined;
}
type PodReference = V1Pod | {
    namespace: string;
    name: string;
    uid?: string | undefined;
};
type GiveUpReason = "refused" | "replacement-not-ready" | "timeout";
interface MoveStepResult {
    done: boolean;
    message: string;
    error?: Error & {
        reason: GiveUpReason;
    };
    requeueAfterMs?: number;
}
interface MoveCheck {
    needsSurge: boolean;
    movedBy?: "drain" | "move";
    noSurge?: NoSurge;
}
declare function checkMove(client: Reader, reference: PodReference, options?: Omit<MoveOptions, "deadline">): Promise<MoveCheck>;
declare function moveStep(client: DrainClient, reference: PodReference, { deadline, ...options }?: MoveOptions): Promise<MoveStepResult>;
interface Placement {
    result: "fits" | "tight" | "preempts" | "pinned" | "nowhere" | "unknown";
    reasons: string[];
}
type PlanClient = Reader & Partial<Pick<KubeClient, "create" | "evict">>;
interface PlanDrainOptions extends DrainOptions {
    serverDryRun?: boolean | undefined;
}
interface PlanDrainsOptions extends PlanDrainOptions, Omit<DrainNodesOptions, "maxUnavailable"> {
    maxUnavailable?: number | string | undefined;
    nodesKeepRunning?: boolean | undefined;
}
declare const REMEDIES: {
    readonly "allow-or-skip": string;
    readonly "allow-brief-downtime": "pass allowDowntime: 'brief'";
    readonly "allow-lasting-downtime": "pass allowDowntime: 'lasting'";
    readonly "add-replica": "add a replica";
    readonly "add-budget": "give it a budget";
    readonly "relax-budget": "relax the budget";
    readonly "use-surge": "use surge";
    readonly "allow-second-copy": "give its Deployment a RollingUpdate strategy with a maxSurge, if two copies may run at once";
    readonly "share-volume": "give it a volume that two nodes can mount";
    readonly unpin: "untie it from its node";
    readonly "let-finish": "let the Job finish first";
    readonly "do-not-skip": "do not skip its pods";
    readonly "admit-pod": "change its template, or the policy that the server's message names";
    readonly "repair-pods": "repair the unready pods";
    readonly "always-allow-unhealthy": "set unhealthyPodEvictionPolicy: AlwaysAllow on the budget";
    readonly "use-min-available": "set the budget's minAvailable to an integer";
    readonly "delete-budget": "delete the budget";
    readonly "add-scale-subresource": "give the pods' controller a scale subresource";
    readonly "keep-one-budget": "change or delete budgets so that only one selects the pod";
    readonly "recover-node": "bring the node back";
    readonly "abandon-node": "make sure that it is off and pass unreachable: 'abandon'";
    readonly "add-capacity": "add a node that the replacement fits on";
    readonly "raise-quota": "raise the quota";
    readonly "evict-instead": "set surge.otherwise to 'evict'";
    readonly "allow-eviction": "satisfy the webhook, or grant the permission, that the server's message names";
    readonly "release-pod": "repair its kubelet or the controller of its finalizer";
    readonly "skip-wait": "pass skipWaitForDeleteTimeoutSeconds";
    readonly "unbind-or-skip": "remove nodeName from the template, or skip the pod with a filter";
    readonly "free-node": "uncordon or repair the nodes named, finish their run, or leave them out";
    readonly "raise-max-unavailable": "raise maxUnavailable";
};
type RemedyCode = keyof typeof REMEDIES;
declare function describeRemedies(remedies: readonly RemedyCode[], words?: Partial<Record<RemedyCode, string>>): string;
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
    downtime: Downtime | "unknown";
    cause?: DowntimeCause | "not-replaced" | "job-restarts" | "stays" | "preempted" | "not-checked";
    message?: string;
    remedies: RemedyCode[];
    stranded: number;
    strandedAfter: number;
}
interface DrainPlan {
    node: string;
    nodeDeleted: boolean;
    verdict: "ready" | "slow" | "blocked";
    risk: "safe" | "unknown" | "at-risk" | "blocked";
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
    kind: "refused" | "downtime" | "budget-never-opens" | "several-budgets" | "budget-cannot-sync" | "node-unreachable" | "stuck-terminating" | "eviction-refused" | "replacement-pending" | "surge-cannot-start" | "pod-returns" | "no-slot" | "held-by-run";
    holders?: SlotHolders[];
    pods: string[];
    budgets: string[];
    message: string;
    remedy: string;
    remedies: RemedyCode[];
    refusals?: RefusalCode[];
}
declare function planDrain(client: PlanClient, name: string, options?: PlanDrainOptions): Promise<DrainPlan & Pick<FleetPlan, "workloads" | "warnings">>;
declare function planRbacRules(options?: Pick<RulesOptions, "checkAdmission"> & Pick<PlanDrainOptions, "serverDryRun">): V1PolicyRule[];
declare function planDrains(client: PlanClient, nodeNames: readonly string[], options?: PlanDrainsOptions): Promise<FleetPlan>;
interface UncordonResult {
    node: V1Node | undefined;
    changed: boolean;
    heldBy?: string;
}
interface UncordonOptions extends Abortable {
    runId?: string | undefined;
    force?: boolean | undefined;
}
declare function uncordonNode(client: Pick<KubeClient, "get" | "list" | "patch">, nodeName: string, options?: UncordonOptions): Promise<UncordonResult>;
export {
    DrainError,
    DrainHelper,
    DrainNodesError,
    EvictionResult,
    NodeNotFoundError,
    PodDeleteList,
    PodDeleteStatusType,
    abandonRun,
    checkMove,
    cordonNode,
    daemonSetFilter,
    describeRemedies,
    doNotDisruptFilter,
    DEFAULTS as drainDefaults,
    drainLabelFilter,
    drainNode,
    drainNodes,
    drainRbacRules,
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
    moveStep,
    planDrain,
    planDrains,
    planRbacRules,
    podListToString,
    podSelectorFilter,
    runRbacRules,
    safeToEvictFilter,
    skipDeletedFilter,
    uncordonNode,
    unreplicatedFilter
};
export type {
    CordonResult,
    CordonStatus,
    Downtime,
    DowntimeCause,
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
    DrainStepOptions,
    DrainStepResult,
    DrainWait,
    Filters,
    FleetClient,
    FleetEvent,
    FleetPlan,
    FleetReport,
    MachineDrainRule,
    MoveCheck,
    MoveOptions,
    MoveStepResult,
    NoSurge,
    NodePhase,
    NodeResult,
    OptOutOptions,
    Outage,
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
    SlotHolders,
    SurgeOptions,
    SurgeStatus,
    UncordonResult,
    UnsettledWorkload,
    WorkloadReplacements
};
