import type { V1Pod, V1Taint } from '@kubernetes/client-node';
import { isBeingRemoved } from '../../facts/autoscalers.ts';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { isFinished, isTerminating } from '../../facts/pods.ts';
import type { Pacer } from '../pacer.ts';
import { type Term, TermReader } from './affinity-terms.ts';
import { indexKeysOf, type Labelled, type Labels, PodIndex, type PodQuery } from './pod-query.ts';
import { type Amounts, podAmounts, toAmounts } from './requests.ts';
import type { Snapshot } from './snapshot.ts';
import { claimKeysOf, Storage } from './storage.ts';

export const CORDON_TAINT: V1Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

export interface Node {
  readonly name: string;
  readonly labels: Labels;
  /** Those that filter, without the one that follows a cordon. */
  readonly taints: readonly V1Taint[];
  readonly allocatable: Amounts;
  readonly requested: Amounts;
  readonly residents: Set<Resident>;
  readonly isBeingRemoved: boolean;
  cordoned: boolean;
}

/** A pod with what the rules need of it, worked out once. */
export interface PodShape extends Labelled {
  readonly pod: V1Pod;
  readonly requests: Amounts;
  readonly priority: number;
  readonly antiAffinity: readonly Term[];
  readonly claims: readonly string[];
}

/** A pod that takes up room on a node. It never changes: a change is a removal and an addition. */
export interface Resident extends PodShape {
  readonly node: Node;
  readonly terminating: boolean;
}

/** How many pods each node has. Nodes with none are absent. */
export type Counts = ReadonlyMap<Node, number>;

interface Tally {
  query: PodQuery;
  all: Map<Node, number>;
  live: Map<Node, number>;
}

/** Nodes and their pods as the scheduler sees them. Changes can be rolled back, so one cluster serves many trials. */
export class Cluster {
  readonly snapshot: Snapshot;
  readonly nodes: readonly Node[];
  readonly storage: Storage;
  readonly terms: TermReader;
  readonly terminating: Set<Resident> = new Set();
  /** Moves with every cordon and uncordon. */
  cordonVersion = 0;

  readonly #byName: Map<string, Node>;
  readonly #index = new PodIndex<Resident>();
  readonly #tallies = new Map<string, Tally>();
  readonly #talliesByAnchor = new Map<string, Tally[]>();
  readonly #termOwners = new Map<Term, Map<Node, number>>();
  readonly #termsByAnchor = new Map<string, Term[]>();
  readonly #claimUsers = new Map<string, number>();
  readonly #byPriority = new Map<number, Map<Node, number>>();
  readonly #changes: Node[] = [];
  readonly #undo: (() => void)[] = [];

  static async of(snapshot: Snapshot, pacer: Pacer): Promise<Cluster> {
    const cluster = new Cluster(snapshot);
    await pacer.each(snapshot.pods, (pod) => {
      // A pod that has preempted others holds the room that it waits for.
      const node = cluster.node(pod.spec?.nodeName || pod.status?.nominatedNodeName || '');
      if (node && !isFinished(pod))
        cluster.#count({ ...cluster.describe(pod), node, terminating: isTerminating(pod) }, 1);
    });
    return cluster;
  }

