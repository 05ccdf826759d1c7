import {
  type Abortable,
  type Change,
  createScope,
  formatKey,
  keyOf,
  type KubeClient,
  type KubeObject,
  listWatch,
  type ListWatchOptions,
  type Logger,
  type ObjectKey,
  type Resource,
  type ScopeOptions,
  untilAborted,
} from '@keelson/core';
import { withFields } from '../logging.ts';
import { Refusals } from '../refusals.ts';
import { CacheSyncError, explainFailure } from './cache-sync-error.ts';
import { freeze, type Frozen } from './frozen.ts';
import { Store } from './store.ts';

/** The values under which an object is found. It must give the same answer for the same object. */
export type IndexFunction<T> = (object: Frozen<T>) => string | readonly string[] | undefined;

export interface InformerOptions<T> extends Omit<ListWatchOptions<T>, 'signal' | 'keepTrying' | 'transform'> {
  /** By name. `namespace` and `ownerUid` (the UID of each owner) are always there. */
  indexes?: Readonly<Record<string, IndexFunction<T>>> | undefined;
  /** Slims each object before it is kept. It may edit its argument. Name, namespace, UID and resourceVersion stay. */
  transform?: ((object: T) => T) | undefined;
  /** `metadata.managedFields` is often half of an object, so it is dropped unless this is set. */
  keepManagedFields?: boolean | undefined;
  logger?: Logger | undefined;
}

/** Called right after the cache has changed. A handler that throws or rejects is logged, and hurts nothing else. */
export interface InformerHandlers<T> {
  onAdd?: ((object: Frozen<T>) => unknown) | undefined;
  onUpdate?: ((oldObject: Frozen<T>, newObject: Frozen<T>) => unknown) | undefined;
  /** Also for an object that left the selector. One that was recreated is a delete and then an add. */
  onDelete?: ((object: Frozen<T>) => unknown) | undefined;
}

/** Keeps the objects of one kind in memory, follows their changes through any outage, and tells subscribers. */
export class Informer<T extends KubeObject> {
  readonly resource: Resource<T>;
  /** The one namespace that it covers, or `undefined` for all. */
  readonly namespace: string | undefined;
  readonly #client: Pick<KubeClient, 'list' | 'watch'>;
  readonly #options: InformerOptions<T>;
  readonly #logger: Logger;
  readonly #store = new Store<T>();
  readonly #subscribers = new Set<{ handlers: InformerHandlers<T> }>();
  readonly #waiters = new Set<(failure: Error | undefined) => void>();
  #hasStarted = false;
  #hasSynced = false;
  #lastError: unknown;
  #failure: Error | undefined;

