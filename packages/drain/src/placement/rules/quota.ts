import type { V1Pod, V1ResourceQuota, V1ScopedResourceSelectorRequirement } from '@kubernetes/client-node';
import { requiredTerms } from '../cluster/affinity-terms.ts';
import { type Amounts, podAmounts, toAmounts } from '../cluster/requests.ts';

/**
 * Why a quota of the pod's namespace would refuse to create its replacement. After an eviction the replacement
 * takes over the original's share. In a surge it needs a share of its own. The shares of `leaving` pods are
 * about to be free.
 */
export function quotaRefusal(
  pod: V1Pod,
  quotas: readonly V1ResourceQuota[],
  moment: 'evict' | 'surge',
  leaving: readonly V1Pod[] = [],
): string | undefined {
  for (const quota of quotas) {
    if (!covers(quota, pod)) continue;
    const hard = toAmounts(quota.status?.hard);
    const used = toAmounts(quota.status?.used);
    for (const other of leaving.filter((one) => covers(quota, one)))
      for (const [name, amount] of usageOf(other)) used.set(name, (used.get(name) ?? 0) - amount);
    const exceeded = [...usageOf(pod)].filter(
      ([name, amount]) =>
        amount > 0 &&
        (used.get(name) ?? 0) + (moment === 'surge' ? amount : 0) > (hard.get(name) ?? Infinity),
    );
    if (exceeded.length > 0)
      return `exceeded quota ${quota.metadata?.name}: ${exceeded.map(([name]) => name).join(', ')}`;
  }
  return undefined;
}

function usageOf(pod: V1Pod): Amounts {
  const usage: Amounts = new Map().set('pods', 1).set('count/pods', 1);
  for (const [name, amount] of podAmounts(pod)) usage.set(name, amount).set(`requests.${name}`, amount);
  for (const [name, amount] of podAmounts(pod, 'limits')) usage.set(`limits.${name}`, amount);
  return usage;
}

function covers({ spec }: V1ResourceQuota, pod: V1Pod): boolean {
  return [
    ...(spec?.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' })),
    ...(spec?.scopeSelector?.matchExpressions ?? []),
  ].every((scope) => isInScope(scope, pod));
}

function isInScope(
  { scopeName, operator, values }: V1ScopedResourceSelectorRequirement,
  pod: V1Pod,
): boolean {
  const { activeDeadlineSeconds, priorityClassName } = pod.spec ?? {};
  switch (scopeName) {
    case 'Terminating':
    case 'NotTerminating':
      return (activeDeadlineSeconds !== undefined) === (scopeName === 'Terminating');
    case 'BestEffort':
    case 'NotBestEffort': {
      const asksForNothing = [podAmounts(pod), podAmounts(pod, 'limits')].every(
        (amounts) => !amounts.get('cpu') && !amounts.get('memory'),
      );
      return asksForNothing === (scopeName === 'BestEffort');
    }
    case 'PriorityClass':
      if (operator === 'Exists' || operator === 'DoesNotExist')
        return Boolean(priorityClassName) === (operator === 'Exists');
      return (values ?? []).includes(priorityClassName ?? '') === (operator === 'In');
    case 'CrossNamespacePodAffinity': {
      const preferred = [pod.spec?.affinity?.podAffinity, pod.spec?.affinity?.podAntiAffinity]
        .flatMap((affinity) => affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [])
        .map(({ podAffinityTerm }) => podAffinityTerm);
      return [
        ...requiredTerms(pod, 'podAffinity'),
        ...requiredTerms(pod, 'podAntiAffinity'),
        ...preferred,
      ].some(({ namespaces, namespaceSelector }) => namespaces?.length || namespaceSelector);
    }
    default:
      return false;
  }
}
