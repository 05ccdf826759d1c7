import type {
  V1Deployment,
  V1LabelSelector,
  V1Pod,
  V1PodSpec,
  V1TopologySpreadConstraint,
} from '@kubernetes/client-node';
import { parseSelector } from '@keelson/core';
import type { NoSurge } from './decide.ts';
import { HASH_LABEL } from '../facts/surge-record.ts';
import { requiredTerms } from '../placement/cluster/affinity-terms.ts';

const HOSTNAME = 'kubernetes.io/hostname';
const DEFAULT_MAX_SURGE = '25%';

/** What a Deployment or its template declares against a second copy of a pod. */
export function declaredObstacle(
  deployment: V1Deployment,
  template: V1PodSpec | undefined,
): NoSurge | undefined {
  if (deployment.spec?.strategy?.type === 'Recreate')
    return { code: 'recreate-strategy', message: 'its Deployment uses the Recreate strategy' };
  if (declaredMaxSurge(deployment) === 0)
    return { code: 'max-surge', message: 'its Deployment has maxSurge 0' };
  if (template && isPinned(template))
    return { code: 'pinned', message: 'its template binds it to this node' };
  return undefined;
}

/** The extra pods that a Deployment allows. The server's default declares nothing. */
export function declaredMaxSurge({ spec }: V1Deployment): number {
  const maxSurge = spec?.strategy?.rollingUpdate?.maxSurge ?? DEFAULT_MAX_SURGE;
  if (typeof maxSurge === 'number') return maxSurge;
  if (maxSurge === DEFAULT_MAX_SURGE) return Infinity;
  return Math.ceil((Math.max(1, spec?.replicas ?? 1) * Number.parseInt(maxSurge)) / 100);
}

/**
 * The hard spread constraints that would go on counting the pod during a surge. The scheduler would place the
 * replacement for a count that changes when the pod leaves.
 */
export function constraintsThatCount(pod: V1Pod): V1TopologySpreadConstraint[] {
  const { [HASH_LABEL]: _hash, ...labels } = pod.metadata?.labels ?? {};
  return (pod.spec?.topologySpreadConstraints ?? []).filter(
    ({ whenUnsatisfiable, labelSelector, matchLabelKeys }) => {
      if (whenUnsatisfiable !== 'DoNotSchedule' || !labelSelector || matchLabelKeys?.includes(HASH_LABEL))
        return false;
      const selector = parseSelector(labelSelector);
      // The scheduler counts no pod for an empty selector.
      return String(selector) !== '' && selector.matches(labels);
    },
  );
}

/** The selector of a required pod affinity by hostname that the pod itself would satisfy during a surge. */
export function selfAffinityByHost(pod: V1Pod): V1LabelSelector | undefined {
  const { [HASH_LABEL]: _hash, ...labels } = pod.metadata?.labels ?? {};
  const terms = requiredTerms(pod, 'podAffinity');
  const selectsItself = terms.every(
    ({ labelSelector, namespaces, namespaceSelector }) =>
      !namespaces?.length && !namespaceSelector && parseSelector(labelSelector).matches(labels),
  );
  return selectsItself ? terms.find(({ topologyKey }) => topologyKey === HOSTNAME)?.labelSelector : undefined;
}

function isPinned({ nodeName, nodeSelector, affinity }: V1PodSpec): boolean {
  if (nodeName || nodeSelector?.[HOSTNAME]) return true;
  const terms =
    affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const hosts = terms.map(
    ({ matchExpressions, matchFields }) =>
      [...(matchExpressions ?? []), ...(matchFields ?? [])].find(
        ({ key, operator, values }) =>
          [HOSTNAME, 'metadata.name'].includes(key) && operator === 'In' && values?.length === 1,
      )?.values?.[0],
  );
  return hosts[0] !== undefined && hosts.every((host) => host === hosts[0]);
}
