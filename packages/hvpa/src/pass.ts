import type { KubeClient, Logger } from '@keelson/core';

/** What every step of one reconcile works with. */
export interface Pass {
  /** Always live, never a cache. */
  client: Pick<KubeClient, 'get' | 'list' | 'create' | 'update' | 'updateStatus' | 'patch' | 'delete'>;
  signal: AbortSignal | undefined;
  logger: Logger | undefined;
  /** The metadata of Hvpas whose status has been written since they were read. A cache may still hand them out. */
  outdated: WeakSet<object>;
}
