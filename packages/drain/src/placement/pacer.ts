import { TimeSlice } from '@keelson/core/toolkit';

/** Lets timers, watches and the signal in during one long computation, however many loops it has. */
export class Pacer {
  readonly #slice = new TimeSlice();
  readonly #signal: AbortSignal | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  async pauseIfDue(): Promise<void> {
    if (this.#slice.isOver) await this.#slice.pause();
    this.#signal?.throwIfAborted();
  }

  async each<T>(items: Iterable<T>, visit: (item: T) => unknown): Promise<void> {
    for (const item of items) {
      visit(item);
      if (this.#slice.isOver) await this.pauseIfDue();
    }
  }

  async map<T, Result>(items: Iterable<T>, convert: (item: T) => Result): Promise<Result[]> {
    const results: Result[] = [];
    await this.each(items, (item) => results.push(convert(item)));
    return results;
  }
}
