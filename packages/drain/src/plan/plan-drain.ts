import { getIfExists, Nodes } from '@keelson/core';
import { checkClient } from '@keelson/core/toolkit';
import { checkDrainOptions, checkNodeName, describeMissingNode } from '../options.ts';
import { ClusterReader } from '../placement/cluster-reader.ts';
import { makePlan } from './make-plan.ts';
import {
  evictorFor,
  type PlanClient,
  type PlanDrainOptions,
  planError,
  withPlanDeadline,
} from './plan-options.ts';
import { planWaves } from './plan-waves.ts';
import type { DrainPlan, FleetPlan } from './plan.ts';

/**
 * Says what `drainNode` would do with these options: whether it could finish, where the replacements would run, and
 * which workloads would go down. It stores nothing. It rejects with a `DrainError` if the node does not exist, or
 * after `timeoutMs`.
 *
 * @example
 * const { verdict, blockers, workloads } = await planDrain(client, 'worker-1');
 */
export async function planDrain(
  client: PlanClient,
  name: string,
  options: PlanDrainOptions = {},
): Promise<DrainPlan & Pick<FleetPlan, 'workloads' | 'warnings'>> {
  checkClient(client);
  checkNodeName(name);
  checkDrainOptions(options);
  evictorFor(client, options);
  return withPlanDeadline(name, options, async (signal) => {
    const node = await getIfExists(client, Nodes, { name }, { signal });
    if (!node && !options.ignoreMissing) throw planError(name, 'not-found', describeMissingNode(name));
    const asFleet = { ...options, keepCordoned: true, nodesKeepRunning: true };
    const { planOf, ...rest } = await makePlan({
      client,
      lists: new ClusterReader(client, (other) => other === name, signal),
      nodes: new Map(node && [[name, node]]),
      course: planWaves([{ name, node, skip: undefined, isResumed: false }], 1, asFleet),
      options: asFleet,
      signal,
    });
    return { ...planOf(name), nodeDeleted: !node, ...rest };
  });
}
