import { isForbidden, keyOf, type KubeObject } from '@keelson/core';
import { createScope, Notifier, type ScopeOptions, withDeadline } from '@keelson/core/toolkit';
import { whenAborted } from '../when-aborted.ts';
import { CacheSyncError, explainFailure } from './cache-sync-error.ts';
import { Reflector, type ReflectorContext } from './reflector.ts';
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

/** The reflectors of one informer: one for each of its namespaces, or one for all. */
export class Reflectors<T extends KubeObject> {
  readonly #context: ReflectorContext<T>;
  readonly #source: NamespaceSource | undefined;
  readonly #byNamespace = new Map<string | undefined, Reflector<T>>();
  readonly #status = new Notifier();
  #hasStarted = false;
  #hasSynced = false;
  #stopped: CacheSyncError | undefined;

  constructor(context: ReflectorContext<T>, namespaces: readonly (string | undefined)[] | NamespaceSource) {
    const onStatusChange = (): void => {
      context.onStatusChange();
      this.#status.notify();
    };
    this.#context = { ...context, onStatusChange };
    if ('subscribe' in namespaces) this.#source = namespaces;
    else
      for (const namespace of namespaces)
        this.#byNamespace.set(namespace, new Reflector(this.#context, namespace));
  }

  get hasStarted(): boolean {
    return this.#hasStarted;
  }

  get hasSynced(): boolean {
    return (this.#hasSynced ||=
      this.#hasStarted &&
      this.#source?.hasSynced !== false &&
      this.#awaited().every((reflector) => reflector.hasSynced));
  }

  /** The reflector that covers a namespace, if one does; without a namespace, all of them. */
  of(namespace: string | undefined): Reflector<T>[] {
    if (!namespace) return [...this.#byNamespace.values()];
    const reflector = this.#byNamespace.get(namespace) ?? this.#byNamespace.get(undefined);
    return reflector ? [reflector] : [];
  }

  async run(signal: AbortSignal | undefined): Promise<void> {
    const { client, resource } = this.#context;
    this.#hasStarted = true;
    const scope = createScope({ signal });
    const running = new Set<Promise<unknown>>();
    let failure: { error: unknown } | undefined;
    const start = (reflector: Reflector<T>): void => {
      const ended = reflector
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
      if (write) for (const reflector of this.of(write.key.namespace)) reflector.ownWrites.record(write);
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

  /** Waits for the reflectors of one namespace or of all, including those that were added after the first sync. */
  async loaded(namespace: string | undefined, options: ScopeOptions): Promise<void> {
    options.signal?.throwIfAborted();
    if (this.hasSynced && this.of(namespace).every((reflector) => reflector.hasSynced)) return;
    await this.#wait(() => this.of(namespace), options);
  }

  /** Lists again, and waits for those lists. */
  async refresh(namespace: string | undefined, options: ScopeOptions): Promise<void> {
    options.signal?.throwIfAborted();
    for (const reflector of this.of(namespace)) reflector.relist();
    await this.#wait(
      () => (namespace ? this.of(namespace) : this.#awaited()),
      options,
      ({ isFresh }) => isFresh,
    );
  }

  async #wait(
    reflectors: () => Reflector<T>[],
    options: ScopeOptions,
    isDone = (reflector: Reflector<T>): boolean => reflector.hasSynced,
  ): Promise<void> {
    if (this.#source?.hasSynced === false) await this.#source.synced(options);
    const pending = (): Reflector<T>[] => reflectors().filter((reflector) => !isDone(reflector));
    const isLoaded = (): boolean => {
      const waiting = pending();
      if (this.#hasStarted && waiting.length === 0) return true;
      if (this.#stopped) throw this.#stopped;
      const rejected = waiting.find((reflector) => reflector.isRejected);
      if (rejected) throw this.#syncError(rejected);
      return false;
    };
    const onTimeout = (): never => {
      throw this.#syncError(pending()[0]);
    };
    await withDeadline({ ...options, onTimeout }, (signal) => this.#status.until(isLoaded, signal));
  }

  /** Whoever can label a namespace could otherwise keep the operator from starting, by granting it no Role. */
  #awaited(): Reflector<T>[] {
    return this.of(undefined).filter(
      (reflector) => !(this.#source && reflector.isRejected && isForbidden(reflector.lastError)),
    );
  }

  #followSource(start: (reflector: Reflector<T>) => void): (() => void) | undefined {
    return this.#source?.subscribe({
      onAdd: (namespace) => {
        const reflector = new Reflector(this.#context, keyOf(namespace).name);
        this.#byNamespace.set(reflector.namespace, reflector);
        start(reflector);
      },
      onDelete: (namespace) => {
        const { name } = keyOf(namespace);
        const reflector = this.#byNamespace.get(name);
        this.#byNamespace.delete(name);
        reflector?.remove();
        this.#context.onStatusChange();
      },
    });
  }

  #syncError(reflector: Reflector<T> | undefined, cause: unknown = reflector?.lastError): CacheSyncError {
    return new CacheSyncError(explainFailure(this.#context.resource, reflector?.namespace, cause), { cause });
  }
}
