import { keyOf, type KubeObject, type Resource } from '@keelson/core';
import { TRIMMED } from '@keelson/core/toolkit';
import { shareAndFreeze } from './share.ts';
import { idOf, type Store } from './store.ts';

interface IntakeOptions<T> {
  transform?: ((object: T) => T) | undefined;
  keepManagedFields?: boolean | undefined;
  onTransformError(object: T, error: unknown): void;
}

// kubectl keeps a copy of the whole object here, a Secret's data included.
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Turns an object from the server into the trimmed, frozen one that a store keeps. */
export class Intake<T extends KubeObject> {
  readonly #resource: Resource<T>;
  readonly #store: Store<T>;
  readonly #options: IntakeOptions<T>;
  /** Lists are sorted by name, so the last object is usually a replica of the next. */
  #last: T | undefined;

  constructor(resource: Resource<T>, store: Store<T>, options: IntakeOptions<T>) {
    this.#resource = resource;
    this.#store = store;
    this.#options = options;
  }

  /** With `mayBeStored`, an object that has not changed is the stored one, so that a relist needs no second copy. */
  prepare(received: T, mayBeStored: boolean): T {
    const { uid, resourceVersion, ownerReferences } = received.metadata ?? {};
    const stored = this.#store.size > 0 ? this.#store.get(idOf(received)) : undefined;
    const isSameObject = stored !== undefined && stored.metadata?.uid === uid;
    if (
      mayBeStored &&
      isSameObject &&
      resourceVersion &&
      stored.metadata?.resourceVersion === resourceVersion
    ) {
      return stored;
    }
    const sibling = this.#store.index('ownerUid').findOne(ownerReferences?.[0]?.uid ?? '');
    return (this.#last = shareAndFreeze(this.#trim(received), stored ?? sibling ?? this.#last, isSameObject));
  }

  /** Call it when an object is deleted, so that nothing here keeps it alive. */
  release(): void {
    this.#last = undefined;
  }

  #trim(received: T): T {
    const { transform, keepManagedFields } = this.#options;
    let object = received;
    if (!keepManagedFields && object.metadata?.managedFields) {
      // `delete` would leave a slower and larger kind of object behind.
      const { managedFields: _, ...metadata } = object.metadata;
      object = { ...object, metadata };
    }
    if (this.#resource.metadataOnly && object.metadata?.annotations?.[LAST_APPLIED]) {
      const { [LAST_APPLIED]: _, ...annotations } = object.metadata.annotations;
      object = { ...object, metadata: { ...object.metadata, annotations } };
    }
    if (!transform) return object;
    const identity = identityOf(object);
    try {
      const trimmed = transform(object);
      return { ...trimmed, metadata: { ...trimmed.metadata, ...identity, [TRIMMED]: true } };
    } catch (error) {
      // It may have edited its argument before it threw.
      object = { ...object, metadata: { ...object.metadata, ...identity, [TRIMMED]: true } };
      this.#options.onTransformError(object, error);
      return object;
    }
  }
}

/** What no transform may drop or change. A write that replaces one of the lists would erase other controllers' entries. */
function identityOf(object: KubeObject): object {
  const { uid, resourceVersion, generation, deletionTimestamp, finalizers, ownerReferences } =
    object.metadata ?? {};
  return {
    ...keyOf(object),
    uid,
    resourceVersion,
    ...(generation !== undefined && { generation }),
    ...(deletionTimestamp && { deletionTimestamp }),
    ...(finalizers && { finalizers: [...finalizers] }),
    ...(ownerReferences && { ownerReferences: ownerReferences.map((reference) => ({ ...reference })) }),
  };
}
