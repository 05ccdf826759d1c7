import { getOrCreate } from '../../facts/get-or-create.ts';
import { requiredTerms } from '../cluster/affinity-terms.ts';
import type { Node, Resident } from '../cluster/cluster.ts';
import { type Labelled, PodIndex } from '../cluster/pod-query.ts';
import type { Fit } from '../fit.ts';
import type { Movers } from '../rules/rule.ts';
import { hardConstraints } from '../rules/topology-spread.ts';
import type { Setting } from './setting.ts';
import { type Departure, released } from './trial.ts';

const HOSTNAME = 'kubernetes.io/hostname';

/**
 * The best case for scheduling during one wave: every original has gone, and no other replacement has taken
 * any room. A pod that fails here fails under every order and every choice of nodes. It changes the cluster, so
 * make it tentatively.
 */
export class BestCase {
  readonly #setting: Setting;
  readonly #originals = new Map<Fit | undefined, Resident[]>();
  /** The pods that may end up anywhere. */
  readonly #unsettled = new PodIndex<Labelled & { fit?: Fit | undefined }>();

  /** `departures` are those of the wave, and all that are still pending. */
  static async of(setting: Setting, departures: Iterable<Departure>): Promise<BestCase> {
    const best = new BestCase(setting);
    const { cluster, preemptors, pacer } = setting;
    const drop = (resident: Resident): void => {
      cluster.remove(resident);
      best.#unsettled.add(resident);
    };
    await pacer.each(departures, ({ fit, original, replacement, held, victims }) => {
      if (replacement) cluster.remove(replacement);
      if (held) cluster.remove(held);
      for (const victim of victims) best.#unsettled.add(victim);
      best.#unsettled.add({ ...original, fit });
      getOrCreate(best.#originals, fit, () => []).push(original);
    });
    await pacer.each([...cluster.terminating], drop);
    // A victim may leave more room than its preemptor takes.
    await pacer.each(preemptors, (fit) => {
      for (const node of cluster.nodesWithPodsBelow(fit.pod.priority)) fit.preemptibleOn(node).forEach(drop);
    });
    return best;
  }

  private constructor(setting: Setting) {
    this.#setting = setting;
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
    const refusal = move.denial ?? move.refusals?.surge;
    if (refusal) return [refusal];
    if (!fit) return undefined;
    const { cluster } = this.#setting;
    const siblings = this.#originalsOf(fit).filter((sibling) => sibling !== original);
    return cluster.tentatively(() => {
      cluster.add(released(original));
      return this.#place(fit, this.#movers(fit, siblings, siblings.length)) ? undefined : fit.explain();
    });
  }

  #originalsOf(fit: Fit): Resident[] {
    return this.#originals.get(fit) ?? [];
  }

  #movers(fit: Fit, siblings: Resident[], maxRunning: number): Movers {
    return {
      hasOther: (query) => this.#unsettled.some(query, (other) => other.fit !== fit),
      siblings,
      maxRunning,
    };
  }

  #place(fit: Fit, movers: Movers): Node | undefined {
    const { cluster } = this.#setting;
    const filter = fit.filter(movers);
    let node = [...fit.candidates()].find((candidate) => !filter(candidate));
    if (!node && fit.mayPreempt) {
      node = [...cluster.nodesWithPodsBelow(fit.pod.priority)].find((candidate) =>
        fit.victimsOn(candidate, movers),
      );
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
