import type { Abortable, Backoff } from '@keelson/core';
import {
  backoffDelay,
  checkBackoff,
  checkChoice,
  checkDuration,
  notify,
  onAbort,
} from '@keelson/core/toolkit';
import { Delays } from './delays.ts';
import { FifoSet } from './fifo-set.ts';
import { Lanes, PRIORITIES, type Priority } from './lanes.ts';
import { Throttle } from './throttle.ts';
import { type RateLimit, TokenBucket } from './token-bucket.ts';

export interface WorkQueueOptions {
  /** The delay before a failed key is retried. Default: from 5 ms, doubling, up to 5 minutes. */
  backoff?: Omit<Backoff, 'attempts'> | undefined;
  /** Limits the retries of all keys that have failed more than once in a row. Default: 10 a second after a burst of 100. */
  rateLimit?: RateLimit | undefined;
  /** Limits how fast keys are started, for whatever reason they wait. Default: no limit. */
  maxRate?: RateLimit | undefined;
  /** For metrics: called when a key starts to wait, and when it is handed out. What it throws is ignored. */
  observer?:
    | { onAdd(priority: Priority): void; onGet(waitedMs: number, priority: Priority): void }
    | undefined;
}

/**
 * A fair queue of keys. A key that is added several times is queued once. It is never given to two workers at once,
 * and is queued again if it was added while a worker had it. Of any ten keys handed out in a row, each priority that
 * had keys waiting throughout gets at least: `change` five, `list` two, and `retry`, `timer` and `failing` one each.
 *
 * @example
 * for (let key; (key = await queue.get()) !== undefined; ) {
 *   try {
 *     await sync(key);
 *     queue.forget(key);
 *   } catch {
 *     queue.addRateLimited(key);
 *   } finally {
 *     queue.done(key);
 *   }
 * }
 */
export class WorkQueue {
  readonly #backoff: Backoff;
  readonly #observer: WorkQueueOptions['observer'];
  /** Each key that needs work. It is either ready, or running and will be ready after `done`. */
  readonly #owed = new Map<string, { addedAt: number; priority: Priority }>();
  readonly #ready = new Lanes();
  readonly #running = new Set<string>();
  readonly #idleWorkers = new FifoSet<(key: string | undefined) => void>();
  readonly #failures = new Map<string, number>();
  readonly #delayed = new Delays((key) => this.add(key, { priority: 'timer' }));
  readonly #backingOff = new Delays((key) => this.#retry(key));
  readonly #throttle: Throttle;
  readonly #starts: TokenBucket;
  #drained: Promise<void> | undefined;
  #onDrained: (() => void) | undefined;

