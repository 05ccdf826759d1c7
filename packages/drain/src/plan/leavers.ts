import { hasNoSlack, keepsReadyPod } from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { readiness } from '../facts/nodes.ts';
import { isFinished, isReady, isReplacedByName, NOT_REPLACED } from '../facts/pods.ts';
import type { DrainOptions } from '../options.ts';
import { controllerKindOf } from '../placement/controllers.ts';
import type { Successors } from '../placement/replacement.ts';
import type { Move } from '../placement/simulation/scenario.ts';
import { decide, isAtRisk, looksAtWorkloads, type Policy, type Situation } from '../surge/decide.ts';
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
  /** Its siblings leave before it, so it waits for one of their replacements. */
  isLastInTurn?: boolean;
}

interface Context {
  census: Census;
  course: Course;
  successors: Successors;
  options: DrainOptions;
}

export const UNWATCHED: Policy = { surge: 'never', otherwise: undefined, allowed: 'lasting' };

/** Nothing for a pod that stays or has finished, or whose surge is under way: its replacement exists already. */
export function toLeaver(entry: Entry, { census, course, successors, options }: Context): Leaver | undefined {
  const { pod, node, evictee, planned } = entry;
  if (!evictee || isFinished(pod) || planned.action === 'surge') return undefined;
  const isAbandoned =
    options.unreachable === 'abandon' && node && readiness(node) === 'Unknown' && isReplacedByName(pod);
  const isDeleted = options.deleteAfterMs === 0;
  const isKept = !isDeleted && !isAbandoned && (controllerKindOf(pod) ?? 'Job') !== 'Job';
  const policy = isKept
    ? evictee.policy
    : { ...(isDeleted ? UNWATCHED : evictee.policy), allowed: 'lasting' as const };
  const workload = census.of(pod);
  // An operator may open its budget for the only pod, too.
  const mayOpen = workload.readyPods === 1 && entry.budget && operatorOf(entry.budget);
  return {
    entry,
    workload,
    policy,
    isWatched: isKept && looksAtWorkloads(policy),
    move: { ...successors.of(pod), pod, ...(isAbandoned && { denial: NOT_REPLACED }) },
    situation: {
      isReady: isReady(pod),
      siblings: 'stay',
      isGuarded: !isDeleted && !mayOpen && keepsReadyPod(evictee.budgets, workload.readyPods),
      needsExtraPod: evictee.budgets.some(hasNoSlack),
      obstacle: evictee.obstacle,
      nodeReturns: course.comesBack,
    },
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
    const isAlone = !hasSurvivor;
    const homes = new Set(leaving.map(({ entry }) => entry.nodeName));
    const mustGoTogether =
      homes.size === 1 && leaving.every(({ situation }) => situation.prospect?.place === 'own-node');
    for (const leaver of leaving.sort((a, b) => Number(startsElsewhere(b)) - Number(startsElsewhere(a)))) {
      const { situation, move, isWatched } = leaver;
      const takesTurns = isWatched && leaving.length > 1 && !mustGoTogether;
      situation.siblings =
        hasSurvivor && (isWatched || !mayAllBeOut) ? 'stay' : takesTurns ? 'leave' : 'none';
      leaver.isLastInTurn = takesTurns && isAlone && leaver === leaving.at(-1);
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
