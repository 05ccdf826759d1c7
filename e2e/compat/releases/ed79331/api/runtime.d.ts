import { ListWatchOptions, Logger, KubeObject, Resource, KubeClient, Abortable, ScopeOptions, ObjectKey, Reader, CallOptions, ListOptions, ListResult, Backoff } from "./core.js";
import { Registry } from "@prometheus-io/client";
declare class CacheSyncError extends Error {
}
type Frozen<T> = T extends Date ? T : T extends readonly (infer Item)[] ? Frozen<Item>[] : {
    readonly [Field in keyof T]: unknown extends T[Field] ? T[Field] : Frozen<T[Field]>;
};
type IndexFunction<T> = (object: Frozen<T>) => string | readonly string[] | undefined;
interface InformerOptions<T> extends Omit<ListWatchOptions<T>, "signal" | "keepTrying" | "transform"> {
    indexes?: Readonly<Record<string, IndexFunction<T>>> | undefined;
    transform?: ((object: T) => T) | undefined;
    keepManagedFields?: boolean | undefined;
    logger?: Logger | undefined;
}
interface InformerHandlers<T> {
    onAdd?: ((object: Frozen<T>) => unknown) | undefined;
    onUpdate?: ((oldObject: Frozen<T>, newObject: Frozen<T>) => unknown) | undefined;
    onDelete?: ((object: Frozen<T>) => unknown) | undefined;
}
declare class Informer<T extends KubeObject> {
    #private;
    readonly resource: Resource<T>;
    readonly namespace: string | undefined;
    constructor(client: Pick<KubeClient, "list" | "watch">, resource: Resource<T>, options?: InformerOptions<T>);
    get hasSynced(): boolean;
    run({ signal }?: Abortable): Promise<void>;
    synced(options?: ScopeOptions): Promise<void>;
    get(key: ObjectKey): Frozen<T> | undefined;
    list(): Frozen<T>[];
    byIndex(name: string, value: string): Frozen<T>[];
    countByIndex(name: string, value: string): number;
    addIndex(name: string, index: IndexFunction<T>): void;
    subscribe(handlers: InformerHandlers<T>): () => void;
}
interface InformerCacheOptions {
    namespace?: string | undefined;
    idleTimeoutMs?: number | undefined;
    logger?: Logger | undefined;
}
interface CacheReader extends Reader {
    find<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: CallOptions): Promise<T | undefined>;
}
declare class InformerCache implements CacheReader {
    #private;
    constructor(client: Pick<KubeClient, "list" | "watch">, options?: InformerCacheOptions);
    informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T>;
    run({ signal, startWhen, }?: {
        signal?: AbortSignal | undefined;
        startWhen?: Promise<void> | undefined;
    }): Promise<void>;
    synced(options?: Pick<CallOptions, "signal" | "timeoutMs">): Promise<void>;
    find<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: CallOptions): Promise<T | undefined>;
    readonly get: Reader["get"];
    list<T extends KubeObject>(resource: Resource<T>, options?: ListOptions): Promise<ListResult<T>>;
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
interface Watch<T extends KubeObject> {
    resource: Resource<T>;
    map: (object: Frozen<NoInfer<T>>) => readonly ObjectKey[];
    predicate?: Predicate<NoInfer<T>> | undefined;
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
declare class Controller {
    #private;
    readonly name: string;
    constructor(cache: Pick<InformerCache, "informerFor">, options: ControllerOptions<KubeObject>, registry?: Registry);
    enqueue({ namespace, name }: ObjectKey, { afterMs }?: {
        afterMs?: number | undefined;
    }): void;
    run({ signal, cancel, }?: {
        signal?: AbortSignal | undefined;
        cancel?: AbortSignal | undefined;
    }): Promise<void>;
}
declare function createController<T extends KubeObject, Watched extends KubeObject[]>(cache: Pick<InformerCache, "informerFor">, options: ControllerOptions<T, Watched>, { registry }?: {
    registry?: Registry | undefined;
}): Controller;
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
    add(runnable: Runnable): void;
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
}>(client: Pick<KubeClient, "get" | "updateStatus">, resource: Resource<T>, object: NoInfer<T>, mutate: (draft: T & {
    status: NonNullable<T["status"]>;
}) => unknown, options?: Abortable): Promise<T | undefined>;
export {
    CacheSyncError,
    Controller,
    EventRecorder,
    Informer,
    InformerCache,
    LeaderElector,
    LeadershipLostError,
    Manager,
    TerminalError,
    WorkQueue,
    addFinalizer,
    annotationsChanged,
    createController,
    generationChanged,
    hasFinalizer,
    isConditionTrue,
    labelsChanged,
    mutateStatus,
    removeCondition,
    removeFinalizer,
    setCondition,
    toOwner
};
export type { CacheReader, Condition, ControllerOptions, EventDetails, EventRecorderOptions, Frozen, IndexFunction, InformerCacheOptions, InformerHandlers, InformerOptions, LeaderElectionOptions, Leadership, ListenOptions, ManagerOptions, ObjectEvent, Predicate, RateLimit, Reconcile, ReconcileContext, ReconcileResult, Runnable, Watch, WorkQueueOptions };
