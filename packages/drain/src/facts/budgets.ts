import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { formatKey, keyOf, parseSelector, type Selector } from '@keelson/core';
import { getOrCreate } from './get-or-create.ts';

const selectors = new WeakMap<V1PodDisruptionBudget, Selector>();

export function budgetName(budget: V1PodDisruptionBudget): string {
  return formatKey(keyOf(budget));
}

export function selects(budget: V1PodDisruptionBudget, labels: Record<string, string> | undefined): boolean {
  return getOrCreate(selectors, budget, () => {
    try {
      return parseSelector(budget.spec?.selector);
    } catch {
      // The server, too, ignores a budget whose selector it cannot read.
      return parseSelector(null);
    }
  }).matches(labels);
}

/** Of the budgets in a pod's namespace, those that cover it. */
export function budgetsOf(pod: V1Pod, budgets: Iterable<V1PodDisruptionBudget>): V1PodDisruptionBudget[] {
  return [...budgets].filter((budget) => selects(budget, pod.metadata?.labels));
}

/** The server evicts such a pod without asking any budget. */
export function ignoresBudgets(pod: V1Pod): boolean {
  return (
    ['Pending', 'Succeeded', 'Failed'].includes(pod.status?.phase ?? '') ||
    Boolean(pod.metadata?.deletionTimestamp)
  );
}

/** How many Ready pods the budget lets go now: none, until its controller has seen the latest spec. */
export function disruptionsAllowed({ metadata, status }: V1PodDisruptionBudget): number {
  return (status?.observedGeneration ?? 0) < (metadata?.generation ?? 0)
    ? 0
    : (status?.disruptionsAllowed ?? 0);
}

/** Whether an unready pod may go without using up a disruption, given this many healthy pods. */
export function letsUnreadyPodGo(
  { spec, status }: V1PodDisruptionBudget,
  healthy: number = status?.currentHealthy ?? 0,
): boolean {
  const desired = status?.desiredHealthy ?? 0;
  return spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow' || (desired > 0 && healthy >= desired);
}

/** Whether the budget would allow no disruption even if all the pods that it expects were healthy. */
export function hasNoSlack({ status }: V1PodDisruptionBudget): boolean {
  return (
    status?.observedGeneration !== undefined && (status.expectedPods ?? 0) <= (status.desiredHealthy ?? 0)
  );
}
