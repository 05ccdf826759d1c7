import { checkCount, quote, startTimer } from '@keelson/core/toolkit';

/** A token bucket: `burst` at once, and then `perSecond`. */
export interface RateLimit {
  perSecond: number;
  /** Default 1. */
  burst?: number | undefined;
}

export class TokenBucket {
  readonly #perSecond: number;
  readonly #burst: number;
  readonly #onRefill: () => void;
  #tokens: number;
  #countedAt = performance.now();
  #cancelTimer: (() => void) | undefined;

  /** `option` names the limit in errors. After `take` has failed, `onRefill` is called when there is a token. */
  constructor(option: string, { perSecond, burst = 1 }: RateLimit, onRefill: () => void) {
    checkCount(`${option}.burst`, burst);
    if (!(perSecond > 0))
      throw new RangeError(`${option}.perSecond must be more than 0, but is ${quote(perSecond)}.`);
    this.#perSecond = perSecond;
    this.#tokens = this.#burst = burst;
    this.#onRefill = onRefill;
  }

  take(): boolean {
    if (this.#perSecond === Infinity) return true;
    const now = performance.now();
    this.#tokens = Math.min(this.#burst, this.#tokens + ((now - this.#countedAt) * this.#perSecond) / 1000);
    this.#countedAt = now;
    if (this.#tokens >= 1) {
      this.#tokens--;
      return true;
    }
    this.#cancelTimer ??= startTimer(Math.ceil(((1 - this.#tokens) * 1000) / this.#perSecond), () => {
      this.#cancelTimer = undefined;
      this.#onRefill();
    });
    return false;
  }

  clear(): void {
    this.#cancelTimer?.();
  }
}
