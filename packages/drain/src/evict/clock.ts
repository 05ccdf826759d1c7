import { startTimer } from '@keelson/core/toolkit';

const MAX_OVERTIME_MS = 60_000;

/** Ends a drain at its timeout, and a step when its time is up. */
export class Clock {
  readonly #startedAt = performance.now();
  readonly #stepMs: number;
  readonly #timeoutMs: number;
  readonly #onEnd: (elapsedMs: number) => void;
  #cancel: (() => void) | undefined;
  #overtimeMs = 0;
  #reads = 0;
  #readingSince = 0;
  #isStopped = false;

  constructor(timeoutMs: number | undefined, stepMs: number | undefined, onEnd: (elapsedMs: number) => void) {
    this.#timeoutMs = timeoutMs ?? Infinity;
    this.#stepMs = stepMs ?? Infinity;
    this.#onEnd = onEnd;
    this.#arm();
  }

  /** A step does not count this time. Reading a large cluster can outlast it, and no step would then get further. */
  async without<T>(reading: Promise<T>): Promise<T> {
    if (this.#reads++ === 0) this.#readingSince = performance.now();
    this.#arm();
    try {
      return await reading;
    } finally {
      if (--this.#reads === 0) this.#overtimeMs += performance.now() - this.#readingSince;
      this.#arm();
    }
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancel?.();
  }

  #arm(): void {
    this.#cancel?.();
    const overtimeMs = Math.min(this.#reads > 0 ? Infinity : this.#overtimeMs, MAX_OVERTIME_MS);
    const limitMs = Math.min(this.#timeoutMs, this.#stepMs + overtimeMs);
    if (limitMs === Infinity || this.#isStopped) return;
    const remainingMs = Math.max(0, this.#startedAt + limitMs - performance.now());
    this.#cancel = startTimer(remainingMs, () => this.#onEnd(limitMs));
  }
}
