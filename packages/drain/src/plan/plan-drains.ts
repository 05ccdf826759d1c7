import type { V1Node } from '@kubernetes/client-node';
import { getIfExists, mapConcurrently, Nodes, PodDisruptionBudgets } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import { checkFleetArguments } from '../fleet/options.ts';
import { checkSwitch } from '../options.ts';
import { ClusterReader, rbacName } from '../placement/cluster-reader.ts';
import { concludePlan, decideWaits, draftPlan, worstVerdict } from './decide-plan.ts';
import { type Draft, slowDown } from './entry.ts';
import { evictorFor, type PlanClient, type PlanDrainsOptions, withPlanDeadline } from './plan-options.ts';
import { planPlacement } from './plan-placement.ts';
import { planTurns } from './plan-turns.ts';
import { planWaves } from './plan-waves.ts';
import { planWorkloads } from './plan-workloads.ts';
import type { DrainPlan, FleetPlan } from './plan.ts';
import { readCluster } from '../placement/read-cluster.ts';
import { readSnapshot } from './read-snapshot.ts';
import { markStayers } from './staying-pods.ts';

const CONCURRENT_NODES = 10;

/**
 * Says what `drainNodes` would do with these options, and whether the pods would run again. The nodes share
 * capacity and budgets. They are rolled `maxUnavailable` at a time, each coming back, or with `keepCordoned` are
 * retired together. It writes nothing. If it may not list a resource, the results that need it are `unknown`.
 * With a `runId` it plans what is left of that run. It rejects nodes that `drainNodes` would refuse.
 *
 * @example
 * const plan = await planDrains(client, ['worker-1', 'worker-2'], { keepCordoned: true });
 * const atRisk = plan.workloads.filter(({ outage, stranded }) => outage || stranded > 0);
 */
export async function planDrains(
  client: PlanClient,
  nodeNames: readonly string[],
  options: PlanDrainsOptions = {},
): Promise<FleetPlan> {
  const { maxUnavailable = 1 } = options;
  checkFleetArguments(nodeNames, { ...options, maxUnavailable });
  checkSwitch('nodesKeepRunning', options.nodesKeepRunning);
  const evictor = evictorFor(client, options);
  const names = [...new Set(nodeNames)];
  if (names.length === 0) return { verdict: 'ready', nodes: [], skipped: [], workloads: [], warnings: [] };

  return withPlanDeadline(shortList(names), options, async (signal) => {
    const wanted = new Set<string | undefined>(names);
    const isOut = (name: string | undefined): boolean => wanted.has(name);
    const cluster = new ClusterReader(client, isOut, signal);
    const { reader } = cluster;
    const inTurn = { concurrency: CONCURRENT_NODES, signal };
    const [facts, named] = await Promise.all([
      readCluster(cluster, isOut),
      mapConcurrently(
        names,
        async (name) => [name, await getIfExists(reader, Nodes, { name }, { signal })] as const,
        inTurn,
      ),
    ]);
    const { turns, slots: limit } = planTurns(new Map(named), { ...options, maxUnavailable });
    const slots = options.keepCordoned ? Infinity : limit;
    const nodes = turns.filter(({ skip, blocker }) => !skip || blocker);
    const groupOf = (node: V1Node | undefined): string | undefined =>
      options.groupBy && !options.keepCordoned ? node?.metadata?.labels?.[options.groupBy] : undefined;
    const schedule = planWaves(turns, slots, groupOf);
    const waveOf = new Map(
      schedule.names.flatMap((wave) => wave.map((name) => [name as string | undefined, wave])),
    );

    const drafts = await mapConcurrently(
      nodes,
      async ({ name, skip }): Promise<Draft> => {
        const isDraining = (other: string | undefined): boolean => waveOf.get(other) === waveOf.get(name);
        const context = { client: reader, options, signal, isDraining, evictor: skip ? undefined : evictor };
        const snapshot = await readSnapshot(context, name);
        return draftPlan(skip ? { ...snapshot, pods: [] } : snapshot);
      },
      inTurn,
    );
    const draftOf = new Map(drafts.map((draft) => [draft.snapshot.nodeName, draft]));
    const waves = schedule.names.map((wave) => wave.flatMap((name) => draftOf.get(name) ?? []));

    const placed = await planPlacement(waves.flat(), schedule, facts, options, signal);
    if (cluster.missingRights.has(rbacName(PodDisruptionBudgets))) {
      for (const entry of drafts.flatMap(({ evictions }) => evictions))
        if (entry.planned.verdict === 'ready')
          slowDown(entry, 'budgets could not be listed, and one may block it');
    }
    decideWaits(waves, options);
    const stayers = options.nodesKeepRunning ? [] : markStayers(drafts);
    const { workloads, downUnlessSettled } = planWorkloads(placed, stayers, facts, { slots, groupOf });
    const plans = drafts.map((draft, index): DrainPlan => {
      const plan = concludePlan(draft, facts.hasNodesAndPods);
      const blocker = structuredClone(nodes[index]?.blocker);
      return blocker ? { ...plan, verdict: 'blocked', blockers: [blocker, ...plan.blockers] } : plan;
    });
    const settles = options.settle || options.waitForReplacements;
    return {
      verdict: worstVerdict(plans),
      nodes: plans,
      skipped: turns.flatMap(({ name, skip, blocker }) => (skip && !blocker ? { node: name, ...skip } : [])),
      workloads,
      warnings: [
        ...[...cluster.missingRights.keys()]
          .sort()
          .map((right) => `no permission to list ${right}, so the results that depend on them are unknown`),
        ...nodes.filter(({ node }) => !node).map(({ name }) => `node ${name} does not exist`),
        ...(settles || downUnlessSettled.length === 0
          ? []
          : [
              `without settle, ${shortList(downUnlessSettled)} may also go down, as the next node does not wait for replacements`,
            ]),
      ],
    };
  });
}
