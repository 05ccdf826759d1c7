import * as ClientNode from "@kubernetes/client-node";
import { V1ObjectMeta, V1Scale, V1LabelSelector, V1StatusCause, V1StatusDetails, V1Status, V1CustomResourceDefinition } from "@kubernetes/client-node";
import * as Crypto from "node:crypto";
import * as Fs from "node:fs";
import * as Net from "node:net";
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
type ObjectInput<T> = T extends Date ? Date | string : T extends string | number | boolean | ((...args: never[]) => unknown) ? T : T extends readonly (infer Item)[] ? readonly ObjectInput<Item>[] : T extends object ? {
    [Field in keyof T as Field | WireName<T, Field>]: FieldInput<T, Field>;
} : T;
type FieldInput<T, Field extends keyof T> = ObjectInput<T[Field]> | (undefined extends T[Field] ? undefined : never) | (Field extends QuantityField ? AsNumbers<T[Field]> : never);
type QuantityField = "limits" | "requests" | "overhead" | "sizeLimit" | "divisor" | "capacity" | "allocatable" | "allocatedResources" | "hard" | "used" | "min" | "max" | "_default" | "defaultRequest" | "maxLimitRequestRatio" | "averageValue";
type AsNumbers<T> = string extends T ? number : T extends Record<string, string> ? string extends keyof T ? Readonly<Record<string, string | number>> : never : never;
type WireName<T, Field> = Field extends `_${infer Name extends "from" | "default" | "enum" | "int" | "continue"}` ? Name : "x_kubernetes_validations" extends keyof T ? Field extends "ref" | "schema" ? `$${Field}` : Dashed<Field> : never;
type Dashed<Name> = Name extends `${infer Head}_${infer Rest}` ? `${Head}-${Dashed<Rest> & string}` : Name;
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
declare function isBuiltIn(apiVersion: string): boolean;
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
    readonly fieldManager?: string | undefined;
    get(resource: Resource, key: ObjectKey, options: GetOptions & {
        subresource: "scale";
    }): Promise<V1Scale>;
    get<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: GetOptions): Promise<T>;
    list<T extends KubeObject>(resource: Resource<T>, options?: ListOptions): Promise<ListResult<T>>;
    create<T extends KubeObject, Input extends KubeObject = never>(resource: Resource<T> & {
        readonly inputType?: Input;
    }, object: NoInfer<T | Input | ObjectInput<T | Input>>, options?: Omit<WriteOptions, "subresource">): Promise<T>;
    update(resource: Resource, scale: V1Scale, options: WriteOptions & {
        subresource: "scale";
    }): Promise<V1Scale>;
    update<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T | ObjectInput<T>>, options?: WriteOptions): Promise<T>;
    updateStatus<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T | ObjectInput<T>>, options?: Omit<WriteOptions, "subresource">): Promise<T>;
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
type Mutator<T> = (object: T) => unknown;
declare function checkMutator(name: string, mutator: unknown): void;
declare function runMutator<T extends KubeObject>(resource: Resource<T>, current: T, mutator: Mutator<T>, signal: AbortSignal | undefined): Promise<T | undefined>;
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
declare function mayHaveLanded(error: unknown): boolean;
declare function guardedPatch({ metadata }: KubeObject, changes: {
    metadata?: object | undefined;
}): {
    type: "merge";
    body: object;
};
interface WriteResult<T> extends EditResult<T> {
    outcome: "created" | "updated" | "unchanged";
}
declare function writeResult<T>(outcome: WriteResult<T>["outcome"], object: T): WriteResult<T>;
declare function resultOf<T extends KubeObject>(before: T, stored: T): WriteResult<T>;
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
declare function printable(text: string): string;
declare function quote(value: unknown): string;
declare function messageOf(error: unknown): string;
declare function shortList(names: readonly string[], most?: number): string;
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
declare function isRecord(value: unknown): value is Record<string, unknown>;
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
declare function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void;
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
declare class Semaphore {
    #private;
    constructor(count: number);
    run<T>(job: () => Promise<T>, signal: AbortSignal): Promise<T>;
}
declare class TimeSlice {
    #private;
    get isOver(): boolean;
    pause(): Promise<void>;
}
declare function forEachInSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void>;
declare function startTimer(delayMs: number, callback: () => void): () => void;
declare function checkClient(client: unknown): void;
interface ApplyCrdOptions extends Abortable {
    allowDataLoss?: boolean | undefined;
    fieldManager?: string | undefined;
    force?: boolean | undefined;
    timeoutMs?: number | undefined;
    dropsWebhook?: boolean | undefined;
}
type Client$2 = Pick<KubeClient, "get" | "patch" | "request">;
declare function applyCrd(client: Client$2, body: V1CustomResourceDefinition, options: ApplyCrdOptions): Promise<V1CustomResourceDefinition>;
interface JsonSchema {
    type?: string | string[];
    properties?: Record<string, JsonSchema>;
    required?: string[];
    additionalProperties?: JsonSchema | boolean;
    propertyNames?: JsonSchema;
    items?: JsonSchema;
    allOf?: JsonSchema[];
    anyOf?: JsonSchema[];
    oneOf?: JsonSchema[];
    enum?: unknown[];
    default?: unknown;
    description?: string;
    format?: string;
    pattern?: string;
    nullable?: boolean;
    "x-kubernetes-validations"?: object[];
    [keyword: string]: unknown;
}
declare const MAX_SCHEMA_DEPTH = 100;
declare function fieldOf({ properties, additionalProperties }: JsonSchema, name: string): JsonSchema | undefined;
interface SchemaChange {
    code: "field-removed" | "type-changed" | "newly-required" | "tightened" | "default-changed" | "merge-changed";
    path: string;
    change: string;
}
interface UpgradeProblem {
    code: SchemaChange["code"] | "version-removed" | "conversion-missing" | "subresource-removed" | "identity-changed";
    losesData: boolean;
    version?: string;
    path?: string;
    message: string;
}
declare function checkUpgrade(live: V1CustomResourceDefinition | undefined, next: V1CustomResourceDefinition): UpgradeProblem[];
declare class UnsafeUpgradeError extends Error {
    readonly problems: readonly UpgradeProblem[];
    constructor(crdName: string, problems: readonly UpgradeProblem[]);
}
type Client$1 = Pick<KubeClient, "request">;
declare function refuseDataLoss(client: Client$1, live: V1CustomResourceDefinition | undefined, next: V1CustomResourceDefinition, options: Abortable): Promise<void>;
declare function findDataLoss(client: Client$1, live: V1CustomResourceDefinition | undefined, next: V1CustomResourceDefinition, { signal }: Abortable): Promise<UpgradeProblem[]>;
declare function resourceOf(crd: V1CustomResourceDefinition): Resource;
declare function positionOf({ metadata }: KubeObject): string;
declare function pagesOf(client: Pick<KubeClient, "request">, { apiVersion, plural }: Resource, signal: AbortSignal | undefined): AsyncIterable<{
    items: KubeObject[];
    remaining: number;
}>;
declare function storageOf({ spec }: V1CustomResourceDefinition): string | undefined;
declare function isNewer(name: string, other: string | undefined): boolean;
declare function refuseDryRun(options: object | undefined): void;
type Client = Pick<KubeClient, "get" | "patch">;
declare function sendJsonPatch<T extends KubeObject>(client: Client, resource: Resource<T>, current: T, operations: readonly JsonPatchOperation[], options: WriteOptions): Promise<T>;
declare function editStatus<T extends KubeObject>(client: Pick<KubeClient, "get">, resource: Resource<T>, current: T, { mutator, signal, send, }: {
    mutator: Mutator<T>;
    signal: AbortSignal;
    send: (edited: T) => Write<T> | undefined;
}): Promise<Write<T> | undefined>;
declare function statusWrite<T extends KubeObject>(client: Pick<KubeClient, "get">, resource: Resource<T>, current: T, write: Write<T>): Write<T>;
declare function keepingStatusEdit<T extends KubeObject>(resource: Resource<T>, current: T, edited: T, write: Write<T>): Write<T>;
declare function checkDuration(name: string, value: number | undefined): void;
declare function checkCount(name: string, value: number | undefined, min?: number): void;
declare function checkChoice(name: string, value: unknown, choices: readonly unknown[]): void;
declare function brandError(errorClass: abstract new (...args: never[]) => Error, name: string): void;
type Status = V1Status & {
    code: number;
};
declare function isSecretPath(path: string): boolean;
declare function redactSecretStatus(status: Status): Status;
interface IssuedCertificate {
    readonly cert: string;
    readonly key: string;
    readonly subject: Uint8Array;
}
interface CertificateRequest {
    commonName: string;
    organizations?: readonly string[];
    role: "authority" | "client" | {
        hosts: readonly string[];
    };
    issuer?: IssuedCertificate | undefined;
    notBefore: number;
    notAfter: number;
}
declare function issueCertificate(request: CertificateRequest): IssuedCertificate;
declare function stringifyJson(value: object): string;
declare function isSameJson(a: unknown, b: unknown): boolean;
declare function parseGoDuration(text: string): number | undefined;
declare const TRIMMED = "keelson.dev/trimmed";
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
declare function importClientNode(caller: string, oldestMajor?: 0 | 1): Promise<typeof ClientNode>;
interface YamlDocument {
    value: unknown;
    line: number;
}
declare function parseYaml(bytes: Uint8Array, { repeatedKeys }?: {
    repeatedKeys?: boolean;
}): Promise<YamlDocument[]>;
declare function stringifyYaml(documents: readonly object[]): Promise<string>;
declare const fs: () => typeof Fs;
declare const net: () => typeof Net;
declare const nodeCrypto: () => typeof Crypto;
export {
    LiveSet,
    MAX_SCHEMA_DEPTH,
    Notifier,
    RetryPolicy,
    Semaphore,
    TRIMMED,
    TimeSlice,
    UnsafeUpgradeError,
    applyCrd,
    backoffDelay,
    brandError,
    checkBackoff,
    checkChoice,
    checkClient,
    checkCount,
    checkDuration,
    checkMutator,
    checkUpgrade,
    createScope,
    describeObject,
    editStatus,
    fieldOf,
    findDataLoss,
    forEachInSlices,
    fs,
    guardedPatch,
    guardedWrite,
    importClientNode,
    isBuiltIn,
    isNewer,
    isRecord,
    isSameJson,
    isSecretPath,
    issueCertificate,
    keepingStatusEdit,
    mayHaveLanded,
    messageOf,
    net,
    nodeCrypto,
    notify,
    onAbort,
    pagesOf,
    parseFieldSelector,
    parseGoDuration,
    parseYaml,
    positionOf,
    printable,
    quote,
    redactSecretStatus,
    refuseDataLoss,
    refuseDryRun,
    resourceOf,
    resultOf,
    retryThroughOutage,
    runMutator,
    safeLogger,
    sendJsonPatch,
    shortList,
    startTimer,
    statusWrite,
    storageOf,
    stringifyJson,
    stringifyYaml,
    unlessNotFound,
    untilAborted,
    withDeadline,
    writeResult
};
export type {
    DeadlineOptions,
    Decide,
    FieldSelector,
    FieldTerm,
    GuardedWriteOptions,
    JsonSchema,
    LiveSetOptions,
    RetryPolicyOptions,
    Scope,
    ScopeOptions,
    UpgradeProblem,
    Write
};
