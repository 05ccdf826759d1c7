import { KubeClient, Abortable, ObjectKey, KubeObject } from "@keelson/core";
import { KubeConfig, V1PolicyRule, V1Taint, V1Pod, V1Node, V1CustomResourceDefinition } from "@kubernetes/client-node";
import { ManifestSource } from "@keelson/apiclient";
export { loadManifests } from "@keelson/apiclient";
interface Access {
    readonly client: KubeClient;
    readonly kubeConfig: KubeConfig;
    readonly kubeconfigPath: string;
}
interface UserOptions extends Abortable {
    name?: string | undefined;
    groups?: readonly string[] | undefined;
    rules?: readonly V1PolicyRule[] | undefined;
    namespace?: string | undefined;
    serviceAccount?: {
        namespace: string;
        name: string;
    } | undefined;
}
interface Binaries {
    readonly etcd: string;
    readonly apiServer: string;
    readonly kubectl: string;
    readonly controllerManager?: string;
    readonly scheduler?: string;
}
interface FindBinariesOptions extends Abortable {
    controllerManager?: boolean | undefined;
    scheduler?: boolean | undefined;
    kubernetesVersion?: string | undefined;
    environment?: Readonly<Record<string, string | undefined>> | undefined;
}
declare function findBinaries(options?: FindBinariesOptions): Promise<Binaries>;
type Flags = Readonly<Record<string, string | number | boolean | readonly string[] | null | undefined>>;
interface ComponentArgs {
    etcd?: Flags | undefined;
    apiServer?: Flags | undefined;
    controllerManager?: Flags | undefined;
    scheduler?: Flags | undefined;
}
interface RestartOptions extends Abortable {
    whileDown?: (() => unknown) | undefined;
}
declare function getFreePort(): Promise<number>;
type FaultKind = "crash" | "lost-reply" | "conflict" | "stale-cache" | "missed-step";
interface Fault {
    readonly fault: FaultKind;
    readonly at: string;
}
interface FaultFailure {
    readonly fault: FaultKind | "none";
    readonly at: string;
    readonly difference: string;
    readonly message: string;
}
interface ExploreReport {
    readonly verdict: "passed" | "failed" | "incomplete";
    readonly runs: number;
    readonly failures: FaultFailure[];
    readonly unconfirmed: FaultFailure[];
    readonly unreached: Fault[];
    readonly untried: Fault[];
    readonly ignored: string[];
    readonly rules: V1PolicyRule[];
    readonly forbidden: string[];
    readonly refused: string[];
}
interface ExploreProgress extends Fault {
    readonly outcome: "passed" | "failed" | "unconfirmed" | "unreached" | "ignored";
    readonly done: number;
    readonly total: number;
}
interface OperatorContext extends Access {
    readonly namespace: string;
    readonly signal: AbortSignal;
}
interface ObserveContext {
    readonly client: KubeClient;
    readonly namespace: string;
    readonly signal: AbortSignal;
}
interface ScenarioContext extends ObserveContext {
    readonly settled: () => Promise<void>;
}
interface ExploreOptions extends Abortable {
    start: (context: OperatorContext) => Promise<unknown>;
    scenario: (context: ScenarioContext) => Promise<unknown>;
    observe?: ((context: ObserveContext) => unknown) | undefined;
    faults?: readonly FaultKind[] | undefined;
    replay?: Pick<FaultFailure, "fault" | "at"> | undefined;
    user?: Pick<Access, "kubeConfig"> | undefined;
    onProgress?: ((progress: ExploreProgress) => unknown) | undefined;
    concurrency?: number | undefined;
    quietMs?: number | undefined;
    patienceMs?: number | undefined;
    runTimeoutMs?: number | undefined;
    maxFailures?: number | undefined;
    maxRuns?: number | undefined;
    timeoutMs?: number | undefined;
}
declare function exploreFaults(env: Pick<Access, "kubeConfig" | "kubeconfigPath">, options: ExploreOptions): Promise<ExploreReport>;
interface ApplyOptions extends Abortable {
    namespace?: string | undefined;
}
interface NodeSpec {
    name: string;
    labels?: Readonly<Record<string, string>> | undefined;
    taints?: readonly V1Taint[] | undefined;
    allocatable?: Readonly<Record<string, string>> | undefined;
}
type Readiness = boolean | "unknown";
type PodDelay = number | ((pod: V1Pod) => number);
interface FinishOptions extends Abortable {
    exitCode?: number | undefined;
}
interface SimulateNodesOptions {
    nodes?: readonly (string | NodeSpec)[] | undefined;
    readyAfterMs?: PodDelay | undefined;
    terminateAfterMs?: PodDelay | undefined;
    bindClaims?: boolean | undefined;
    signal?: AbortSignal | undefined;
}
interface RebootOptions extends Abortable {
    downMs?: number | undefined;
    whileDown?: (() => unknown) | undefined;
}
interface SimulatedNodes {
    addNode(node: string | NodeSpec, options?: Abortable): Promise<V1Node>;
    setReady(name: string, ready: Readiness, options?: Abortable): Promise<V1Node>;
    reboot(name: string, options?: RebootOptions): Promise<V1Node>;
    finishPod(key: ObjectKey, options?: FinishOptions): Promise<V1Pod>;
    stop(): Promise<void>;
}
declare function simulateNodes(client: Pick<KubeClient, "get" | "list" | "watch" | "create" | "patch" | "delete">, { nodes, readyAfterMs, terminateAfterMs, bindClaims, signal }?: SimulateNodesOptions): Promise<SimulatedNodes>;
interface ConnectionCounts {
    readonly open: number;
    readonly total: number;
}
interface ProxiedRequest {
    readonly method: string;
    readonly path: string;
    readonly query: Readonly<Record<string, string>>;
    readonly watch: boolean;
    readonly body: string;
    readonly receivedAtMs: number;
    readonly status?: number;
}
interface RequestMatch {
    method?: string | undefined;
    path?: string | RegExp | undefined;
    watch?: boolean | undefined;
    when?: ((request: ProxiedRequest) => boolean) | undefined;
    times?: number | undefined;
}
interface FaultRule {
    readonly hits: number;
    readonly arrived: Promise<ProxiedRequest>;
    remove(): void;
}
interface ErrorReply {
    status: number;
    reason?: string | undefined;
    message?: string | undefined;
    body?: string | object | undefined;
    headers?: Readonly<Record<string, string | number>> | undefined;
}
interface HoldRule extends FaultRule {
    release(): void;
}
interface FaultProxy extends Access {
    readonly url: string;
    readonly requests: readonly ProxiedRequest[];
    readonly connections: ConnectionCounts;
    readonly openWatches: readonly ProxiedRequest[];
    delay(match: RequestMatch, delayMs: number): FaultRule;
    hold(match: RequestMatch, options?: {
        stage?: "request" | "reply" | undefined;
    }): HoldRule;
    fail(match: RequestMatch, reply: ErrorReply): FaultRule;
    failWatch(match: RequestMatch, reply: ErrorReply): FaultRule;
    loseReply(match: RequestMatch): FaultRule;
    endWatches(match?: Omit<RequestMatch, "times">, error?: ErrorReply): number;
    cut(): void;
    freeze(options?: {
        openOnly?: boolean | undefined;
    }): void;
    thaw(): void;
    startOutage(): void;
    endOutage(): Promise<void>;
    clear(): Promise<void>;
    clearRequests(): void;
    stop(): Promise<void>;
}
declare function startFaultProxy(target: Pick<Access, "kubeConfig" | "kubeconfigPath">): Promise<FaultProxy>;
interface TestEnvOptions extends FindBinariesOptions {
    crds?: ManifestSource | readonly ManifestSource[] | undefined;
    args?: ComponentArgs | undefined;
    nodeLifecycle?: boolean | undefined;
}
interface TestEnv extends Access {
    readonly url: string;
    readonly binaries: Binaries;
    readonly folder: string;
    installCrds(sources: ManifestSource | readonly ManifestSource[], options?: Abortable): Promise<V1CustomResourceDefinition[]>;
    apply(sources: ManifestSource | readonly ManifestSource[], options?: ApplyOptions): Promise<KubeObject[]>;
    createUser(options?: UserOptions): Promise<Access>;
    restartApiServer(options?: RestartOptions): Promise<void>;
    stop(): Promise<void>;
}
declare function startTestEnv(options?: TestEnvOptions): Promise<TestEnv>;
export {
    exploreFaults,
    findBinaries,
    getFreePort,
    simulateNodes,
    startFaultProxy,
    startTestEnv
};
export type {
    Access,
    ApplyOptions,
    Binaries,
    ComponentArgs,
    ConnectionCounts,
    ErrorReply,
    ExploreOptions,
    ExploreProgress,
    ExploreReport,
    Fault,
    FaultFailure,
    FaultKind,
    FaultProxy,
    FaultRule,
    FindBinariesOptions,
    Flags,
    HoldRule,
    NodeSpec,
    ObserveContext,
    OperatorContext,
    PodDelay,
    ProxiedRequest,
    Readiness,
    RebootOptions,
    RequestMatch,
    RestartOptions,
    ScenarioContext,
    SimulateNodesOptions,
    SimulatedNodes,
    TestEnv,
    TestEnvOptions,
    UserOptions
};
