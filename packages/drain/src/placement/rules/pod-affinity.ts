import type { Counts, Node } from '../cluster/cluster.ts';
import { allOf } from '../cluster/pod-query.ts';
import type { Filter, Rule } from './rule.ts';

export const podAffinity: Rule = (pod, cluster, movers) => {
  const terms = cluster.terms.read(pod.pod, 'podAffinity');
  if (terms.length === 0) return undefined;
  const query = allOf(terms.map((term) => term.query));
  const wanted = terms.map(({ topologyKey }) => domainsOf(cluster.count(query).all, topologyKey));
  // The first pod of a group that wants to be together may go anywhere.
  const isFirst = wanted.every(({ values }) => values.size === 0) && query.matches(pod);
  const mayBeAnywhere =
    movers && (movers.hasOther(query) || movers.siblings.some((sibling) => query.matches(sibling)));
  const passes = (node: Node): boolean =>
    wanted.every((domains) =>
      isFirst || mayBeAnywhere ? node.labels[domains.key] !== undefined : contains(domains, node),
    );
  return (node) => (passes(node) ? undefined : "didn't match pod affinity rules");
};

export const podAntiAffinity: Rule = ({ antiAffinity }, cluster) =>
  avoid(
    antiAffinity.map(({ query, topologyKey }) => domainsOf(cluster.count(query).all, topologyKey)),
    "didn't match pod anti-affinity rules",
  );

/** This one applies also to a pod that has no affinity of its own. */
export const existingAntiAffinity: Rule = (pod, cluster) =>
  avoid(
    cluster.termsAgainst(pod).map(([{ topologyKey }, owners]) => domainsOf(owners, topologyKey)),
    "didn't satisfy existing pods' anti-affinity rules",
  );

interface Domains {
  key: string;
  values: Set<string>;
}

function domainsOf(counts: Counts, key: string): Domains {
  const values = new Set<string>();
  for (const { labels } of counts.keys()) if (labels[key] !== undefined) values.add(labels[key]);
  return { key, values };
}

function contains({ key, values }: Domains, { labels }: Node): boolean {
  return labels[key] !== undefined && values.has(labels[key]);
}

function avoid(taken: Domains[], reason: string): Filter | undefined {
  if (taken.length === 0) return undefined;
  return (node) => (taken.some((domains) => contains(domains, node)) ? reason : undefined);
}
