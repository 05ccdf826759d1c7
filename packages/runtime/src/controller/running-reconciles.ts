import type { Logger } from '@keelson/core';

const WARN_AFTER_MS = 60_000;
// Long, since a restart would cut short a reconcile that is slow for a good reason.
const STALLED_AFTER_MS = 15 * 60_000;

/** What each busy worker of a controller is doing, and since when. */
export class RunningReconciles {
  /** The oldest comes first. */
  readonly #startedAt = new Map<string, number>();

  start(key: string): void {
    this.#startedAt.set(key, performance.now());
  }

  end(key: string): void {
    this.#startedAt.delete(key);
  }

  agesMs(): number[] {
    return Array.from(this.#startedAt.values(), (startedAt) => performance.now() - startedAt);
  }

  /** True if every worker has been in one reconcile for far longer than `timeoutMs` allows. */
  isStalled(concurrency: number, timeoutMs: number = 0): boolean {
    return this.agesMs().filter((ageMs) => ageMs > timeoutMs + STALLED_AFTER_MS).length >= concurrency;
  }

  /** Logs slow reconciles once a minute, until the returned function is called. */
  warnOfSlow(logger: Logger): () => void {
    const timer = setInterval(() => {
      const slow = this.agesMs().filter((ageMs) => ageMs >= WARN_AFTER_MS);
      const [key] = this.#startedAt.keys();
      if (slow[0] === undefined) return;
      logger.warn(
        { key, runningMs: Math.round(slow[0]), slowReconciles: slow.length },
        'A reconcile is still running, and holds its worker. Set timeoutMs, and pass the signal to all that waits',
      );
    }, WARN_AFTER_MS);
    return () => clearInterval(timer);
  }
}
