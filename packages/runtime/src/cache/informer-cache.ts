import {
  type CallOptions,
  cloneObject,
  formatKey,
  type GetOptions,
  KubeError,
  type KubeObject,
  keyOf,
  type ListOptions,
  type ListResult,
  type Logger,
  metadataOf,
  Namespaces,
  type ObjectKey,
  parseSelector,
  type Resource,
  type SelectorInput,
  type Stored,
} from '@keelson/core';
import { createScope, quote, type Scope } from '@keelson/core/toolkit';
import { withFields } from '../logging.ts';
import { timeBudgetOf } from '../time-budget.ts';
import { whenAborted } from '../when-aborted.ts';
import type { CacheReader } from './cache-reader.ts';
import type { InformerClient } from './reflector.ts';
import { Informer, type InformerOptions } from './informer.ts';
import { checkNamespaces } from './namespaces.ts';
import { type CacheSelection, parseQuery } from './query.ts';
import { SharedInformers } from './shared-informers.ts';

export interface InformerCacheOptions {
  /** Limits namespaced kinds to one namespace. Default: all. */
  namespace?: string | undefined;
  /**
   * Limits namespaced kinds to several namespaces. Each gets its own watch, so a Role in each is enough. A selector
   * is followed while the cache runs, and needs `list` and `watch` on namespaces.
   */
  namespaces?: readonly string[] | { labelSelector: SelectorInput } | undefined;
  /** How long a watch may be silent before it is considered dead. Default 120,000. */
  idleTimeoutMs?: number | undefined;
  logger?: Logger | undefined;
}

const READ_TIMEOUT_MS = 30_000;

/**
 * Runs one shared informer per resource, and serves reads from them. The first read of a kind starts its informer.
 * After a write through the same client has resolved, no read answers with an older state.
 */
export class InformerCache implements CacheReader {
  readonly #client: InformerClient;
  readonly #shared: SharedInformers;
  readonly #selectedNamespaces: Informer<KubeObject> | undefined;
  /** Every informer that it runs or waits for, and its run once it has started. */
  readonly #runs = new Map<Informer<KubeObject>, Promise<void> | undefined>();
  readonly #options: InformerCacheOptions;
  readonly #listedLive = new Set<Informer<KubeObject>>();
  #scope: Scope | undefined;
  #startsAll = false;

