import pRetry from 'p-retry';
import { ConnectionError } from '../errors/connection-error.ts';
import { asKubeError } from '../errors/kube-error.ts';
import { isConflict, isTransient } from '../errors/predicates.ts';
import { type Backoff, backoffDelay, checkBackoff, DEFAULT_ATTEMPTS } from './backoff.ts';
import { notify } from './notify.ts';
import { type Abortable, sleep } from './sleep.ts';

export interface RetryOptions extends Abortable {
  backoff?: Backoff | undefined;
  /** Decides whether an error is worth another try. */
  shouldRetry?: ((error: unknown) => boolean) | undefined;
  /** Called before each pause. What it throws is ignored. */
  onRetry?: ((retry: { error: unknown; attempt: number; delayMs: number }) => void) | undefined;
}

/**
 * Calls `operation` until it succeeds, pausing as `backoff` says and never less than a server's `Retry-After`.
 * It rejects with the last error, untouched. By default it tries again after anything but a `TypeError`,
 * a `RangeError` or a permanent API error (such as 400, 403, 404 or 422).
 * An attempt that succeeds counts, even if the signal aborted while it ran.
 *
 * @example
 * await retry(() => client.patch(Nodes, key, { type: 'merge', body: { metadata: { labels } } }), { signal });
 */
export async function retry<T>(
  operation: (attempt: number) => T | Promise<T>,
  { signal, backoff = {}, shouldRetry = isRetryable, onRetry }: RetryOptions = {},
): Promise<T> {
  checkBackoff(backoff);
  const attempts = backoff.attempts ?? DEFAULT_ATTEMPTS;
  // p-retry rewrites or refuses some errors, so ours travel past it as values or as a cause.
  const outcome = await pRetry(
    async (attempt): Promise<{ value: T } | { error: unknown }> => {
      try {
        signal?.throwIfAborted();
        return { value: await operation(attempt) };
      } catch (error) {
        if (signal?.aborted) return { error: signal.reason };
        if (attempt >= attempts) return { error };
        throw new Error('The attempt failed', { cause: error });
      }
    },
    {
      retries: attempts - 1,
      minTimeout: 0,
      factor: 1,
      async onFailedAttempt({ error: { cause: error }, attemptNumber: attempt }) {
        if (!shouldRetry(error)) throw error;
        const delayMs = Math.max(backoffDelay(attempt, backoff), asKubeError(error)?.retryAfterMs ?? 0);
        notify(onRetry, { error, attempt, delayMs });
        await sleep(delayMs, { signal });
      },
    },
  );
  if ('error' in outcome) throw outcome.error;
  return outcome.value;
}

/** Retries a read-modify-write while another writer gets there first. `operation` must read anew each time. */
export function retryOnConflict<T>(
  operation: (attempt: number) => T | Promise<T>,
  options: Omit<RetryOptions, 'shouldRetry'> = {},
): Promise<T> {
  return retry(operation, { ...options, shouldRetry: isConflict });
}

function isRetryable(error: unknown): boolean {
  if (isTransient(error) || isConflict(error)) return true;
  if (asKubeError(error) || error instanceof ConnectionError) return false;
  return !(error instanceof TypeError || error instanceof RangeError);
}
