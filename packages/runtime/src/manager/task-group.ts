import { createScope, onAbort, type Scope, startTimer } from '@keelson/core/toolkit';
import { whenAborted } from '../when-aborted.ts';

/** Something that runs until it is told to stop, as informers and controllers do. */
export interface Runnable {
  /** `signal` asks it to finish what it is doing and resolve. `cancel` tells it to stop at once. */
  run(options: { signal: AbortSignal; cancel: AbortSignal }): Promise<unknown>;
}

const TIME_TO_UNWIND_MS = 2000;

/** Runs things side by side and stops them together: first by asking, then by aborting, then by giving up. */
export class TaskGroup {
  readonly #gracePeriodMs: number;
  readonly #stop: Scope;
  readonly #cancel: Scope;
  readonly #running = new Set<{ name: string; ended: Promise<unknown> }>();
  readonly #errors: unknown[] = [];
  #cancelGraceTimer: (() => void) | undefined;

  constructor(options: { signal: AbortSignal; cancel: AbortSignal | undefined; gracePeriodMs: number }) {
    this.#gracePeriodMs = options.gracePeriodMs;
    this.#stop = createScope({ signal: options.signal });
    this.#cancel = createScope({ signal: options.cancel });
  }

  start(name: string, runnable: Runnable): void {
    const { signal } = this.#stop;
    if (signal.aborted) return;
    const run = async (): Promise<unknown> => runnable.run({ signal, cancel: this.#cancel.signal });
    const ended = run()
      .catch((error: unknown) => {
        if (signal.aborted && (error === signal.reason || error === this.#cancel.signal.reason)) return;
        this.#errors.push(error);
        this.#stop.close(error);
      })
      .finally(() => this.#running.delete(task));
    const task = { name, ended };
    this.#running.add(task);
  }

  /** The grace period begins when the group is stopped, unless this is called sooner. */
  startGracePeriod(): void {
    this.#cancelGraceTimer ??= startTimer(this.#gracePeriodMs, () =>
      this.#cancel.close(
        new Error(`The manager is stopping, and its grace period of ${this.#gracePeriodMs} ms has expired.`),
      ),
    );
  }

  /** Settles when the group has been stopped, by its signal or by a failure, and everything in it has ended. */
  async ended(): Promise<void> {
    await whenAborted(this.#stop.signal);
    this.startGracePeriod();
    const cleanUps = [() => this.#cancelGraceTimer?.()];
    const abandoned = new Promise<void>((resolve) => {
      cleanUps.push(
        onAbort(this.#cancel.signal, () => cleanUps.push(startTimer(TIME_TO_UNWIND_MS, resolve))),
      );
    });
    await Promise.race([Promise.all([...this.#running].map(({ ended }) => ended)), abandoned]);
    for (const cleanUp of cleanUps) cleanUp();
    this.#cancel.close();
    if (this.#errors.length > 0) throw this.#errors[0];
    if (this.#running.size > 0) {
      const names = [...this.#running].map(({ name }) => name).join(', ');
      throw new Error(
        `Still running after being aborted: ${names}. Pass the signal to everything that waits.`,
      );
    }
  }
}
