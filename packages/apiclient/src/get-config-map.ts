import { type Abortable, ConfigMaps, type KubeClient, retry } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import type { V1ConfigMap } from '@kubernetes/client-node';

const TRY_FOR_MS = 350;
const EVERY_50_MS = { attempts: Infinity, initialMs: 50, factor: 1, jitter: 0 };

/**
 * Reads a ConfigMap, for callers that have a default to fall back on. It tries every 50 ms for 350 ms, lets a
 * running request finish, and rejects with the last error.
 */
export async function getConfigMapWithShortRetry(
  client: Pick<KubeClient, 'get'>,
  namespace: string,
  name: string,
  { signal }: Abortable = {},
): Promise<V1ConfigMap> {
  let lastError: unknown;
  const read = (): Promise<V1ConfigMap> =>
    client.get(ConfigMaps, { namespace, name }, { signal, maxRetries: 0 }).catch((error: unknown) => {
      lastError = error;
      throw error;
    });
  // The deadline ends the pauses, but is not handed to the requests.
  return withDeadline(
    { signal, timeoutMs: TRY_FOR_MS, onTimeout: () => Promise.reject(lastError) },
    (pauses) =>
      retry(read, {
        signal: pauses,
        backoff: EVERY_50_MS,
        shouldRetry: (error) => !(error instanceof TypeError),
      }),
  );
}
