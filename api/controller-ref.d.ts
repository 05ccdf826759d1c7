import { KubeObject, Selector, ObjectInput, SelectorInput, Abortable, Resource, KubeClient, Backoff } from "@keelson/core";
export { getControllerOf } from "@keelson/core";
import { V1OwnerReference } from "@kubernetes/client-node";
type CanAdopt = (controller: KubeObject) => void | boolean | Promise<void | boolean>;
declare class AdoptionRefusedError extends Error {
}
declare function recheckDeletionTimestamp(getObject: () => KubeObject | Promise<KubeObject>): (controller?: KubeObject) => Promise<void>;
type ObjectTest<T> = (object: T) => boolean | Promise<boolean>;
interface BaseControllerRefManagerOptions {
    controller: ObjectInput<KubeObject>;
    selector: SelectorInput | undefined;
    allowEmptySelector?: boolean | undefined;
    canAdopt?: CanAdopt | undefined;
}
interface ClaimHandlers<T> extends Abortable {
    match?: ObjectTest<T> | undefined;
    adopt: (object: T) => unknown;
    release: (object: T) => unknown;
}
declare class BaseControllerRefManager {
    #private;
    readonly controller: KubeObject;
    readonly selector: Selector;
    constructor({ controller, selector, allowEmptySelector, canAdopt }: BaseControllerRefManagerOptions);
    canAdopt({ signal }?: Abortable): Promise<void>;
    claimObject<T extends KubeObject>(object: T, handlers: ClaimHandlers<T>): Promise<boolean>;
}
declare class ClaimError<T extends KubeObject = KubeObject> extends AggregateError {
    readonly claimed: T[];
    readonly errors: unknown[];
    constructor(claimed: T[], errors: readonly unknown[]);
}
interface ControllerReferenceOptions {
    blockOwnerDeletion?: boolean | undefined;
}
declare class AlreadyOwnedError extends Error {
    readonly owner: V1OwnerReference;
    constructor(object: ObjectInput<KubeObject>, owner: V1OwnerReference);
}
declare function isControlledBy(object: ObjectInput<KubeObject>, owner: ObjectInput<KubeObject>): boolean;
declare function setControllerReference(owner: ObjectInput<KubeObject>, object: ObjectInput<KubeObject>, ownerResource: Resource, options?: ControllerReferenceOptions): void;
interface ControllerRefManagerOptions<T extends KubeObject> extends BaseControllerRefManagerOptions, ControllerReferenceOptions {
    client: Pick<KubeClient, "get" | "patch">;
    resource: Resource<T>;
    controllerResource: Resource;
    backoff?: Backoff | undefined;
}
interface ClaimOptions<T> extends Abortable {
    filters?: readonly ObjectTest<T>[] | undefined;
    concurrency?: number | undefined;
}
declare class ControllerRefManager<T extends KubeObject = KubeObject> extends BaseControllerRefManager {
    #private;
    constructor(options: ControllerRefManagerOptions<T>);
    canAdopt({ signal }?: Abortable): Promise<void>;
    claim(objects: readonly T[], { filters, concurrency, signal }?: ClaimOptions<T>): Promise<T[]>;
    adopt(object: T, { signal }?: Abortable): Promise<T | undefined>;
    release(object: T, { signal }?: Abortable): Promise<T | undefined>;
}
export {
    AdoptionRefusedError,
    AlreadyOwnedError,
    BaseControllerRefManager,
    ClaimError,
    ControllerRefManager,
    isControlledBy,
    recheckDeletionTimestamp,
    setControllerReference
};
export type {
    BaseControllerRefManagerOptions,
    CanAdopt,
    ClaimHandlers,
    ClaimOptions,
    ControllerRefManagerOptions,
    ControllerReferenceOptions
};
