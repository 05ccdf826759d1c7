import {
  asKubeError,
  checkCount,
  checkDuration,
  createScope,
  formatKey,
  isConflict,
  keyOf,
  type KubeObject,
  type Logger,
  type ObjectKey,
  onAbort,
  quote,
  type Resource,
  sleep,
} from '@keelson/core';
import { Registry } from '@prometheus-io/client';
import type { InformerCache } from '../cache/informer-cache.ts';
import type { Informer } from '../cache/informer.ts';
import { withFields } from '../logging.ts';
import { WorkQueue, type WorkQueueOptions } from '../queue/work-queue.ts';
import { ControllerMetrics, type Outcome } from './controller-metrics.ts';
import type { Predicate } from './predicates.ts';
import { type Reconcile, TerminalError } from './reconcile.ts';
import { follow, toOwner, type Watch } from './watches.ts';

export interface ControllerOptions<
  T extends KubeObject,
  Watched extends KubeObject[] = KubeObject[],
> extends Omit<WorkQueueOptions, 'observer'> {
  /** Shows in logs and metrics. */
  name: string;
  /** The kind that is reconciled. */
  for: Resource<T>;
  /** Which changes to that kind count. Default: all. */
  predicate?: Predicate<NoInfer<T>> | undefined;
  /** A change to an object of these kinds reconciles its controlling owner. */
  owns?: readonly Resource[] | undefined;
  watches?: { readonly [Index in keyof Watched]: Watch<Watched[Index]> } | undefined;
  reconcile: Reconcile;
  /** How many keys are reconciled at once. Default 1; at most 10,000. */
  concurrency?: number | undefined;
  /** Aborts the signal of a reconcile that takes longer. Default: never. */
  timeoutMs?: number | undefined;
  logger?: Logger | undefined;
}

const MOST_WORKERS = 10_000;
const LONGEST_TURN_MS = 20;

/** Reconciles the objects of one kind whenever they, or what they own or watch, change. */
export class Controller {
  readonly name: string;
  readonly #options: ControllerOptions<KubeObject>;
  readonly #concurrency: number;
  readonly #sources: { informer: Informer<KubeObject>; watch: Watch<KubeObject> }[];
  readonly #metrics: ControllerMetrics;
  readonly #queue: WorkQueue;
  #hasStarted = false;