  constructor(
    client: Pick<KubeClient, 'list' | 'watch'>,
    resource: Resource<T>,
    options: InformerOptions<T> = {},
  ) {
    this.resource = resource;
    this.namespace = options.namespace;
    this.#client = client;
    this.#options = options;
    this.#logger = withFields(options.logger, { kind: resource.kind });
    this.#store.addIndex('namespace', ({ metadata }) => (metadata?.namespace ? [metadata.namespace] : []));
    this.#store.addIndex(
      'ownerUid',
      ({ metadata }) => metadata?.ownerReferences?.map(({ uid }) => uid) ?? [],
    );
    for (const [name, index] of Object.entries(options.indexes ?? {})) this.addIndex(name, index);
  }

  /** True once the first list has been loaded. */
  get hasSynced(): boolean {
    return this.#hasSynced;
  }

  /** Lists and watches until the signal aborts, and then resolves. Failed requests are logged and tried again. */
  async run({ signal }: Abortable = {}): Promise<void> {
    if (this.#hasStarted)
      throw new Error(`This ${this.resource.kind} informer has been run. Create a new one.`);
    this.#hasStarted = true;
    const refusals = new Refusals();
    try {
      for await (const event of listWatch(this.#client, this.resource, {
        ...this.#options,
        transform: (object) => this.#prepare(object),
        keepTrying: true,
        signal,
      })) {
        if (event.type === 'synced') {
          this.#hasSynced = true;
          this.#settle(undefined);
        } else if (event.type === 'error') {
          const { error, retryInMs } = event;
          this.#lastError = error;
          this.#logger.warn({ retryInMs }, explainFailure(this.resource, this.namespace, error));
          if (refusals.note(error)) this.#settle(this.#syncError(error));
        } else {
          this.#apply(event);
        }
      }
    } catch (error) {
      if (!signal?.aborted) {
        this.#settle(this.#syncError(error));
        throw error;
      }
      this.#settle(
        new CacheSyncError(`The ${this.resource.kind} informer was stopped before it had synced.`),
      );
    }
  }

  /**
   * Resolves once the first list has been loaded. Rejects with a `CacheSyncError` after `timeoutMs`, if the informer
   * stops first, or if the server has refused for five seconds, as for a missing CRD or permission.
   */
  async synced(options: ScopeOptions = {}): Promise<void> {
    options.signal?.throwIfAborted();
    if (this.#hasSynced) return;
    if (this.#failure) throw this.#failure;
    const scope = createScope(options);
    let waiter!: (failure: Error | undefined) => void;
    const settled = new Promise<void>((resolve, reject) => {
      waiter = (failure) => (failure ? reject(failure) : resolve());
    });
    this.#waiters.add(waiter);
    try {
      await untilAborted(settled, scope.signal);
    } catch (error) {
      throw scope.timedOut ? this.#syncError(this.#lastError) : error;
    } finally {
      this.#waiters.delete(waiter);
      scope.close();
    }
  }

  get(key: ObjectKey): Frozen<T> | undefined {
    return this.#store.get(this.resource.namespaced ? key : { name: key.name }) as Frozen<T> | undefined;
  }

  list(): Frozen<T>[] {
    return this.#store.list() as Frozen<T>[];
  }

  /** The objects that have this value in the named index, in no particular order. */
  byIndex(name: string, value: string): Frozen<T>[] {
    return this.#store.byIndex(name, value) as Frozen<T>[];
  }

  /** How many objects `byIndex` would return, in constant time. */
  countByIndex(name: string, value: string): number {
    return this.#store.countByIndex(name, value);
  }

  /** Adds an index, at any time. Throws if the name is taken. An object for which it throws is left out of it. */
  addIndex(name: string, index: IndexFunction<T>): void {
    this.#store.addIndex(name, (object) => {
      try {
        const values = index(object as Frozen<T>) ?? [];
        return typeof values === 'string' ? [values] : [...values];
      } catch (error) {
        this.#blame(`The index ${name}`, object, error);
        return [];
      }
    });
  }

  /** Calls `onAdd` for what is already cached, then reports every change. Returns a function that unsubscribes. */
  subscribe(handlers: InformerHandlers<T>): () => void {
    const subscriber = { handlers };
    this.#subscribers.add(subscriber);
    for (const object of this.#store.list()) this.#notify(handlers, { type: 'added', object, missed: false });
    return () => void this.#subscribers.delete(subscriber);
  }

  #prepare(received: T): T {
    const { transform, keepManagedFields } = this.#options;
    let object = received;
    if (!keepManagedFields && object.metadata?.managedFields) {
      // `delete` would leave a slower and larger kind of object behind.
      const { managedFields: _, ...metadata } = object.metadata;
      object = { ...object, metadata };
    }
    if (transform) {
      const { uid, resourceVersion } = object.metadata ?? {};
      const identity = { ...keyOf(object), uid, resourceVersion };
      try {
        const slim = transform(object);
        object = { ...slim, metadata: { ...slim.metadata, ...identity } };
      } catch (error) {
        object = { ...object, metadata: { ...object.metadata, ...identity } };
        this.#blame('The transform', object, error);
      }
    }
    freeze(object);
    return object;
  }

  #apply(change: Change<T>): void {
    if (change.type === 'deleted') this.#store.delete(change.object);
    else this.#store.set(change.object);
    // A copy, since one who subscribes from a handler has been told of this change already.
    for (const subscriber of Array.from(this.#subscribers)) {
      if (this.#subscribers.has(subscriber)) this.#notify(subscriber.handlers, change);
    }
  }

  #notify(handlers: InformerHandlers<T>, change: Change<T>): void {
    const object = change.object as Frozen<T>;
    try {
      let result: unknown;
      if (change.type === 'added') result = handlers.onAdd?.(object);
      else if (change.type === 'deleted') result = handlers.onDelete?.(object);
      else result = handlers.onUpdate?.(change.previous as Frozen<T>, object);
      if (result instanceof Promise) result.catch((error) => this.#blame('A handler', change.object, error));
    } catch (error) {
      this.#blame('A handler', change.object, error);
    }
  }

  #blame(culprit: string, object: T, error: unknown): void {
    this.#logger.error({ err: error, key: formatKey(keyOf(object)) }, `${culprit} failed`);
  }

  #syncError(cause: unknown): CacheSyncError {
    return new CacheSyncError(explainFailure(this.resource, this.namespace, cause), { cause });
  }

  #settle(failure: Error | undefined): void {
    this.#failure = failure;
    for (const waiter of this.#waiters) waiter(failure);
  }
}
