import { Selection, Reader, KubeObject, Resource, ObjectKey, CallOptions, ListOptions, ListResult, KubeClient, ListWatchOptions, Logger, Abortable, SelectorInput, Backoff } from "@keelson/core";
import { ScopeOptions } from "@keelson/core/toolkit";
import * as prometheus from "@prometheus-io/client";
interface CacheSelection extends Selection {
    ownerUid?: string | undefined;
}
interface CacheReader extends Reader {
    find<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: CallOptions): Promise<T | undefined>;
}
type Stored<T extends KubeObject, Namespaced extends boolean = boolean> = T & {
    metadata: {
        name: string;
        uid: string;
        resourceVersion: string;
    } & ([
        Namespaced
    ] extends [
        true
    ] ? {
        namespace: string;
    } : unknown);
};
interface StoredReader {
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
declare function cacheOver(client: Reader): StoredReader;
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
    run({ signal }?: Abortable): Promise<void>;
    synced({ namespace, ...options }?: ScopeOptions & Pick<CacheSelection, "namespace">): Promise<void>;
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
    synced(options?: Pick<CallOptions, "signal" | "timeoutMs">): Promise<void>;
    find<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, { signal, timeoutMs }?: CallOptions): Promise<T | undefined>;
    readonly get: Reader["get"];
    list<T extends KubeObject>(resource: Resource<T>, options?: ListOptions & CacheSelection): Promise<ListResult<T>>;
}
interface RateLimit {
    perSecond: number;
    burst: number;
}
interface WorkQueueOptions {
    backoff?: Omit<Backoff, "attempts"> | undefined;
    rateLimit?: RateLimit | undefined;
    observer?: {
        onAdd(): void;
        onGet(waitedMs: number): void;
    } | undefined;
}
declare class WorkQueue {
    #private;
    constructor({ backoff, rateLimit, observer }?: WorkQueueOptions);
    get size(): number;
    add(key: string): void;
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
type Reconcile = (key: ObjectKey, context: ReconcileContext) => ReconcileResult | void | Promise<ReconcileResult | void>;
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
interface ControllerOptions<T extends KubeObject, Watched extends KubeObject[] = KubeObject[]> extends Omit<WorkQueueOptions, "observer"> {
    name: string;
    for: Resource<T>;
    predicate?: Predicate<NoInfer<T>> | undefined;
    owns?: readonly Resource[] | undefined;
    watches?: {
        readonly [Index in keyof Watched]: Watch<Watched[Index]>;
    } | undefined;
    reconcile: Reconcile;
    concurrency?: number | undefined;
    timeoutMs?: number | undefined;
    logger?: Logger | undefined;
}
interface ControllerDefinition<T extends KubeObject, Watched extends KubeObject[] = KubeObject[], Children extends KubeObject[] = KubeObject[]> extends Omit<ControllerOptions<T>, "owns" | "watches"> {
    owns?: {
        readonly [Index in keyof Children]: Resource<Children[Index]> | Owned<Children[Index]>;
    } | undefined;
    watches?: {
        readonly [Index in keyof Watched]: Watch<Watched[Index]> | InformerWatch<Watched[Index]>;
    } | undefined;
}
declare const Counter: typeof prometheus.Counter;
type Counter<Label extends string = string> = prometheus.Counter<Label>;
declare const Gauge: typeof prometheus.Gauge;
type Gauge<Label extends string = string> = prometheus.Gauge<Label>;
declare const Histogram: typeof prometheus.Histogram;
type Histogram<Label extends string = string> = prometheus.Histogram<Label>;
declare const Registry: typeof prometheus.Registry;
type Registry = prometheus.Registry;
declare class Controller {
    #private;
    readonly name: string;
    constructor(cache: Pick<InformerCache, "informerFor">, options: ControllerDefinition<KubeObject>, registry?: Registry);
    enqueue({ namespace, name }: ObjectKey, { afterMs }?: {
        afterMs?: number | undefined;
    }): void;
    run({ signal, cancel, }?: {
        signal?: AbortSignal | undefined;
        cancel?: AbortSignal | undefined;
    }): Promise<void>;
}
declare function createController<T extends KubeObject, Watched extends KubeObject[]>(cache: Pick<InformerCache, "informerFor">, options: ControllerOptions<T, Watched>, metrics?: {
    registry?: Registry | undefined;
}): Controller;
declare function createController<T extends KubeObject, Watched extends KubeObject[], Children extends KubeObject[]>(cache: Pick<InformerCache, "informerFor">, options: ControllerDefinition<T, Watched, Children>, metrics?: {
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
interface ManagerOptions extends InformerCacheOptions {
    client: KubeClient;
    leaderElection?: (LeaderElectionOptions & {
        client?: KubeClient | undefined;
    }) | undefined;
    metrics?: ListenOptions | undefined;
    health?: ListenOptions | undefined;
    gracePeriodMs?: number | undefined;
    syncTimeoutMs?: number | undefined;
}
declare class Manager {
    #private;
    readonly client: KubeClient;
    readonly cache: CacheReader;
    readonly reader: StoredReader;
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
    addController<T extends KubeObject, Watched extends KubeObject[]>(options: ControllerOptions<T, Watched>): Controller;
    addController<T extends KubeObject, Watched extends KubeObject[], Children extends KubeObject[]>(options: ControllerDefinition<T, Watched, Children>): Controller;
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
declare function addFinalizer<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: NoInfer<T>, finalizer: string, { signal }?: Abortable): Promise<T>;
declare function removeFinalizer<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: NoInfer<T>, finalizer: string, { signal }?: Abortable): Promise<void>;
declare function mutateStatus<T extends KubeObject & {
    status?: object | undefined;
}>(client: Pick<KubeClient, "get" | "updateStatus">, resource: Resource<T>, object: NoInfer<T>, mutate: (draft: T & {
    status: NonNullable<T["status"]>;
}) => unknown, options?: Abortable): Promise<T | undefined>;
interface FinalizerSteps<T> extends Abortable {
    apply: (object: T) => ReconcileResult | void | Promise<ReconcileResult | void>;
    cleanUp: (object: T) => ReconcileResult | void | Promise<ReconcileResult | void>;
}
declare function withFinalizer<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: NoInfer<T>, finalizer: string, { apply, cleanUp, signal }: FinalizerSteps<T>): Promise<ReconcileResult>;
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
    mutateStatus,
    removeCondition,
    removeFinalizer,
    setCondition,
    toOwner,
    toReferrers,
    withFinalizer
};
export type {
    CacheReader,
    CacheSelection,
    Condition,
    Conditioned,
    ControllerDefinition,
    ControllerOptions,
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
    NamespaceSource,
    ObjectEvent,
    Owned,
    Predicate,
    RateLimit,
    ReadyCheck,
    Reconcile,
    ReconcileContext,
    ReconcileResult,
    Runnable,
    Stored,
    StoredReader,
    Watch,
    WorkQueueOptions
};
