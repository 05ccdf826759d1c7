import type { Abortable, Backoff } from '@keelson/core';
import { backoffDelay, checkBackoff, checkDuration, notify, onAbort } from '@keelson/core/toolkit';
import { Delays } from './delays.ts';
import { FifoSet } from './fifo-set.ts';
import { type RateLimit, Throttle } from './throttle.ts';

export interface WorkQueueOptions {
  /** The delay before a failed key is retried. Default: from 5 ms, doubling, up to 5 minutes. */
  backoff?: Omit<Backoff, 'attempts'> | undefined;
  /** Limits the retries of all keys together. Default: 10 a second after a burst of 100. */
  rateLimit?: RateLimit | undefined;
  /** For metrics: called when a key starts to wait, and when it is handed out. What it throws is ignored. */
  observer?: { onAdd(): void; onGet(waitedMs: number): void } | undefined;
}

/**
 * A first-in, first-out queue of keys. A key that is added several times is queued once. It is never given to two
 * workers at once, and is queued again if it was added while a worker had it.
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
  /** When each key that needs work was added. It is either ready, or running and will be ready after `done`. */
  readonly #addedAt = new Map<string, number>();
  readonly #ready = new FifoSet<string>();
  readonly #running = new Set<string>();
  readonly #idleWorkers = new FifoSet<(key: string | undefined) => void>();
  readonly #failures = new Map<string, number>();
  readonly #delayed = new Delays((key) => this.add(key));
  readonly #backingOff = new Delays((key) => this.#throttle.add(key));
  readonly #throttle: Throttle;
  #drained: Promise<void> | undefined;
  #onDrained: (() => void) | undefined;

  constructor({ backoff, rateLimit = { perSecond: 10, burst: 100 }, observer }: WorkQueueOptions = {}) {
    const { initialMs = 5, maxMs = 300_000, jitter = 0.1, factor } = backoff ?? {};
    this.#backoff = { initialMs, maxMs, jitter, factor };
    checkBackoff(this.#backoff);
    this.#observer = observer;
    this.#throttle = new Throttle(rateLimit, (key) => this.add(key));
  }

  /** How many keys a worker could get right now. */
  get size(): number {
    return this.#ready.size;
  }

  /** Queues a key, unless it is already waiting. */
  add(key: string): void {
    if (this.#drained || this.#addedAt.has(key)) return;
    this.#addedAt.set(key, performance.now());
    if (this.#observer) notify(() => this.#observer?.onAdd());
    if (!this.#running.has(key)) this.#offer(key);
  }

  /** Adds a key later. Of several delays for one key, the one that ends first counts. */
  addAfter(key: string, delayMs: number): void {
    checkDuration('delayMs', delayMs);
    if (delayMs === 0) this.add(key);
    else if (!this.#drained) this.#delayed.schedule(key, delayMs);
  }

  /** Counts a failure, and adds the key after its backoff (at least `minDelayMs`), as the rate limit allows. */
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
    this.#failures.delete(key);
    this.#backingOff.cancel(key);
    this.#throttle.cancel(key);
  }

  /** The next key, which is yours until you call `done`; or `undefined` once the queue is shut down. */
  async get({ signal }: Abortable = {}): Promise<string | undefined> {
    signal?.throwIfAborted();
    if (this.#drained) return undefined;
    const ready = this.#ready.shift();
    if (ready !== undefined) return this.#start(ready);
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
    if (this.#addedAt.has(key)) this.#offer(key);
    if (this.#running.size === 0) this.#onDrained?.();
  }

  /** Drops the waiting keys, stops all timers and ignores further adds. Resolves when running keys are done. */
  shutDown(): Promise<void> {
    this.#drained ??= new Promise((resolve) => (this.#onDrained = resolve));
    for (const part of [this.#addedAt, this.#ready, this.#delayed, this.#backingOff, this.#throttle])
      part.clear();
    while (this.#idleWorkers.size > 0) this.#idleWorkers.shift()?.(undefined);
    if (this.#running.size === 0) this.#onDrained?.();
    return this.#drained;
  }

  #offer(key: string): void {
    this.#ready.add(key);
    if (this.#idleWorkers.size === 0) return;
    // Not at once: a second add for the same cause would find the key running, and run it again.
    queueMicrotask(() => {
      while (this.#ready.size > 0 && this.#idleWorkers.size > 0) {
        this.#idleWorkers.shift()?.(this.#start(this.#ready.shift() as string));
      }
    });
  }

  #start(key: string): string {
    const waitedMs = performance.now() - (this.#addedAt.get(key) ?? 0);
    this.#addedAt.delete(key);
    this.#running.add(key);
    if (this.#observer) notify(() => this.#observer?.onGet(waitedMs));
    return key;
  }
}