  private constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
    this.storage = new Storage(snapshot);
    this.terms = new TermReader(snapshot);
    this.nodes = snapshot.nodes.map((node) => ({
      name: node.metadata?.name ?? '',
      labels: Object.assign(Object.create(null) as Labels, node.metadata?.labels),
      taints: (node.spec?.taints ?? []).filter(
        ({ key, effect }) => effect !== 'PreferNoSchedule' && key !== CORDON_TAINT.key,
      ),
      allocatable: toAmounts(node.status?.allocatable),
      requested: new Map(),
      residents: new Set(),
      isBeingRemoved: isBeingRemoved(node),
      cordoned: node.spec?.unschedulable ?? false,
    }));
    this.#byName = new Map(this.nodes.map((node) => [node.name, node]));
  }

  /** Moves with every change. */
  get version(): number {
    return this.#changes.length;
  }

  /** At least the nodes that have changed since then. */
  changedSince(version: number): Iterable<Node> {
    return this.version - version > this.nodes.length ? this.nodes : new Set(this.#changes.slice(version));
  }

  hasPodsBelow(priority: number): boolean {
    return [...this.#byPriority].some(([other, nodes]) => other < priority && nodes.size > 0);
  }

  nodesWithPodsBelow(priority: number): Set<Node> {
    return new Set(
      [...this.#byPriority].flatMap(([other, nodes]) => (other < priority ? [...nodes.keys()] : [])),
    );
  }

  node(name: string): Node | undefined {
    return this.#byName.get(name);
  }

  describe(pod: V1Pod): PodShape {
    return {
      pod,
      namespace: pod.metadata?.namespace ?? '',
      labels: pod.metadata?.labels ?? {},
      requests: podAmounts(pod),
      priority: pod.spec?.priority ?? 0,
      antiAffinity: this.terms.read(pod, 'podAntiAffinity'),
      claims: claimKeysOf(pod),
    };
  }

  add(resident: Resident): Resident {
    this.#count(resident, 1);
    this.#undo.push(() => this.#count(resident, -1));
    return resident;
  }

  /** Does nothing for a pod that has already gone. */
  remove(resident: Resident): void {
    if (!resident.node.residents.has(resident)) return;
    this.#count(resident, -1);
    this.#undo.push(() => this.#count(resident, 1));
  }

  setCordoned(node: Node, cordoned: boolean): void {
    const set = (value: boolean): void => {
      node.cordoned = value;
      this.#changes.push(node);
      this.cordonVersion++;
    };
    if (node.cordoned === cordoned) return;
    set(cordoned);
    this.#undo.push(() => set(!cordoned));
  }

  /** Runs `work`, and then takes back every change that it made. */
  tentatively<T>(work: () => T): T {
    const mark = this.#undo.length;
    const result = work();
    while (this.#undo.length > mark) this.#undo.pop()?.();
    return result;
  }

  /** `tentatively`, for work that is too long for one turn of the event loop. */
  async tentativelyPaced(pacer: Pacer, work: () => Promise<void>): Promise<void> {
    const mark = this.#undo.length;
    await work();
    await pacer.each(this.#undo.splice(mark).reverse(), (undo) => undo());
  }

  /** Where the pods that match are: `all` of them, and the `live` ones, which are not terminating. */
  count(query: PodQuery): { all: Counts; live: Counts } {
    return getOrCreate(this.#tallies, query.key, () => {
      const tally: Tally = { query, all: new Map(), live: new Map() };
      for (const resident of this.#index.find(query)) countIn(tally, resident, 1);
      for (const key of this.#index.narrowest(query))
        getOrCreate(this.#talliesByAnchor, key, () => []).push(tally);
      return tally;
    });
  }

  /** The residents' anti-affinity terms that select this pod, and where their owners are. */
  termsAgainst(pod: Labelled): [Term, Counts][] {
    const found: [Term, Counts][] = [];
    if (this.#termOwners.size === 0) return found;
    for (const key of indexKeysOf(pod)) {
      for (const term of this.#termsByAnchor.get(key) ?? []) {
        const owners = this.#termOwners.get(term);
        if (owners?.size && term.query.matches(pod)) found.push([term, owners]);
      }
    }
    return found;
  }

  isClaimInUse(claim: string): boolean {
    return this.#claimUsers.has(claim);
  }

  #count(resident: Resident, step: 1 | -1): void {
    const { node } = resident;
    const keys = indexKeysOf(resident);
    this.#changes.push(node);
    if (step > 0) {
      if (resident.terminating) this.terminating.add(resident);
      node.residents.add(resident);
      this.#index.add(resident, keys);
    } else {
      this.terminating.delete(resident);
      node.residents.delete(resident);
      this.#index.delete(resident, keys);
    }
    bump(
      getOrCreate(this.#byPriority, resident.priority, () => new Map()),
      node,
      step,
    );
    for (const [name, amount] of resident.requests) bump(node.requested, name, step * amount);
    for (const claim of resident.claims) bump(this.#claimUsers, claim, step);
    for (const term of resident.antiAffinity) bump(this.#ownersOf(term), node, step);
    for (const key of keys) {
      for (const tally of this.#talliesByAnchor.get(key) ?? [])
        if (tally.query.matches(resident)) countIn(tally, resident, step);
    }
  }

  #ownersOf(term: Term): Map<Node, number> {
    return getOrCreate(this.#termOwners, term, () => {
      for (const key of this.#index.narrowest(term.query))
        getOrCreate(this.#termsByAnchor, key, () => []).push(term);
      return new Map();
    });
  }
}

function countIn({ all, live }: Tally, { node, terminating }: Resident, step: number): void {
  bump(all, node, step);
  if (!terminating) bump(live, node, step);
}

/** Adds to a count, and drops it at zero. */
export function bump<Key>(counts: Map<Key, number>, key: Key, step: number): void {
  const count = (counts.get(key) ?? 0) + step;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}
