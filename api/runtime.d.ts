import { Selection, KubeObject, Resource, ObjectKey, CallOptions, Stored, Reader, ListOptions, ListResult, KubeClient, ListWatchOptions, Logger, Abortable, SelectorInput, Backoff, ResourceKey, ObjectInput, ConnectOptions } from "@keelson/core";
export { Stored } from "@keelson/core";
import { ScopeOptions } from "@keelson/core/toolkit";
import { V1PolicyRule, V1Container, V1PodSpec } from "@kubernetes/client-node";
interface CacheSelection extends Selection {
    ownerUid?: string | undefined;
}
interface CacheReader {
    find<T extends KubeObject, Namespaced extends boolean = boolean>(resource: Resource<T> & {
        readonly namespaced: Namespaced;
    }, key: ObjectKey, options?: CallOptions): Promise<Stored<T, Namespaced> | undefined>;
    get: (<T extends KubeObject, Namespaced extends boolean = boolean>(resource: Resource<T> & {
        readonly namespaced: Namespaced;
    }, key: ObjectKey, options?: CallOptions) => Promise<Stored<T, Namespaced>>) & Reader["get"];
    list<T extends KubeObject, Namespaced extends boolean = boolean>(resource: Resource<T> & {
        readonly namespaced: Namespaced;
    }, options?: ListOptions & CacheSelection): Promise<ListResult<Stored<T, Namespaced>>>;
}
declare function cacheOver(client: Reader): CacheReader;
declare class CacheSyncError extends Error {
}
type InformerClient = Pick<KubeClient, "list" | "watch"> & Partial<Pick<KubeClient, "observe" | "request">>;
interface NamespaceSource {
    readonly hasSynced: boolean;
    synced(options?: ScopeOptions): Promise<void>;
    subscribe(handlers: {
        onAdd(namespace: KubeObject): void;
        onDelete(namespace: KubeObject): void;
    }): () => void;
}
type Frozen<T> = T extends Date ? T : T extends readonly (infer Item)[] ? Frozen<Item>[] : {
    readonly [Field in keyof T]: unknown extends T[Field] ? T[Field] : Frozen<T[Field]>;
};
interface InformerHandlers<T> {
    onAdd?: ((object: Frozen<T>) => unknown) | undefined;
    onUpdate?: ((oldObject: Frozen<T>, newObject: Frozen<T>) => unknown) | undefined;
    onDelete?: ((object: Frozen<T>) => unknown) | undefined;
    onServedChange?: ((isServed: boolean) => unknown) | undefined;
}
type IndexFunction<T> = (object: Frozen<T>) => string | readonly string[] | undefined;
interface InformerOptions<T> extends Omit<ListWatchOptions<T>, "signal" | "keepTrying" | "transform"> {
    namespaces?: readonly string[] | NamespaceSource | undefined;
    optional?: boolean | undefined;
    indexes?: Readonly<Record<string, IndexFunction<T>>> | undefined;
    transform?: ((object: T) => T) | undefined;
    keepManagedFields?: boolean | undefined;
    shared?: boolean | undefined;
    logger?: Logger | undefined;
}
declare class Informer<T extends KubeObject> {
    #private;
    readonly resource: Resource<T>;
    readonly namespace: string | undefined;
    constructor(client: InformerClient, resource: Resource<T>, options?: InformerOptions<T>);
    get hasStarted(): boolean;
    get hasSynced(): boolean;
    get isServed(): boolean;
    covers(namespace: string): boolean;
    isLoading(namespace?: string): boolean;
    run({ signal }?: Abortable): Promise<void>;
    synced({ namespace, fresh, ...options }?: ScopeOptions & Pick<CacheSelection, "namespace"> & {
        fresh?: boolean | undefined;
    }): Promise<void>;
    get(key: ObjectKey): Frozen<T> | undefined;
    list(): Frozen<T>[];
    byIndex(name: string, value: string): Frozen<T>[];
    countByIndex(name: string, value: string): number;
    find(key: ObjectKey, options?: ScopeOptions): Promise<Frozen<T> | undefined>;
    select(options?: CacheSelection & ScopeOptions): Promise<Frozen<T>[]>;
    addIndex(name: string, index: IndexFunction<T>): void;
    subscribe(handlers: InformerHandlers<T>, { replay }?: {
        replay?: boolean | undefined;
    }): () => void;
}
interface InformerCacheOptions {
    namespace?: string | undefined;
    namespaces?: readonly string[] | {
        labelSelector: SelectorInput;
    } | undefined;
    idleTimeoutMs?: number | undefined;
    logger?: Logger | undefined;
}
declare class InformerCache implements CacheReader {
    #private;
    constructor(client: InformerClient, options?: InformerCacheOptions);
    informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T>;
    add<T extends KubeObject>(informer: Informer<T>): void;
    run({ signal, startWhen, }?: {
        signal?: AbortSignal | undefined;
        startWhen?: Promise<void> | undefined;
    }): Promise<void>;
    synced(options?: Pick<CallOptions, "signal" | "timeoutMs"> & {
        fresh?: boolean | undefined;
    }): Promise<void>;
    find<T extends KubeObject, Namespaced extends boolean = boolean>(resource: Resource<T> & {
        readonly namespaced: Namespaced;
    }, key: ObjectKey, { signal, timeoutMs }?: CallOptions): Promise<Stored<T, Namespaced> | undefined>;
    readonly get: CacheReader["get"];
    list<T extends KubeObject, Namespaced extends boolean = boolean>(resource: Resource<T> & {
        readonly namespaced: Namespaced;
    }, options?: ListOptions & CacheSelection): Promise<ListResult<Stored<T, Namespaced>>>;
}
declare const PRIORITIES: readonly [
    "change",
    "retry",
    "timer",
    "list",
    "failing"
];
type Priority = (typeof PRIORITIES)[number];
interface RateLimit {
    perSecond: number;
    burst?: number | undefined;
}
interface WorkQueueOptions {
    backoff?: Omit<Backoff, "attempts"> | undefined;
    rateLimit?: RateLimit | undefined;
    maxRate?: RateLimit | undefined;
    observer?: {
        onAdd(priority: Priority): void;
        onGet(waitedMs: number, priority: Priority): void;
    } | undefined;
}
declare class WorkQueue {
    #private;
    constructor(options?: WorkQueueOptions);
    get size(): number;
    sizeOf(priority: Priority): number;
    add(key: string, { priority }?: {
        priority?: Priority | undefined;
    }): void;
    addAfter(key: string, delayMs: number): void;
    addRateLimited(key: string, minDelayMs?: number): void;
    failures(key: string): number;
    forget(key: string): void;
    get({ signal }?: Abortable): Promise<string | undefined>;
    done(key: string): void;
    shutDown(): Promise<void>;
}
type ObjectEvent<T> = {
    type: "added" | "deleted";
    object: Frozen<T>;
} | {
    type: "modified";
    object: Frozen<T>;
    previous: Frozen<T>;
};
type Predicate<T> = (event: ObjectEvent<T>) => boolean;
declare function generationChanged(event: ObjectEvent<KubeObject>): boolean;
declare function labelsChanged(event: ObjectEvent<KubeObject>): boolean;
declare function annotationsChanged(event: ObjectEvent<KubeObject>): boolean;
declare function anyOf<T = KubeObject>(...predicates: readonly Predicate<NoInfer<T>>[]): Predicate<T>;
declare function anyOf<T>(...predicates: readonly Predicate<T>[]): Predicate<T>;
declare function allOf<T = KubeObject>(...predicates: readonly Predicate<NoInfer<T>>[]): Predicate<T>;
declare function allOf<T>(...predicates: readonly Predicate<T>[]): Predicate<T>;
interface ReconcileContext {
    signal: AbortSignal;
    logger: Logger;
}
interface ReconcileResult {
    requeueAfterMs?: number | undefined;
}
type Reconcile<Key extends ObjectKey = ObjectKey> = (key: Key, context: ReconcileContext) => ReconcileResult | void | Promise<ReconcileResult | void>;
declare class TerminalError extends Error {
}
interface Owned<T extends KubeObject> {
    resource: Resource<T>;
    predicate?: Predicate<NoInfer<T>> | undefined;
    labelSelector?: SelectorInput | undefined;
    optional?: boolean | undefined;
}
interface Watch<T extends KubeObject> extends Owned<T> {
    map: (object: Frozen<NoInfer<T>>) => readonly ObjectKey[];
}
interface InformerWatch<T extends KubeObject> extends Pick<Watch<T>, "map" | "predicate"> {
    informer: Informer<T>;
}
declare function toOwner(owner: Resource): (object: KubeObject) => ObjectKey[];
interface ControllerDefinition<T extends KubeObject, Watched extends KubeObject[] = KubeObject[], Children extends KubeObject[] = KubeObject[], Namespaced extends boolean = boolean> extends Omit<WorkQueueOptions, "observer"> {
    name: string;
    for: Resource<T> & {
        readonly namespaced: Namespaced;
    };
    predicate?: Predicate<NoInfer<T>> | undefined;
    owns?: {
        readonly [Index in keyof Children]: Resource<Children[Index]> | Owned<Children[Index]>;
    } | undefined;
    watches?: {
        readonly [Index in keyof Watched]: Watch<Watched[Index]> | InformerWatch<Watched[Index]>;
    } | undefined;
    reconcile: Reconcile<NoInfer<ResourceKey<Resource & {
        namespaced: Namespaced;
    }>>>;
    concurrency?: number | undefined;
    timeoutMs?: number | undefined;
    logger?: Logger | undefined;
}
type Charset = "utf-8";
type PrometheusMIME = "text/plain";
type PrometheusMetricsVersion = "0.0.4";
type OpenMetricsMIME = "application/openmetrics-text";
type OpenMetricsVersion = "1.0.0";
type OpenMetricsContentType = `${OpenMetricsMIME}; version=${OpenMetricsVersion}; charset=${Charset}`;
type PrometheusContentType = `${PrometheusMIME}; version=${PrometheusMetricsVersion}; charset=${Charset}`;
type RegistryContentType = PrometheusContentType | OpenMetricsContentType;
declare class Registry<BoundRegistryContentType extends RegistryContentType = RegistryContentType> {
    constructor(regContentType?: RegistryContentType);
    metrics(): Promise<string>;
    clear(): void;
    resetMetrics(): void;
    registerMetric<T extends string>(metric: Metric<T>): void;
    getMetricsAsJSON(): Promise<MetricObjectWithValues<MetricValue<string>>[]>;
    getMetricsAsJSON(aggregator: string): Promise<MetricObjectWithValues<MetricValue<string>>[]>;
    getMetricsAsString<T extends string>(metric: Metric<T>): Promise<string>;
    getMetricsAsArray(): MetricObject[];
    getMetricsAsArray(aggregator: string): MetricObject[];
    removeSingleMetric(name: string): void;
    getSingleMetric<T extends string>(name: string): Metric<T> | undefined;
    setDefaultLabels(labels: object): void;
    getSingleMetricAsString(name: string): Promise<string>;
    readonly contentType: PrometheusContentType | OpenMetricsContentType;
    setContentType(contentType: PrometheusContentType | OpenMetricsContentType): void;
    static merge(registers: Registry[]): Registry;
    static aggregate<T extends RegistryContentType>(metricsArr: Array<object>): Registry<T>;
    static PROMETHEUS_CONTENT_TYPE: PrometheusContentType;
    static OPENMETRICS_CONTENT_TYPE: OpenMetricsContentType;
}
type NoLabelNameType = never;
type Metric<T extends string = NoLabelNameType> = Counter<T> | Gauge<T> | Summary<T> | Histogram<T>;
type Aggregator = "omit" | "sum" | "first" | "min" | "max" | "average";
type MetricType = "counter" | "gauge" | "histogram" | "summary";
type CollectFunction<T> = (this: T) => void | Promise<void>;
interface MetricObject {
    name: string;
    help: string;
    type: MetricType;
    aggregator: Aggregator;
    collect: CollectFunction<any>;
}
interface MetricObjectWithValues<T extends MetricValue<string>> extends MetricObject {
    values: T[];
}
type MetricValue<T extends string> = {
    value: number;
    labels: LabelValues<T>;
};
type MetricValueWithName<T extends string> = MetricValue<T> & {
    metricName?: string;
};
type LabelValues<T extends string> = T extends NoLabelNameType ? Partial<Record<string, never>> : Partial<Record<T, string | number>>;
interface MetricConfiguration<T extends string> {
    name: string;
    help: string;
    labelNames?: T[] | readonly T[];
    registers?: (Registry<PrometheusContentType> | Registry<OpenMetricsContentType>)[];
    aggregator?: Aggregator;
    collect?: CollectFunction<any>;
    enableExemplars?: boolean;
}
interface CounterConfiguration<T extends string> extends MetricConfiguration<T> {
    collect?: CollectFunction<Counter<T>>;
}
interface IncreaseDataWithExemplar<T extends string> {
    value?: number;
    labels?: LabelValues<T>;
    exemplarLabels?: LabelValues<T>;
}
interface ObserveDataWithExemplar<T extends string> {
    value: number;
    labels?: LabelValues<T>;
    exemplarLabels?: LabelValues<T>;
}
declare class Counter<T extends string = NoLabelNameType> {
    constructor(configuration: CounterConfiguration<T>);
    inc(labels: LabelValues<T>, value?: number): void;
    inc(value?: number): void;
    inc(incData: IncreaseDataWithExemplar<T>): void;
    get(): Promise<MetricObjectWithValues<MetricValue<T>>>;
    labels(...values: string[]): Counter.Internal;
    labels(labels: LabelValues<T>): Counter.Internal;
    reset(): void;
    remove(...values: string[]): void;
    remove(labels: LabelValues<T>): void;
}
declare namespace Counter {
    interface Internal {
        inc(value?: number): void;
    }
}
interface GaugeConfiguration<T extends string> extends MetricConfiguration<T> {
    collect?: CollectFunction<Gauge<T>>;
}
declare class Gauge<T extends string = NoLabelNameType> {
    constructor(configuration: GaugeConfiguration<T>);
    inc(labels: LabelValues<T>, value?: number): void;
    inc(value?: number): void;
    dec(labels: LabelValues<T>, value?: number): void;
    dec(value?: number): void;
    set(labels: LabelValues<T>, value: number): void;
    set(value: number): void;
    get(): Promise<MetricObjectWithValues<MetricValue<T>>>;
    setToCurrentTime(labels?: LabelValues<T>): void;
    startTimer(labels?: LabelValues<T>): (labels?: LabelValues<T>) => number;
    labels(...values: string[]): Gauge.Internal<T>;
    labels(labels: LabelValues<T>): Gauge.Internal<T>;
    reset(): void;
    remove(...values: string[]): void;
    remove(labels: LabelValues<T>): void;
}
declare namespace Gauge {
    interface Internal<T extends string> {
        inc(value?: number): void;
        dec(value?: number): void;
        set(value: number): void;
        setToCurrentTime(): void;
        startTimer(): (labels?: LabelValues<T>) => number;
    }
}
interface HistogramConfiguration<T extends string> extends MetricConfiguration<T> {
    buckets?: number[];
    collect?: CollectFunction<Histogram<T>>;
}
declare class Histogram<T extends string = NoLabelNameType> {
    constructor(configuration: HistogramConfiguration<T>);
    observe(value: number): void;
    observe(labels: LabelValues<T>, value: number): void;
    observe(observeData: ObserveDataWithExemplar<T>): void;
    get(): Promise<MetricObjectWithValues<MetricValueWithName<T>>>;
    startTimer(labels?: LabelValues<T>): (labels?: LabelValues<T>) => number;
    startTimer(labels?: LabelValues<T>, exemplarLabels?: LabelValues<T>): (labels?: LabelValues<T>, exemplarLabels?: LabelValues<T>) => number;
    reset(): void;
    zero(labels: LabelValues<T>): void;
    labels(...values: string[]): Histogram.Internal<T>;
    labels(labels: LabelValues<T>): Histogram.Internal<T>;
    remove(...values: string[]): void;
    remove(labels: LabelValues<T>): void;
}
declare namespace Histogram {
    interface Internal<T extends string> {
        observe(value: number): void;
        startTimer(): (labels?: LabelValues<T>) => void;
    }
    interface Config {
        buckets?: number[];
    }
}
interface SummaryConfiguration<T extends string> extends MetricConfiguration<T> {
    percentiles?: number[];
    maxAgeSeconds?: number;
    ageBuckets?: number;
    pruneAgedBuckets?: boolean;
    compressCount?: number;
    collect?: CollectFunction<Summary<T>>;
}
declare class Summary<T extends string = NoLabelNameType> {
    constructor(configuration: SummaryConfiguration<T>);
    observe(value: number): void;
    observe(labels: LabelValues<T>, value: number): void;
    get(): Promise<MetricObjectWithValues<MetricValueWithName<T>>>;
    startTimer(labels?: LabelValues<T>): (labels?: LabelValues<T>) => number;
    reset(): void;
    labels(...values: string[]): Summary.Internal<T>;
    labels(labels: LabelValues<T>): Summary.Internal<T>;
    remove(...values: string[]): void;
    remove(labels: LabelValues<T>): void;
}
declare namespace Summary {
    interface Internal<T extends string> {
        observe(value: number): void;
        startTimer(): (labels?: LabelValues<T>) => number;
    }
    interface Config {
        percentiles?: number[];
    }
}
declare class Controller {
    #private;
    readonly name: string;
    constructor(cache: Pick<InformerCache, "informerFor">, options: ControllerDefinition<KubeObject>, registry?: Registry);
    get isStalled(): boolean;
    enqueue(key: ObjectKey, { afterMs }?: {
        afterMs?: number | undefined;
    }): void;
    run({ signal, cancel, }?: {
        signal?: AbortSignal | undefined;
        cancel?: AbortSignal | undefined;
    }): Promise<void>;
}
declare function createController<T extends KubeObject, Watched extends KubeObject[], Children extends KubeObject[], Namespaced extends boolean = boolean>(cache: Pick<InformerCache, "informerFor">, options: ControllerDefinition<T, Watched, Children, Namespaced>, { registry }?: {
    registry?: Registry | undefined;
}): Controller;
declare function toReferrers<T extends KubeObject>(informer: Informer<T>, namesOf: (referrer: Frozen<T>) => string | readonly (string | undefined)[] | undefined): (object: {
    metadata?: Partial<ObjectKey> | undefined;
}) => ObjectKey[];
type LeaseClient = Pick<KubeClient, "get" | "create" | "update">;
interface LeaderElectionOptions {
    namespace: string;
    name: string;
    identity?: string | undefined;
    leaseDurationMs?: number | undefined;
    renewDeadlineMs?: number | undefined;
    retryPeriodMs?: number | undefined;
    logger?: Logger | undefined;
}
interface Leadership {
    signal: AbortSignal;
    lost: AbortSignal;
}
declare class LeadershipLostError extends Error {
}
declare class LeaderElector {
    #private;
    readonly identity: string;
    constructor(client: LeaseClient, options: LeaderElectionOptions);
    get isLeader(): boolean;
    run(work: (leadership: Leadership) => unknown, { signal }?: Abortable): Promise<void>;
}
interface ListenOptions {
    port: number;
    host?: string | undefined;
}
interface ManagerOptions extends InformerCacheOptions {
    client: KubeClient;
    leaderElection?: LeaderElectionOptions | undefined;
    metrics?: ListenOptions | undefined;
    health?: ListenOptions | undefined;
    gracePeriodMs?: number | undefined;
    syncTimeoutMs?: number | undefined;
}
interface EventRecorderOptions {
    component: string;
    logger?: Logger | undefined;
}
interface EventDetails {
    type?: "Normal" | "Warning" | undefined;
    reason: string;
    message: string;
}
declare class EventRecorder {
    #private;
    constructor(client: Pick<KubeClient, "create" | "patch">, { component, logger }: EventRecorderOptions);
    record(object: KubeObject, { type, reason, message }: EventDetails): void;
    close(options?: ScopeOptions): Promise<void>;
}
type ReadyCheck = (options: {
    signal: AbortSignal;
}) => unknown;
interface Runnable {
    run(options: {
        signal: AbortSignal;
        cancel: AbortSignal;
    }): Promise<unknown>;
}
declare class Manager {
    #private;
    readonly client: KubeClient;
    readonly cache: CacheReader;
    readonly reader: CacheReader;
    readonly registry: Registry;
    readonly logger: Logger;
    constructor(options: ManagerOptions);
    get isLeader(): boolean;
    get isReady(): boolean;
    get urls(): {
        readonly metrics?: string;
        readonly health?: string;
    };
    informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T>;
    addController<T extends KubeObject, Watched extends KubeObject[], Children extends KubeObject[], Namespaced extends boolean = boolean>(options: ControllerDefinition<T, Watched, Children, Namespaced>): Controller;
    add(runnable: Runnable, { needsLeadership }?: {
        needsLeadership?: boolean | undefined;
    }): void;
    addReadyCheck(name: string, check: ReadyCheck): void;
    eventRecorderFor(component: string): EventRecorder;
    run({ signal }?: Abortable): Promise<void>;
}
interface Condition {
    type: string;
    status: "True" | "False" | "Unknown";
    reason: string;
    message: string;
    observedGeneration?: number | undefined;
    lastTransitionTime: string;
}
interface Conditioned extends KubeObject {
    status?: {
        conditions?: {
            type: string;
            status: string;
        }[] | null | undefined;
    } | undefined;
}
declare function setCondition(object: Conditioned, condition: Pick<Condition, "type" | "reason" | "observedGeneration"> & {
    status: Condition["status"] | boolean;
    message?: string | undefined;
}): boolean;
declare function removeCondition(object: Conditioned, type: string): boolean;
declare function isConditionTrue(object: Conditioned, type: string): boolean;
declare function hasFinalizer(object: KubeObject, finalizer: string): boolean;
declare function addFinalizer<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: NoInfer<T>, finalizer: string, options?: Abortable): Promise<T>;
declare function removeFinalizer<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: NoInfer<T>, finalizer: string, options?: Abortable): Promise<void>;
declare function mutateStatus<T extends KubeObject & {
    status?: object | undefined;
}>(client: Pick<KubeClient, "get" | "updateStatus">, resource: Resource<T>, given: NoInfer<T | ObjectInput<T>>, mutate: (draft: T & {
    status: NonNullable<T["status"]>;
}) => unknown, options?: Abortable): Promise<T | undefined>;
interface ObjectContext extends ReconcileContext {
    recordEvent: (event: EventDetails) => void;
}
type StatusOf<T> = T extends {
    status?: infer Status;
} ? Omit<NonNullable<Status>, "conditions"> : never;
interface ObjectOutcome<T> extends ReconcileResult {
    ready?: boolean | undefined;
    reason?: string | undefined;
    message?: string | undefined;
    warning?: boolean | undefined;
    status?: {
        [Field in keyof StatusOf<T>]?: StatusOf<T>[Field] | undefined;
    } | undefined;
}
type Step<T, Result> = (object: T, context: ObjectContext) => Result | void | Promise<Result | void>;
interface ObjectSteps<T> {
    apply: Step<T, ObjectOutcome<T>>;
    cleanUp?: Step<T, ReconcileResult> | undefined;
    finalizer?: string | undefined;
    condition?: string | false | undefined;
    everyMs?: number | undefined;
}
type AccessRule = (V1PolicyRule | {
    resource: Resource;
    subresource?: string | undefined;
    verbs: readonly string[];
    resourceNames?: readonly string[] | undefined;
}) & {
    namespaces?: readonly string[] | "all" | undefined;
};
interface Operator extends Pick<ManagerOptions, "namespaces" | "gracePeriodMs" | "syncTimeoutMs" | "idleTimeoutMs"> {
    name: string;
    crds?: readonly KubeObject[] | undefined;
    rules?: readonly AccessRule[] | undefined;
    setup(manager: OperatorManager): unknown;
    leaderElection?: Pick<LeaderElectionOptions, "leaseDurationMs" | "renewDeadlineMs" | "retryPeriodMs"> | undefined;
    container?: Partial<V1Container> | undefined;
    pod?: Partial<V1PodSpec> | undefined;
}
interface WebhookSettings {
    name: string;
    port: number;
    host?: string | undefined;
    reachedAt: {
        service: {
            namespace: string;
            name: string;
            port: number;
        };
    } | {
        url: string;
    };
    certificate: {
        secret: {
            namespace: string;
            name: string;
        };
    };
    register?: "all" | "temporary" | undefined;
}
interface OperatorWebhooks {
    setupWithManager(manager: Manager): void;
    manifests(): KubeObject[];
    readonly convertedCrds: readonly string[];
}
interface OperatorManagerOptions extends ManagerOptions {
    webhooks?: WebhookSettings | undefined;
}
declare class OperatorManager extends Manager {
    #private;
    readonly name: string;
    constructor(operator: Operator, options: OperatorManagerOptions);
    get rules(): readonly AccessRule[];
    get webhookServer(): OperatorWebhooks | undefined;
    addRules(rules: readonly AccessRule[]): void;
    webhooks<Server extends OperatorWebhooks>(WebhookServer: new (options: WebhookSettings & {
        client: KubeClient;
    }) => Server): Server;
    informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T>;
    addController<T extends KubeObject, Watched extends KubeObject[], Children extends KubeObject[], Namespaced extends boolean = boolean>(options: ControllerDefinition<T, Watched, Children, Namespaced>): Controller;
    add(runnable: Runnable, options?: Parameters<Manager["add"]>[1]): void;
}
type Host = Pick<Manager, "client" | "cache" | "eventRecorderFor"> & Partial<Pick<OperatorManager, "name" | "addRules">>;
declare function reconcileObject<T extends KubeObject, Namespaced extends boolean = boolean>(manager: Host, kind: Resource<T> & {
    readonly namespaced: Namespaced;
}, steps: ObjectSteps<NoInfer<Stored<T, Namespaced>>>): Reconcile;
interface FinalizerSteps<T> extends Abortable {
    apply: (object: T) => ReconcileResult | void | Promise<ReconcileResult | void>;
    cleanUp: (object: T) => ReconcileResult | void | Promise<ReconcileResult | void>;
}
declare function withFinalizer<T extends KubeObject, Given extends T = T>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: Given, finalizer: string, { apply, cleanUp, signal }: FinalizerSteps<NoInfer<Given>>): Promise<ReconcileResult>;
interface ManifestsOptions {
    image: string;
    namespace?: string | undefined;
    watchNamespaces?: readonly string[] | undefined;
    replicas?: number | undefined;
}
type Manifest = KubeObject & {
    apiVersion: string;
    kind: string;
    metadata: {
        name: string;
    };
};
declare function manifestsFor(operator: Operator, options: ManifestsOptions): Manifest[];
interface RunOperatorOptions extends ConnectOptions {
    args?: readonly string[] | undefined;
}
declare function runOperator(operator: Operator, options?: RunOperatorOptions): Promise<void>;
export {
    CacheSyncError,
    Controller,
    Counter,
    EventRecorder,
    Gauge,
    Histogram,
    Informer,
    InformerCache,
    LeaderElector,
    LeadershipLostError,
    Manager,
    OperatorManager,
    Registry,
    TerminalError,
    WorkQueue,
    addFinalizer,
    allOf,
    annotationsChanged,
    anyOf,
    cacheOver,
    createController,
    generationChanged,
    hasFinalizer,
    isConditionTrue,
    labelsChanged,
    manifestsFor,
    mutateStatus,
    reconcileObject,
    removeCondition,
    removeFinalizer,
    runOperator,
    setCondition,
    toOwner,
    toReferrers,
    withFinalizer
};
export type {
    AccessRule,
    CacheReader,
    CacheSelection,
    Condition,
    Conditioned,
    ControllerDefinition,
    EventDetails,
    EventRecorderOptions,
    FinalizerSteps,
    Frozen,
    IndexFunction,
    InformerCacheOptions,
    InformerClient,
    InformerHandlers,
    InformerOptions,
    InformerWatch,
    LeaderElectionOptions,
    Leadership,
    LeaseClient,
    ListenOptions,
    ManagerOptions,
    ManifestsOptions,
    NamespaceSource,
    ObjectContext,
    ObjectEvent,
    ObjectOutcome,
    ObjectSteps,
    Operator,
    OperatorManagerOptions,
    Owned,
    Predicate,
    RateLimit,
    ReadyCheck,
    Reconcile,
    ReconcileContext,
    ReconcileResult,
    RunOperatorOptions,
    Runnable,
    Watch,
    WorkQueueOptions
};
