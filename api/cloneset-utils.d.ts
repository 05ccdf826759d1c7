import { KubeObject, Resource, ObjectInput, Reader, ListOptions, Abortable } from "@keelson/core";
import { V1LabelSelector, V1PodTemplateSpec, V1PersistentVolumeClaim, V1Pod, V1Node } from "@kubernetes/client-node";
interface CloneSet extends KubeObject {
    spec?: {
        replicas?: number;
        selector?: V1LabelSelector;
        template?: V1PodTemplateSpec;
        volumeClaimTemplates?: V1PersistentVolumeClaim[];
        minReadySeconds?: number;
        revisionHistoryLimit?: number;
    };
    status?: {
        observedGeneration?: number;
        replicas?: number;
        readyReplicas?: number;
        availableReplicas?: number;
        updatedReplicas?: number;
        currentRevision?: string;
        updateRevision?: string;
        labelSelector?: string;
    };
}
declare const CONTROLLER_KIND: {
    readonly apiVersion: string;
    readonly kind: string;
};
declare const CloneSets: Resource<CloneSet>;
declare function getControllerKey(cloneSet: ObjectInput<KubeObject>): string;
interface ExpectationOptions {
    timeoutMs?: number | undefined;
    now?: (() => number) | undefined;
}
interface ExpectationStatus<Missing> {
    satisfied: boolean;
    expired: boolean;
    unsatisfiedMs: number;
    expiresInMs: number;
    missing: Missing;
}
declare class ResourceVersionExpectations {
    #private;
    constructor(options?: ExpectationOptions);
    get size(): number;
    expect(object: ObjectInput<KubeObject>): void;
    observe(object: ObjectInput<KubeObject>): void;
    check(object: ObjectInput<KubeObject>): ExpectationStatus<string | undefined>;
    delete(object: ObjectInput<KubeObject>): void;
}
type ScaleAction = "create" | "delete";
declare class ScaleExpectations {
    #private;
    constructor(options?: ExpectationOptions);
    get size(): number;
    expect(controllerKey: string, action: ScaleAction, name: string): void;
    observe(controllerKey: string, action: ScaleAction, name: string): void;
    track<T>(controllerKey: string, action: ScaleAction, name: string, write: () => Promise<T>): Promise<T>;
    check(controllerKey: string): ExpectationStatus<Record<ScaleAction, string[]>>;
    delete(controllerKey: string): void;
}
interface RevisionAdapter {
    equalToRevisionHash(object: ObjectInput<KubeObject>, hash: string): boolean;
    writeRevisionHash(object: ObjectInput<KubeObject>, hash: string): void;
}
declare function nextRevision(revisions: readonly {
    revision?: number | undefined;
}[]): number;
declare function equalToRevisionHash(object: ObjectInput<KubeObject>, hash: string): boolean;
declare function writeRevisionHash(object: ObjectInput<KubeObject>, hash: string, { shortHash }?: {
    shortHash?: boolean | undefined;
}): void;
declare const revisionAdapter: RevisionAdapter;
declare function splitPodsByRevision<T extends ObjectInput<KubeObject>>(pods: readonly T[], revision: string): {
    matched: T[];
    unmatched: T[];
};
declare class UpdateExpectations {
    #private;
    constructor(adapter?: Pick<RevisionAdapter, "equalToRevisionHash">, options?: ExpectationOptions);
    get size(): number;
    expect(controllerKey: string, revision: string, object: ObjectInput<KubeObject>): void;
    observe(controllerKey: string, revision: string, object: ObjectInput<KubeObject>): void;
    check(controllerKey: string, revision: string): ExpectationStatus<string[]>;
    deleteObject(controllerKey: string, object: ObjectInput<KubeObject>): void;
    delete(controllerKey: string): void;
}
declare function isPodActive({ metadata, status }: ObjectInput<V1Pod>): boolean;
declare function getActivePods(reader: Pick<Reader, "list">, options?: ListOptions): Promise<V1Pod[]>;
declare function isRunningAndReady(pod: ObjectInput<V1Pod>): boolean;
declare function isRunningAndAvailable(pod: ObjectInput<V1Pod>, minReadySeconds: number, now?: Date | number): boolean;
declare const POD_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost";
interface Ranker {
    getRank(pod: V1Pod): number;
}
interface PodSpreadConstraint {
    topologyKey: string;
    limitedValues?: readonly string[] | undefined;
}
declare function createSameNodeRanker(pods: readonly ObjectInput<V1Pod>[]): Ranker;
declare function createSpreadConstraintsRanker(pods: readonly ObjectInput<V1Pod>[], constraints: readonly PodSpreadConstraint[], nodes: Pick<Reader, "get"> | readonly ObjectInput<V1Node>[], { signal }?: Abortable): Promise<Ranker>;
interface ActivePodsWithRanks<T extends ObjectInput<V1Pod> = V1Pod> {
    pods: readonly T[];
    ranker?: Ranker | undefined;
    isAvailable?: ((pod: T) => boolean) | undefined;
}
declare function sortActivePods<T extends ObjectInput<V1Pod>>({ pods, ranker, isAvailable, }: ActivePodsWithRanks<T>): T[];
declare function compareActivePods<T extends ObjectInput<V1Pod>>({ ranker, isAvailable, }?: Omit<ActivePodsWithRanks<T>, "pods">): (a: T, b: T) => number;
interface SlowStartOptions extends Abortable {
    maxBatchSize?: number | undefined;
}
declare class SlowStartError extends AggregateError {
    readonly successes: number;
    readonly failed: number[];
    readonly skipped: number[];
    readonly errors: unknown[];
    constructor(outcome: Pick<SlowStartError, "successes" | "failed" | "skipped" | "errors"> & {
        cause: unknown;
    });
}
declare function doItSlowly(count: number, initialBatchSize: number, operation: (index: number) => unknown, { maxBatchSize, signal }?: SlowStartOptions): Promise<number>;
declare const INSTANCE_ID_LABEL = "apps.kruise.io/cloneset-instance-id";
declare function getPersistentVolumeClaims(cloneSet: CloneSet, pod: V1Pod): Map<string, V1PersistentVolumeClaim>;
declare function updateStorage(cloneSet: CloneSet, pod: V1Pod): void;
export {
    CONTROLLER_KIND,
    CloneSets,
    INSTANCE_ID_LABEL,
    POD_DELETION_COST,
    ResourceVersionExpectations,
    ScaleExpectations,
    SlowStartError,
    UpdateExpectations,
    compareActivePods,
    createSameNodeRanker,
    createSpreadConstraintsRanker,
    doItSlowly,
    equalToRevisionHash,
    getActivePods,
    getControllerKey,
    getPersistentVolumeClaims,
    isPodActive,
    isRunningAndAvailable,
    isRunningAndReady,
    nextRevision,
    revisionAdapter,
    sortActivePods,
    splitPodsByRevision,
    updateStorage,
    writeRevisionHash
};
export type {
    ActivePodsWithRanks,
    CloneSet,
    ExpectationOptions,
    ExpectationStatus,
    PodSpreadConstraint,
    Ranker,
    RevisionAdapter,
    ScaleAction,
    SlowStartOptions
};
