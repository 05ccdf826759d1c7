import type { V1Pod } from '@kubernetes/client-node';
import { type KubeClient } from '@keelson/core';
import { messageOf, quote } from '@keelson/core/toolkit';
import {
  daemonSetFilter,
  drainLabelFilter,
  localStorageFilter,
  mirrorPodFilter,
  skipDeletedFilter,
  unreplicatedFilter,
} from './built-in.ts';
import { drainRulesFilter, type MachineDrainRule, type RuleSubjects } from './drain-rules.ts';
import { makePodDeleteStatusWithError, type PodDeleteStatus, type PodFilter } from './status.ts';

/** Filters to run after the default chain, or a function from the default chain to the one to use. */
export type Filters = readonly PodFilter[] | ((defaults: PodFilter[]) => readonly PodFilter[]);

export interface ChainOptions extends RuleSubjects {
  skipWaitForDeleteTimeoutSeconds?: number | undefined;
  rules?: readonly MachineDrainRule[] | undefined;
  filters?: Filters | undefined;
}

export function buildChain(client: Pick<KubeClient, 'get'>, options: ChainOptions): readonly PodFilter[] {
  const { filters = [], rules = [], skipWaitForDeleteTimeoutSeconds = 0 } = options;
  const defaults = [
    skipDeletedFilter(skipWaitForDeleteTimeoutSeconds),
    daemonSetFilter(client),
    mirrorPodFilter,
    localStorageFilter,
    unreplicatedFilter,
    drainLabelFilter,
    drainRulesFilter(client, rules, options),
  ];
  const chain: unknown = typeof filters === 'function' ? filters(defaults) : [defaults, filters].flat();
  if (!Array.isArray(chain) || !chain.every((filter) => typeof filter === 'function')) {
    throw new TypeError(
      'filters must be an array of pod filters, or a function that returns such an array. Wrap a single filter in an array.',
    );
  }
  return chain;
}

/** Skip, wait and error end the chain. Until then warnings add up, and the last order that was set holds. */
export async function runChain(
  chain: readonly PodFilter[],
  pod: V1Pod,
  context: Parameters<PodFilter>[1],
): Promise<PodDeleteStatus> {
  const warnings: string[] = [];
  let drainOrder: number | undefined;
  for (const filter of chain) {
    let status: PodDeleteStatus;
    try {
      status = await filter(pod, context);
    } catch (error) {
      context.signal?.throwIfAborted();
      return makePodDeleteStatusWithError(`a filter failed: ${messageOf(error)}`);
    }
    if (
      !['Drain', 'Skip', 'WaitCompleted'].includes(status?.drainBehavior) ||
      !Number.isFinite(status.drainOrder ?? 0)
    ) {
      return makePodDeleteStatusWithError(
        `a filter returned ${quote(status)}; use a makePodDeleteStatus function`,
      );
    }
    if (status.drainBehavior !== 'Drain' || status.reason === 'Error') return status;
    if (status.reason === 'Warning' && status.message) warnings.push(status.message);
    drainOrder = status.drainOrder ?? drainOrder;
  }
  return {
    drainBehavior: 'Drain',
    ...(drainOrder !== undefined && { drainOrder }),
    ...(warnings.length > 0 ? { reason: 'Warning', message: warnings.join(', ') } : { reason: 'Okay' }),
  };
}
