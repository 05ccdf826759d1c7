import { tracingChannel } from 'node:diagnostics_channel';
import { formatKey, isConflict, keyOf, type KubeObject, type Logger, type ObjectKey } from '@keelson/core';
import { createScope, forEachInSlices, onAbort } from '@keelson/core/toolkit';
import type { InformerCache } from '../cache/informer-cache.ts';
import { STANDARD_ERROR, withFields } from '../logging.ts';
import { Registry } from '../prometheus/prometheus.ts';
import type { Priority } from '../queue/lanes.ts';
import { WorkQueue } from '../queue/work-queue.ts';
import { type TimeBudget, timeBudgetOf } from '../time-budget.ts';
import { ControllerMetrics, type Outcome } from './controller-metrics.ts';
import { checkDefinition, type ControllerDefinition, sourcesOf } from './controller-options.ts';
import { requeueDelayOf, retryDelayOf, TerminalError } from './reconcile.ts';
import { RunningReconciles } from './running-reconciles.ts';
import { follow, type Source } from './watches.ts';

// testenv's explorer learns from it when an operator is busy or failing.
const reconciles = tracingChannel('keelson:reconcile');
const LOADING_RETRY_MS = 1000;
const ROUTINE_CONFLICTS = 5;

/** Reconciles the objects of one kind whenever they, or what they own or watch, change. */
export class Controller {
  readonly name: string;
  readonly #options: ControllerDefinition<KubeObject>;
  readonly #concurrency: number;
  readonly #logger: Logger;
  readonly #sources: [Source, ...Source[]];
  readonly #budget: TimeBudget;
  readonly #metrics: ControllerMetrics;
  readonly #queue: WorkQueue;
  readonly #running = new RunningReconciles();
  #hasStarted = false;

