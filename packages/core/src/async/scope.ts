import { checkDuration } from '../errors/arguments.ts';
import { createAborter, onAbort } from './on-abort.ts';
import type { Abortable } from './sleep.ts';
import { startTimer } from './timer.ts';

/** A signal for one piece of work. It follows its parent signal and may have a deadline. */
export interface Scope {
  readonly signal: AbortSignal;
  /** True if the deadline is what aborted the signal. */
  readonly timedOut: boolean;
  /** Aborts the signal, stops the timer and lets go of the parent. Call it in `finally`. */
  close(reason?: unknown): void;
}

export interface ScopeOptions extends Abortable {
  /** Aborts the scope with a `TimeoutError` after this long. Default: never. */
  timeoutMs?: number | undefined;
}

// Most scopes end without anyone reading the reason, and a new one would capture a stack each time.
const CLOSED = new DOMException('This operation was aborted', 'AbortError');

/** Like `AbortSignal.any` with `AbortSignal.timeout`, but it can be closed and leaves nothing on the parent. */
export function createScope({ signal, timeoutMs = Infinity }: ScopeOptions = {}): Scope {
  checkDuration('timeoutMs', timeoutMs);
  const controller = createAborter();
  let timedOut = false;
  const expire = (): void => {
    timedOut = !controller.signal.aborted;
    controller.abort(new DOMException(`Timed out after ${timeoutMs} ms`, 'TimeoutError'));
  };
  const cancelTimer = timeoutMs === Infinity ? undefined : startTimer(timeoutMs, expire);
  const unsubscribe = onAbort(signal, () => controller.abort(signal?.reason));
  return {
    signal: controller.signal,
    get timedOut() {
      return timedOut;
    },
    close(reason = CLOSED) {
      cancelTimer?.();
      unsubscribe();
      controller.abort(reason);
    },
  };
}
