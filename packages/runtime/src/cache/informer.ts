import {
  type Abortable,
  type Change,
  formatKey,
  type KubeObject,
  type ListWatchOptions,
  type Logger,
  type ObjectKey,
  type Resource,
} from '@keelson/core';
import { quote, type ScopeOptions, withDeadline } from '@keelson/core/toolkit';
import { withFields } from '../logging.ts';
import { timeBudgetOf } from '../time-budget.ts';
import type { InformerClient } from './reflector.ts';
import { Reflectors, type NamespaceSource } from './reflectors.ts';
import type { Frozen } from './frozen.ts';
import { Intake } from './intake.ts';
import { checkNamespaces } from './namespaces.ts';
import { type CacheSelection, parseQuery, QueryPlanner } from './query.ts';
import { idOf, Store } from './store.ts';
import { type InformerHandlers, Subscribers } from './subscribers.ts';

/** Returns the index values of an object. It must return the same values for the same object. */
export type IndexFunction<T> = (object: Frozen<T>) => string | readonly string[] | undefined;

export interface InformerOptions<T> extends Omit<ListWatchOptions<T>, 'signal' | 'keepTrying' | 'transform'> {
  /** Several namespaces, instead of `namespace`: their names, or an informer of Namespaces. Each gets its own watch. */
  namespaces?: readonly string[] | NamespaceSource | undefined;
  /** Tolerates a CRD that is not installed. While it is absent, the informer is synced and empty. */
  optional?: boolean | undefined;
  /** Index functions by name. `namespace` and `ownerUid` (the UID of each owner) are built in. */
  indexes?: Readonly<Record<string, IndexFunction<T>>> | undefined;
  /**
   * Trims each object before it is cached, and may edit its argument. Its identity, generation, deletion time, finalizers
   * and owners are kept. `client.update` refuses the result: change it with `editObject`.
   */
  transform?: ((object: T) => T) | undefined;
  /** `metadata.managedFields` is often half of an object, so it is dropped unless this is set. */
  keepManagedFields?: boolean | undefined;
  /** With `false`, `informerFor` makes a new informer on the manager's namespaces, which nothing else reads. */
  shared?: boolean | undefined;
  logger?: Logger | undefined;
}

/**
 * Keeps the objects of one kind in memory, follows their changes through any outage, and notifies subscribers.
 * Its reads show writes made through its client at once, even if the watch lags.
 *
 * @example
 * const pods = new Informer(client, Pods, { labelSelector: 'app=web' });
 * manager.add(pods);
 */
export class Informer<T extends KubeObject> {
  readonly resource: Resource<T>;
  /** The `namespace` that it was given. See `covers`. */
  readonly namespace: string | undefined;
  readonly #logger: Logger;
  readonly #store = new Store<T>();
  readonly #planner = new QueryPlanner(this.#store);
  readonly #subscribers = new Subscribers<T>((error, object) => this.#logFailure('A handler', object, error));
  readonly #reflectors: Reflectors<T>;
  #isServed = false;

  constructor(client: InformerClient, resource: Resource<T>, options: InformerOptions<T> = {}) {
    checkNamespaces(options);
    const {
      namespace,
      namespaces,
      optional = false,
      indexes,
      transform,
      keepManagedFields,
      logger,
      ...rest
    } = options;
    const store = this.#store;
    this.resource = resource;
    this.namespace = namespace;
    this.#logger = withFields(logger, { kind: resource.kind });
    store.addIndex('namespace', ({ metadata }) => (metadata?.namespace ? [metadata.namespace] : []));
    this.addIndex('ownerUid', (object) => (object as T).metadata?.ownerReferences?.map(({ uid }) => uid));
    for (const [name, index] of Object.entries(indexes ?? {})) this.addIndex(name, index);
    const onTransformError = (object: T, error: unknown): void =>
      this.#logFailure('The transform', object, error);
    this.#reflectors = new Reflectors(
      {
        client,
        resource,
        options: rest,
        optional,
        store,
        intake: new Intake(resource, store, { transform, keepManagedFields, onTransformError }),
        logger: this.#logger,
        onChange: (change: Change<T>) => this.#subscribers.announce(change),
        onStatusChange: () => {
          const wasServed = this.#isServed;
          this.#isServed = this.#reflectors.of(undefined).some((reflector) => reflector.isServed);
          if (optional && this.#isServed !== wasServed) this.#subscribers.announceServed(this.#isServed);
        },
      },
      (resource.namespaced && namespaces) || [namespace],
    );
  }

  /** True once `run` has been called. */
  get hasStarted(): boolean {
    return this.#reflectors.hasStarted;
  }

  /** True once the first list has been loaded. */
  get hasSynced(): boolean {
    return this.#reflectors.hasSynced;
  }

  /** False until the first list, and while the CRD of an optional kind is absent. */
  get isServed(): boolean {
    return this.#isServed;
  }

  /** Whether it watches this namespace now. */
  covers(namespace: string): boolean {
    return this.#reflectors.of(namespace).length > 0;
  }

  /** True while this namespace's first list is not complete, and so `onAdd` reports objects that may be old. */
  isLoading(namespace?: string): boolean {
    return this.#reflectors.of(namespace).some((reflector) => !reflector.isServed);
  }

