import { bump, type Cluster, type Node } from './cluster/cluster.ts';
import type { Filter } from './rules/rule.ts';

/**
 * The nodes that pass a filter which looks at each node alone, and why the others do not. After a change it tests only
 * the nodes that changed, so that in a full cluster each pod does not have to try every node.
 */
export class Shortlist {
  readonly #cluster: Cluster;
  readonly #filter: Filter;
  readonly #passing = new Set<Node>();
  readonly #reasonsOf = new Map<Node, readonly string[]>();
  readonly #counts = new Map<string, number>();
  #version = -Infinity;

  constructor(cluster: Cluster, filter: Filter) {
    this.#cluster = cluster;
    this.#filter = filter;
  }

  read(): { passing: ReadonlySet<Node>; counts: ReadonlyMap<string, number> } {
    for (const node of this.#cluster.changedSince(this.#version)) {
      const reasons = [this.#filter(node) ?? []].flat();
      for (const reason of this.#reasonsOf.get(node) ?? []) bump(this.#counts, reason, -1);
      for (const reason of reasons) bump(this.#counts, reason, 1);
      this.#reasonsOf.set(node, reasons);
      if (reasons.length === 0) this.#passing.add(node);
      else this.#passing.delete(node);
    }
    this.#version = this.#cluster.version;
    return { passing: this.#passing, counts: this.#counts };
  }
}
