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
import { forEachInSlices, quote, type ScopeOptions, withDeadline } from '@keelson/core/toolkit';
import { withFields } from '../logging.ts';
import type { InformerClient } from './feed.ts';
import { Feeds, type NamespaceSource } from './feeds.ts';
import type { Frozen } from './frozen.ts';
import { Intake } from './intake.ts';
import { checkNamespaces } from './namespaces.ts';
import { type CacheSelection, parseQuery, QueryPlanner } from './query.ts';
import { idOf, Store } from './store.ts';
import { type InformerHandlers, Subscribers } from './subscribers.ts';

/** The values under which an object is found. It must give the same answer for the same object. */
export type IndexFunction<T> = (object: Frozen<T>) => string | readonly string[] | undefined;

export interface InformerOptions<T> extends Omit<ListWatchOptions<T>, 'signal' | 'keepTrying' | 'transform'> {
  /** Instead of `namespace`: their names, or an informer of Namespaces to follow. Each gets a watch of its own. */
  namespaces?: readonly string[] | NamespaceSource | undefined;
  /** The kind's CRD may come and go. While it is absent, the informer is synced and empty. */
  optional?: boolean | undefined;
  /** By name. `namespace` and `ownerUid` (the UID of each owner) are always there. */
  indexes?: Readonly<Record<string, IndexFunction<T>>> | undefined;
  /** Slims each object before it is kept. It may edit its argument. Name, namespace, UID and resourceVersion stay. */
  transform?: ((object: T) => T) | undefined;
  /** `metadata.managedFields` is often half of an object, so it is dropped unless this is set. */
  keepManagedFields?: boolean | undefined;
  logger?: Logger | undefined;
}

/**
 * Keeps the objects of one kind in memory, follows their changes through any outage, and tells subscribers.
 * Its reads show the replies to its client's own writes at once, however late the watch is.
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
  readonly #feeds: Feeds<T>;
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
    this.#feeds = new Feeds(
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
          this.#isServed = this.#feeds.of(undefined).some((feed) => feed.isServed);
          if (optional && this.#isServed !== wasServed) this.#subscribers.announceServed(this.#isServed);
        },
      },
      (resource.namespaced && namespaces) || [namespace],
    );
  }

  /** True once `run` has been called. */
  get hasStarted(): boolean {
    return this.#feeds.hasStarted;
  }

  /** True once the first list has been loaded. */
  get hasSynced(): boolean {
    return this.#feeds.hasSynced;
  }

  /** False until the first list, and while the CRD of an optional kind is absent. */
  get isServed(): boolean {
    return this.#isServed;
  }

  /** Whether it watches this namespace now. */
  covers(namespace: string): boolean {
    return this.#feeds.of(namespace).length > 0;
  }

  /** Lists and watches until the signal aborts, and then resolves. Failed requests are logged and retried. */
  async run({ signal }: Abortable = {}): Promise<void> {
    if (this.hasStarted)
      throw new Error(`This ${this.resource.kind} informer has been run. Create a new one.`);
    await this.#feeds.run(signal);
  }

  /**
   * Resolves once the first list has been loaded: of `namespace`, if one is given, which may have been selected
   * later. Rejects with a `CacheSyncError` after `timeoutMs`, if the informer stops first, or if the server has
   * rejected the list for five seconds, as for a missing CRD or permission.
   */
  synced({ namespace, ...options }: ScopeOptions & Pick<CacheSelection, 'namespace'> = {}): Promise<void> {
    return namespace ? this.#feeds.loaded(namespace, options) : this.#feeds.synced(options);
  }

  get(key: ObjectKey): Frozen<T> | undefined {
    return this.#store.get(this.resource.namespaced ? formatKey(key) : key.name) as Frozen<T> | undefined;
  }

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
   * `get` with the guarantees of `manager.cache`, but no copy. It waits for the first list, rejects for a namespace
   * that is not covered, and asks the server about a write whose reply did not tell the new state.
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
    await forEachInSlices(candidates(), (object) => query.matches(object) && matching.push(object));
    return matching as Frozen<T>[];
  }

  /** Adds an index, at any time. Throws if the name is taken. An object for which it throws is left out of it. */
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
      replay ? this.#feeds.of(undefined).flatMap((feed) => feed.watched()) : [],
    );
  }

  async #catchUp(key: Partial<ObjectKey>, { signal, timeoutMs }: ScopeOptions): Promise<void> {
    await this.#feeds.loaded(key.namespace, { signal, timeoutMs });
    const feeds = this.#feeds.of(key.namespace);
    // "Not found" would be untrue, and a reconciler might create or delete something because of it.
    if (key.namespace && feeds.length === 0) {
      const covered = this.namespace ? `namespace ${quote(this.namespace)}` : 'its chosen namespaces';
      throw new RangeError(
        `The cache holds ${this.resource.plural} of ${covered} only. Read ${quote(key.namespace)} with the client.`,
      );
    }
    const unsure = feeds.filter(({ ownWrites }) => !ownWrites.overlay.doubts.isEmpty);
    if (unsure.length === 0) return;
    await withDeadline({ signal, timeoutMs }, (deadline) =>
      Promise.all(unsure.map(({ ownWrites }) => ownWrites.confirm(key, deadline))),
    );
  }

  #logFailure(callback: string, object: T | undefined, error: unknown): void {
    this.#logger.error({ err: error, ...(object && { key: idOf(object) }) }, `${callback} failed`);
  }
}
