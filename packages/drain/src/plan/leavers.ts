import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { hasNoSlack } from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { readiness } from '../facts/nodes.ts';
import { isFinished, isReady, isReplacedByName, NOT_REPLACED } from '../facts/pods.ts';
import type { DrainOptions } from '../options.ts';
import { controllerKindOf } from '../placement/controllers.ts';
import type { Successors } from '../placement/replacement.ts';
import type { Move } from '../placement/simulation/scenario.ts';
import { decide, isAtRisk, type Policy, type Situation } from '../surge/decide.ts';
import { operatorOf } from './budget-obstacles.ts';
import type { Census, Workload } from './census.ts';
import type { Entry } from './entry.ts';
import type { Course } from './plan-waves.ts';

/** A running pod that leaves its node, with what the drain would know when it decides about it. */
export interface Leaver {
  entry: Entry;
  workload: Workload;
  policy: Policy;
  situation: Situation;
  move: Move;
  /** The drain looks at its workload before it takes the pod. Otherwise it evicts as kubectl does. */
  isWatched: boolean;
}

interface Context {
  census: Census;
  course: Course;
  covered: ReadonlyMap<V1PodDisruptionBudget, V1Pod[]>;
  successors: Successors;
  options: DrainOptions;
}

export const UNWATCHED: Policy = { surge: 'never', otherwise: undefined, allowed: 'lasting' };

/** Returns the function that makes a pod's `Leaver`. The replacement of a pod that is being surged exists already. */
export function leaversIn({
  census,
  course,
  covered,
  successors,
  options,
}: Context): (entry: Entry) => Leaver | undefined {
  const healthy = new Map<V1PodDisruptionBudget, { total: number; byWorkload: Map<Workload, V1Pod[]> }>();
  /** Whether its budget needs more healthy pods than other workloads can supply. */
  const isGuarded = ({ pod, planned, budget }: Entry): boolean => {
    if (!budget) return planned.budgets.length > 1;
    const { total, byWorkload } = getOrCreate(healthy, budget, () => {
      const ready = (covered.get(budget) ?? []).filter(isReady);
      return { total: ready.length, byWorkload: groupBy(ready, (one) => census.of(one)) };
    });
    const own = byWorkload.get(census.of(pod))?.length ?? 0;
    // An operator may open its budget for the only pod, too.
    return (budget.status?.desiredHealthy ?? 0) > total - own && !(own === 1 && operatorOf(budget));
  };

  return (entry) => {
    const { pod, node, evictee, planned } = entry;
    if (!evictee || isFinished(pod) || planned.action === 'surge') return undefined;
    const isAbandoned =
      options.unreachable === 'abandon' && node && readiness(node) === 'Unknown' && isReplacedByName(pod);
    const isDeleted = options.deleteAfterMs === 0;
    const isKept = !isDeleted && !isAbandoned && (controllerKindOf(pod) ?? 'Job') !== 'Job';
    const policy = isKept
      ? evictee.policy
      : { ...(isDeleted ? UNWATCHED : evictee.policy), allowed: 'lasting' as const };
    return {
      entry,
      workload: census.of(pod),
      policy,
      isWatched: isKept && (policy.surge !== 'never' || policy.allowed !== 'lasting'),
      move: { ...successors.of(pod), pod, ...(isAbandoned && { denial: NOT_REPLACED }) },
      situation: {
        isReady: isReady(pod),
        siblings: 'stay',
        isGuarded: !isDeleted && isGuarded(entry),
        needsExtraPod: evictee.budgets.some(hasNoSlack),
        obstacle: evictee.obstacle,
        nodeReturns: course.comesBack,
      },
    };
  };
}

/**
 * Works out the `siblings` that each of one workload's pods will have when its turn comes. Once one pod is replaced
 * on another node, the others have a survivor. Call it again when the prospects are known.
 */
export function countSiblings(workload: Workload, leavers: readonly Leaver[], course: Course): void {
  const exposed = groupBy(workload.exposedOn, (name) => course.waveOf.get(name));
  const mayAllBeOut = !workload.hasSurvivor && course.mayOverlap(workload.exposedOn);
  const ready = leavers.filter(({ situation }) => situation.isReady);
  let { readyPods } = workload;
  for (const [wave, leaving] of groupBy(ready, ({ entry }) => course.waveOf.get(entry.nodeName))) {
    let hasSurvivor = readyPods > (exposed.get(wave)?.length ?? 0);
    const homes = new Set(leaving.map(({ entry }) => entry.nodeName));
    const mustGoTogether =
      homes.size === 1 && leaving.every(({ situation }) => situation.prospect?.place === 'own-node');
    for (const leaver of leaving.sort((a, b) => Number(startsElsewhere(b)) - Number(startsElsewhere(a)))) {
      const { situation, move, isWatched } = leaver;
      const takesTurns = isWatched && leaving.length > 1 && !mustGoTogether;
      situation.siblings =
        hasSurvivor && (isWatched || !mayAllBeOut) ? 'stay' : takesTurns ? 'leave' : 'none';
      hasSurvivor ||= isWatched && startsElsewhere(leaver);
      if (!move.replacement || move.denial) readyPods--;
    }
  }
}

function startsElsewhere({ situation: { prospect } }: Leaver): boolean {
  return !prospect || ['beside', 'after', 'unknown'].includes(prospect.place);
}

/** Says how each pod moves, for the simulation, and returns the moves in the order of the drains. */
export function toMoves(leavers: readonly Leaver[], { waves, waveOf }: Course): Move[] {
  const firstOrders = new Map<string, number>();
  for (const leaver of leavers) {
    const { entry, situation, policy, isWatched } = leaver;
    const isFirstOrder =
      getOrCreate(firstOrders, entry.nodeName, () => entry.planned.order) === entry.planned.order;
    // A drain holds back its own pods for a last Ready one, but not those of other nodes.
    const isAlone = waves[waveOf.get(entry.nodeName) ?? 0]?.length === 1;
    leaver.move = {
      ...leaver.move,
      surges: decide(situation, policy).action === 'surge',
      goesFirst: isWatched && isAtRisk(situation) && isFirstOrder && isAlone,
    };
  }
  const rank = ({ situation }: Leaver): number => Number(!isAtRisk(situation));
  return leavers.toSorted((a, b) => rank(a) - rank(b)).map(({ move }) => move);
}
