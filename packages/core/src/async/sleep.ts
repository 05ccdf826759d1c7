import { onAbort } from './on-abort.ts';
import { startTimer } from './timer.ts';

/** The option that every call which waits or reaches the cluster accepts. */
export interface Abortable {
  /** Ends the call, which then rejects with `signal.reason`. */
  signal?: AbortSignal | undefined;
}

/** Waits for `delayMs`, or rejects with `signal.reason`. It runs on the global timers, so fake ones drive it. */
export function sleep(delayMs: number, { signal }: Abortable = {}): Promise<void> {
  return new Promise((resolve, reject) => {
    const cancel = startTimer(delayMs, () => {
      unsubscribe();
      resolve();
    });
    const unsubscribe = onAbort(signal, () => {
      cancel();
      reject(signal?.reason);
    });
  });
}

/** Stops waiting for `promise` when `signal` aborts. For work that cannot be cancelled, or that others share. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const unsubscribe = onAbort(signal, () => reject(signal.reason));
    promise.then(resolve, reject).finally(unsubscribe);
  });
}
