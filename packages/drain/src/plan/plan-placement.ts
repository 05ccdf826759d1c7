import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { readiness } from '../facts/nodes.ts';
import { isFinished, isReady, isReplacedByName, NOT_REPLACED } from '../facts/pods.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import { surgeSettings } from '../surge/settings.ts';
import { Cluster } from '../placement/cluster/cluster.ts';
import { Pacer } from '../placement/pacer.ts';
import { Successors } from '../placement/replacement.ts';
import type { Move } from '../placement/simulation/scenario.ts';
import { type Forecast, simulate } from '../placement/simulation/simulate.ts';
import { operatorOf } from './budget-obstacles.ts';
import { applyChange, type Draft, type Entry } from './entry.ts';
import type { PlanDrainsOptions } from './plan-options.ts';
import { inService, type Waves } from './plan-waves.ts';
import type { Obstacle } from './plan.ts';
import type { ClusterFacts } from '../placement/read-cluster.ts';

const RETURNS: Obstacle = {
  kind: 'pod-returns',
  budgets: [],
  message: 'its template sets nodeName to this node, so its replacement starts here again',
  remedy: 'Remove nodeName from the template, or skip the pod with a filter.',
  remedies: ['unbind-or-skip'],
};

export interface Leaver {
  entry: Entry;
  draft: Draft;
  move: Move;
  /** Its controller will create no pod while the old one exists. */
  isAbandoned: boolean;
}

export interface Placed {
  leavers: Leaver[];
  forecast: Forecast;
}

/** Gives each pod that will be replaced its placement, and takes back the surges that cannot start. */
export async function planPlacement(
  drafts: readonly Draft[],
  waves: Waves,
  facts: ClusterFacts,
  options: PlanDrainsOptions,
  signal: AbortSignal,
): Promise<Placed> {
  const pacer = new Pacer(signal);
  const leavers = findLeavers(drafts, facts, await Successors.in(facts, pacer), options);
  const known = facts.hasNodesAndPods
    ? facts.snapshot.nodes
    : drafts.flatMap(({ snapshot }) => snapshot.node ?? []);
  // The simulation cordons the nodes of each wave, and lifts only its own cordons.
  const nodes = known.map((node) => (waves.resumed.has(node.metadata?.name ?? '') ? inService(node) : node));
  const forecast = await simulate(
    await Cluster.of({ ...facts.snapshot, nodes }, pacer),
    {
      waves: waves.names,
      comesBack: !options.keepCordoned,
      moves: leavers.map(({ move }) => move),
      workloadOf: (pod) => facts.controllers.workloadKeyOf(pod),
    },
    pacer,
  );
  for (const { entry, move } of leavers) {
    const { placement, noSurge } = forecast.moves.get(move) ?? {};
    if (placement) entry.planned.placement = placement;
    if (noSurge) cancelSurge(entry, noSurge, move, options);
  }
  return { leavers, forecast };
}

function findLeavers(
  drafts: readonly Draft[],
  facts: ClusterFacts,
  successors: Successors,
  options: PlanDrainsOptions,
): Leaver[] {
  const { quotas, hasNodesAndPods } = facts;
  const { when, otherwise } = surgeSettings(options);
  const isGuarded = guardsOf(facts);
  return drafts.flatMap((draft) => {
    const { node } = draft.snapshot;
    const isNodeAbandoned =
      options.unreachable === 'abandon' && node !== undefined && readiness(node) === 'Unknown';
    // The replacement of a pod whose surge is under way exists already.
    const leaving = draft.evictions.filter(({ pod }) => !isFinished(pod) && !readSurgeRecord(pod));
    return leaving.map((entry): Leaver => {
      const { pod, planned } = entry;
      const isAbandoned = isNodeAbandoned && isReplacedByName(pod);
      const { isBound, ...successor } = isAbandoned ? {} : successors.of(pod);
      if (isAbandoned) planned.placement = { result: 'nowhere', reasons: [NOT_REPLACED] };
      if (isBound) {
        planned.placement = { result: 'pinned', reasons: ['its template sets nodeName to this node'] };
        entry.failure = RETURNS;
      }
      const maySurge = when === 'needed' && planned.noSurge?.code === 'not-needed';
      const surge = planned.action === 'surge' ? 'always' : maySurge ? 'needed' : undefined;
      const isDeleted = options.deleteAfterMs === 0;
      const unread = !hasNodesAndPods ? 'nodes' : surge === 'always' && !quotas && 'resource quotas';
      const move: Move = {
        ...successor,
        pod,
        surge: isDeleted ? undefined : surge,
        fallsBack: otherwise === 'evict',
        isGuarded: !isDeleted && isGuarded(entry, draft),
        unknown: unread ? `${unread} could not be listed` : successor.unknown,
      };
      return { entry, draft, move, isAbandoned };
    });
  });
}

/** Whether a pod's budget needs more healthy pods than other workloads can supply. */
function guardsOf({ controllers }: ClusterFacts): (entry: Entry, draft: Draft) => boolean {
  const healthy = new Map<V1PodDisruptionBudget, { total: number; byWorkload: Map<string, V1Pod[]> }>();
  return ({ pod, planned, budget }, { snapshot }) => {
    if (!budget) return planned.budgets.length > 1;
    const { total, byWorkload } = getOrCreate(healthy, budget, () => {
      const ready = (snapshot.covered.get(budget) ?? []).filter(isReady);
      return { total: ready.length, byWorkload: groupBy(ready, (one) => controllers.workloadKeyOf(one)) };
    });
    const own = byWorkload.get(controllers.workloadKeyOf(pod))?.length ?? 0;
    // An operator may open its budget for the only pod, too.
    return (budget.status?.desiredHealthy ?? 0) > total - own && !(own === 1 && operatorOf(budget));
  };
}

function cancelSurge(entry: Entry, reasons: string[], move: Move, options: PlanDrainsOptions): void {
  const message = `its replacement cannot start beside it: ${reasons.join('; ')}`;
  if (move.fallsBack) {
    delete entry.planned.message;
    Object.assign(entry.planned, { action: 'evict', verdict: 'ready' });
    return applyChange(entry, { noSurge: { code: 'no-room', message }, warning: `no surge: ${message}` });
  }
  const remedy = move.refusals?.surge ? 'Raise the quota' : 'Add a node that the replacement fits on';
  const isDeletedFirst = (options.deleteAfterMs ?? Infinity) < surgeSettings(options).readyTimeoutMs;
  entry[isDeletedFirst ? 'obstacle' : 'failure'] = {
    kind: 'surge-cannot-start',
    budgets: [],
    message,
    remedy: `${remedy}, or set surge.otherwise to 'evict'.`,
    remedies: [move.refusals?.surge ? 'raise-quota' : 'add-capacity', 'evict-instead'],
  };
}
