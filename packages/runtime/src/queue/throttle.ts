import { checkCount, quote, startTimer } from '@keelson/core/toolkit';
import { FifoSet } from './fifo-set.ts';

/** A token bucket: `burst` at once, and then `perSecond`. */
export interface RateLimit {
  perSecond: number;
  burst: number;
}

/** Lets keys pass in order, no faster than a rate limit. A key that is already waiting costs nothing more. */
export class Throttle {
  readonly #limit: RateLimit;
  readonly #onPass: (key: string) => void;
  readonly #waiting = new FifoSet<string>();
  #tokens: number;
  #countedAt = performance.now();
  #cancelTimer: (() => void) | undefined;

  constructor(limit: RateLimit, onPass: (key: string) => void) {
    checkCount('rateLimit.burst', limit.burst ?? NaN);
    if (!(limit.perSecond > 0)) {
      throw new RangeError(`rateLimit.perSecond must be more than 0, but is ${quote(limit.perSecond)}.`);
    }
    this.#limit = limit;
    this.#onPass = onPass;
    this.#tokens = limit.burst;
  }

  add(key: string): void {
    if (this.#limit.perSecond === Infinity) return this.#onPass(key);
    this.#waiting.add(key);
    if (!this.#cancelTimer) this.#release();
  }

  cancel(key: string): void {
    this.#waiting.delete(key);
  }

  clear(): void {
    this.#waiting.clear();
    this.#cancelTimer?.();
  }

  #release(): void {
    const { perSecond, burst } = this.#limit;
    const now = performance.now();
    this.#tokens = Math.min(burst, this.#tokens + ((now - this.#countedAt) * perSecond) / 1000);
    this.#countedAt = now;
    for (; this.#tokens >= 1 && this.#waiting.size > 0; this.#tokens--)
      this.#onPass(this.#waiting.shift() as string);
    const waitMs = Math.ceil(((1 - this.#tokens) * 1000) / perSecond);
    this.#cancelTimer = this.#waiting.size > 0 ? startTimer(waitMs, () => this.#release()) : undefined;
  }
}
