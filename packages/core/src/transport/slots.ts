import { onAbort } from '../async/on-abort.ts';

interface Waiter {
  previous: Waiter;
  next: Waiter;
  admit(): void;
}

/**
 * Lets a fixed number of requests run, and queues the others in order. Node's agent has such a queue too, but it
 * keeps a cancelled request, body and all, until a connection is free.
 */
export class Slots {
  #free: number;
  // The head of a ring, so that a waiter leaves in constant time from any position.
  readonly #queue = {} as Waiter;

  constructor(count: number) {
    this.#free = count;
    this.#queue.previous = this.#queue.next = this.#queue;
  }

  /** Returns nothing if a slot is free. After a successful take, call `release` once. */
  take(signal: AbortSignal): Promise<void> | undefined {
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

  release(): void {
    if (this.#queue.next === this.#queue) this.#free++;
    else this.#queue.next.admit();
  }
}
