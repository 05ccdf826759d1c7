import type { KubeClient, Reader } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import { DrainError, type DrainFailure } from '../drain-error.ts';
import type { DrainNodesOptions } from '../fleet/options.ts';
import { checkSwitch, type DrainOptions } from '../options.ts';

/** A plan reads, and with `create` asks whether a replacement would be admitted. With `serverDryRun` it also needs `evict`. */
export type PlanClient = Reader & Partial<Pick<KubeClient, 'create' | 'evict'>>;

export interface PlanDrainOptions extends DrainOptions {
  /** Sends each eviction as a dry run, which shows what webhooks and RBAC would say. It needs permission to evict. */
  serverDryRun?: boolean | undefined;
}

/** The options of `drainNodes`, so that one object serves the plan and the run. */
export interface PlanDrainsOptions extends PlanDrainOptions, Omit<DrainNodesOptions, 'maxUnavailable'> {
  /** How many nodes of a roll are unavailable at once: a number, or a percentage such as `'10%'`. Default 1. */
  maxUnavailable?: number | string | undefined;
  /** The nodes are only drained, and neither rebooted nor removed. Skipped pods then keep running. Default: false. */
  nodesKeepRunning?: boolean | undefined;
}

export function evictorFor(
  client: PlanClient,
  { serverDryRun }: PlanDrainOptions,
): Pick<KubeClient, 'evict'> | undefined {
  checkSwitch('serverDryRun', serverDryRun);
  if (!serverDryRun) return undefined;
  if (typeof client.evict !== 'function')
    throw new TypeError(
      'serverDryRun needs a client with an evict method. Pass the client itself, not a cache.',
    );
  return client as Pick<KubeClient, 'evict'>;
}

/** Past `timeoutMs`, a plan rejects as a drain does. */
export function withPlanDeadline<T>(
  node: string,
  { signal, timeoutMs }: DrainOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const startedAt = new Date();
  const onTimeout = (): never => {
    throw planError(
      node,
      'timeout',
      `planning took more than ${timeoutMs} ms. Nothing was changed.`,
      startedAt,
    );
  };
  return withDeadline({ signal, timeoutMs, onTimeout }, work);
}

export function planError(
  node: string,
  reason: DrainFailure,
  summary: string,
  startedAt: Date = new Date(),
): DrainError {
  return new DrainError(reason, summary, {
    node,
    drained: false,
    nodeDeleted: false,
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    pods: [],
    outages: [],
    rolledBack: false,
    warnings: [],
  });
}
