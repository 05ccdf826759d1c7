import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { findCondition, getControllerOf } from '@keelson/core';
import { disruptionsAllowed, letsUnreadyPodGo } from '../facts/budgets.ts';
import { groupBy } from '../facts/group-by.ts';
import { isFinished, isReady, isTerminating } from '../facts/pods.ts';

/** A pod that only this budget covers, and that must get past it. */
export interface Candidate {
  pod: V1Pod;
  order: number;
  /** Its replacement comes first. */
  surged: boolean;
  /** Its replacement becomes Ready. */
  returns: boolean;
  /** Its siblings leave first, since the first replacements of a ReplicaSet are the ones that find room. */
  goesLast?: boolean;
}

/** `later` is once other pods are Ready. */
export type Forecast = 'now' | 'later' | 'never';

/** What the budget's status does not show. */
export interface Shortfall {
  /** Healthy pods that earlier drains have removed permanently. */
  lost: number;
  /** Pods that are not Ready, and will not become so. */
  stalled: number;
}

export function syncErrorOf(budget: V1PodDisruptionBudget): string | undefined {
  const sync = findCondition(budget, 'DisruptionAllowed');
  return sync?.reason === 'SyncFailed' ? sync.message : undefined;
}

/** Simulates the evictions under one budget, cumulatively. `covered` is every pod that the budget selects. */
export function forecastBudget(
  budget: V1PodDisruptionBudget,
  covered: readonly V1Pod[],
  candidates: readonly Candidate[],
  { lost, stalled }: Shortfall,
): Map<V1Pod, Forecast> {
  const cannotSync = syncErrorOf(budget) !== undefined;
  const isCurrent = (budget.status?.observedGeneration ?? 0) >= (budget.metadata?.generation ?? 0);
  const { desiredHealthy = 0, expectedPods = 0 } = budget.status ?? {};
  let room = disruptionsAllowed(budget) - lost;
  // The most healthy pods that the budget will come to see, without more evictions.
  let reachable =
    podsToCome(budget, covered) - lost - stalled - candidates.filter(({ pod }) => !isReady(pod)).length;

  const forecast = ({ pod, surged, order }: Candidate): Forecast => {
    const unready = !isReady(pod);
    if (unready && letsUnreadyPodGo(budget)) return 'now';
    if (cannotSync) return 'never';
    // Its numbers are not there yet.
    if (!isCurrent) return 'later';
    if (!surged && room > 0) {
      room--;
      return 'now';
    }
    const opens = expectedPods > 0 && reachable + Number(surged) > desiredHealthy;
    // A surged pod that the budget holds back is one more healthy pod meanwhile.
    const extra = Number(unready && candidates.some((other) => other.surged && other.order === order));
    return opens || (unready && letsUnreadyPodGo(budget, reachable + extra)) ? 'later' : 'never';
  };

  const forecasts = new Map<V1Pod, Forecast>();
  // Pods of one order race each other, so the worst case is played: first those that never come back.
  const inTurn = candidates.toSorted(
    (a, b) =>
      a.order - b.order ||
      Number(a.goesLast ?? false) - Number(b.goesLast ?? false) ||
      gainFrom(a) - gainFrom(b),
  );
  for (let waiting of groupBy(inTurn, ({ order }) => order).values()) {
    // An unready pod that goes may make room for one that was rejected before it.
    for (let before = Infinity; waiting.length < before;) {
      before = waiting.length;
      waiting = waiting.filter((candidate) => {
        const outcome = forecast(candidate);
        forecasts.set(candidate.pod, outcome);
        if (outcome !== 'never') reachable += gainFrom(candidate);
        return outcome === 'never';
      });
    }
  }
  return forecasts;
}

/** How the number of healthy pods changes, in the end, when this one is evicted. */
function gainFrom({ pod, returns }: Candidate): number {
  return Number(returns) - Number(isReady(pod));
}

function podsToCome({ spec, status }: V1PodDisruptionBudget, covered: readonly V1Pod[]): number {
  const live = covered.filter((pod) => !isFinished(pod) && !isTerminating(pod));
  // Only for these budgets is `expectedPods` the scale of the pods' controllers.
  if (typeof spec?.minAvailable !== 'number') {
    return (status?.expectedPods ?? 0) + live.filter((pod) => !getControllerOf(pod)).length;
  }
  // Other controllers have already started a leaving pod's replacement; a StatefulSet waits for the name.
  return (
    live.length +
    covered.filter((pod) => isTerminating(pod) && getControllerOf(pod)?.kind === 'StatefulSet').length
  );
}
