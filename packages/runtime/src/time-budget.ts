import { setImmediate } from 'node:timers';
import { TimeSlice } from '@keelson/core/toolkit';
import { FifoSet } from './queue/fifo-set.ts';

const MAX_STARTS_PER_TURN = 256;
const budgets = new WeakMap<object, TimeBudget>();

/** The budget shared by everything that works on this cache or informer. */
export function timeBudgetOf(owner: object): TimeBudget {
  const budget = budgets.get(owner) ?? new TimeBudget();
  budgets.set(owner, budget);
  return budget;
}

/**
 * Limits how long all workers together hold one turn of the event loop. Without it, reconciles that do no I/O would
 * starve the watches, the probes and the lease renewal. Each worker resumes from its own callback, so it has run up
 * to its next real wait before the clock is read for the next worker.
 */
export class TimeBudget {
  readonly #waiting = new FifoSet<() => void>();
  #isScheduled = false;

  /** Resolves when the caller may run. First come, first served. */
  next(): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting.add(resolve);
      if (!this.#isScheduled) this.#schedule();
    });
  }

  /** Like `forEachInSlices`, but concurrent loops take turns instead of each running a slice in every turn. */
  async forEach<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
    let slice = new TimeSlice();
    let count = 0;
    for (const item of items) {
      visit(item);
      if (++count % 32 !== 0 || !slice.isOver) continue;
      await this.next();
      slice = new TimeSlice();
    }
  }

  #schedule(): void {
    const starts = Math.min(this.#waiting.size, MAX_STARTS_PER_TURN);
    this.#isScheduled = starts > 0;
    let slice: TimeSlice | undefined;
    for (let index = 1; index <= starts; index++) {
      setImmediate(() => {
        slice ??= new TimeSlice();
        if (index === 1 || !slice.isOver) this.#waiting.shift()?.();
        if (index === starts) this.#schedule();
      });
    }
  }
}
