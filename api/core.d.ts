import { L, R, A, W, B, K, T, a, O, M, E } from "./list-watch-COAhpQzp.js";
export { A as Abortable, B as Backoff, C as CallOptions, j as Change, k as ConnectionError, D as DeleteOptions, E as EditResult, l as EvictOptions, G as GetOptions, H as HttpMethod, J as JsonPatchOperation, K as KubeClient, n as KubeError, a as KubeObject, r as ListOptions, t as ListResult, v as ListWatchEvent, w as ListWatchOptions, L as Logger, M as Mutator, O as ObjectKey, x as ObservedRequest, P as Patch, y as PatchOptions, z as RawRequest, F as RawResponse, I as Reader, R as Resource, N as RetryOptions, Q as Selection, U as Selector, V as SelectorInput, T as Transport, X as TransportRequest, Y as TransportResponse, Z as WatchEvent, _ as WatchOptions, W as WriteOptions, $ as Writer, a0 as asKubeError, a1 as defineResource, a2 as findCondition, a3 as formatKey, a4 as getControllerOf, a5 as getIfExists, a6 as groupOf, a7 as keyOf, a8 as listWatch, a9 as metadataOf, aa as parseSelector, ab as retry, ac as retryOnConflict, ad as sleep, ae as toWire } from "./list-watch-COAhpQzp.js";
import { Scope as Scope$1, ScopeOptions as ScopeOptions$1, backoffDelay as backoffDelay$1, brandError as brandError$1, checkBackoff as checkBackoff$1, checkCount as checkCount$1, checkDuration as checkDuration$1, createScope as createScope$1, isRecord as isRecord$1, messageOf as messageOf$1, onAbort as onAbort$1, printable as printable$1, quote as quote$1, startTimer as startTimer$1, untilAborted as untilAborted$1 } from "./toolkit.js";
import { RequestOptions } from "node:https";
import { V1ClusterRoleBinding, V1ClusterRole, V1ConfigMap, V1ControllerRevision, V1CronJob, V1CustomResourceDefinition, V1DaemonSet, V1Deployment, V1EndpointSlice, CoreV1Event, V2HorizontalPodAutoscaler, V1Ingress, V1Job, V1Lease, V1LimitRange, V1MutatingWebhookConfiguration, V1Namespace, V1NetworkPolicy, V1Node, V1PersistentVolumeClaim, V1PersistentVolume, V1PodDisruptionBudget, V1Pod, V1PriorityClass, V1ReplicaSet, V1ReplicationController, V1ResourceQuota, V1RoleBinding, V1Role, V1Secret, V1ServiceAccount, V1Service, V1StatefulSet, V1StorageClass, V1ValidatingWebhookConfiguration, V1VolumeAttachment, KubeConfig, Configuration } from "@kubernetes/client-node";
declare function mapConcurrently<T, R>(items: readonly T[], map: (item: T, index: number) => R | Promise<R>, { concurrency, signal }: A & {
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
    logger?: L | undefined;
}
declare function createClient(kubeConfig: KubeConfigLike, options?: ClientOptions): K;
declare function createClientFromTransport(transport: T, clientOptions?: Omit<ClientOptions, "maxConnections">): K;
declare function makeApiClient<Api>(client: Pick<K, "request">, ApiClass: new (configuration: Configuration) => Api): Promise<Api>;
declare function fromWire<T extends a>(resource: R<T>, json: object): T;
declare const backoffDelay: typeof backoffDelay$1;
declare const brandError: typeof brandError$1;
declare const checkBackoff: typeof checkBackoff$1;
declare const checkCount: typeof checkCount$1;
declare const checkDuration: typeof checkDuration$1;
declare const createScope: typeof createScope$1;
declare const isRecord: typeof isRecord$1;
declare const messageOf: typeof messageOf$1;
declare const onAbort: typeof onAbort$1;
declare const printable: typeof printable$1;
declare const quote: typeof quote$1;
declare const startTimer: typeof startTimer$1;
declare const untilAborted: typeof untilAborted$1;
type Scope = Scope$1;
type ScopeOptions = ScopeOptions$1;
interface EditOptions extends A, Pick<W, "fieldManager" | "fieldValidation"> {
    subresource?: "status" | undefined;
    timeoutMs?: number | undefined;
    backoff?: B | undefined;
}
declare function editObject<T extends a>(client: Pick<K, "get" | "patch">, resource: R<T>, objectOrKey: NoInfer<T> | O, mutator: M<T>, { signal, timeoutMs, backoff, subresource, fieldManager, fieldValidation }?: EditOptions): Promise<E<T>>;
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
interface LoadKubeConfigOptions {
    path?: string | undefined;
    context?: string | undefined;
}
declare function loadKubeConfig(options?: LoadKubeConfigOptions): Promise<KubeConfig>;
declare const ConfigMaps: R<V1ConfigMap>;
declare const Events: R<CoreV1Event>;
declare const LimitRanges: R<V1LimitRange>;
declare const Namespaces: R<V1Namespace>;
declare const Nodes: R<V1Node>;
declare const PersistentVolumes: R<V1PersistentVolume>;
declare const PersistentVolumeClaims: R<V1PersistentVolumeClaim>;
declare const Pods: R<V1Pod>;
declare const ReplicationControllers: R<V1ReplicationController>;
declare const ResourceQuotas: R<V1ResourceQuota>;
declare const Secrets: R<V1Secret>;
declare const Services: R<V1Service>;
declare const ServiceAccounts: R<V1ServiceAccount>;
declare const MutatingWebhookConfigurations: R<V1MutatingWebhookConfiguration>;
declare const ValidatingWebhookConfigurations: R<V1ValidatingWebhookConfiguration>;
declare const CustomResourceDefinitions: R<V1CustomResourceDefinition>;
declare const ControllerRevisions: R<V1ControllerRevision>;
declare const DaemonSets: R<V1DaemonSet>;
declare const Deployments: R<V1Deployment>;
declare const ReplicaSets: R<V1ReplicaSet>;
declare const StatefulSets: R<V1StatefulSet>;
declare const HorizontalPodAutoscalers: R<V2HorizontalPodAutoscaler>;
declare const CronJobs: R<V1CronJob>;
declare const Jobs: R<V1Job>;
declare const Leases: R<V1Lease>;
declare const EndpointSlices: R<V1EndpointSlice>;
declare const Ingresses: R<V1Ingress>;
declare const NetworkPolicies: R<V1NetworkPolicy>;
declare const PodDisruptionBudgets: R<V1PodDisruptionBudget>;
declare const ClusterRoles: R<V1ClusterRole>;
declare const ClusterRoleBindings: R<V1ClusterRoleBinding>;
declare const Roles: R<V1Role>;
declare const RoleBindings: R<V1RoleBinding>;
declare const PriorityClasses: R<V1PriorityClass>;
declare const StorageClasses: R<V1StorageClass>;
declare const VolumeAttachments: R<V1VolumeAttachment>;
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
    backoffDelay,
    brandError,
    checkBackoff,
    checkCount,
    checkDuration,
    cloneObject,
    createClient,
    createClientFromTransport,
    createScope,
    editObject,
    fromWire,
    hasCause,
    isAlreadyExists,
    isConflict,
    isExpired,
    isForbidden,
    isInvalid,
    isLabelKey,
    isLabelValue,
    isNotFound,
    isRecord,
    isTooManyRequests,
    isTransient,
    isUnauthorized,
    loadKubeConfig,
    makeApiClient,
    mapConcurrently,
    messageOf,
    onAbort,
    printable,
    quote,
    startTimer,
    toMillis,
    untilAborted
};
export type {
    ClientOptions,
    EditOptions,
    Editable,
    KubeConfigLike,
    LoadKubeConfigOptions,
    QuantityInput,
    Scope,
    ScopeOptions
};
