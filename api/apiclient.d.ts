export { UnsafeUpgradeError } from "@keelson/core/toolkit";
import { ControllerReferenceOptions } from "@keelson/controller-ref";
export { AlreadyOwnedError } from "@keelson/controller-ref";
import { Abortable, Backoff, WriteOptions, WriteResult as WriteResult$1, KubeClient, Reader, KubeObject, ObjectInput, SelectorInput, Resource, Stored, Patch, WatchEvent, Writer, ListResult, ObjectKey, Mutator } from "@keelson/core";
export { Mutator } from "@keelson/core";
import { V1DeleteOptions, V1ConfigMap, V1CustomResourceDefinition, V1Node, V1Deployment, V1ClusterRole, V1ClusterRoleBinding, V1DaemonSet, V1Role, V1RoleBinding, V1Secret, V1ServiceAccount, V1StatefulSet } from "@kubernetes/client-node";
interface PersistOptions extends Abortable {
    timeoutMs?: number | undefined;
    backoff?: Backoff | undefined;
}
interface IdempotentWriteOptions extends PersistOptions, Pick<WriteOptions, "fieldManager" | "fieldValidation"> {
}
interface WriteResult<T> extends WriteResult$1<T> {
    unverified?: string;
}
interface DataLossOptions {
    allowDataLoss?: boolean | undefined;
}
type ChildrenClient = Pick<KubeClient, "get" | "list" | "create" | "patch" | "delete" | "resourceFor" | "fieldManager">;
interface ChildrenOptions extends IdempotentWriteOptions, ControllerReferenceOptions, DataLossOptions {
    fieldManager: string;
    reader?: Reader | undefined;
    adopt?: boolean | ((object: KubeObject) => boolean | Promise<boolean>) | undefined;
}
interface ChildOptions {
    recreate?: boolean | undefined;
}
type PartialObject<T> = Optional<ObjectInput<T>>;
type Optional<T> = T extends Date | string | number | boolean ? T : T extends readonly (infer Item)[] ? readonly Optional<Item>[] : T extends object ? {
    readonly [Field in keyof T]?: Optional<T[Field]> | undefined;
} : T;
interface PruneOptions {
    labelSelector?: SelectorInput | undefined;
}
interface Children {
    apply<T extends KubeObject, Namespaced extends boolean = boolean>(resource: Resource<T> & {
        readonly namespaced: Namespaced;
    }, desired: NoInfer<T | PartialObject<T>>, options?: ChildOptions): Promise<WriteResult<Stored<T, Namespaced>>>;
    prune(resources: readonly Resource[], options?: PruneOptions): Promise<KubeObject[]>;
}
declare function childrenOf<Owner extends KubeObject>(client: ChildrenClient, ownerResource: Resource<Owner>, given: NoInfer<Owner | ObjectInput<Owner>>, options: ChildrenOptions): Children;
declare class NotOwnedError extends Error {
}
declare class WaitTimeoutError extends Error {
    #private;
    constructor(message: string, { lastState, cause }?: {
        lastState?: unknown;
        cause?: unknown;
    });
    get lastState(): unknown;
}
interface DryRunAction {
    verb: "get" | "list" | "watch" | "create" | "update" | "patch" | "delete" | "deletecollection" | "connect";
    resource: Resource;
    namespace?: string | undefined;
    name?: string | undefined;
    subresource?: string | undefined;
    labelSelector?: string | undefined;
    fieldSelector?: string | undefined;
    resourceVersion?: string | undefined;
    object?: KubeObject | undefined;
    patch?: Patch | undefined;
    fieldManager?: string | undefined;
    fieldValidation?: WriteOptions["fieldValidation"];
    force?: boolean | undefined;
    deleteOptions?: V1DeleteOptions | undefined;
    dryRun?: boolean | undefined;
}
interface RecordedAction extends DryRunAction {
    diff?: string | undefined;
    unapplied?: string | undefined;
    unverified?: string | undefined;
    error?: string | undefined;
}
type Reactor = (action: DryRunAction) => unknown;
type Answer<T> = T | undefined | Promise<T | undefined>;
type DryRunList = readonly KubeObject[] | {
    items: readonly KubeObject[];
    resourceVersion?: string | undefined;
};
interface DryRunGetter {
    handleGetAction(action: DryRunAction, options?: Abortable): Answer<KubeObject>;
    handleListAction(action: DryRunAction, options?: Abortable): Answer<DryRunList>;
    handleWatchAction?(action: DryRunAction, options?: Abortable): AsyncIterable<WatchEvent<KubeObject>> | undefined;
    handleWriteAction?(action: DryRunAction, options?: Abortable): Answer<KubeObject>;
    handlePath?(path: string, options?: Abortable): Answer<string>;
}
type MarshalFunc = (object: KubeObject, resource: Resource) => string;
declare function defaultMarshal(object: object): string;
declare function printWithLinePrefix(writer: Writer, text: string, prefix: string): void;
interface DryRunLogOptions {
    writer?: Writer | undefined;
    marshal?: MarshalFunc | undefined;
    printGetAndList?: boolean | undefined;
}
interface DryRunClientOptions extends DryRunLogOptions {
    getter?: DryRunGetter | undefined;
    objects?: readonly (KubeObject | (KubeObject & Record<string, unknown>))[] | undefined;
    resources?: readonly Resource[] | undefined;
    honorFinalizers?: boolean | undefined;
    prependReactors?: readonly Reactor[] | undefined;
    appendReactors?: readonly Reactor[] | undefined;
}
interface DryRunClient extends KubeClient {
    readonly actions: readonly RecordedAction[];
}
declare function createDryRunClient(options?: DryRunClientOptions): DryRunClient;
declare function getDefaultDryRunClientOptions(getter: DryRunGetter, writer: Writer): DryRunClientOptions;
interface ClientBackedDryRunGetterOptions {
    serverDryRun?: boolean | undefined;
}
declare class ClientBackedDryRunGetter implements DryRunGetter {
    readonly client: KubeClient;
    constructor(client: KubeClient, { serverDryRun }?: ClientBackedDryRunGetterOptions);
    static fromKubeconfig(file: string, options?: ClientBackedDryRunGetterOptions): Promise<ClientBackedDryRunGetter>;
    handleGetAction({ resource, namespace, name, subresource }: DryRunAction, { signal }?: Abortable): Promise<KubeObject>;
    handleListAction(action: DryRunAction, { signal }?: Abortable): Promise<ListResult<KubeObject>>;
    handleWatchAction(action: DryRunAction, { signal }?: Abortable): AsyncIterable<WatchEvent<KubeObject>>;
    handlePath(path: string, { signal }?: Abortable): Promise<string>;
}
declare class InitDryRunGetter implements DryRunGetter {
    #private;
    constructor(controlPlaneName: string, serviceSubnet: string);
    handleGetAction(action: DryRunAction): KubeObject | undefined;
    handleListAction({ resource }: DryRunAction): DryRunList | undefined;
}
declare function getConfigMapWithShortRetry(client: Pick<KubeClient, "get">, namespace: string, name: string, { signal }?: Abortable): Promise<V1ConfigMap>;
interface WaitOptions extends Abortable {
    timeoutMs?: number | undefined;
}
type Check<T> = (object: T | undefined) => boolean;
declare function waitFor<T extends KubeObject>(client: Pick<KubeClient, "list" | "watch">, resource: Resource<T>, key: ObjectKey, check: Check<NoInfer<T>>, options?: WaitOptions): Promise<T | undefined>;
interface ObjectWithConditions extends KubeObject {
    status?: {
        observedGeneration?: number | undefined;
        conditions?: readonly {
            type: string;
            status: string;
            observedGeneration?: number | undefined;
        }[] | null | undefined;
    } | undefined;
}
declare function isDeleted(object: KubeObject | undefined): boolean;
declare function isDeletedOrReplaced(uid: string): Check<KubeObject>;
declare function hasCondition(type: string, status?: "True" | "False" | "Unknown"): Check<ObjectWithConditions>;
declare function isCrdEstablished(crd: V1CustomResourceDefinition | undefined): boolean;
interface ControlPlaneComponent {
    extraArgs?: Readonly<Record<string, string>> | readonly {
        name: string;
        value: string;
    }[] | null | undefined;
}
interface ClusterConfiguration {
    apiServer?: ControlPlaneComponent | undefined;
    controllerManager?: ControlPlaneComponent | undefined;
    scheduler?: ControlPlaneComponent | undefined;
}
interface KubeletEndpoint {
    address?: string | undefined;
    port?: number | undefined;
}
interface Waiter {
    waitForApi(options?: WaitOptions): Promise<void>;
    waitForControlPlaneComponents(config?: ClusterConfiguration, options?: WaitOptions): Promise<void>;
    waitForKubelet(options?: KubeletEndpoint & WaitOptions): Promise<void>;
    waitForPodsWithLabel(labelSelector: string, options?: WaitOptions): Promise<void>;
    waitForPodToDisappear(podName: string, options?: WaitOptions): Promise<void>;
    waitForStaticPodSingleHash(nodeName: string, component: string, options?: WaitOptions): Promise<string>;
    waitForStaticPodControlPlaneHashes(nodeName: string, options?: WaitOptions): Promise<Record<string, string>>;
    waitForStaticPodHashChange(nodeName: string, component: string, previousHash: string, options?: WaitOptions): Promise<void>;
    setTimeout(timeoutMs: number): void;
}
interface KubeWaiterOptions {
    timeoutMs?: number | undefined;
    writer?: Writer | undefined;
}
type WaiterClient = Pick<KubeClient, "list" | "watch" | "request">;
declare class KubeWaiter implements Waiter {
    #private;
    constructor(client: WaiterClient, { timeoutMs, writer }?: KubeWaiterOptions);
    setTimeout(timeoutMs: number): void;
    waitForApi(options?: WaitOptions): Promise<void>;
    waitForControlPlaneComponents(config?: ClusterConfiguration, options?: WaitOptions): Promise<void>;
    waitForKubelet(options?: KubeletEndpoint & WaitOptions): Promise<void>;
    waitForPodsWithLabel(labelSelector: string, options?: WaitOptions): Promise<void>;
    waitForPodToDisappear(podName: string, options?: WaitOptions): Promise<void>;
    waitForStaticPodSingleHash(nodeName: string, component: string, options?: WaitOptions): Promise<string>;
    waitForStaticPodControlPlaneHashes(nodeName: string, options?: WaitOptions): Promise<Record<string, string>>;
    waitForStaticPodHashChange(nodeName: string, component: string, previousHash: string, options?: WaitOptions): Promise<void>;
}
interface ApplyOptions extends IdempotentWriteOptions, DataLossOptions {
    fieldManager: string;
    force?: boolean | undefined;
}
declare function apply<T extends KubeObject>(client: Pick<KubeClient, "get" | "patch">, resource: Resource<T>, object: NoInfer<T | PartialObject<T>>, options: ApplyOptions): Promise<WriteResult<T>>;
type WriteClient = Pick<KubeClient, "get" | "create" | "update" | "fieldManager">;
interface CreateOrUpdateOptions extends IdempotentWriteOptions, DataLossOptions {
    replace?: boolean | undefined;
}
declare function createOrUpdate<T extends KubeObject, Input extends object = never>(client: WriteClient, resource: Resource<T> & {
    readonly inputType?: Input;
}, object: NoInfer<T | Input | ObjectInput<T | Input>>, options?: CreateOrUpdateOptions): Promise<WriteResult<T>>;
declare function createOrMutate<T extends KubeObject, Input extends object = never>(client: WriteClient, resource: Resource<T> & {
    readonly inputType?: Input;
}, object: NoInfer<T | Input | ObjectInput<T | Input>>, mutator: Mutator<NoInfer<T>>, options?: IdempotentWriteOptions): Promise<WriteResult<T>>;
declare function createOrRetain<T extends KubeObject, Input extends object = never>(client: Omit<WriteClient, "update">, resource: Resource<T> & {
    readonly inputType?: Input;
}, object: NoInfer<T | Input | ObjectInput<T | Input>>, options?: IdempotentWriteOptions): Promise<WriteResult<T>>;
type NodeClient = Pick<KubeClient, "get" | "patch">;
interface PatchNodeResult extends WriteResult$1<V1Node> {
    node: V1Node;
}
type PatchNodeAttempt = ({
    done: true;
    error?: undefined;
} & PatchNodeResult) | {
    done: false;
    error: Error;
};
declare function patchNode(client: NodeClient, nodeName: string, patchFn: Mutator<V1Node>, options?: PersistOptions): Promise<PatchNodeResult>;
declare function patchNodeOnce(client: NodeClient, nodeName: string, patchFn: Mutator<V1Node>, options?: Abortable): Promise<PatchNodeAttempt>;
type KindWrite<T, Client = WriteClient, Options = CreateOrUpdateOptions> = (client: Client, object: T, options?: Options) => Promise<WriteResult<T>>;
type ConfigMapMutator = Mutator<V1ConfigMap>;
declare function createOrMutateConfigMap(client: WriteClient, configMap: V1ConfigMap, mutator: ConfigMapMutator, options?: IdempotentWriteOptions): Promise<WriteResult<V1ConfigMap>>;
declare const createOrUpdateClusterRole: KindWrite<V1ClusterRole>;
declare const createOrUpdateClusterRoleBinding: KindWrite<V1ClusterRoleBinding>;
declare const createOrUpdateConfigMap: KindWrite<V1ConfigMap>;
declare const createOrUpdateDaemonSet: KindWrite<V1DaemonSet>;
declare const createOrUpdateDeployment: KindWrite<V1Deployment>;
declare const createOrUpdateRole: KindWrite<V1Role>;
declare const createOrUpdateRoleBinding: KindWrite<V1RoleBinding>;
declare const createOrUpdateSecret: KindWrite<V1Secret>;
declare const createOrUpdateServiceAccount: KindWrite<V1ServiceAccount>;
declare const createOrRetainConfigMap: KindWrite<V1ConfigMap, Omit<WriteClient, "update">, IdempotentWriteOptions>;
declare const createOrRetainDeployment: KindWrite<V1Deployment, Omit<WriteClient, "update">, IdempotentWriteOptions>;
interface Manifest extends KubeObject {
    apiVersion: string;
    kind: string;
    [field: string]: unknown;
}
type ManifestSource = string | URL | ObjectInput<KubeObject> | Manifest;
declare function loadManifests(sources: ManifestSource | readonly ManifestSource[]): Promise<Manifest[]>;
interface ApplyManifestsOptions extends ApplyOptions {
    namespace?: string | undefined;
}
type Client = Pick<KubeClient, "get" | "patch" | "resourceFor">;
declare function applyManifests(client: Client, sources: ManifestSource | readonly ManifestSource[], options: ApplyManifestsOptions): Promise<WriteResult<KubeObject>[]>;
type Workload = ObjectInput<V1Deployment | V1StatefulSet | V1DaemonSet>;
declare function isRolledOut(workload: Workload | undefined): boolean;
declare function isDeploymentRolledOut(deployment: ObjectInput<V1Deployment> | undefined): boolean;
declare class TerminatingError extends Error {
}
export {
    ClientBackedDryRunGetter,
    InitDryRunGetter,
    KubeWaiter,
    NotOwnedError,
    TerminatingError,
    WaitTimeoutError,
    apply,
    applyManifests,
    childrenOf,
    createDryRunClient,
    createOrMutate,
    createOrMutateConfigMap,
    createOrRetain,
    createOrRetainConfigMap,
    createOrRetainDeployment,
    createOrUpdate,
    createOrUpdateClusterRole,
    createOrUpdateClusterRoleBinding,
    createOrUpdateConfigMap,
    createOrUpdateDaemonSet,
    createOrUpdateDeployment,
    createOrUpdateRole,
    createOrUpdateRoleBinding,
    createOrUpdateSecret,
    createOrUpdateServiceAccount,
    defaultMarshal,
    getConfigMapWithShortRetry,
    getDefaultDryRunClientOptions,
    hasCondition,
    isCrdEstablished,
    isDeleted,
    isDeletedOrReplaced,
    isDeploymentRolledOut,
    isRolledOut,
    loadManifests,
    patchNode,
    patchNodeOnce,
    printWithLinePrefix,
    waitFor
};
export type {
    ApplyManifestsOptions,
    ApplyOptions,
    Check,
    ChildOptions,
    Children,
    ChildrenClient,
    ChildrenOptions,
    ClientBackedDryRunGetterOptions,
    ClusterConfiguration,
    ConfigMapMutator,
    ControlPlaneComponent,
    CreateOrUpdateOptions,
    DryRunAction,
    DryRunClient,
    DryRunClientOptions,
    DryRunGetter,
    DryRunList,
    DryRunLogOptions,
    IdempotentWriteOptions,
    KindWrite,
    KubeWaiterOptions,
    KubeletEndpoint,
    Manifest,
    ManifestSource,
    MarshalFunc,
    NodeClient,
    ObjectWithConditions,
    PartialObject,
    PatchNodeAttempt,
    PatchNodeResult,
    PersistOptions,
    PruneOptions,
    Reactor,
    RecordedAction,
    WaitOptions,
    Waiter,
    WaiterClient,
    WriteClient,
    WriteResult
};
