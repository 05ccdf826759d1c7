import { FifoSet } from './fifo-set.ts';
import { type RateLimit, TokenBucket } from './token-bucket.ts';

// Keys that have failed this often count as equal.
const MAX_RANK = 16;

/**
 * Lets retries pass no faster than a rate limit. The key that has failed least and the key that has waited longest
 * take turns, so a short fault does not wait behind lasting ones, and those are still retried.
 */
export class Throttle {
  readonly #bucket: TokenBucket;
  readonly #onPass: (key: string) => void;
  readonly #byAge = new FifoSet<string>();
  readonly #byFailures = Array.from({ length: MAX_RANK + 1 }, () => new FifoSet<string>());
  #isTurnOfOldest = false;

  constructor(limit: RateLimit, onPass: (key: string) => void) {
    this.#bucket = new TokenBucket('rateLimit', limit, () => this.#release());
    this.#onPass = onPass;
  }

  add(key: string, failures: number): void {
    this.#byAge.add(key);
    this.#byFailures[Math.min(failures, MAX_RANK)]?.add(key);
    this.#release();
  }

  cancel(key: string): void {
    for (const keys of [this.#byAge, ...this.#byFailures]) keys.delete(key);
  }

  clear(): void {
    for (const part of [this.#bucket, this.#byAge, ...this.#byFailures]) part.clear();
  }

  #release(): void {
    while (this.#byAge.size > 0 && this.#bucket.take()) {
      this.#isTurnOfOldest = !this.#isTurnOfOldest;
      const keys = this.#isTurnOfOldest ? this.#byAge : this.#byFailures.find(({ size }) => size > 0);
      const key = keys?.shift() as string;
      this.cancel(key);
      this.#onPass(key);
    }
  }
}
