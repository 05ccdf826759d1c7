import {
  type CallOptions,
  cloneObject,
  createScope,
  formatKey,
  type GetOptions,
  type KubeClient,
  KubeError,
  type KubeObject,
  type ListOptions,
  type ListResult,
  type Logger,
  type ObjectKey,
  parseSelector,
  quote,
  type Reader,
  type Resource,
  type Scope,
} from '@keelson/core';
import { whenAborted } from '../when-aborted.ts';
import { fieldMatcher } from './field-selector.ts';
import { Informer, type InformerOptions } from './informer.ts';

export interface InformerCacheOptions {
  /** Limits namespaced kinds to one namespace. Default: all. */
  namespace?: string | undefined;
  /** How long a watch may be silent before it is taken for dead. Default 120,000. */
  idleTimeoutMs?: number | undefined;
  logger?: Logger | undefined;
}

/** A `Reader` that answers from memory, with copies that may be edited. It may lag behind the server. */
export interface CacheReader extends Reader {
  /** Like `get`, but an object that is not there is `undefined` and no error. */
  find<T extends KubeObject>(
    resource: Resource<T>,
    key: ObjectKey,
    options?: CallOptions,
  ): Promise<T | undefined>;
}

/** One shared informer per resource, and reads from them. The first read of a kind starts its informer. */
export class InformerCache implements CacheReader {
  readonly #client: Pick<KubeClient, 'list' | 'watch'>;
  readonly #options: InformerCacheOptions;
  readonly #informers = new Map<string, Informer<KubeObject>>();
  readonly #runs = new Map<Informer<KubeObject>, Promise<void>>();
  #scope: Scope | undefined;
  #startsAll = false;

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, options: InformerCacheOptions = {}) {
    this.#client = client;
    this.#options = options;
  }

  /**
   * The shared informer of a resource, which this cache runs. `options` hold for all who share it, so only the
   * first call for a resource may give them.
   */
  informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T> {
    if (typeof resource?.plural !== 'string') {
      throw new TypeError(`Expected a resource such as Pods, but got ${quote(resource)}.`);
    }
    const id = `${resource.apiVersion}/${resource.plural}`;
    const existing = this.#informers.get(id);
    if (existing && options) {
      throw new Error(
        `The ${resource.kind} informer already exists, so it takes no options. Give them before anything else uses ${resource.plural}, or call addIndex on it.`,
      );
    }
    if (existing) return existing as unknown as Informer<T>;
    const { namespace, ...defaults } = this.#options;
    const informer = new Informer(this.#client, resource, {
      ...defaults,
      namespace: resource.namespaced ? namespace : undefined,
      ...options,
    });
    this.#informers.set(id, informer as unknown as Informer<KubeObject>);
    if (this.#startsAll) this.#start(informer as unknown as Informer<KubeObject>);
    return informer;
  }

  /**
   * Runs the informers, those added later too, until the signal aborts; then resolves.
   * Given `startWhen`, an informer waits for that or for its first read.
   */
  async run({
    signal,
    startWhen,
  }: { signal?: AbortSignal | undefined; startWhen?: Promise<void> | undefined } = {}): Promise<void> {
    if (this.#scope) throw new Error('This cache has been run. Create a new one.');
    const scope = (this.#scope = createScope({ signal }));
    const stopped = whenAborted(scope.signal);
    await Promise.race([startWhen, stopped]);
    this.#startsAll = true;
    for (const informer of this.#informers.values()) this.#start(informer);
    await stopped;
    await Promise.all(this.#runs.values());
    if (!signal?.aborted) throw scope.signal.reason;
  }

  /** Resolves once every informer has synced. It rejects as `Informer.synced` does. */
  async synced(options: Pick<CallOptions, 'signal' | 'timeoutMs'> = {}): Promise<void> {
    await Promise.all([...this.#informers.values()].map((informer) => informer.synced(options)));
  }

  async find<T extends KubeObject>(
    resource: Resource<T>,
    key: ObjectKey,
    options: CallOptions = {},
  ): Promise<T | undefined> {
    if (!key.name || (resource.namespaced && !key.namespace)) {
      throw new TypeError(
        `The key of a ${resource.kind} needs a name${resource.namespaced ? ' and a namespace' : ''}.`,
      );
    }
    const informer = await this.#readable(resource, key.namespace, options);
    return cloneObject(informer.get(key)) as T | undefined;
  }

  readonly get: Reader['get'] = async <T extends KubeObject>(
    resource: Resource<T>,
    key: ObjectKey,
    options: GetOptions = {},
  ): Promise<T> => {
    if (options.subresource) {
      throw new TypeError(
        `A cache holds no subresources. Read ${quote(options.subresource)} with the client.`,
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
  async list<T extends KubeObject>(resource: Resource<T>, options: ListOptions = {}): Promise<ListResult<T>> {
    const { namespace, labelSelector = '', fieldSelector } = options;
    if (namespace === '') throw new TypeError('namespace is empty. Leave it out to list all namespaces.');
    const labels = parseSelector(labelSelector);
    const matchesFields = fieldMatcher(fieldSelector);
    const informer = await this.#readable(resource, namespace, options);
    const candidates =
      namespace && resource.namespaced ? informer.byIndex('namespace', namespace) : informer.list();
    const items = (candidates as T[]).filter(
      (object) => labels.matches(object.metadata?.labels) && matchesFields(object),
    );
    return { items: items.map((object) => cloneObject(object)), resourceVersion: '' };
  }

  async #readable<T extends KubeObject>(
    resource: Resource<T>,
    namespace: string | undefined,
    { signal, timeoutMs = 30_000 }: CallOptions,
  ): Promise<Informer<T>> {
    if (!this.#scope || this.#scope.signal.aborted) {
      throw new Error(
        `The cache is not running. Read ${resource.plural} with the client, or run the manager first.`,
      );
    }
    const informer = this.informerFor(resource);
    // "Not found" would be a lie, on which a reconciler might create or delete something.
    if (namespace && informer.namespace && namespace !== informer.namespace) {
      throw new RangeError(
        `The cache holds ${resource.plural} of namespace ${quote(informer.namespace)} only. Read ${quote(namespace)} with the client.`,
      );
    }
    this.#start(informer as unknown as Informer<KubeObject>);
    await informer.synced({ signal, timeoutMs });
    return informer;
  }

  #start(informer: Informer<KubeObject>): void {
    const scope = this.#scope;
    if (!scope || this.#runs.has(informer)) return;
    this.#runs.set(
      informer,
      informer.run({ signal: scope.signal }).catch((error) => scope.close(error)),
    );
  }
}
