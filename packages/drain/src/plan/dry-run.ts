import type { V1Pod } from '@kubernetes/client-node';
import { asKubeError, isConflict, isTransient, type KubeClient, mapConcurrently } from '@keelson/core';
import { evictOnce } from '../evict/evict-once.ts';
import { DEFAULTS, type DrainOptions } from '../options.ts';

/** Why the server rejected a dry-run eviction. */
export interface DryRunRefusal {
  cause: 'budget' | 'retryable' | 'permanent';
  message: string;
}

/** Asks the server about each eviction, so that admission webhooks and RBAC check it. Nothing is stored. */
export async function dryRunEvictions(
  client: Pick<KubeClient, 'evict'>,
  pods: readonly V1Pod[],
  { gracePeriodSeconds, concurrency = DEFAULTS.concurrency }: DrainOptions,
  signal: AbortSignal,
): Promise<Map<V1Pod, DryRunRefusal>> {
  const dry: typeof client = {
    evict: (key, options) => client.evict(key, { ...options, dryRun: true, signal }),
  };
  const refusals = new Map<V1Pod, DryRunRefusal>();
  const ask = async (pod: V1Pod): Promise<void> => {
    const answer = await evictOnce(dry, pod, { gracePeriodSeconds, signal });
    if (answer.kind === 'budget') refusals.set(pod, { cause: 'budget', message: answer.message });
    if (answer.kind !== 'error') return;
    const { error, message } = answer;
    // A network error says nothing about the pod.
    if (!asKubeError(error)) throw error;
    refusals.set(pod, {
      cause: isTransient(error) || isConflict(error) ? 'retryable' : 'permanent',
      message,
    });
  };
  await mapConcurrently(pods, ask, { concurrency, signal });
  return refusals;
}
