import { onAbort } from './on-abort.ts';

interface Waiter {
  previous: Waiter;
  next: Waiter;
  admit(): void;
}

/** Lets a fixed number of jobs run, and queues the others in order. A cancelled job leaves the queue at once. */
export class Semaphore {
  #free: number;
  // The head of a ring, so that a waiter leaves in constant time from any position.
  readonly #queue = {} as Waiter;

  constructor(count: number) {
    this.#free = count;
    this.#queue.previous = this.#queue.next = this.#queue;
  }

  /** The signal ends only the wait for a slot. With a slot free, the job starts synchronously. */
  async run<T>(job: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const turn = this.#take(signal);
    if (turn) await turn;
    try {
      signal.throwIfAborted();
      return await job();
    } finally {
      this.#release();
    }
  }

  #take(signal: AbortSignal): Promise<void> | undefined {
    signal.throwIfAborted();
    if (this.#free > 0) {
      this.#free--;
      return undefined;
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        waiter.previous.next = waiter.next;
        waiter.next.previous = waiter.previous;
        unsubscribe();
      };
      const admit = (): void => {
        leave();
        resolve();
      };
      const waiter: Waiter = { previous: this.#queue.previous, next: this.#queue, admit };
      waiter.previous.next = waiter.next.previous = waiter;
      const unsubscribe = onAbort(signal, () => {
        leave();
        reject(signal.reason);
      });
    });
  }

  #release(): void {
    if (this.#queue.next === this.#queue) this.#free++;
    else this.#queue.next.admit();
  }
}
