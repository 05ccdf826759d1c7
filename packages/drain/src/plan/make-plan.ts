import type { V1Node } from '@kubernetes/client-node';
import { mapConcurrently, PodDisruptionBudgets } from '@keelson/core';
import { groupBy } from '../facts/group-by.ts';
import { isReady } from '../facts/pods.ts';
import { type ClusterReader, rbacName } from '../placement/cluster-reader.ts';
import { Cluster } from '../placement/cluster/cluster.ts';
import { Pacer } from '../placement/pacer.ts';
import { placeOf } from '../placement/prospect.ts';
import { readCluster, showsAutoscaler } from '../placement/read-cluster.ts';
import { Successors } from '../placement/replacement.ts';
import { simulate } from '../placement/simulation/simulate.ts';
import { Census } from './census.ts';
import { concludeNode } from './conclude.ts';
import { type Entry, slowDown, toEntries } from './entry.ts';
import { planHolds } from './holds.ts';
import { countSiblings, toLeaver, toMoves } from './leavers.ts';
import { planBudgets } from './plan-budgets.ts';
import { planDeparture } from './plan-downtime.ts';
import { evictorFor, type PlanClient, type PlanDrainsOptions } from './plan-options.ts';
import { type Course, inService } from './plan-waves.ts';
import { planWorkloads } from './plan-workloads.ts';
import type { DrainPlan, FleetPlan } from './plan.ts';
import { NodeReader } from './read-nodes.ts';

interface Request {
  client: PlanClient;
  lists: ClusterReader;
  /** The nodes to drain. */
  nodes: ReadonlyMap<string, V1Node>;
  course: Course;
  options: PlanDrainsOptions;
  signal: AbortSignal;
}

const CONCURRENT_NODES = 10;

/** Reads the cluster, plays the drains, and decides about each pod as the drain would. The steps after reading are pure. */
export async function makePlan({
  client,
  lists,
  nodes,
  course,
  options,
  signal,
}: Request): Promise<Pick<FleetPlan, 'workloads' | 'warnings'> & { planOf: (name: string) => DrainPlan }> {
  const pacer = new Pacer(signal);

  // Read.
  const facts = await readCluster(lists, (name) => nodes.has(name ?? ''));
  const census = await Census.take(facts, course, pacer);
  const evictor = evictorFor(client, options);
  const reader = new NodeReader({ client: lists.reader, evictor, options, census, pacer, signal });
  const read = async ([name, node]: [string, V1Node]): Promise<[string, Entry[]]> => [
    name,
    toEntries(await reader.read(name, node), options.nodesKeepRunning ?? false),
  ];
  const entriesOf = new Map(
    await mapConcurrently([...nodes], read, { concurrency: CONCURRENT_NODES, signal }),
  );
  const waves = course.waves.map((wave) => wave.flatMap((name) => entriesOf.get(name) ?? []));
  const entries = waves.flat();
  const successors = await Successors.in(facts, pacer);
  const exposed = entries.filter(
    ({ pod, evictee }) => evictee && isReady(pod) && !census.of(pod).hasSurvivor,
  );
  await successors.askServer(
    client,
    exposed.map(({ pod }) => pod),
    signal,
  );

  // Find the last Ready pods, and play the drains.
  const leavers = (
    await pacer.map(entries, (entry) => toLeaver(entry, { census, course, successors, options }))
  ).filter((leaver) => leaver !== undefined);
  const leaversOf = groupBy(leavers, ({ workload }) => workload);
  await pacer.each(leaversOf, ([workload, own]) => countSiblings(workload, own, course));
  // The simulation cordons the nodes of each wave, and lifts only its own cordons.
  const known = facts.hasNodesAndPods ? facts.snapshot.nodes : [...nodes.values()];
  const inPlay = known.map((node) =>
    course.resumed.has(node.metadata?.name ?? '') ? inService(node) : node,
  );
  const forecast = await simulate(
    await Cluster.of({ ...facts.snapshot, nodes: inPlay }, pacer),
    { ...course, moves: toMoves(leavers, course), workloadOf: (pod) => census.of(pod).key },
    pacer,
  );
  const lacksRoom = [...forecast.moves.values()].some(
    ({ placement }) => placement.result === 'nowhere' || placement.result === 'pinned',
  );
  const hasAutoscaler = lacksRoom && (await showsAutoscaler(client, known, signal));

  // Decide about each pod: its workload first, then its budget, then whatever else holds it.
  await pacer.each(leavers, ({ entry, situation, move }) => {
    const outcome = forecast.moves.get(move);
    if (outcome) entry.planned.placement = outcome.placement;
    situation.prospect = { ...placeOf(move, outcome), hasAutoscaler };
    entry.lacksOnlyRoom = situation.prospect.place === 'no-room';
  });
  await pacer.each(leaversOf, ([workload, own]) => countSiblings(workload, own, course));
  await pacer.each(leavers, (leaver) => planDeparture(leaver, facts.controllers));
  for (const entry of lists.missingRights.has(rbacName(PodDisruptionBudgets)) ? entries : [])
    if (entry.planned.action === 'evict')
      slowDown(entry, 'budgets could not be listed, and one may block it');
  const nodeNamed = new Map(known.map((node) => [node.metadata?.name, node]));
  await planBudgets(waves, { covered: reader.covered, nodeNamed, hasAutoscaler }, pacer);
  const now = Date.now();
  await pacer.each(entries, (entry) => planHolds(entry, options, now));

  const workloads = await planWorkloads(entries, leaversOf, { census, forecast, course }, pacer);
  const context = {
    ...course,
    workloadOf: ({ pod, evictee }: Entry) => evictee && workloads.get(census.of(pod)),
  };
  return {
    planOf: (node) => ({
      node,
      nodeDeleted: false,
      placementChecked: facts.hasNodesAndPods,
      ...concludeNode(entriesOf.get(node) ?? [], context),
    }),
    workloads: [...workloads.values()],
    warnings: [
      ...[...lists.missingRights.keys()]
        .sort()
        .map((right) => `no permission to list ${right}, so the results that depend on them are unknown`),
      ...new Set(leavers.flatMap(({ move }) => move.unchecked ?? [])),
    ],
  };
}
