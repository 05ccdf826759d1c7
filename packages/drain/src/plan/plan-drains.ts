import { getIfExists, mapConcurrently, Nodes } from '@keelson/core';
import { checkClient, shortList } from '@keelson/core/toolkit';
import { checkFleetArguments } from '../fleet/options.ts';
import { checkSwitch } from '../options.ts';
import { ClusterReader } from '../placement/cluster-reader.ts';
import { worstVerdict } from './conclude.ts';
import { makePlan } from './make-plan.ts';
import { evictorFor, type PlanClient, type PlanDrainsOptions, withPlanDeadline } from './plan-options.ts';
import { planTurns } from './plan-turns.ts';
import { planWaves } from './plan-waves.ts';
import type { DrainPlan, FleetPlan } from './plan.ts';

const CONCURRENT_NODES = 10;

/**
 * Says what `drainNodes` would do with these options, and whether the pods would run again. The nodes share
 * capacity and budgets. They are rolled `maxUnavailable` at a time, each coming back, or with `keepCordoned` are
 * retired together. It stores nothing. If it may not list a resource, the results that need it are `unknown`.
 * With a `runId` it plans what is left of that run. It rejects nodes that `drainNodes` would refuse.
 *
 * @example
 * const plan = await planDrains(client, ['worker-1', 'worker-2'], { keepCordoned: true });
 * const atRisk = plan.workloads.filter(({ downtime }) => downtime !== 'none');
 */
export async function planDrains(
  client: PlanClient,
  nodeNames: readonly string[],
  options: PlanDrainsOptions = {},
): Promise<FleetPlan> {
  checkClient(client);
  const { maxUnavailable = 1 } = options;
  checkFleetArguments(nodeNames, { ...options, maxUnavailable });
  checkSwitch('nodesKeepRunning', options.nodesKeepRunning);
  evictorFor(client, options);
  const names = [...new Set(nodeNames)];
  if (names.length === 0) return { verdict: 'ready', nodes: [], skipped: [], workloads: [], warnings: [] };

  return withPlanDeadline(shortList(names), options, async (signal) => {
    const drained = new Set<string | undefined>();
    const lists = new ClusterReader(client, (name) => drained.has(name), signal);
    const named = await mapConcurrently(
      names,
      async (name) => [name, await getIfExists(lists.reader, Nodes, { name }, { signal })] as const,
      { concurrency: CONCURRENT_NODES, signal },
    );
    const { turns, slots, ...run } = await planTurns(client, new Map(named), {
      ...options,
      maxUnavailable,
      signal,
    });
    const nodes = new Map(turns.flatMap(({ name, node, skip }) => (node && !skip ? [[name, node]] : [])));
    for (const name of nodes.keys()) drained.add(name);
    const course = planWaves(turns, slots, options);
    const { planOf, workloads, warnings } = await makePlan({ client, lists, nodes, course, options, signal });

    const plans = turns.flatMap(({ name, skip, blocker }): DrainPlan[] => {
      const plan = planOf(name);
      if (!blocker) return skip ? [] : [plan];
      return [
        {
          ...plan,
          verdict: 'blocked',
          risk: 'blocked',
          blockers: [structuredClone(blocker), ...plan.blockers],
        },
      ];
    });
    return {
      verdict: worstVerdict(plans),
      nodes: plans,
      skipped: turns.flatMap(({ name, skip, blocker }) => (skip && !blocker ? { node: name, ...skip } : [])),
      workloads,
      warnings: [...warnings, ...run.warnings],
    };
  });
}