  /** Use `manager.addController`, or `createController` without a manager. */
  constructor(
    cache: Pick<InformerCache, 'informerFor'>,
    options: ControllerDefinition<KubeObject>,
    registry: Registry = new Registry(),
  ) {
    checkDefinition(options);
    const { name, concurrency = 1 } = options;
    this.name = name;
    this.#options = options;
    this.#concurrency = concurrency;
    this.#logger = withFields(options.logger ?? STANDARD_ERROR, { controller: name });
    this.#sources = sourcesOf(cache, options);
    this.#budget = timeBudgetOf(cache);
    this.#queue = new WorkQueue({
      ...options,
      observer: {
        onAdd: (priority) => this.#metrics.onAdd(priority),
        onGet: (waitedMs, priority) => this.#metrics.onGet(waitedMs, priority),
      },
    });
    this.#metrics = new ControllerMetrics(registry, name, {
      concurrency,
      queue: this.#queue,
      running: this.#running,
    });
  }

  /** True if every worker has been in one reconcile for 15 minutes longer than `timeoutMs`, if any, allows. */
  get isStalled(): boolean {
    return this.#running.isStalled(this.#concurrency, this.#options.timeoutMs);
  }

  /** Queues a reconcile. Use it for changes that no watch reports, such as those in an external system. */
  enqueue(key: ObjectKey, { afterMs = 0 }: { afterMs?: number | undefined } = {}): void {
    if (afterMs === 0) this.#queue.add(this.#idOf(key));
    else this.#queue.addAfter(this.#idOf(key), afterMs);
  }

  /**
   * Waits for its informers to sync, and reconciles until `signal` aborts. It then starts no new reconcile, and
   * resolves when the running ones have ended. `cancel` aborts those, and defaults to `signal`.
   */
  async run({
    signal,
    cancel = signal,
  }: { signal?: AbortSignal | undefined; cancel?: AbortSignal | undefined } = {}): Promise<void> {
    if (this.#hasStarted) throw new Error(`Controller ${this.name} has already been run. Create a new one.`);
    this.#hasStarted = true;
    const cleanUps = [signal, cancel].map((stop) => onAbort(stop, () => void this.#queue.shutDown()));
    cleanUps.push(this.#running.warnOfSlow(this.#logger));
    const enqueue = (key: ObjectKey, priority: Priority): void =>
      this.#queue.add(this.#idOf(key), { priority });
    const sink = {
      enqueue,
      enqueueAll: () =>
        forEachInSlices(this.#sources[0].informer.list(), (object) => enqueue(keyOf(object), 'list')),
      onError: (error: unknown) => this.#logger.error({ err: error }, 'A predicate or map function failed'),
    };
    try {
      const followed = this.#sources.map((source) => follow(source, sink));
      cleanUps.push(...followed.map(({ stop }) => stop));
      await Promise.all(this.#sources.map(({ informer }) => informer.synced({ signal })));
      await Promise.all(followed.map(({ replayed }) => replayed));
      this.#logger.info({}, 'Starting workers');
      await Promise.all(Array.from({ length: this.#concurrency }, () => this.#work(signal, cancel)));
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
      await this.#queue.shutDown();
    }
  }

  #idOf({ namespace, name }: ObjectKey): string {
    if (!name)
      throw new TypeError(
        `Controller ${this.name} was given a key without a name. Pass { namespace, name }.`,
      );
    return `${(this.#options.for.namespaced && namespace) || ''}/${name}`;
  }

  async #work(signal: AbortSignal | undefined, cancel: AbortSignal | undefined): Promise<void> {
    for (let id; (id = await this.#queue.get()) !== undefined;) {
      try {
        const slash = id.indexOf('/');
        const key = keyOf({ metadata: { namespace: id.slice(0, slash), name: id.slice(slash + 1) } });
        if (!(await this.#isLoaded(id, key, signal))) continue;
        await this.#budget.next();
        if (signal?.aborted || cancel?.aborted) return;
        if (this.#isOutside(key)) {
          this.#queue.forget(id);
          continue;
        }
        const startedAt = performance.now();
        this.#metrics.onReconciled(await this.#reconcile(id, key, cancel), performance.now() - startedAt);
      } finally {
        this.#queue.done(id);
      }
    }
  }

  /** Objects in a namespace that is no longer selected still exist, so a reconciler must not see them as deleted. */
  #isOutside({ namespace }: ObjectKey): boolean {
    const { informer } = this.#sources[0];
    return namespace !== undefined && !informer.namespace && !informer.covers(namespace);
  }

  /** A namespace that was selected while running may still be loading. Its keys wait without holding a worker. */
  async #isLoaded(id: string, { namespace }: ObjectKey, signal: AbortSignal | undefined): Promise<boolean> {
    if (!namespace) return true;
    try {
      await Promise.all(
        this.#sources.map(({ informer }) => informer.synced({ namespace, signal, timeoutMs: 0 })),
      );
      return true;
    } catch {
      this.#queue.addAfter(id, LOADING_RETRY_MS);
      return false;
    }
  }

  async #reconcile(id: string, key: ObjectKey, cancel: AbortSignal | undefined): Promise<Outcome> {
    const { reconcile, timeoutMs } = this.#options;
    const logger = withFields(this.#logger, { key: formatKey(key) });
    const scope = createScope({ signal: cancel, timeoutMs });
    onAbort(scope.signal, () => {
      if (!scope.timedOut) return;
      this.#metrics.onTimeout();
      logger.warn({ timeoutMs }, 'The reconcile timed out. Its worker is busy until it returns');
    });
    this.#running.start(formatKey(key));
    try {
      const result = await reconciles.tracePromise(
        async () => reconcile(key, { signal: scope.signal, logger }),
        { controller: this.name, key, plural: this.#options.for.plural },
      );
      // A reconcile that returned early because of its timeout still needs a retry.
      if (scope.timedOut) throw scope.signal.reason;
      const requeueAfterMs = requeueDelayOf(result);
      this.#queue.forget(id);
      if (requeueAfterMs === undefined) return 'success';
      this.#queue.addAfter(id, requeueAfterMs);
      return 'requeue_after';
    } catch (error) {
      if (error instanceof TerminalError) {
        this.#queue.forget(id);
        logger.error({ err: error }, 'The reconcile failed with a terminal error, and will not be retried');
        return 'terminal_error';
      }
      this.#queue.addRateLimited(id, retryDelayOf(error));
      // Conflicts are routine when objects come from a cache.
      const failures = this.#queue.failures(id);
      const level =
        cancel?.aborted || (isConflict(error) && failures <= ROUTINE_CONFLICTS) ? 'debug' : 'error';
      logger[level]({ err: error, failures }, 'The reconcile failed');
      return 'error';
    } finally {
      this.#running.end(formatKey(key));
      scope.close(ENDED);
    }
  }
}

const ENDED = new Error('The reconcile has ended. Await all of its calls before it returns.');

/**
 * Creates a controller without a manager. You must also run the cache, and any informer of your own that it watches.
 *
 * @example
 * const cache = new InformerCache(client);
 * const controller = createController(cache, { name: 'websites', for: Websites, reconcile });
 * await Promise.all([cache.run({ signal }), controller.run({ signal })]);
 */
export function createController<
  T extends KubeObject,
  Watched extends KubeObject[],
  Children extends KubeObject[],
  Namespaced extends boolean = boolean,
>(
  cache: Pick<InformerCache, 'informerFor'>,
  options: ControllerDefinition<T, Watched, Children, Namespaced>,
  { registry }: { registry?: Registry | undefined } = {},
): Controller {
  return new Controller(cache, options as unknown as ControllerDefinition<KubeObject>, registry);
}
