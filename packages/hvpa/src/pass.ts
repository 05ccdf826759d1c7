import type { KubeClient, Logger } from '@keelson/core';

/** What every step of one reconcile works with. */
export interface Pass {
  /** Always live, never a cache. */
  client: Pick<KubeClient, 'get' | 'list' | 'create' | 'update' | 'updateStatus' | 'patch' | 'delete'>;
  signal: AbortSignal | undefined;
  logger: Logger | undefined;
}
