import {
  asKubeError,
  type Change,
  type KubeClient,
  KubeError,
  type KubeObject,
  type ListResult,
  listWatch,
  type ListWatchOptions,
  type Logger,
  parseSelector,
  type Resource,
  type WatchEvent,
  type WatchOptions,
} from '@keelson/core';
import { createScope, parseFieldSelector, RetryPolicy, type Scope } from '@keelson/core/toolkit';
import { explainFailure } from './cache-sync-error.ts';
import type { Intake } from './intake.ts';
import { isUnserved } from './is-unserved.ts';
import { OwnWrites } from './own-writes/own-writes.ts';
import type { WriteScope } from './own-writes/unconfirmed-writes.ts';
import type { Store } from './store.ts';

/** With `observe`, an informer shows the client's own writes. An optional kind needs `request`. */
export type InformerClient = Pick<KubeClient, 'list' | 'watch'> &
  Partial<Pick<KubeClient, 'observe' | 'request'>>;

/** What the reflectors of one informer have in common. */
export interface ReflectorContext<T extends KubeObject> {
  client: InformerClient;
  resource: Resource<T>;
  options: Pick<
    ListWatchOptions<T>,
    'labelSelector' | 'fieldSelector' | 'pageSize' | 'backoff' | 'idleTimeoutMs'
  >;
  optional: boolean;
  store: Store<T>;
  intake: Intake<T>;
  logger: Logger;
  onChange: (change: Change<T>) => void;
  onStatusChange: () => void;
}

const OPTIONAL_POLL_MS = 10_000;
// Small, since the whole cache is in memory beside each page.
const LIVE_PAGE_SIZE = 100;
/** Makes `listWatch` list again, as an expired watch does. */
const RELIST = new KubeError({ code: 410, reason: 'Expired' });

/** One list and watch, of one namespace or of all, that fills its part of an informer's store. */
export class Reflector<T extends KubeObject> {
  readonly namespace: string | undefined;
  readonly ownWrites: OwnWrites<T>;
  hasSynced = false;
  isServed = false;
  lastError: unknown;
  /** The first list has been rejected for too long to be explained by an API server that is still starting. */
  isRejected = false;
  readonly #context: ReflectorContext<T>;
  #scope: Scope | undefined;
  #isListing = false;
  #listedAt = 0;
  #relistWantedAt = 0;
  #syncedAt = 0;
  #watching: Scope | undefined;

  constructor(context: ReflectorContext<T>, namespace: string | undefined) {
    this.namespace = namespace;
    this.#context = context;
    this.ownWrites = new OwnWrites({
      store: context.store,
      isSelected: (object) => this.#isSelected(object),
      prepare: (object) => context.intake.prepare(object, false),
      list: (key) => this.#listLive(key),
      onChange: context.onChange,
    });
  }

  /** True once it has loaded a list that began after the last call of `relist`. */
  get isFresh(): boolean {
    return this.#syncedAt > this.#relistWantedAt;
  }

  relist(): void {
    this.#relistWantedAt = this.ownWrites.overlay.now();
    this.#watching?.close(RELIST);
  }

  /** The objects as the watch has reported them, without the writes that it has yet to show. */
  watched(): T[] {
    const { store } = this.#context;
    return this.ownWrites.overlay.unmask(
      this.namespace ? store.index('namespace').find(this.namespace) : store.list(),
    );
  }

  /** Resolves when the signal aborts or `remove` is called. */
  async run(signal: AbortSignal): Promise<void> {
    const scope = (this.#scope = createScope({ signal }));
    try {
      for (;;) await this.#followWhileServed(scope.signal);
    } catch (error) {
      if (!scope.signal.aborted) throw error;
    } finally {
      scope.close();
    }
  }

  /** Stops, and takes its objects out of the store. */
  remove(): void {
    this.#scope?.close();
    this.#empty(Infinity);
  }

  async #listLive({ namespace, name, labels }: WriteScope): Promise<ListResult<T>> {
    const { client, resource, options, intake } = this.#context;
    const signal = this.#scope?.signal;
    const terms = parseFieldSelector(resource, options.fieldSelector).terms;
    const fieldSelector = [...terms, ...(name ? [{ field: 'metadata.name', value: name, equal: true }] : [])]
      .map(({ field, equal, value }) => `${field}${equal ? '=' : '!='}${value.replace(/[\\,=]/g, '\\$&')}`)
      .join(',');
    const labelSelector = [parseSelector(options.labelSelector ?? '').toString(), labels]
      .filter(Boolean)
      .join(',');
    // With `mapItem`, an unchanged object is dropped for the cached one as soon as it is parsed.
    const mapItem = (object: T): T => intake.prepare(object, true);
    const selection = { namespace, labelSelector, fieldSelector, signal, pageSize: LIVE_PAGE_SIZE, mapItem };
    const list = await client.list(resource, selection);
    signal?.throwIfAborted();
    // Only our own client knows that option.
    return {
      ...list,
      items: list.items.map((object) => (Object.isFrozen(object) ? object : mapItem(object))),
    };
  }