  /** Lists and watches until the signal aborts, and then resolves. Failed requests are logged and retried. */
  async run({ signal }: Abortable = {}): Promise<void> {
    if (this.hasStarted)
      throw new Error(`This ${this.resource.kind} informer has already been run. Create a new one.`);
    await this.#reflectors.run(signal);
  }

  /**
   * Resolves once the first list has been loaded. With `namespace`, it waits for that namespace's list, even if the
   * namespace was selected later. Rejects with a `CacheSyncError` after `timeoutMs`, if the informer stops first, or
   * if the server has rejected the list for five seconds, for example because a CRD or permission is missing.
   * With `fresh`, it waits for a list that begins after the call, so the informer then shows every earlier write.
   */
  synced({
    namespace,
    fresh,
    ...options
  }: ScopeOptions & Pick<CacheSelection, 'namespace'> & { fresh?: boolean | undefined } = {}): Promise<void> {
    if (fresh) return this.#reflectors.refresh(namespace, options);
    return namespace ? this.#reflectors.loaded(namespace, options) : this.#reflectors.synced(options);
  }

  /** The cached object, shared and frozen. Before the first sync, it is `undefined` even if the object exists. */
  get(key: ObjectKey): Frozen<T> | undefined {
    return this.#store.get(this.resource.namespaced ? formatKey(key) : key.name) as Frozen<T> | undefined;
  }

  /** All cached objects, shared and frozen, in no particular order. */
  list(): Frozen<T>[] {
    return this.#store.list() as Frozen<T>[];
  }

  /** The objects that have this value in the named index, in no particular order. */
  byIndex(name: string, value: string): Frozen<T>[] {
    return this.#store.index(name).find(value) as Frozen<T>[];
  }

  /** How many objects `byIndex` would return, in constant time. */
  countByIndex(name: string, value: string): number {
    return this.#store.index(name).count(value);
  }

  /**
   * Like `manager.cache.find`, but returns the frozen object and not a copy. It waits for the first list, and rejects
   * for a namespace that is not watched. After a write whose result is unknown, it reads from the API server.
   */
  async find(key: ObjectKey, options: ScopeOptions = {}): Promise<Frozen<T> | undefined> {
    const { kind, namespaced } = this.resource;
    if (!key.name || (namespaced && !key.namespace)) {
      throw new TypeError(`The key of a ${kind} needs a name${namespaced ? ' and a namespace' : ''}.`);
    }
    await this.#catchUp(namespaced ? key : { name: key.name }, options);
    return this.get(key);
  }

  /** The objects that match, in no particular order, with the guarantees of `find`. */
  async select(options: CacheSelection & ScopeOptions = {}): Promise<Frozen<T>[]> {
    const query = parseQuery(this.resource, options);
    await this.#catchUp({ namespace: query.namespace }, options);
    const candidates = await this.#planner.plan(query);
    const matching: T[] = [];
    await timeBudgetOf(this).forEach(
      candidates(),
      (object) => query.matches(object) && matching.push(object),
    );
    return matching as Frozen<T>[];
  }

  /** Adds an index, at any time. Throws if the name is taken. An object for which `index` throws is not indexed. */
  addIndex(name: string, index: IndexFunction<T>): void {
    this.#store.addIndex(name, (object) => {
      try {
        const values = index(object as Frozen<T>) ?? [];
        return typeof values === 'string' ? [values] : [...values];
      } catch (error) {
        this.#logFailure(`The index ${name}`, object, error);
        return [];
      }
    });
  }

  /**
   * Calls `onAdd` for what is already cached, unless `replay` is false, and then reports every change that the
   * watch shows. Returns a function that unsubscribes.
   */
  subscribe(
    handlers: InformerHandlers<T>,
    { replay = true }: { replay?: boolean | undefined } = {},
  ): () => void {
    return this.#subscribers.add(
      handlers,
      replay ? this.#reflectors.of(undefined).flatMap((reflector) => reflector.watched()) : [],
    );
  }

  async #catchUp(key: Partial<ObjectKey>, { signal, timeoutMs }: ScopeOptions): Promise<void> {
    await this.#reflectors.loaded(key.namespace, { signal, timeoutMs });
    const reflectors = this.#reflectors.of(key.namespace);
    // "Not found" would be untrue, and a reconciler might create or delete something because of it.
    if (key.namespace && reflectors.length === 0) {
      const watched = this.namespace ? `namespace ${quote(this.namespace)}` : 'the watched namespaces';
      throw new RangeError(
        `The cache holds ${this.resource.plural} of ${watched} only. Read namespace ${quote(key.namespace)} with the client.`,
      );
    }
    const unconfirmed = reflectors.filter(({ ownWrites }) => !ownWrites.overlay.unconfirmed.isEmpty);
    if (unconfirmed.length === 0) return;
    await withDeadline({ signal, timeoutMs }, (deadline) =>
      Promise.all(unconfirmed.map(({ ownWrites }) => ownWrites.confirm(key, deadline))),
    );
  }

  #logFailure(callback: string, object: T | undefined, error: unknown): void {
    this.#logger.error({ err: error, ...(object && { key: idOf(object) }) }, `${callback} failed`);
  }
}
