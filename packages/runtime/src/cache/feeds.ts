import { isForbidden, keyOf, type KubeObject } from '@keelson/core';
import { createScope, Notifier, type ScopeOptions, withDeadline } from '@keelson/core/toolkit';
import { whenAborted } from '../when-aborted.ts';
import { CacheSyncError, explainFailure } from './cache-sync-error.ts';
import { Feed, type FeedContext } from './feed.ts';
import { writeReaderFor } from './own-writes/read-write.ts';

/** An informer of Namespaces. */
export interface NamespaceSource {
  readonly hasSynced: boolean;
  synced(options?: ScopeOptions): Promise<void>;
  subscribe(handlers: {
    onAdd(namespace: KubeObject): void;
    onDelete(namespace: KubeObject): void;
  }): () => void;
}

/** The feeds of one informer: one for each of its namespaces, or one for all. */
export class Feeds<T extends KubeObject> {
  readonly #context: FeedContext<T>;
  readonly #source: NamespaceSource | undefined;
  readonly #byNamespace = new Map<string | undefined, Feed<T>>();
  readonly #status = new Notifier();
  #hasStarted = false;
  #hasSynced = false;
  #stopped: CacheSyncError | undefined;

  constructor(context: FeedContext<T>, namespaces: readonly (string | undefined)[] | NamespaceSource) {
    const onStatusChange = (): void => {
      context.onStatusChange();
      this.#status.notify();
    };
    this.#context = { ...context, onStatusChange };
    if ('subscribe' in namespaces) this.#source = namespaces;
    else
      for (const namespace of namespaces)
        this.#byNamespace.set(namespace, new Feed(this.#context, namespace));
  }

  get hasStarted(): boolean {
    return this.#hasStarted;
  }

  get hasSynced(): boolean {
    return (this.#hasSynced ||=
      this.#hasStarted &&
      this.#source?.hasSynced !== false &&
      this.#awaited().every((feed) => feed.hasSynced));
  }

  /** The feed that covers a namespace, if one does; without a namespace, all of them. */
  of(namespace: string | undefined): Feed<T>[] {
    if (!namespace) return [...this.#byNamespace.values()];
    const feed = this.#byNamespace.get(namespace) ?? this.#byNamespace.get(undefined);
    return feed ? [feed] : [];
  }

  async run(signal: AbortSignal | undefined): Promise<void> {
    const { client, resource } = this.#context;
    this.#hasStarted = true;
    const scope = createScope({ signal });
    const running = new Set<Promise<unknown>>();
    let failure: { error: unknown } | undefined;
    const start = (feed: Feed<T>): void => {
      const ended = feed
        .run(scope.signal)
        .catch((error: unknown) => {
          failure ??= { error };
          scope.close();
        })
        .finally(() => running.delete(ended));
      running.add(ended);
    };
    const readWrite = writeReaderFor(resource);
    const stopObserving = client.observe?.((request) => {
      const write = readWrite(request);
      if (write) for (const feed of this.of(write.key.namespace)) feed.ownWrites.record(write);
    });
    this.of(undefined).forEach(start);
    const unsubscribe = this.#followSource(start);
    this.#status.notify();

    await whenAborted(scope.signal);
    stopObserving?.();
    unsubscribe?.();
    await Promise.all(running);
    this.#stopped = failure
      ? this.#syncError(undefined, failure.error)
      : new CacheSyncError(`The ${resource.kind} informer was stopped before it had synced.`);
    this.#status.notify();
    if (failure) throw failure.error;
  }

  /** Waits for the first sync of the informer as a whole. */
  async synced(options: ScopeOptions): Promise<void> {
    options.signal?.throwIfAborted();
    if (!this.hasSynced) await this.#wait(() => this.#awaited(), options);
  }

  /** Waits for the feeds of one namespace or of all, including those that were added after the first sync. */
  async loaded(namespace: string | undefined, options: ScopeOptions): Promise<void> {
    options.signal?.throwIfAborted();
    if (this.hasSynced && this.of(namespace).every((feed) => feed.hasSynced)) return;
    await this.#wait(() => this.of(namespace), options);
  }

  async #wait(feeds: () => Feed<T>[], options: ScopeOptions): Promise<void> {
    if (this.#source?.hasSynced === false) await this.#source.synced(options);
    const pending = (): Feed<T>[] => feeds().filter((feed) => !feed.hasSynced);
    const isLoaded = (): boolean => {
      const waiting = pending();
      if (this.#hasStarted && waiting.length === 0) return true;
      if (this.#stopped) throw this.#stopped;
      const rejected = waiting.find((feed) => feed.isRejected);
      if (rejected) throw this.#syncError(rejected);
      return false;
    };
    const onTimeout = (): never => {
      throw this.#syncError(pending()[0]);
    };
    await withDeadline({ ...options, onTimeout }, (signal) => this.#status.until(isLoaded, signal));
  }

  /** Whoever can label a namespace could otherwise keep the operator from starting, by granting it no Role. */
  #awaited(): Feed<T>[] {
    return this.of(undefined).filter(
      (feed) => !(this.#source && feed.isRejected && isForbidden(feed.lastError)),
    );
  }

  #followSource(start: (feed: Feed<T>) => void): (() => void) | undefined {
    return this.#source?.subscribe({
      onAdd: (namespace) => {
        const feed = new Feed(this.#context, keyOf(namespace).name);
        this.#byNamespace.set(feed.namespace, feed);
        start(feed);
      },
      onDelete: (namespace) => {
        const { name } = keyOf(namespace);
        const feed = this.#byNamespace.get(name);
        this.#byNamespace.delete(name);
        feed?.remove();
        this.#context.onStatusChange();
      },
    });
  }

  #syncError(feed: Feed<T> | undefined, cause: unknown = feed?.lastError): CacheSyncError {
    return new CacheSyncError(explainFailure(this.#context.resource, feed?.namespace, cause), { cause });
  }
}
