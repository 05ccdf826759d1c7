import { retryThroughOutage } from '@keelson/core/toolkit';

/** Retries a write of a simulated component through conflicts and outages, with pauses short enough for a test. */
export function keepTrying<T>(signal: AbortSignal, write: (attempt: number) => Promise<T>): Promise<T> {
  return retryThroughOutage(write, { signal, backoff: { initialMs: 10, maxMs: 500 } });
}
