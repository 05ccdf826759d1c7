import type { V1OwnerReference, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { getControllerOf, groupOf, type KubeObject } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import { budgetName } from '../facts/budgets.ts';
import { count } from '../facts/count.ts';
import { isReady } from '../facts/pods.ts';
import { syncErrorOf } from './forecast-budget.ts';
import type { Obstacle } from './plan.ts';
import type { RemedyCode } from './remedies.ts';

/** The custom resource that owns an object, as `Kind name`. Built-in owners have no dot in their group. */
export function operatorOf(object: KubeObject): string | undefined {
  const isCustom = ({ apiVersion }: V1OwnerReference): boolean => groupOf(apiVersion).includes('.');
  const owners = [getControllerOf(object) ?? [], object.metadata?.ownerReferences ?? []].flat();
  const owner = owners.find(isCustom);
  return owner && `${owner.kind} ${owner.name}`;
}

export function severalBudgets(budgets: string[]): Obstacle {
  return {
    kind: 'several-budgets',
    budgets,
    message: 'the server cannot evict a pod that more than one budget covers',
    remedies: ['keep-one-budget'],
  };
}

/** `stalls` say why pods that the budget counts on are not Ready. It proposes only remedies that can work. */
export function closedBudget(
  budget: V1PodDisruptionBudget,
  pod: V1Pod,
  { stalls, canSurge }: { stalls: string[]; canSurge: boolean },
): Obstacle {
  const { desiredHealthy = 0, currentHealthy = 0, expectedPods = 0 } = budget.status ?? {};
  const budgets = [budgetName(budget)];
  const operator = operatorOf(pod);
  const mayOpen = operator
    ? `; ${operator} owns the pod, and its operator may open the budget after the cordon`
    : '';
  const syncError = syncErrorOf(budget);
  if (syncError !== undefined) {
    return {
      kind: 'budget-cannot-sync',
      budgets,
      message: `the budget cannot be computed: ${syncError}${mayOpen}`,
      remedies: ['use-min-available', 'add-scale-subresource'],
    };
  }
  if (expectedPods === 0) {
    return {
      kind: 'budget-never-opens',
      budgets,
      message: `the budget expects no pods, as no controller owns them${mayOpen}`,
      remedies: ['use-min-available', 'delete-budget'],
    };
  }
  const hasUnready = stalls.length > 0 || currentHealthy < desiredHealthy;
  const remedies: (RemedyCode | false)[] = hasUnready
    ? ['repair-pods', isReady(pod) ? 'relax-budget' : 'always-allow-unhealthy']
    : [
        growsWithReplicas(budget) && Boolean(getControllerOf(pod)) && 'add-replica',
        'relax-budget',
        canSurge && 'use-surge',
      ];
  const because = stalls.length > 0 ? `: ${shortList(stalls)}` : '';
  return {
    kind: 'budget-never-opens',
    budgets,
    message: `the budget needs ${count(desiredHealthy, 'healthy pod')}, has ${currentHealthy}, and will have none to spare${because}${mayOpen}`,
    remedies: remedies.filter((code) => code !== false),
  };
}

export function waitsForReplacement(
  budget: V1PodDisruptionBudget,
  stranded: string[],
  reasons: string[],
): Obstacle {
  return {
    kind: 'replacement-pending',
    budgets: [budgetName(budget)],
    message: `the budget waits for a replacement of ${shortList(stranded)}, which will stay Pending (${reasons.join('; ')})`,
    remedies: ['add-capacity', 'relax-budget'],
  };
}

/** With `maxUnavailable: 0` or `minAvailable: 100%`, a new replica is one more that must stay. */
function growsWithReplicas({ spec }: V1PodDisruptionBudget): boolean {
  return spec?.minAvailable !== '100%' && spec?.maxUnavailable !== 0 && spec?.maxUnavailable !== '0%';
}
