import { createClient, type KubeClient, retry } from '@keelson/core';
import { quote, withDeadline } from '@keelson/core/toolkit';
import { timedOut } from '../wait-timeout-error.ts';

interface Deadline {
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

const BACKOFF = { attempts: Infinity, initialMs: 50, maxMs: 500, jitter: 0 };
const PROBE_TIMEOUT_MS = 5000;

/** Polls `/healthz` until it says `ok`. Every failure is retried, since a component that is starting even gives 403. */
export function waitUntilHealthy(
  client: Pick<KubeClient, 'request'>,
  subject: string,
  deadline: Deadline,
): Promise<void> {
  async function probe(signal: AbortSignal): Promise<void> {
    const call = { signal, maxRetries: 0, timeoutMs: PROBE_TIMEOUT_MS };
    const { text } = await client.request({ method: 'GET', path: '/healthz', ...call });
    if (text.trim() !== 'ok') throw new Error(`/healthz answered ${quote(text)} instead of "ok".`);
  }
  let lastError: unknown;
  function onTimeout(): never {
    throw timedOut(`waiting for ${subject}`, deadline.timeoutMs, lastError);
  }
  return withDeadline({ ...deadline, onTimeout }, (signal) =>
    retry(() => probe(signal), {
      signal,
      backoff: BACKOFF,
      shouldRetry: () => true,
      onRetry: ({ error }) => void (lastError = error),
    }),
  );
}

/** Components sign their own certificates, so none is checked, and for that reason no credentials are sent. */
export async function waitUntilHealthyAt(origin: string, name: string, deadline: Deadline): Promise<void> {
  const anonymous = createClient({
    getCurrentCluster: () => ({ server: origin }),
    applyToHTTPSOptions: async (options) => void (options.rejectUnauthorized = false),
  });
  try {
    await waitUntilHealthy(anonymous, `${name} at ${origin}/healthz`, deadline);
  } finally {
    anonymous.close();
  }
}