  constructor(client: InformerClient, options: InformerCacheOptions = {}) {
    checkNamespaces(options);
    const { namespace, namespaces, idleTimeoutMs, logger } = options;
    this.#client = client;
    this.#options = options;
    if (namespaces && !Array.isArray(namespaces)) {
      const { labelSelector } = namespaces as { labelSelector?: SelectorInput };
      if (labelSelector == null)
        throw new TypeError('namespaces must be an array of names, or { labelSelector }.');
      const selection = { labelSelector: parseSelector(labelSelector), idleTimeoutMs, logger };
      this.add(
        (this.#selectedNamespaces = new Informer<KubeObject>(client, metadataOf(Namespaces), selection)),
      );
    }
    const namespaceOptions = {
      namespace,
      namespaces: this.#selectedNamespaces ?? (namespaces as string[] | undefined),
    };
    this.#shared = new SharedInformers((resource, given = {}) => {
      const inherits = resource.namespaced && !('namespace' in given || 'namespaces' in given);
      const informer = new Informer(client, resource, {
        idleTimeoutMs,
        logger,
        ...(inherits && namespaceOptions),
        ...given,
      });
      this.add(informer);
      return informer;
    });
  }

  /**
   * The shared informer of a resource, which this cache runs. `options` apply to all its users, so only the
   * first call for a resource may pass them.
   */
  informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T> {
    return this.#shared.use(resource, options as InformerOptions<KubeObject>)
      .informer as unknown as Informer<T>;
  }

  /** Runs an informer of your own, unless it has been started, and makes `synced` wait for it. Reads do not use it. */
  add<T extends KubeObject>(informer: Informer<T>): void {
    const added = informer as unknown as Informer<KubeObject>;
    if (!this.#runs.has(added)) this.#runs.set(added, undefined);
    if (this.#startsAll) this.#start(added);
  }

  /**
   * Runs all informers, including those added later, and resolves after the signal aborts.
   * With `startWhen`, an informer starts when that promise resolves, or at its first read if that comes sooner.
   */
  async run({
    signal,
    startWhen,
  }: { signal?: AbortSignal | undefined; startWhen?: Promise<void> | undefined } = {}): Promise<void> {
    if (this.#scope) throw new Error('This cache has already been run. Create a new one.');
    const scope = (this.#scope = createScope({ signal }));
    const stopped = whenAborted(scope.signal);
    await Promise.race([startWhen, stopped]);
    this.#startsAll = true;
    for (const informer of this.#runs.keys()) this.#start(informer);
    await stopped;
    for (const run of this.#runs.values()) await run;
    if (!signal?.aborted) throw scope.signal.reason;
  }

  /** Resolves once every informer has synced. It rejects, and takes `fresh`, as `Informer.synced` does. */
  async synced(
    options: Pick<CallOptions, 'signal' | 'timeoutMs'> & { fresh?: boolean | undefined } = {},
  ): Promise<void> {
    await Promise.all([...this.#runs.keys()].map((informer) => informer.synced(options)));
  }

  async find<T extends KubeObject, Namespaced extends boolean = boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    key: ObjectKey,
    { signal, timeoutMs = READ_TIMEOUT_MS }: CallOptions = {},
  ): Promise<Stored<T, Namespaced> | undefined> {
    const { informer, narrowedBy } = this.#readable(resource);
    const object = await informer.find(key, { signal, timeoutMs });
    if (object || !narrowedBy || !informer.isServed)
      return cloneObject(object) as Stored<T, Namespaced> | undefined;
    // A controller's selector must not hide a user's object. Unlike a get, a list needs no extra permission.
    const namespace = resource.namespaced ? key.namespace : undefined;
    const fieldSelector = { 'metadata.name': key.name };
    const { items } = await this.#client.list<T>(resource, { namespace, fieldSelector, signal, timeoutMs });
    return items[0] as Stored<T, Namespaced> | undefined;
  }

  readonly get: CacheReader['get'] = async <T extends KubeObject, Namespaced extends boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    key: ObjectKey,
    options: GetOptions = {},
  ): Promise<Stored<T, Namespaced>> => {
    if (options.subresource) {
      throw new TypeError(
        `The cache does not hold subresources. Read ${quote(options.subresource)} with the client.`,
      );
    }
    const object = await this.find(resource, key, options);
    if (object) return object;
    throw new KubeError({
      code: 404,
      message: `${resource.kind} ${quote(formatKey(key))} is not in the cache`,
      details: { name: key.name, kind: resource.plural },
    });
  };

  /** The `resourceVersion` of the result is empty: to follow changes, subscribe to the informer. */
  async list<T extends KubeObject, Namespaced extends boolean = boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    options: ListOptions & CacheSelection = {},
  ): Promise<ListResult<Stored<T, Namespaced>>> {
    const { timeoutMs = READ_TIMEOUT_MS } = options;
    const { informer, narrowedBy, holdsChildren } = this.#readable(resource);
    const selected = await informer.select({ ...options, timeoutMs });
    const isForChildren = holdsChildren && options.ownerUid !== undefined && !options.labelSelector;
    if (
      narrowedBy &&
      informer.isServed &&
      !isForChildren &&
      !parseQuery(resource, options).isWithin(narrowedBy)
    ) {
      const items = await this.#listLive(informer, narrowedBy, { ...options, timeoutMs });
      return { items: items as Stored<T, Namespaced>[], resourceVersion: '' };
    }
    const items: Stored<T, Namespaced>[] = [];
    await timeBudgetOf(this).forEach(selected, (object) =>
      items.push(cloneObject(object) as Stored<T, Namespaced>),
    );
    return { items, resourceVersion: '' };
  }

  /** A controller's selector must not hide a user's objects. */
  async #listLive(
    informer: Informer<KubeObject>,
    narrowedBy: string,
    options: ListOptions & CacheSelection,
  ): Promise<KubeObject[]> {
    const { resource } = informer;
    if (!this.#listedLive.has(informer)) {
      this.#listedLive.add(informer);
      withFields(this.#options.logger).warn(
        { kind: resource.kind, cached: narrowedBy },
        'A list reaches beyond the labelSelector that is cached, so it is sent to the API server. Add that selector to the list, or remove it from the controller',
      );
    }
    const query = parseQuery(resource, options);
    const found: KubeObject[][] = [];
    for (const namespace of query.namespace || !resource.namespaced
      ? [query.namespace]
      : this.#namespaces()) {
      const { items } = await this.#client.list(resource, { ...options, namespace });
      found.push(items.filter((object) => query.matches(object)));
    }
    return found.flat();
  }

  #namespaces(): (string | undefined)[] {
    const { namespace, namespaces = [namespace] } = this.#options;
    return (
      this.#selectedNamespaces?.list().map((selected) => keyOf(selected).name) ?? [
        ...new Set(namespaces as string[]),
      ]
    );
  }

  #readable(resource: Resource): ReturnType<SharedInformers['use']> {
    if (!this.#scope || this.#scope.signal.aborted) {
      throw new Error(
        `The cache is not running. Read ${resource.plural} with the client, or run the manager first. In a unit test, use cacheOver(client).`,
      );
    }
    const entry = this.#shared.use(resource);
    if (this.#selectedNamespaces) this.#start(this.#selectedNamespaces);
    this.#start(entry.informer);
    return entry;
  }

  #start(informer: Informer<KubeObject>): void {
    const scope = this.#scope;
    if (!scope || informer.hasStarted) return;
    this.#runs.set(
      informer,
      informer.run({ signal: scope.signal }).catch((error) => scope.close(error)),
    );
  }
}
