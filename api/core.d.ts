import { V1ObjectMeta, V1Scale, V1LabelSelector, V1StatusCause, V1StatusDetails, V1Status, V1OwnerReference, V1ClusterRoleBinding, V1ClusterRole, V1ConfigMap, V1ControllerRevision, V1CronJob, V1CustomResourceDefinition, V1DaemonSet, V1Deployment, V1EndpointSlice, CoreV1Event, V2HorizontalPodAutoscaler, V1Ingress, V1Job, V1Lease, V1LimitRange, V1MutatingWebhookConfiguration, V1Namespace, V1NetworkPolicy, V1Node, V1PersistentVolumeClaim, V1PersistentVolume, V1PodDisruptionBudget, V1Pod, V1PriorityClass, V1ReplicaSet, V1ReplicationController, V1ResourceQuota, V1RoleBinding, V1Role, V1Secret, V1ServiceAccount, V1Service, V1StatefulSet, V1StorageClass, V1ValidatingWebhookConfiguration, V1VolumeAttachment, KubeConfig, Configuration } from "@kubernetes/client-node";
import { RequestOptions } from "node:https";
interface Backoff {
    attempts?: number | undefined;
    initialMs?: number | undefined;
    factor?: number | undefined;
    maxMs?: number | undefined;
    jitter?: "full" | number | undefined;
}
interface Abortable {
    signal?: AbortSignal | undefined;
}
declare function sleep(delayMs: number, { signal }?: Abortable): Promise<void>;
interface RetryOptions extends Abortable {
    backoff?: Backoff | undefined;
    shouldRetry?: ((error: unknown) => boolean) | undefined;
    onRetry?: ((retry: {
        error: unknown;
        attempt: number;
        delayMs: number;
    }) => void) | undefined;
}
declare function retry<T>(operation: (attempt: number) => T | Promise<T>, { signal, backoff, shouldRetry, onRetry }?: RetryOptions): Promise<T>;
declare function retryOnConflict<T>(operation: (attempt: number) => T | Promise<T>, options?: Omit<RetryOptions, "shouldRetry">): Promise<T>;
type HttpMethod = "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
interface TransportRequest {
    readonly method: HttpMethod;
    readonly path: string;
    readonly query: URLSearchParams;
    readonly headers: Readonly<Record<string, string>>;
    readonly body: string | undefined;
    readonly signal: AbortSignal;
    readonly urgent?: boolean | undefined;
}
interface TransportResponse<Body = string> {
    readonly status: number;
    readonly headers: Readonly<Record<string, string | string[] | undefined>>;
    readonly body: Body;
}
interface Transport {
    readonly host?: string | undefined;
    send(request: TransportRequest): Promise<TransportResponse>;
    stream(request: TransportRequest): Promise<TransportResponse<AsyncIterable<string>>>;
    wasSent?(request: TransportRequest): boolean;
    close(): void;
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
interface ObjectKey {
    namespace?: string | undefined;
    name: string;
}
declare function keyOf(object: {
    metadata?: {
        namespace?: string | undefined;
        name?: string | undefined;
    } | undefined;
}): ObjectKey;
declare function formatKey({ namespace, name }: ObjectKey): string;
declare function getControllerOf(object: {
    metadata?: {
        ownerReferences?: ObjectInput<V1OwnerReference[]> | null | undefined;
    } | undefined;
}): V1OwnerReference | undefined;
declare function findCondition<C extends {
    type: string;
}>(object: {
    status?: {
        conditions?: readonly C[] | null | undefined;
    } | undefined;
}, type: string): C | undefined;
interface Resource<T extends KubeObject = KubeObject> {
    readonly apiVersion: string;
    readonly kind: string;
    readonly plural: string;
    readonly namespaced: boolean;
    readonly metadataOnly?: boolean | undefined;
    readonly objectType?: T;
}
interface NamespacedResource<T extends KubeObject = KubeObject> extends Resource<T> {
    readonly namespaced: true;
}
type ResourceKey<Kind extends Resource> = Kind extends NamespacedResource ? ObjectKey & {
    namespace: string;
} : ObjectKey;
type Definition = Omit<Resource, "objectType" | "metadataOnly">;
declare function defineResource<T extends KubeObject = KubeObject>(definition: Definition & {
    readonly namespaced: true;
}): NamespacedResource<T>;
declare function defineResource<T extends KubeObject = KubeObject>(definition: Definition): Resource<T>;
declare function metadataOf(resource: Resource): Resource;
declare function groupOf(apiVersion: string): string;
interface JsonPatchOperation {
    op: string;
    path: string;
    from?: string;
    value?: unknown;
}
declare function toWire(resource: Pick<Resource, "apiVersion" | "kind">, object: object): Record<string, unknown>;
interface Selector {
    matches(labels: Readonly<Record<string, string | undefined>> | null | undefined): boolean;
    toString(): string;
}
type SelectorInput = string | V1LabelSelector | Selector | null;
declare function parseSelector(input: SelectorInput | undefined): Selector;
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
type Reader = Pick<KubeClient, "get" | "list">;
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
interface Writer {
    write(text: string): unknown;
}
declare function getIfExists<T extends KubeObject>(client: Pick<KubeClient, "get">, resource: Resource<T>, { uid, ...key }: ObjectKey & {
    uid?: string | undefined;
}, { signal, timeoutMs, maxRetries }?: CallOptions): Promise<T | undefined>;
type Mutator<T> = (object: T) => unknown;
interface EditResult<T> {
    object: T;
    changed: boolean;
}
interface WriteResult<T> extends EditResult<T> {
    outcome: "created" | "updated" | "unchanged";
}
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
declare function asKubeError(error: unknown): KubeError | undefined;
declare function messageOf(error: unknown): string;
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
declare function listWatch<T extends KubeObject>(client: Pick<KubeClient, "list" | "watch">, resource: Resource<T>, options?: ListWatchOptions<T>): AsyncGenerator<ListWatchEvent<T>, never>;
declare function mapConcurrently<T, R>(items: readonly T[], map: (item: T, index: number) => R | Promise<R>, { concurrency, signal }: Abortable & {
    concurrency: number;
}): Promise<R[]>;
interface KubeConfigLike {
    getCurrentCluster(): {
        readonly server: string;
        readonly proxyUrl?: string | undefined;
    } | null;
    applyToHTTPSOptions(options: RequestOptions): Promise<void>;
}
interface ClientOptions {
    timeoutMs?: number | undefined;
    maxRetries?: number | undefined;
    maxConnections?: number | undefined;
    userAgent?: string | undefined;
    onWarning?: ((message: string) => void) | undefined;
    logger?: Logger | undefined;
}
declare function createClient(kubeConfig: KubeConfigLike, options?: ClientOptions): KubeClient;
declare function createClientFromTransport(transport: Transport, clientOptions?: Omit<ClientOptions, "maxConnections">): KubeClient;
declare function makeApiClient<Api>(client: Pick<KubeClient, "request">, ApiClass: new (configuration: Configuration) => Api): Promise<Api>;
declare function fromWire<T extends KubeObject>(resource: Resource<T>, json: object): T;
interface EditOptions extends Abortable, Pick<WriteOptions, "fieldManager" | "fieldValidation"> {
    subresource?: "status" | undefined;
    timeoutMs?: number | undefined;
    backoff?: Backoff | undefined;
}
declare function editObject<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, objectOrKey: NoInfer<T | ObjectInput<T>> | ObjectKey, mutator: Mutator<T>, editOptions?: EditOptions): Promise<WriteResult<T>>;
declare function isNotFound(error: unknown): boolean;
declare function isAlreadyExists(error: unknown): boolean;
declare function isConflict(error: unknown): boolean;
declare function isUnauthorized(error: unknown): boolean;
declare function isForbidden(error: unknown): boolean;
declare function isInvalid(error: unknown): boolean;
declare function isExpired(error: unknown): boolean;
declare function isTooManyRequests(error: unknown): boolean;
declare function hasCause(error: unknown, reason: string): boolean;
declare function isTransient(error: unknown): boolean;
interface KubeconfigOptions {
    path?: string | undefined;
    context?: string | undefined;
    impersonate?: Impersonation | undefined;
}
interface Impersonation {
    user: string;
    groups?: readonly string[] | undefined;
    uid?: string | undefined;
}
interface ConnectOptions extends KubeconfigOptions, ClientOptions {
}
interface ConnectedClient extends KubeClient {
    readonly context: {
        readonly name: string;
        readonly server: string;
        readonly namespace: string;
        readonly inCluster: boolean;
    };
}
declare function connect(options?: ConnectOptions): Promise<ConnectedClient>;
declare function loadKubeConfig(options?: KubeconfigOptions): Promise<KubeConfig>;
declare const ConfigMaps: NamespacedResource<V1ConfigMap>;
declare const Events: NamespacedResource<CoreV1Event>;
declare const LimitRanges: NamespacedResource<V1LimitRange>;
declare const Namespaces: Resource<V1Namespace>;
declare const Nodes: Resource<V1Node>;
declare const PersistentVolumes: Resource<V1PersistentVolume>;
declare const PersistentVolumeClaims: NamespacedResource<V1PersistentVolumeClaim>;
declare const Pods: NamespacedResource<V1Pod>;
declare const ReplicationControllers: NamespacedResource<V1ReplicationController>;
declare const ResourceQuotas: NamespacedResource<V1ResourceQuota>;
declare const Secrets: NamespacedResource<V1Secret>;
declare const Services: NamespacedResource<V1Service>;
declare const ServiceAccounts: NamespacedResource<V1ServiceAccount>;
declare const MutatingWebhookConfigurations: Resource<V1MutatingWebhookConfiguration>;
declare const ValidatingWebhookConfigurations: Resource<V1ValidatingWebhookConfiguration>;
declare const CustomResourceDefinitions: Resource<V1CustomResourceDefinition>;
declare const ControllerRevisions: NamespacedResource<V1ControllerRevision>;
declare const DaemonSets: NamespacedResource<V1DaemonSet>;
declare const Deployments: NamespacedResource<V1Deployment>;
declare const ReplicaSets: NamespacedResource<V1ReplicaSet>;
declare const StatefulSets: NamespacedResource<V1StatefulSet>;
declare const HorizontalPodAutoscalers: NamespacedResource<V2HorizontalPodAutoscaler>;
declare const CronJobs: NamespacedResource<V1CronJob>;
declare const Jobs: NamespacedResource<V1Job>;
declare const Leases: NamespacedResource<V1Lease>;
declare const EndpointSlices: NamespacedResource<V1EndpointSlice>;
declare const Ingresses: NamespacedResource<V1Ingress>;
declare const NetworkPolicies: NamespacedResource<V1NetworkPolicy>;
declare const PodDisruptionBudgets: NamespacedResource<V1PodDisruptionBudget>;
declare const ClusterRoles: Resource<V1ClusterRole>;
declare const ClusterRoleBindings: Resource<V1ClusterRoleBinding>;
declare const Roles: NamespacedResource<V1Role>;
declare const RoleBindings: NamespacedResource<V1RoleBinding>;
declare const PriorityClasses: Resource<V1PriorityClass>;
declare const StorageClasses: Resource<V1StorageClass>;
declare const VolumeAttachments: Resource<V1VolumeAttachment>;
type Leaf = string | number | boolean | null | undefined | {
    toJSON(): unknown;
} | ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | ((...args: never[]) => unknown);
type Editable<T> = [
    unknown
] extends [
    T
] ? T : [
    T
] extends [
    Leaf
] ? T : {
    -readonly [Field in keyof T]: Editable<T[Field]>;
};
declare function cloneObject<T>(object: T): Editable<T> & T;
declare function toMillis(time: Date | string | null | undefined): number | undefined;
type QuantityInput = string | number | bigint | Pick<Quantity, "toString" | "milliValue">;
declare class Quantity {
    #private;
    private constructor();
    static parse(input: QuantityInput): Quantity;
    value(): bigint;
    milliValue(): bigint;
    add(other: QuantityInput): Quantity;
    sub(other: QuantityInput): Quantity;
    cmp(other: QuantityInput): -1 | 0 | 1;
    toString(): string;
    toJSON(): string;
}
declare function isLabelKey(key: unknown): key is string;
declare function isLabelValue(value: unknown): value is string;
export {
    ClusterRoleBindings,
    ClusterRoles,
    ConfigMaps,
    ConnectionError,
    ControllerRevisions,
    CronJobs,
    CustomResourceDefinitions,
    DaemonSets,
    Deployments,
    EndpointSlices,
    Events,
    HorizontalPodAutoscalers,
    Ingresses,
    Jobs,
    KubeError,
    Leases,
    LimitRanges,
    MutatingWebhookConfigurations,
    Namespaces,
    NetworkPolicies,
    Nodes,
    PersistentVolumeClaims,
    PersistentVolumes,
    PodDisruptionBudgets,
    Pods,
    PriorityClasses,
    Quantity,
    ReplicaSets,
    ReplicationControllers,
    ResourceQuotas,
    RoleBindings,
    Roles,
    Secrets,
    ServiceAccounts,
    Services,
    StatefulSets,
    StorageClasses,
    ValidatingWebhookConfigurations,
    VolumeAttachments,
    asKubeError,
    cloneObject,
    connect,
    createClient,
    createClientFromTransport,
    defineResource,
    editObject,
    findCondition,
    formatKey,
    fromWire,
    getControllerOf,
    getIfExists,
    groupOf,
    hasCause,
    isAlreadyExists,
    isConflict,
    isExpired,
    isForbidden,
    isInvalid,
    isLabelKey,
    isLabelValue,
    isNotFound,
    isTooManyRequests,
    isTransient,
    isUnauthorized,
    keyOf,
    listWatch,
    loadKubeConfig,
    makeApiClient,
    mapConcurrently,
    messageOf,
    metadataOf,
    parseSelector,
    retry,
    retryOnConflict,
    sleep,
    toMillis,
    toWire
};
export type {
    Abortable,
    Backoff,
    CallOptions,
    Change,
    ClientOptions,
    ConnectOptions,
    ConnectedClient,
    DeleteOptions,
    Editable,
    EvictOptions,
    GetOptions,
    JsonPatchOperation,
    KubeClient,
    KubeObject,
    ListOptions,
    ListResult,
    ListWatchEvent,
    ListWatchOptions,
    Logger,
    Mutator,
    NamespacedResource,
    ObjectInput,
    ObjectKey,
    ObservedRequest,
    Patch,
    PatchOptions,
    QuantityInput,
    RawResponse,
    Reader,
    Resource,
    ResourceKey,
    Selection,
    Selector,
    SelectorInput,
    Stored,
    Transport,
    TransportRequest,
    TransportResponse,
    WatchEvent,
    WatchOptions,
    WriteOptions,
    WriteResult,
    Writer
};
