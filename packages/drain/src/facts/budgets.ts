import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { formatKey, keyOf, parseSelector, type Selector } from '@keelson/core';
import { getOrCreate } from './get-or-create.ts';
import { requiredLabels } from './required-labels.ts';

const selectors = new WeakMap<V1PodDisruptionBudget, Selector>();
const indexes = new WeakMap<object, Map<string, V1PodDisruptionBudget[]>>();
const ANY_LABEL = '';

export function budgetName(budget: V1PodDisruptionBudget): string {
  return formatKey(keyOf(budget));
}

function selects(budget: V1PodDisruptionBudget, labels: Record<string, string> | undefined): boolean {
  return getOrCreate(selectors, budget, () => {
    try {
      return parseSelector(budget.spec?.selector);
    } catch {
      // The server, too, ignores a budget whose selector it cannot read.
      return parseSelector(null);
    }
  }).matches(labels);
}

/** Of the budgets in a pod's namespace, those that cover it. An array is indexed, and must not change afterwards. */
export function budgetsOf(pod: V1Pod, budgets: Iterable<V1PodDisruptionBudget>): V1PodDisruptionBudget[] {
  const labels = pod.metadata?.labels;
  const index = Array.isArray(budgets)
    ? getOrCreate(indexes, budgets, () => indexByLabel(budgets))
    : undefined;
  const keys = [ANY_LABEL, ...Object.entries(labels ?? {}).map(([name, value]) => `${name}=${value}`)];
  const candidates = index ? keys.flatMap((key) => index.get(key) ?? []) : [...budgets];
  return candidates.filter((budget) => selects(budget, labels));
}

/** Files each budget under the label, of those that it requires, which has the fewest budgets so far. */
function indexByLabel(budgets: readonly V1PodDisruptionBudget[]): Map<string, V1PodDisruptionBudget[]> {
  const index = new Map<string, V1PodDisruptionBudget[]>();
  const load = (keys: string[]): number => keys.reduce((sum, key) => sum + (index.get(key)?.length ?? 0), 0);
  for (const budget of budgets) {
    const choices = requiredLabels(budget.spec?.selector).sort((a, b) => load(a) - load(b));
    for (const key of choices[0] ?? [ANY_LABEL]) getOrCreate(index, key, () => []).push(budget);
  }
  return index;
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

/** Whether a pod's budgets need more healthy pods than other workloads can supply. Its own has `readyPods`. */
export function keepsReadyPod(
  [budget, another]: readonly V1PodDisruptionBudget[],
  readyPods: number,
): boolean {
  if (!budget || another) return another !== undefined;
  const { desiredHealthy = 0, currentHealthy = 0 } = budget.status ?? {};
  // Its status may not show yet that a sibling has failed.
  if (readyPods <= 1 && disruptionsAllowed(budget) > 0) return false;
  return desiredHealthy > Math.max(0, currentHealthy - readyPods);
}

/** Whether the budget would allow no disruption even if all the pods that it expects were healthy. */
export function hasNoSlack({ status }: V1PodDisruptionBudget): boolean {
  return (
    status?.observedGeneration !== undefined && (status.expectedPods ?? 0) <= (status.desiredHealthy ?? 0)
  );
}
