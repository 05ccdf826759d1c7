import { type Abortable, asKubeError, ConnectionError, retry } from '@keelson/core';
import { messageOf, withDeadline } from '@keelson/core/toolkit';

const TIMEOUT_MS = 120_000;
const NOT_YET = new Error('Not yet');

/** Polls until `check` is true. API and connection errors are retried, because a starting server causes both. */
export async function waitUntil(
  what: string,
  { signal }: Abortable,
  check: (signal: AbortSignal) => Promise<boolean>,
): Promise<void> {
  let lastError: unknown;
  const onTimeout = (): never => {
    const detail = lastError ? ` Last error: ${messageOf(lastError)}` : '';
    throw new Error(`Timed out after ${TIMEOUT_MS / 1000} s waiting for ${what}.${detail}`, {
      cause: lastError,
    });
  };
  await withDeadline({ signal, timeoutMs: TIMEOUT_MS, onTimeout }, (deadline) =>
    retry(
      async () => {
        if (!(await check(deadline))) throw NOT_YET;
      },
      {
        signal: deadline,
        backoff: { attempts: Infinity, initialMs: 10, maxMs: 100, jitter: 0 },
        shouldRetry: (error) => error === NOT_YET || error instanceof ConnectionError || !!asKubeError(error),
        onRetry: ({ error }) => (lastError = error === NOT_YET ? undefined : error),
      },
    ),
  );
}