  constructor(options: WorkQueueOptions = {}) {
    const {
      backoff,
      rateLimit = { perSecond: 10, burst: 100 },
      maxRate = { perSecond: Infinity },
      observer,
    } = options;
    const { initialMs = 5, maxMs = 300_000, jitter = 0.1, factor } = backoff ?? {};
    this.#backoff = { initialMs, maxMs, jitter, factor };
    checkBackoff(this.#backoff);
    this.#observer = observer;
    this.#throttle = new Throttle(rateLimit, (key) => this.add(key, { priority: 'failing' }));
    this.#starts = new TokenBucket('maxRate', maxRate, () => this.#dispatch());
  }

  /** How many keys wait for a worker. */
  get size(): number {
    return this.#ready.size;
  }

  /** How many keys of one priority wait for a worker. */
  sizeOf(priority: Priority): number {
    return this.#ready.of(priority).size;
  }

  /** Queues a key, by default as a `change`. One that is already waiting keeps its place, or moves up to this priority. */
  add(key: string, { priority = 'change' }: { priority?: Priority | undefined } = {}): void {
    checkChoice('priority', priority, PRIORITIES);
    const owed = this.#owed.get(key);
    if (this.#drained || (owed && PRIORITIES.indexOf(owed.priority) <= PRIORITIES.indexOf(priority))) return;
    if (owed) this.#ready.of(owed.priority).delete(key);
    this.#owed.set(key, { addedAt: performance.now(), priority });
    if (this.#observer) notify(() => this.#observer?.onAdd(priority));
    if (!this.#running.has(key)) this.#offer(key, priority);
  }

  /** Adds a key later. Of several delays for one key, the one that ends first counts. */
  addAfter(key: string, delayMs: number): void {
    checkDuration('delayMs', delayMs);
    if (delayMs === 0) this.add(key, { priority: 'timer' });
    else if (!this.#drained) this.#delayed.schedule(key, delayMs);
  }

  /** Counts a failure, and adds the key after its backoff (at least `minDelayMs`), as the rate limit allows. A first retry is exempt from that. */
  addRateLimited(key: string, minDelayMs = 0): void {
    checkDuration('minDelayMs', minDelayMs);
    if (this.#drained) return;
    const failures = this.failures(key) + 1;
    this.forget(key);
    this.#failures.set(key, failures);
    this.#backingOff.schedule(key, Math.max(minDelayMs, backoffDelay(failures, this.#backoff)));
  }

  /** How often the key has failed since it was last forgotten. */
  failures(key: string): number {
    return this.#failures.get(key) ?? 0;
  }

  /** Call it after a success: it resets the key's backoff and cancels its pending retry. */
  forget(key: string): void {
    if (!this.#failures.delete(key)) return;
    this.#backingOff.cancel(key);
    this.#throttle.cancel(key);
  }

  /** The next key, which is yours until you call `done`; or `undefined` once the queue is shut down. */
  async get({ signal }: Abortable = {}): Promise<string | undefined> {
    signal?.throwIfAborted();
    if (this.#drained) return undefined;
    const ready = this.#startNext();
    if (ready !== undefined) return ready;
    return new Promise((resolve, reject) => {
      const worker = (key: string | undefined): void => {
        unsubscribe();
        resolve(key);
      };
      this.#idleWorkers.add(worker);
      const unsubscribe = onAbort(signal, () => {
        this.#idleWorkers.delete(worker);
        reject(signal?.reason);
      });
    });
  }

  /** Marks a key as processed. Call it in `finally`. */
  done(key: string): void {
    if (!this.#running.delete(key)) return;
    const owed = this.#owed.get(key);
    if (owed) this.#offer(key, owed.priority);
    if (this.#running.size === 0) this.#onDrained?.();
  }

  /** Drops the waiting keys, stops all timers and ignores further adds. Resolves when running keys are done. */
  shutDown(): Promise<void> {
    this.#drained ??= new Promise((resolve) => (this.#onDrained = resolve));
    for (const part of [
      this.#owed,
      this.#ready,
      this.#starts,
      this.#delayed,
      this.#backingOff,
      this.#throttle,
    ])
      part.clear();
    while (this.#idleWorkers.size > 0) this.#idleWorkers.shift()?.(undefined);
    if (this.#running.size === 0) this.#onDrained?.();
    return this.#drained;
  }

  /** Each first retry follows a run that had another cause, so first retries can at most double the load. */
  #retry(key: string): void {
    const failures = this.failures(key);
    if (failures === 1) this.add(key, { priority: 'retry' });
    else this.#throttle.add(key, failures);
  }

  #offer(key: string, priority: Priority): void {
    this.#ready.of(priority).add(key);
    // Not at once: a second add for the same cause would find the key running, and run it again.
    if (this.#idleWorkers.size > 0) queueMicrotask(() => this.#dispatch());
  }

  #dispatch(): void {
    for (let key; this.#idleWorkers.size > 0 && (key = this.#startNext()) !== undefined;)
      this.#idleWorkers.shift()?.(key);
  }

  #startNext(): string | undefined {
    if (this.#ready.size === 0 || !this.#starts.take()) return undefined;
    const key = this.#ready.shift() as string;
    const owed = this.#owed.get(key);
    this.#owed.delete(key);
    this.#running.add(key);
    if (owed && this.#observer)
      notify(() => this.#observer?.onGet(performance.now() - owed.addedAt, owed.priority));
    return key;
  }
}