  /** Returns when an optional kind stops being served, so that the next round starts from a fresh list. */
  async #followWhileServed(signal: AbortSignal): Promise<void> {
    const { client, resource, options, optional, intake, logger } = this.#context;
    const policy = new RetryPolicy({ isStartupError: () => true });
    for await (const event of listWatch(this.#instrumentedClient(), resource, {
      ...options,
      backoff: optional ? { maxMs: OPTIONAL_POLL_MS, ...options.backoff } : options.backoff,
      namespace: this.namespace,
      transform: (object) =>
        intake.prepare(object, this.#isListing || this.ownWrites.overlay.isAhead(object)),
      keepTrying: true,
      signal,
    })) {
      signal.throwIfAborted();
      if (event.type === 'synced') {
        this.ownWrites.overlay.advance(event.resourceVersion, this.#listedAt);
        this.#markSynced(true);
      } else if (event.type !== 'error') {
        this.#apply(event, !this.#isListing);
      } else if (event.error === RELIST) {
        continue;
      } else if (optional && this.hasSynced && !this.isServed && asKubeError(event.error)?.code === 404) {
        this.#empty(this.#listedAt);
        this.#markSynced(false);
      } else if (optional && (await isUnserved(client, resource, event.error, signal))) {
        signal.throwIfAborted();
        logger.info({}, `The server does not serve the optional kind ${resource.kind}`);
        this.#empty(this.ownWrites.overlay.now());
        return this.#markSynced(false);
      } else {
        this.lastError = event.error;
        this.isRejected ||= !policy.shouldRetry(event.error) && !this.hasSynced;
        logger.warn({ retryInMs: event.retryInMs }, explainFailure(resource, this.namespace, event.error));
        this.#context.onStatusChange();
      }
    }
  }

  /** The overlay must know when a list begins and how far bookmarks have come, which `listWatch` does not report. */
  #instrumentedClient(): Pick<KubeClient, 'list' | 'watch'> {
    return {
      list: (resource, options) => {
        this.#isListing = true;
        this.#listedAt = this.ownWrites.overlay.now();
        return this.#context.client.list(resource, options);
      },
      watch: (resource, options) => this.#watch(resource, options),
    };
  }

  async *#watch<U extends KubeObject>(
    resource: Resource<U>,
    options?: WatchOptions,
  ): AsyncGenerator<WatchEvent<U>> {
    this.#isListing = false;
    if (!this.isFresh) throw RELIST;
    const scope = (this.#watching = createScope({ signal: options?.signal }));
    try {
      for await (const event of this.#context.client.watch(resource, { ...options, signal: scope.signal })) {
        if (event.type === 'BOOKMARK') this.ownWrites.overlay.advance(event.resourceVersion);
        yield event;
      }
    } finally {
      scope.close();
    }
  }

  #apply(change: Change<T>, isInOrder: boolean): void {
    if (change.type === 'deleted') this.#context.intake.release();
    this.ownWrites.overlay.applyChange(change, isInOrder);
    this.#context.onChange(change);
  }

  #empty(listedAt: number): void {
    for (const object of this.watched()) this.#apply({ type: 'deleted', object, missed: true }, false);
    this.ownWrites.overlay.advance(undefined, listedAt);
  }

  #markSynced(isServed: boolean): void {
    this.hasSynced = true;
    this.#syncedAt = this.#listedAt;
    this.isRejected = false;
    this.isServed = isServed;
    this.#context.onStatusChange();
  }

  #isSelected(object: T): boolean | undefined {
    const { resource, options } = this.#context;
    const { labelSelector = '', fieldSelector } = options;
    if (!parseSelector(labelSelector).matches(object.metadata?.labels)) return false;
    if (!fieldSelector) return true;
    return resource.metadataOnly ? undefined : parseFieldSelector(resource, fieldSelector).matches(object);
  }
}
