import {
  type Abortable,
  isConflict,
  isForbidden,
  isTransient,
  isUnauthorized,
  retry,
  type RetryOptions,
} from '@keelson/core';

// A server that has just started refuses even an authorised user for a moment.
const REFUSAL_GRACE_MS = 5000;

/** Tells, for one run of failures, whether to keep trying. */
export function createPatience(): (error: unknown) => boolean {
  let refusedSince: number | undefined;
  return (error) => {
    if (isForbidden(error) || isUnauthorized(error)) {
      refusedSince ??= performance.now();
      return performance.now() - refusedSince < REFUSAL_GRACE_MS;
    }
    refusedSince = undefined;
    return isTransient(error) || isConflict(error);
  };
}

/** Repeats an idempotent step through conflicts and an API server restart, until the signal aborts. */
export function persist<T>(
  step: (attempt: number) => Promise<T>,
  options: Abortable & Pick<RetryOptions, 'onRetry'>,
): Promise<T> {
  return retry(step, { ...options, backoff: { attempts: Infinity }, shouldRetry: createPatience() });
}
