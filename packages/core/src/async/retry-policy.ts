import {
  isBadReply,
  isConflict,
  isExpired,
  isForbidden,
  isTransient,
  isUnauthorized,
} from '../errors/predicates.ts';
import { retry, type RetryOptions } from './retry.ts';

const STARTUP_GRACE_MS = 5000;

export interface RetryPolicyOptions {
  /** The errors that a starting server may give. Default: 401 and 403. Add 404 to wait for a new CRD. */
  isStartupError?: ((error: unknown) => boolean) | undefined;
  /** Treats those errors as permanent until an outage has been seen, for callers that should fail fast. */
  afterOutageOnly?: boolean | undefined;
}

/**
 * Tells a retryable failure from a permanent one. An API server that is starting rejects even authorised
 * users for a moment, so such an error is permanent only once it has lasted for 5 s. So is a malformed reply.
 */
export class RetryPolicy {
  readonly #options: RetryPolicyOptions;
  #rejectedSince: number | undefined;
  #sawOutage = false;

  constructor(options: RetryPolicyOptions = {}) {
    this.#options = options;
  }

  readonly shouldRetry = (error: unknown): boolean => {
    if (isTransient(error) || isConflict(error) || isExpired(error)) {
      this.#sawOutage ||= isTransient(error);
      this.reset();
      return true;
    }
    const { isStartupError = isAccessDenied, afterOutageOnly } = this.#options;
    const mayBeStarting = isStartupError(error) && (this.#sawOutage || !afterOutageOnly);
    if (!mayBeStarting && !isBadReply(error)) return false;
    this.#rejectedSince ??= performance.now();
    return performance.now() - this.#rejectedSince < STARTUP_GRACE_MS;
  };

  /** Call it after a success, so that the next failure gets the whole grace period. */
  reset(): void {
    this.#rejectedSince = undefined;
  }
}

/** Retries an idempotent step through conflicts and API server restarts, until the signal aborts. */
export function retryThroughOutage<T>(
  step: (attempt: number) => Promise<T>,
  options: Omit<RetryOptions, 'shouldRetry'> & RetryPolicyOptions,
): Promise<T> {
  const backoff = { ...options.backoff, attempts: options.backoff?.attempts ?? Infinity };
  return retry(step, { ...options, backoff, shouldRetry: new RetryPolicy(options).shouldRetry });
}

function isAccessDenied(error: unknown): boolean {
  return isForbidden(error) || isUnauthorized(error);
}
