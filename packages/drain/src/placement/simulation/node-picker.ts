import { getOrCreate } from '../../facts/get-or-create.ts';
import type { Node, Resident } from '../cluster/cluster.ts';
import type { Fit } from '../fit.ts';
import type { Setting } from './setting.ts';
import type { Timing } from './timing.ts';

// Where there is room, one of the first few nodes has it.
const NODES_TRIED_AT_RANDOM = 16;

export interface Choice {
  node: Node;
  victims: Resident[];
}

/** Stands in for the scheduler's scoring, which no API reveals: it takes any node that passes the filters. */
export class NodePicker {
  readonly #setting: Setting;
  readonly #timing: Timing;
  readonly #nodes: Node[];
  /** The nodes of later waves, and the workloads that have a pod there. */
  readonly #toCome = new Map<string, Set<string>>();
  /** The cluster's version when a pod last found no node. Its siblings then need not look. */
  readonly #failedAt = new Map<Fit, number>();
  #out: ReadonlySet<Node> = new Set();

  constructor(setting: Setting, timing: Timing) {
    this.#setting = setting;
    this.#timing = timing;
    this.#nodes = timing.shuffled(setting.cluster.nodes);
    const { waves, moves, workloadOf } = setting.scenario;
    if (waves.length < 2) return;
    for (const name of waves.flat()) this.#toCome.set(name, new Set());
    for (const { pod } of moves)
      getOrCreate(this.#toCome, pod.spec?.nodeName ?? '', () => new Set()).add(workloadOf(pod));
  }

  /** Nothing is put on these nodes, not even a pod that tolerates the cordon: it would have to leave again. */
  startWave(out: ReadonlySet<Node>): void {
    this.#out = out;
    this.#failedAt.clear();
    for (const { name } of out) this.#toCome.delete(name);
  }

  noteArrival({ name }: Node, workload: string): void {
    this.#toCome.get(name)?.add(workload);
  }

  pick(fit: Fit, workload: string): Choice | undefined {
    const { version } = this.#setting.cluster;
    if (this.#failedAt.get(fit) === version) return undefined;
    const filter = fit.filter();
    let shared: Node | undefined;
    const node =
      this.#search(
        (candidate) => {
          if (filter(candidate)) return undefined;
          // By default the scheduler keeps replicas apart. That matters where they would be evicted together.
          if (!this.#toCome.get(candidate.name)?.has(workload)) return candidate;
          shared ??= candidate;
          return undefined;
        },
        () => fit.candidates(),
      ) ?? shared;
    if (!node) this.#failedAt.set(fit, version);
    return node && { node, victims: [] };
  }

  preempt(fit: Fit): Choice | undefined {
    if (!fit.mayPreempt) return undefined;
    return this.#search(
      (node) => {
        const victims = fit.victimsOn(node);
        return victims && { node, victims };
      },
      () => this.#setting.cluster.nodesWithPodsBelow(fit.pod.priority),
    );
  }

  #search<T>(test: (node: Node) => T | undefined, candidates: () => Iterable<Node>): T | undefined {
    const first = (nodes: Iterable<Node>): T | undefined => {
      for (const node of nodes) {
        const result = this.#out.has(node) ? undefined : test(node);
        if (result) return result;
      }
      return undefined;
    };
    const nodes = this.#nodes;
    const start = this.#timing.below(nodes.length);
    const sample = nodes.slice(start, start + NODES_TRIED_AT_RANDOM);
    sample.push(...nodes.slice(0, Math.min(start, NODES_TRIED_AT_RANDOM - sample.length)));
    return first(sample) ?? (sample.length < nodes.length ? first(candidates()) : undefined);
  }
}
