import type { V1Pod, V1TopologySpreadConstraint } from '@kubernetes/client-node';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { bump, type Cluster, type Node, type PodShape } from '../cluster/cluster.ts';
import { type PodQuery, queryPods } from '../cluster/pod-query.ts';
import { nodeAffinityOf } from './node-affinity.ts';
import type { Filter, Movers, Rule } from './rule.ts';
import { toleratesNode } from './taints.ts';

const SKEWED = "didn't match pod topology spread constraints";

interface Constraint extends V1TopologySpreadConstraint {
  query: PodQuery;
  /** 1 if the pod matches its own selector. */
  self: number;
  isEligible: (node: Node) => boolean;
  /** Equal for constraints that have the same domains. */
  domainsKey: string;
}

const constraintsByPod = new WeakMap<PodShape, Constraint[]>();
const domainCounts = new WeakMap<Cluster, Map<string, { cordonVersion: number; count: number }>>();

export function hardConstraints(pod: V1Pod): V1TopologySpreadConstraint[] {
  return (pod.spec?.topologySpreadConstraints ?? []).filter(
    ({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule',
  );
}

export const topologySpread: Rule = (pod, cluster, movers) => {
  const filters = getOrCreate(constraintsByPod, pod, () => readConstraints(pod)).map((constraint) =>
    limitSkew(constraint, cluster, movers),
  );
  if (filters.length === 0) return undefined;
  return (node) => {
    for (const filter of filters) {
      const reason = filter(node);
      if (reason) return reason;
    }
    return undefined;
  };
};

function limitSkew(constraint: Constraint, cluster: Cluster, movers: Movers | undefined): Filter {
  const { query, topologyKey, isEligible, self, maxSkew, minDomains = 1 } = constraint;
  const counts = new Map<string | undefined, number>();
  for (const [node, count] of cluster.count(query).live)
    if (isEligible(node)) bump(counts, node.labels[topologyKey], count);
  // A sibling that has not left yet keeps its domain from being the emptiest.
  const lingering = new Map<string | undefined, number>();
  for (const sibling of movers?.siblings ?? [])
    if (query.matches(sibling) && isEligible(sibling.node))
      bump(lingering, sibling.node.labels[topologyKey], 1);
  const highest = new Map(counts);
  for (const [domain, count] of lingering) bump(highest, domain, Math.min(count, movers?.maxRunning ?? 0));

  const domains = countDomains(constraint, cluster);
  const min = domains < minDomains || highest.size < domains ? 0 : Math.min(...highest.values());
  const mayEvenOut = movers?.hasOther(query);
  return ({ labels }) => {
    if (labels[topologyKey] === undefined) return `${SKEWED} (missing required label)`;
    return mayEvenOut || (counts.get(labels[topologyKey]) ?? 0) + self - min <= maxSkew ? undefined : SKEWED;
  };
}

/** A cordoned or full node is still a domain, unless the constraint honours taints. */
function countDomains(constraint: Constraint, cluster: Cluster): number {
  const { domainsKey, isEligible, topologyKey, nodeTaintsPolicy } = constraint;
  const known = getOrCreate(domainCounts, cluster, () => new Map());
  const cordonVersion = nodeTaintsPolicy === 'Honor' ? cluster.cordonVersion : 0;
  let entry = known.get(domainsKey);
  if (entry?.cordonVersion !== cordonVersion) {
    const count = new Set(cluster.nodes.filter(isEligible).map(({ labels }) => labels[topologyKey])).size;
    known.set(domainsKey, (entry = { cordonVersion, count }));
  }
  return entry.count;
}

function readConstraints(shape: PodShape): Constraint[] {
  const { pod, namespace, labels } = shape;
  const constraints = hardConstraints(pod);
  const keys = constraints.map(({ topologyKey }) => topologyKey);
  return constraints.map((constraint) => {
    const { labelSelector, matchLabelKeys, nodeAffinityPolicy, nodeTaintsPolicy, topologyKey } = constraint;
    const matchExpressions = [
      ...(labelSelector?.matchExpressions ?? []),
      ...Object.entries(labels)
        .filter(([key]) => matchLabelKeys?.includes(key))
        .map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ];
    // An empty selector matches the pod itself, but the scheduler counts no pods for it.
    const isEmpty = matchExpressions.length + Object.keys(labelSelector?.matchLabels ?? {}).length === 0;
    const selector = labelSelector && !isEmpty ? { ...labelSelector, matchExpressions } : undefined;
    const query = queryPods([namespace], selector);
    const matchesAffinity = nodeAffinityPolicy === 'Ignore' ? undefined : nodeAffinityOf(pod);
    const honoursTaints = nodeTaintsPolicy === 'Honor';
    return {
      ...constraint,
      query,
      self: Number(labelSelector && isEmpty ? true : query.matches(shape)),
      isEligible: (node) =>
        keys.every((key) => node.labels[key] !== undefined) &&
        (!matchesAffinity || matchesAffinity(node)) &&
        (!honoursTaints || toleratesNode(pod, node)),
      domainsKey: JSON.stringify([
        topologyKey,
        keys,
        matchesAffinity && [pod.spec?.nodeSelector, pod.spec?.affinity?.nodeAffinity],
        honoursTaints && [pod.spec?.tolerations],
      ]),
    };
  });
}
