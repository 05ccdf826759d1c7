import { Notifier } from '@keelson/core/toolkit';
import { type Call, HandlerMisuse } from './call.ts';
import { countValues } from './json-text.ts';

// A parsed value takes up to 64 bytes, however short its text is, and a handler's work makes several copies.
export const MAX_VALUES = 400_000;
const BUDGET = 600_000;
const TEXT_BYTES_PER_VALUE = 32;
const SMALL_BYTES = 16_384;

/** Keeps what is parsed at one time within a heap of 256 MB. Small requests pass a large one that waits. */
export class HeapBudget {
  readonly #released = new Notifier();
  #used = 0;

  /** Calls `use`, which may parse `json`, once there is room. Rejects if there never can be, or at the deadline. */
  async spend<T>(json: Buffer, call: Call, use: () => T | Promise<T>): Promise<T> {
    // Counting a small body would take longer than its handler.
    const values = json.length < SMALL_BYTES ? json.length / 4 : countValues(json);
    if (values > MAX_VALUES) {
      throw new HandlerMisuse(`The request has ${values} JSON values, and the limit is ${MAX_VALUES}.`);
    }
    const weight = Math.ceil(Math.min(BUDGET, Math.max(values, json.length / TEXT_BYTES_PER_VALUE)));
    const fits = (): boolean => this.#used + weight <= BUDGET;
    while (!fits()) await this.#released.until(fits, call.signal);
    this.#used += weight;
    try {
      return await use();
    } finally {
      this.#used -= weight;
      this.#released.notify();
    }
  }
}
