import { isConflict, isForbidden, isTransient, retry } from '@keelson/core';

/** Retries a write of a simulated component through conflicts and outages, until the signal aborts. */
export function keepTrying<T>(signal: AbortSignal, write: (attempt: number) => Promise<T>): Promise<T> {
  return retry(write, {
    signal,
    backoff: { attempts: Infinity, initialMs: 10, maxMs: 500 },
    // A server that has just restarted answers 403 for a moment.
    shouldRetry: (error) => isConflict(error) || isTransient(error) || isForbidden(error),
  });
}
