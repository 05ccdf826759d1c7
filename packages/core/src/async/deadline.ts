import { createScope, type ScopeOptions } from './scope.ts';

export interface DeadlineOptions<Fallback> extends ScopeOptions {
  /** Decides what running out of time means: return a result, or throw. Default: a `TimeoutError`. */
  onTimeout?: (() => Fallback | Promise<Fallback>) | undefined;
}

/**
 * Runs `work` with a signal that aborts at the deadline, with the caller's signal, and when `work` settles.
 * It waits for `work` to stop, and a result that arrives late still counts.
 */
export async function withDeadline<T, Fallback = never>(
  { onTimeout, signal, timeoutMs }: DeadlineOptions<Fallback>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | Fallback> {
  const scope = createScope({ signal, timeoutMs });
  try {
    scope.signal.throwIfAborted();
    return await work(scope.signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (!scope.timedOut) throw error;
    if (!onTimeout) throw scope.signal.reason;
    return await onTimeout();
  } finally {
    scope.close();
  }
}
