import { getOrCreate } from '../facts/get-or-create.ts';
import { compareText } from '../facts/pods.ts';
import { bump, type Cluster, type Node, type PodShape, type Resident } from './cluster/cluster.ts';
import { attachLimits } from './rules/attach-limits.ts';
import { hostPorts, hostPortsOf } from './rules/host-ports.ts';
import { nodeAffinity } from './rules/node-affinity.ts';
import { existingAntiAffinity, podAffinity, podAntiAffinity } from './rules/pod-affinity.ts';
import { resources } from './rules/resources.ts';
import type { Filter, Movers, Rule } from './rules/rule.ts';
import { cordon, taints } from './rules/taints.ts';
import { topologySpread } from './rules/topology-spread.ts';
import { inlineDisks, readWriteOncePod } from './rules/volume-conflicts.ts';
import { volumeTopology } from './rules/volume-topology.ts';
import { Shortlist } from './shortlist.ts';

/** These read one node alone, and of the pod only what `#shortlist` puts in its key. */
const LOCAL_RULES = [cordon, taints, nodeAffinity, hostPorts, resources];
/** In the scheduler's order, since it reports only the first rule that a node fails. */
const RULES = [
  ...LOCAL_RULES,
  readWriteOncePod,
  inlineDisks,
  attachLimits,
  volumeTopology,
  topologySpread,
  podAffinity,
  podAntiAffinity,
  existingAntiAffinity,
];
/** These count pods while they prepare their filter, so that is done anew after each change. */
const COUNTING_RULES = new Set([
  readWriteOncePod,
  topologySpread,
  podAffinity,
  podAntiAffinity,
  existingAntiAffinity,
]);

// Each holds an entry for every node.
const MAX_SHORTLISTS = 128;
const shortlists = new WeakMap<Cluster, Map<string, Shortlist>>();

/** Answers where one pod can go in a cluster as it is at the moment, and why not elsewhere. */
export class Fit {
  readonly pod: PodShape;
  readonly #cluster: Cluster;
  readonly #lasting = new Map<Rule, { filter: Filter | undefined }>();
  #shape: string | undefined;

  constructor(pod: PodShape, cluster: Cluster) {
    this.pod = pod;
    this.#cluster = cluster;
  }

  /** The result holds until the cluster changes. */
  filter(movers?: Movers, rules: readonly Rule[] = RULES): Filter {
    const filters: Filter[] = [];
    for (const rule of rules) {
      const filter = COUNTING_RULES.has(rule)
        ? rule(this.pod, this.#cluster, movers)
        : getOrCreate(this.#lasting, rule, () => ({ filter: rule(this.pod, this.#cluster) })).filter;
      if (filter) filters.push(filter);
    }
    return (node) => {
      for (const filter of filters) {
        const reasons = filter(node);
        if (reasons) return reasons;
      }
      return undefined;
    };
  }

  /** No other node passes the filter. Finding these reads every node, once for all pods of one shape. */
  candidates(): ReadonlySet<Node> {
    return this.#shortlist().read().passing;
  }

  /** Why nodes reject the pod, most common first: `2 nodes: insufficient cpu`. */
  explain(): string[] {
    const filter = this.filter();
    const { passing, counts: rejected } = this.#shortlist().read();
    const counts = new Map(rejected);
    for (const node of passing) for (const reason of [filter(node) ?? []].flat()) bump(counts, reason, 1);
    return [...counts]
      .sort(([a, countA], [b, countB]) => countB - countA || compareText(a, b))
      .map(([reason, count]) => `${count} ${count === 1 ? 'node' : 'nodes'}: ${reason}`);
  }

  /** Whether its node affinity and volumes allow this node and no other. */
  isPinnedTo(home: Node): boolean {
    const filter = this.filter(undefined, [nodeAffinity, volumeTopology]);
    const { nodes } = this.#cluster;
    return !filter(home) && nodes.length > 1 && nodes.every((node) => node === home || filter(node));
  }

  get mayPreempt(): boolean {
    return this.pod.pod.spec?.preemptionPolicy !== 'Never' && this.#cluster.hasPodsBelow(this.pod.priority);
  }

  /** The pods of a node that preemption could take. There are none where removing pods cannot help. */
  preemptibleOn(node: Node): Resident[] {
    if (this.filter(undefined, [cordon, taints, nodeAffinity, volumeTopology])(node)) return [];
    return [...node.residents].filter(({ priority }) => priority < this.pod.priority);
  }

  /** The pods that the scheduler would delete to make room on a node that is full, if that is enough. */
  victimsOn(node: Node, movers?: Movers): Resident[] | undefined {
    const cluster = this.#cluster;
    const lower = this.preemptibleOn(node);
    if (lower.length === 0) return undefined;
    return cluster.tentatively(() => {
      for (const resident of lower) cluster.remove(resident);
      if (this.filter(movers)(node)) return undefined;
      return lower
        .sort((a, b) => b.priority - a.priority)
        .filter((resident) => {
          cluster.add(resident);
          const isInTheWay = Boolean(this.filter(movers)(node));
          if (isInTheWay) cluster.remove(resident);
          return isInTheWay;
        });
    });
  }

  #shortlist(): Shortlist {
    const { pod, requests } = this.pod;
    const { tolerations, nodeSelector, affinity } = pod.spec ?? {};
    this.#shape ??= JSON.stringify([
      [...requests],
      tolerations,
      nodeSelector,
      affinity?.nodeAffinity,
      hostPortsOf(pod),
    ]);
    const known = getOrCreate(shortlists, this.#cluster, () => new Map<string, Shortlist>());
    if (known.size >= MAX_SHORTLISTS && !known.has(this.#shape)) known.clear();
    return getOrCreate(
      known,
      this.#shape,
      () => new Shortlist(this.#cluster, this.filter(undefined, LOCAL_RULES)),
    );
  }
}
