import { requiredTerms } from '../cluster/affinity-terms.ts';
import type { Node, PodShape, Resident } from '../cluster/cluster.ts';
import type { Fit } from '../fit.ts';
import type { Movers } from '../rules/rule.ts';
import { hardConstraints } from '../rules/topology-spread.ts';
import type { Setting } from './setting.ts';
import { type Departure, released } from './trial.ts';

const HOSTNAME = 'kubernetes.io/hostname';

/**
 * The best case for scheduling during one wave: every original has gone, and no other replacement has taken
 * any room. A pod that fails here fails under every order and every choice of nodes. Construct it inside
 * `cluster.tentatively`.
 */
export class BestCase {
  readonly #setting: Setting;
  readonly #departures: readonly Departure[];
  readonly #unsettled: PodShape[] = [];

  /** `departures` are those of the wave, and all that are still pending. */
  constructor(setting: Setting, departures: readonly Departure[]) {
    this.#setting = setting;
    this.#departures = departures;
    const { cluster, preemptors } = setting;
    const drop = (resident: Resident): void => {
      cluster.remove(resident);
      this.#unsettled.push(resident);
    };
    for (const { replacement, held, victims } of departures) {
      if (replacement) cluster.remove(replacement);
      if (held) cluster.remove(held);
      this.#unsettled.push(...victims);
    }
    for (const node of cluster.nodes) {
      for (const resident of node.residents) if (resident.terminating) drop(resident);
      // A victim may leave more room than its preemptor takes.
      for (const fit of preemptors) fit.preemptibleOn(node).forEach(drop);
    }
  }

  /** The nodes that could take up to `count` of these interchangeable pods. `undefined` if that cannot be bounded. */
  nodesFor(fit: Fit, count: number, surges: boolean): Node[] | undefined {
    const { cluster } = this.#setting;
    const siblings = this.#originalsOf(fit);
    const movers = this.#movers(fit, siblings, siblings.length - (surges ? 0 : 1));
    return cluster.tentatively(() => {
      const nodes: Node[] = [];
      while (nodes.length < count) {
        const node = this.#place(fit, movers);
        if (!node) break;
        nodes.push(node);
      }
      return nodes.length === 0 || nodes.length === count || hasOneTopology(fit) ? nodes : undefined;
    });
  }

  /** Why no replacement can start while this original runs, or `undefined` if one might. */
  whyNoSurge({ fit, original, move }: Departure): string[] | undefined {
    if (move.refusals?.surge) return [move.refusals.surge];
    if (!fit) return undefined;
    const { cluster } = this.#setting;
    const siblings = this.#originalsOf(fit).filter((sibling) => sibling !== original);
    return cluster.tentatively(() => {
      cluster.add(released(original));
      return this.#place(fit, this.#movers(fit, siblings, siblings.length)) ? undefined : fit.explain();
    });
  }

  #originalsOf(fit: Fit): Resident[] {
    return this.#departures.filter((departure) => departure.fit === fit).map(({ original }) => original);
  }

  #movers(fit: Fit, siblings: Resident[], maxRunning: number): Movers {
    const others = this.#departures
      .filter((departure) => departure.fit !== fit)
      .map(({ original }) => original);
    return { others: [...others, ...this.#unsettled], siblings, maxRunning };
  }

  #place(fit: Fit, movers: Movers): Node | undefined {
    const { cluster } = this.#setting;
    const filter = fit.filter(movers);
    let node = cluster.nodes.find((candidate) => !filter(candidate));
    if (!node && fit.mayPreempt) {
      node = cluster.nodes.find((candidate) => fit.victimsOn(candidate, movers));
      for (const resident of node ? fit.preemptibleOn(node) : []) cluster.remove(resident);
    }
    if (node) cluster.add({ ...fit.pod, node, terminating: false });
    return node;
  }
}

/** With one topology, taking any node that passes places as many pods as the best choice would. With two it may not. */
function hasOneTopology({ pod: { pod } }: Fit): boolean {
  const keys = [
    ...hardConstraints(pod),
    ...requiredTerms(pod, 'podAffinity'),
    // By hostname, it only limits each node to one pod.
    ...requiredTerms(pod, 'podAntiAffinity').filter(({ topologyKey }) => topologyKey !== HOSTNAME),
  ].map(({ topologyKey }) => topologyKey);
  return new Set(keys).size <= 1;
}
