import * as ClientNode from "@kubernetes/client-node";
import { V1ObjectMeta, V1Scale, V1LabelSelector, V1StatusCause, V1StatusDetails, V1Status } from "@kubernetes/client-node";
interface Backoff {
    attempts?: number | undefined;
    initialMs?: number | undefined;
    factor?: number | undefined;
    maxMs?: number | undefined;
    jitter?: "full" | number | undefined;
}
declare function backoffDelay(failures: number, backoff?: Backoff): number;
declare function checkBackoff({ attempts, initialMs, factor, maxMs, jitter }: Backoff): void;
interface Abortable {
    signal?: AbortSignal | undefined;
}
declare function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T>;
interface RetryOptions extends Abortable {
    backoff?: Backoff | undefined;
    shouldRetry?: ((error: unknown) => boolean) | undefined;
    onRetry?: ((retry: {
        error: unknown;
        attempt: number;
        delayMs: number;
    }) => void) | undefined;
}
type HttpMethod = "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
interface TransportResponse<Body = string> {
    readonly status: number;
    readonly headers: Readonly<Record<string, string | string[] | undefined>>;
    readonly body: Body;
}
declare function isRecord(value: unknown): value is Record<string, unknown>;
interface KubeObject {
    apiVersion?: string | undefined;
    kind?: string | undefined;
    metadata?: V1ObjectMeta | undefined;
}
interface ObjectKey {
    namespace?: string | undefined;
    name: string;
}
declare function describeObject({ kind }: {
    kind: string;
}, key: ObjectKey): string;
interface Resource<T extends KubeObject = KubeObject> {
    readonly apiVersion: string;
    readonly kind: string;
    readonly plural: string;
    readonly namespaced: boolean;
    readonly metadataOnly?: boolean | undefined;
    readonly objectType?: T;
}
interface JsonPatchOperation {
    op: string;
    path: string;
    from?: string;
    value?: unknown;
}
interface Selector {
    matches(labels: Readonly<Record<string, string | undefined>> | null | undefined): boolean;
    toString(): string;
}
type SelectorInput = string | V1LabelSelector | Selector | null;
interface CallOptions extends Abortable {
    timeoutMs?: number | undefined;
    maxRetries?: number | undefined;
    urgent?: boolean | undefined;
}
interface GetOptions extends CallOptions {
    subresource?: string | undefined;
}
interface Selection {
    namespace?: string | undefined;
    labelSelector?: SelectorInput | undefined;
    fieldSelector?: string | Readonly<Record<string, string>> | undefined;
}
interface ListOptions extends Selection, CallOptions {
    pageSize?: number | undefined;
}
interface ListResult<T> {
    items: T[];
    resourceVersion: string;
}
interface WriteOptions extends GetOptions {
    dryRun?: boolean | undefined;
    fieldManager?: string | undefined;
    fieldValidation?: "Ignore" | "Warn" | "Strict" | undefined;
}
interface PatchOptions extends WriteOptions {
    force?: boolean | undefined;
}
type Patch = {
    type: "merge" | "strategic" | "apply";
    body: object;
} | {
    type: "json";
    body: readonly JsonPatchOperation[];
};
interface EvictOptions extends CallOptions {
    dryRun?: boolean | undefined;
    preconditions?: {
        uid?: string | undefined;
        resourceVersion?: string | undefined;
    } | undefined;
    gracePeriodSeconds?: number | undefined;
}
interface DeleteOptions extends EvictOptions {
    propagationPolicy?: "Orphan" | "Background" | "Foreground" | undefined;
}
interface WatchOptions extends Selection, Abortable {
    resourceVersion?: string | undefined;
    idleTimeoutMs?: number | undefined;
}
type WatchEvent<T> = {
    type: "ADDED" | "MODIFIED" | "DELETED";
    object: T;
} | {
    type: "BOOKMARK";
    resourceVersion: string;
};
interface RawRequest extends CallOptions {
    method: HttpMethod;
    path: string;
    query?: Readonly<Record<string, string | number | boolean | undefined>> | undefined;
    headers?: Readonly<Record<string, string>> | undefined;
    body?: string | object | undefined;
}
interface RawResponse {
    readonly status: number;
    readonly headers: TransportResponse["headers"];
    readonly text: string;
    json(): unknown;
}
interface ObservedRequest {
    readonly method: HttpMethod;
    readonly host: string;
    readonly path: string;
    readonly query: URLSearchParams;
    readonly body: string | undefined;
    readonly response: {
        readonly status: number;
        readonly body: string;
    } | undefined;
    readonly requestSent: boolean;
    readonly isRetry: boolean;
    readonly durationMs: number;
}
interface KubeClient {
    get(resource: Resource, key: ObjectKey, options: GetOptions & {
        subresource: "scale";
    }): Promise<V1Scale>;
    get<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: GetOptions): Promise<T>;
    list<T extends KubeObject>(resource: Resource<T>, options?: ListOptions): Promise<ListResult<T>>;
    create<T extends KubeObject, Input extends KubeObject = never>(resource: Resource<T> & {
        readonly inputType?: Input;
    }, object: NoInfer<T | Input>, options?: Omit<WriteOptions, "subresource">): Promise<T>;
    update(resource: Resource, scale: V1Scale, options: WriteOptions & {
        subresource: "scale";
    }): Promise<V1Scale>;
    update<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options?: WriteOptions): Promise<T>;
    updateStatus<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options?: Omit<WriteOptions, "subresource">): Promise<T>;
    patch(resource: Resource, key: ObjectKey, patch: Patch, options: PatchOptions & {
        subresource: "scale";
    }): Promise<V1Scale>;
    patch<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, patch: Patch, options?: PatchOptions): Promise<T>;
    delete<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: DeleteOptions): Promise<T | undefined>;
    evict(key: ObjectKey, options?: EvictOptions): Promise<void>;
    request(request: RawRequest): Promise<RawResponse>;
    watch<T extends KubeObject>(resource: Resource<T>, options?: WatchOptions): AsyncIterable<WatchEvent<T>>;
    resourceFor<T extends KubeObject = KubeObject>(type: {
        apiVersion: string;
        kind: string;
    }, options?: CallOptions): Promise<Resource<T>>;
    readonly observe?: ((observer: (request: ObservedRequest) => unknown) => () => void) | undefined;
    close(): void;
}
interface Scope {
    readonly signal: AbortSignal;
    readonly timedOut: boolean;
    close(reason?: unknown): void;
}
interface ScopeOptions extends Abortable {
    timeoutMs?: number | undefined;
}
declare function createScope({ signal, timeoutMs }?: ScopeOptions): Scope;
declare class ConnectionError extends Error {
    readonly code: string;
    readonly requestSent: boolean;
    constructor(message: string, details: {
        code: string;
        requestSent: boolean;
        cause?: unknown;
    });
}
interface Logger {
    debug(fields: object, message: string): void;
    info(fields: object, message: string): void;
    warn(fields: object, message: string): void;
    error(fields: object, message: string): void;
}
declare function unlessNotFound<T>(call: Promise<T>): Promise<T | undefined>;
declare function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void;
declare function startTimer(delayMs: number, callback: () => void): () => void;
type Write<T> = (call: CallOptions) => Promise<T>;
type Decide<T> = (current: T, signal: AbortSignal) => Write<T> | undefined | Promise<Write<T> | undefined>;
interface EditResult<T> {
    object: T;
    changed: boolean;
}
interface GuardedWriteOptions<T> extends ScopeOptions, Pick<RetryOptions, "onRetry"> {
    backoff?: Backoff | undefined;
    shouldRetry?: ((error: unknown) => boolean) | undefined;
    timeoutError?: ((lastError: unknown) => Error) | undefined;
    create?: Write<T> | undefined;
    trustUnchanged?: boolean | undefined;
}
declare function guardedWrite<T extends KubeObject>(client: Pick<KubeClient, "get">, resource: Resource<T>, target: NoInfer<T> | (ObjectKey & {
    uid?: string | undefined;
}), decide: Decide<T>, options?: GuardedWriteOptions<T>): Promise<EditResult<T>>;
declare function guardedPatch({ metadata }: KubeObject, changes: {
    metadata?: object | undefined;
}): {
    type: "merge";
    body: object;
};
declare function statusWrite<T extends KubeObject>(client: Pick<KubeClient, "get">, resource: Resource<T>, current: T, write: Write<T>): Write<T>;
type Mutator<T> = (object: T) => unknown;
declare function checkMutator(name: string, mutator: unknown): void;
declare function runMutator<T extends KubeObject>(resource: Resource<T>, current: T, mutator: Mutator<T>, signal: AbortSignal | undefined): Promise<T | undefined>;
declare function checkDuration(name: string, value: number | undefined): void;
declare function checkCount(name: string, value: number | undefined, min?: number): void;
declare function brandError(errorClass: abstract new (...args: never[]) => Error, name: string): void;
declare function printable(text: string): string;
declare function quote(value: unknown): string;
declare function messageOf(error: unknown): string;
declare class KubeError extends Error {
    readonly code: number;
    readonly reason: string;
    readonly causes: readonly V1StatusCause[];
    readonly details: V1StatusDetails;
    readonly retryAfterMs: number | undefined;
    readonly serverMessage: string;
    constructor(status: V1Status & {
        code: number;
    }, { request, retryAfterMs }?: {
        request?: string | undefined;
        retryAfterMs?: number | undefined;
    });
}
type Change<T> = {
    type: "added";
    object: T;
    missed: boolean;
} | {
    type: "modified";
    object: T;
    previous: T;
    missed: boolean;
} | {
    type: "deleted";
    object: T;
    missed: boolean;
};
interface ListWatchOptions<T> extends Omit<WatchOptions, "resourceVersion"> {
    pageSize?: number | undefined;
    backoff?: Omit<Backoff, "attempts"> | undefined;
    transform?: ((object: T) => T) | undefined;
    keepTrying?: boolean | undefined;
}
type ListWatchEvent<T> = Change<T> | {
    type: "synced";
    resourceVersion: string;
} | {
    type: "error";
    error: KubeError | ConnectionError;
    retryInMs: number;
};
interface DeadlineOptions<Fallback> extends ScopeOptions {
    onTimeout?: (() => Fallback | Promise<Fallback>) | undefined;
}
declare function withDeadline<T, Fallback = never>({ onTimeout, signal, timeoutMs }: DeadlineOptions<Fallback>, work: (signal: AbortSignal) => Promise<T>): Promise<T | Fallback>;
declare class Notifier {
    #private;
    readonly notify: () => void;
    until(condition: () => boolean, signal: AbortSignal | undefined): Promise<void>;
}
declare function notify<Args extends unknown[]>(observer: ((...args: Args) => unknown) | undefined, ...args: Args): void;
declare function safeLogger(logger: Logger | undefined): Logger | undefined;
interface RetryPolicyOptions {
    isStartupError?: ((error: unknown) => boolean) | undefined;
    afterOutageOnly?: boolean | undefined;
}
declare class RetryPolicy {
    #private;
    constructor(options?: RetryPolicyOptions);
    readonly shouldRetry: (error: unknown) => boolean;
    reset(): void;
}
declare function retryThroughOutage<T>(step: (attempt: number) => Promise<T>, options: Omit<RetryOptions, "shouldRetry"> & RetryPolicyOptions): Promise<T>;
declare class TimeSlice {
    #private;
    get isOver(): boolean;
    pause(): Promise<void>;
}
declare function forEachInSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void>;
type Status = V1Status & {
    code: number;
};
declare function isSecretPath(path: string): boolean;
declare function redactSecretStatus(status: Status): Status;
declare function parseGoDuration(text: string): number | undefined;
interface FieldTerm {
    readonly field: string;
    readonly value: string;
    readonly equal: boolean;
    readonly read: (object: object) => string;
}
interface FieldSelector {
    readonly terms: readonly FieldTerm[];
    readonly matches: (object: object) => boolean;
}
declare function parseFieldSelector(resource: Resource, selector?: Selection["fieldSelector"]): FieldSelector;
interface LiveSetOptions<T> extends Selection, RetryPolicyOptions, Pick<ListWatchOptions<T>, "transform" | "idleTimeoutMs" | "backoff"> {
    signal: AbortSignal;
    onChange?: ((event?: ListWatchEvent<T>) => void) | undefined;
}
declare class LiveSet<T extends KubeObject> {
    #private;
    constructor(client: Pick<KubeClient, "list" | "watch">, resource: Resource<T>, options: LiveSetOptions<T>);
    get objects(): ReadonlyMap<string, T>;
    get isCurrent(): boolean;
    get syncs(): number;
    get lastError(): Error | undefined;
    get failure(): Error | undefined;
    get(key: ObjectKey): T | undefined;
    until(condition?: () => boolean, signal?: AbortSignal): Promise<void>;
}
declare function importCommonJs<Module>(load: () => Promise<Module>): Promise<Module>;
declare function importClientNode(): Promise<typeof ClientNode>;
export {
    LiveSet,
    Notifier,
    RetryPolicy,
    TimeSlice,
    backoffDelay,
    brandError,
    checkBackoff,
    checkCount,
    checkDuration,
    checkMutator,
    createScope,
    describeObject,
    forEachInSlices,
    guardedPatch,
    guardedWrite,
    importClientNode,
    importCommonJs,
    isRecord,
    isSecretPath,
    messageOf,
    notify,
    onAbort,
    parseFieldSelector,
    parseGoDuration,
    printable,
    quote,
    redactSecretStatus,
    retryThroughOutage,
    runMutator,
    safeLogger,
    startTimer,
    statusWrite,
    unlessNotFound,
    untilAborted,
    withDeadline
};
export type {
    DeadlineOptions,
    Decide,
    FieldSelector,
    FieldTerm,
    GuardedWriteOptions,
    LiveSetOptions,
    RetryPolicyOptions,
    Scope,
    ScopeOptions,
    Write
};
