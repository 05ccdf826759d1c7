import { startTimer } from '@keelson/core/toolkit';

/** At most one timer per key: the one that is due first. */
export class Delays {
  readonly #timers = new Map<string, { dueAt: number; cancel: () => void }>();
  readonly #onDue: (key: string) => void;

  constructor(onDue: (key: string) => void) {
    this.#onDue = onDue;
  }

  schedule(key: string, delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    if (dueAt >= (this.#timers.get(key)?.dueAt ?? Infinity)) return;
    this.cancel(key);
    const cancel = startTimer(delayMs, () => {
      this.#timers.delete(key);
      this.#onDue(key);
    });
    this.#timers.set(key, { dueAt, cancel });
  }

  cancel(key: string): void {
    this.#timers.get(key)?.cancel();
    this.#timers.delete(key);
  }

  clear(): void {
    for (const key of this.#timers.keys()) this.cancel(key);
  }
}
