import { setImmediate } from 'node:timers/promises';

// How long our own work may hold the event loop before watches, probes and a lease's timers get a turn.
const SLICE_MS = 10;

/** Splits long synchronous work over several turns of the event loop. */
export class TimeSlice {
  #startedAt = performance.now();
  #pause: Promise<void> | undefined;

  get isOver(): boolean {
    return performance.now() - this.#startedAt > SLICE_MS;
  }

  /** Tasks that pause together share the next slice. */
  pause(): Promise<void> {
    return (this.#pause ??= setImmediate().then(() => {
      this.#pause = undefined;
      this.#startedAt = performance.now();
    }));
  }
}

/** A `for` loop that yields to the event loop whenever its time slice is over. */
export async function forEachInSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  const slice = new TimeSlice();
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % 32 === 0 && slice.isOver) await slice.pause();
  }
}
