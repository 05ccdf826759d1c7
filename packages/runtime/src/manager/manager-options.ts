import type { KubeClient } from '@keelson/core';
import { checkDuration } from '@keelson/core/toolkit';
import type { InformerCacheOptions } from '../cache/informer-cache.ts';
import type { LeaderElectionOptions } from '../election/leader-elector.ts';
import { checkListenOptions, type ListenOptions } from './endpoints.ts';

export interface ManagerOptions extends InformerCacheOptions {
  client: KubeClient;
  /** Reconciles only while it holds this Lease. Renewals never queue behind other requests. */
  leaderElection?: LeaderElectionOptions | undefined;
  /** Serves `/metrics`. Default: no listener. */
  metrics?: ListenOptions | undefined;
  /** Serves `/healthz` and `/readyz`. Default: no listener. */
  health?: ListenOptions | undefined;
  /** How long running reconciles may continue after a stop. Default 20,000, to fit a pod's 30 s. */
  gracePeriodMs?: number | undefined;
  /** How long the caches may take to load. Default 120,000. */
  syncTimeoutMs?: number | undefined;
}

export const GRACE_PERIOD_MS = 20_000;

export function checkManagerOptions(options: ManagerOptions): void {
  const { client } = options;
  if (typeof client?.watch !== 'function') {
    throw new TypeError('A manager needs a client: pass { client: createClient(kubeConfig) }.');
  }
  if (typeof client.observe !== 'function') {
    throw new TypeError(
      "The client has no observe method, so the manager's cache would not show its writes. A wrapper must pass it on, as { ...client } does.",
    );
  }
  checkDuration('gracePeriodMs', options.gracePeriodMs);
  checkDuration('syncTimeoutMs', options.syncTimeoutMs);
  checkListenOptions('metrics', options.metrics);
  checkListenOptions('health', options.health);
}