  /** Use `manager.addController`, or `createController` without a manager. */
  constructor(
    cache: Pick<InformerCache, 'informerFor'>,
    options: ControllerOptions<KubeObject>,
    registry: Registry = new Registry(),
  ) {
    checkOptions(options);
    const { name, concurrency = 1, predicate, owns = [], watches = [] } = options;
    this.name = name;
    this.#options = options;
    this.#concurrency = concurrency;
    const allWatches: Watch<KubeObject>[] = [
      { resource: options.for, map: (object) => [keyOf(object)], predicate },
      ...owns.map((resource) => ({ resource, map: toOwner(options.for) })),
      ...watches,
    ];
    this.#sources = allWatches.map((watch) => ({ informer: cache.informerFor(watch.resource), watch }));
    this.#queue = new WorkQueue({
      ...options,
      observer: { onAdd: () => this.#metrics.onAdd(), onGet: (waitedMs) => this.#metrics.onGet(waitedMs) },
    });
    this.#metrics = new ControllerMetrics(registry, name, { concurrency, depth: () => this.#queue.size });
  }

  /** Asks for a reconcile, for causes that no watch sees. */
  enqueue({ namespace, name }: ObjectKey, { afterMs = 0 }: { afterMs?: number | undefined } = {}): void {
    if (!name) throw new TypeError(`Controller ${this.name} was given a key without a name.`);
    this.#queue.addAfter(`${(this.#options.for.namespaced && namespace) || ''}/${name}`, afterMs);
  }

  /**
   * Waits for its informers to sync, and reconciles until `signal` aborts. It then starts nothing new, and resolves
   * when running reconciles have ended. Those are aborted by `cancel`, which is `signal` unless given.
   */
  async run({
    signal,
    cancel = signal,
  }: { signal?: AbortSignal | undefined; cancel?: AbortSignal | undefined } = {}): Promise<void> {
    if (this.#hasStarted) throw new Error(`Controller ${this.name} has been run. Create a new one.`);
    this.#hasStarted = true;
    const cleanUps = [signal, cancel].map((stop) => onAbort(stop, () => void this.#queue.shutDown()));
    try {
      for (const { informer, watch } of this.#sources) {
        cleanUps.push(follow(informer, watch, (key) => this.enqueue(key)));
      }
      await Promise.all(this.#sources.map(({ informer }) => informer.synced({ signal })));
      this.#options.logger?.info({ controller: this.name }, 'Starting workers');
      await Promise.all(Array.from({ length: this.#concurrency }, () => this.#work(cancel)));
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
      await this.#queue.shutDown();
    }
  }

  async #work(cancel: AbortSignal | undefined): Promise<void> {
    let pausedAt = performance.now();
    for (let id; (id = await this.#queue.get()) !== undefined;) {
      try {
        const finish = this.#metrics.onReconcile();
        finish(await this.#reconcile(id, cancel));
      } finally {
        this.#queue.done(id);
      }
      // Reconciles that never wait would otherwise starve the watches, the probes and the lease's timers.
      if (performance.now() - pausedAt > LONGEST_TURN_MS) {
        await sleep(0);
        pausedAt = performance.now();
      }
    }
  }

  async #reconcile(id: string, cancel: AbortSignal | undefined): Promise<Outcome> {
    const { reconcile, timeoutMs } = this.#options;
    const slash = id.indexOf('/');
    const key = keyOf({ metadata: { namespace: id.slice(0, slash), name: id.slice(slash + 1) } });
    const logger = withFields(this.#options.logger, { controller: this.name, key: formatKey(key) });
    const scope = createScope({ signal: cancel, timeoutMs });
    onAbort(scope.signal, () => {
      if (!scope.timedOut) return;
      this.#metrics.onTimeout();
      logger.warn({ timeoutMs }, 'The reconcile timed out. Its worker is busy until it returns');
    });
    try {
      const requeueAfterMs = (await reconcile(key, { signal: scope.signal, logger }))?.requeueAfterMs;
      // One that noticed its deadline and returned early has not done its job.
      if (scope.timedOut) throw scope.signal.reason;
      this.#queue.forget(id);
      if (requeueAfterMs === undefined) return 'success';
      if (Number.isNaN(requeueAfterMs)) throw new RangeError('requeueAfterMs must be a number, but is NaN.');
      // A deadline minus the present is easily negative, and means "now".
      this.#queue.addAfter(id, Math.max(1, requeueAfterMs));
      return 'requeue_after';
    } catch (error) {
      if (error instanceof TerminalError) {
        this.#queue.forget(id);
        logger.error({ err: error }, 'The reconcile failed, and waits for the next change');
        return 'terminal_error';
      }
      this.#queue.addRateLimited(id, asKubeError(error)?.retryAfterMs);
      // A conflict is the ordinary price of reading from a cache.
      const level = cancel?.aborted || isConflict(error) ? 'debug' : 'error';
      logger[level]({ err: error, failures: this.#queue.failures(id) }, 'The reconcile failed');
      return 'error';
    } finally {
      scope.close(ENDED);
    }
  }
}

const ENDED = new Error('The reconcile has ended. Await all of its calls before it returns.');

/** A controller without a manager. Run the cache beside it. */
export function createController<T extends KubeObject, Watched extends KubeObject[]>(
  cache: Pick<InformerCache, 'informerFor'>,
  options: ControllerOptions<T, Watched>,
  { registry }: { registry?: Registry | undefined } = {},
): Controller {
  return new Controller(cache, options as unknown as ControllerOptions<KubeObject>, registry);
}

function checkOptions({
  name,
  reconcile,
  concurrency,
  timeoutMs,
  watches,
}: ControllerOptions<KubeObject>): void {
  if (typeof name !== 'string' || !name)
    throw new TypeError(`A controller needs a name, but got ${quote(name)}.`);
  if (typeof reconcile !== 'function') throw new TypeError(`Controller ${name} needs a reconcile function.`);
  if (watches?.some((watch) => typeof watch.map !== 'function')) {
    throw new TypeError(`Each of the watches of controller ${name} needs a resource and a map function.`);
  }
  checkCount('concurrency', concurrency);
  if (concurrency !== undefined && concurrency > MOST_WORKERS) {
    throw new RangeError(`concurrency must be at most ${MOST_WORKERS}, but is ${concurrency}.`);
  }
  checkDuration('timeoutMs', timeoutMs);
}
