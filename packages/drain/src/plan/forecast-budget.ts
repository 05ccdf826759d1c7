import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { findCondition, getControllerOf } from '@keelson/core';
import { groupBy } from '../facts/group-by.ts';
import { budgetName, disruptionsAllowed, letsUnreadyPodGo } from '../facts/budgets.ts';
import { isFinished, isReady, isTerminating } from '../facts/pods.ts';
import type { Obstacle } from './plan.ts';

/** A pod that only this budget covers, and that must get past it. */
export interface Candidate {
  pod: V1Pod;
  order: number;
  /** Its replacement comes first. */
  surged: boolean;
}

/** `now`, `later` (once other pods are Ready), or what stops it for good. */
export type Forecast = 'now' | 'later' | Obstacle;

/**
 * Plays the evictions through one budget, counting them up. `covered` is every pod that the budget selects.
 * Replacements, and unready pods on other nodes, are assumed to become Ready.
 */
export function forecastBudget(
  budget: V1PodDisruptionBudget,
  covered: readonly V1Pod[],
  candidates: readonly Candidate[],
): Map<Candidate, Forecast> {
  const sync = findCondition(budget, 'DisruptionAllowed');
  const syncError = sync?.reason === 'SyncFailed' ? sync.message : undefined;
  const isCurrent = (budget.status?.observedGeneration ?? 0) >= (budget.metadata?.generation ?? 0);
  const { desiredHealthy = 0, expectedPods = 0 } = budget.status ?? {};
  let room = disruptionsAllowed(budget);
  // The most healthy pods that the budget will come to see, without more evictions.
  let reachable = podsToCome(budget, covered) - candidates.filter(({ pod }) => !isReady(pod)).length;

  const forecast = ({ pod, surged }: Candidate): Forecast | undefined => {
    const unready = !isReady(pod);
    if (unready && letsUnreadyPodGo(budget)) return 'now';
    if (syncError !== undefined) return undefined;
    // Its numbers are not there yet.
    if (!isCurrent) return 'later';
    if (!surged && room > 0) {
      room--;
      return 'now';
    }
    const opens = expectedPods > 0 && reachable + Number(surged) > desiredHealthy;
    return opens || (unready && letsUnreadyPodGo(budget, reachable)) ? 'later' : undefined;
  };

  const forecasts = new Map<Candidate, Forecast>();
  // Pods of one order race each other, so the worst case is played: first those that never come back.
  const inTurn = candidates.toSorted((a, b) => a.order - b.order || gainFrom(a) - gainFrom(b));
  for (let waiting of groupBy(inTurn, ({ order }) => order).values()) {
    // An unready pod that goes may make room for one that was turned down before it.
    for (let before = Infinity; waiting.length < before;) {
      before = waiting.length;
      waiting = waiting.filter((candidate) => {
        const outcome = forecast(candidate);
        if (outcome === undefined) return true;
        forecasts.set(candidate, outcome);
        reachable += gainFrom(candidate);
        return false;
      });
    }
    for (const candidate of waiting) {
      forecasts.set(candidate, syncError === undefined ? neverOpens(budget) : cannotSync(budget, syncError));
    }
  }
  return forecasts;
}

/** How the number of healthy pods changes, in the end, when this one is evicted. */
function gainFrom({ pod, surged }: Candidate): number {
  return Number(surged || getControllerOf(pod) !== undefined) - Number(isReady(pod));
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

function neverOpens(budget: V1PodDisruptionBudget): Obstacle {
  const { desiredHealthy = 0, currentHealthy = 0, expectedPods = 0 } = budget.status ?? {};
  const shared = { kind: 'budget-never-opens' as const, budgets: [budgetName(budget)] };
  if (expectedPods === 0) {
    return {
      ...shared,
      message: 'the budget expects no pods, as no controller owns them',
      remedy: 'Give the budget a whole number as minAvailable, or delete it.',
      remedies: ['use-min-available', 'delete-budget'],
    };
  }
  return {
    ...shared,
    message: `the budget needs ${desiredHealthy} healthy pods, has ${currentHealthy}, and will have none to spare`,
    remedy:
      currentHealthy < desiredHealthy
        ? 'Repair the unready pods, or set unhealthyPodEvictionPolicy: AlwaysAllow on the budget.'
        : 'Add a replica, relax the budget, or use surge.',
    remedies:
      currentHealthy < desiredHealthy
        ? ['repair-pods', 'always-allow-unhealthy']
        : ['add-replica', 'relax-budget', 'use-surge'],
  };
}

function cannotSync(budget: V1PodDisruptionBudget, error: string): Obstacle {
  return {
    kind: 'budget-cannot-sync',
    budgets: [budgetName(budget)],
    message: `the budget cannot be computed: ${error}`,
    remedy:
      "Give the budget a whole number as minAvailable, or give the pods' controller a scale subresource.",
    remedies: ['use-min-available', 'add-scale-subresource'],
  };
}
