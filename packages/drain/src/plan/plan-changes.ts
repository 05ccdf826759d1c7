import type { V1Pod } from '@kubernetes/client-node';
import type { Reader } from '@keelson/core';
import type { DrainOptions } from '../options.ts';
import type { NoSurge } from '../surge/decide.ts';

export interface PlanContext {
  client: Reader;
  options: DrainOptions;
  signal: AbortSignal;
  /** Whether that node is drained at the same time. True for the planned node itself. */
  isDraining: (nodeName: string | undefined) => boolean;
}

/** Pure functions over what a plan has read. Each is called for every pod that would be evicted. */
export interface FeaturePlan {
  beforeBudgets?: (pod: V1Pod) => PlanChange | undefined;
  afterBudgets?: (pod: V1Pod, isBlocked: boolean) => PlanChange | undefined;
}

export interface PlanChange {
  /** Takes the place of the pod's eviction, and of whatever blocked that. */
  instead?: { action: 'surge' | 'delete'; verdict: 'ready' | 'slow'; message: string };
  noSurge?: NoSurge;
  warning?: string;
}

export function planDeadline({ deleteAfterMs }: DrainOptions): FeaturePlan {
  if (deleteAfterMs === undefined) return {};
  const instead = {
    action: 'delete',
    verdict: deleteAfterMs > 0 ? 'slow' : 'ready',
    message: `it is deleted${deleteAfterMs > 0 ? ' at the deadline' : ''}, bypassing budgets and eviction webhooks`,
  } as const;
  return { afterBudgets: (_pod, isBlocked) => (isBlocked || deleteAfterMs === 0 ? { instead } : undefined) };
}
