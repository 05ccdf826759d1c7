import { type Abortable, type Backoff, createScope, messageOf, retry } from '@keelson/core';
import { WaitTimeoutError } from './wait-timeout-error.ts';

interface RetryWithinOptions extends Abortable {
  /** Completes "Timed out ...", such as `waiting for the kubelet`. */
  activity: string;
  timeoutMs: number;
  backoff: Backoff | undefined;
  shouldRetry: (error: unknown) => boolean;
}

/** Core's `retry` until a deadline, which then reports the last failure instead of hiding it. */
export async function retryWithin<T>(
  operation: (signal: AbortSignal) => Promise<T>,
  { activity, timeoutMs, backoff, shouldRetry, signal }: RetryWithinOptions,
): Promise<T> {
  const scope = createScope({ signal, timeoutMs });
  let cause: unknown;
  try {
    return await retry(() => operation(scope.signal), {
      signal: scope.signal,
      backoff: { ...backoff, attempts: backoff?.attempts ?? Infinity },
      shouldRetry,
      onRetry: ({ error }) => void (cause = error),
    });
  } catch (error) {
    if (!scope.timedOut) throw error;
    const detail = cause === undefined ? 'The first try did not finish.' : `Last error: ${messageOf(cause)}`;
    throw new WaitTimeoutError(`Timed out after ${timeoutMs} ms ${activity}. ${detail}`, { cause });
  } finally {
    scope.close();
  }
}
