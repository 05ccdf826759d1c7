import { onAbort } from './on-abort.ts';

/** Lets code wait for a condition on state that others change. */
export class Notifier {
  readonly #checks = new Set<() => void>();

  readonly notify = (): void => {
    for (const check of this.#checks) check();
  };

  /** Checks now and after each `notify`. Rejects with what `condition` throws, or with `signal.reason`. */
  until(condition: () => boolean, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const settle = (finish: () => void): void => {
        this.#checks.delete(check);
        unsubscribe();
        finish();
      };
      const check = (): void => {
        try {
          if (condition()) settle(resolve);
        } catch (error) {
          settle(() => reject(error));
        }
      };
      const unsubscribe = onAbort(signal, () => settle(() => reject(signal?.reason)));
      this.#checks.add(check);
      check();
    });
  }
}
