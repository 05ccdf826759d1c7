import { setImmediate } from 'node:timers';
import { TimeSlice } from '@keelson/core/toolkit';
import { FifoSet } from '../queue/fifo-set.ts';

const MAX_STARTS_PER_TURN = 256;

/**
 * One time budget for all workers: reconciles that never wait would otherwise starve the watches, the probes and the
 * lease's timers. Each worker starts from a callback of its own, so it has run up to its first real wait before
 * the clock is read for the next.
 */
export class Turns {
  readonly #waiting = new FifoSet<() => void>();
  #isScheduled = false;

  /** Resolves when the caller may start a reconcile. First come, first served. */
  next(): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting.add(resolve);
      if (!this.#isScheduled) this.#schedule();
    });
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
