import type { V1Pod } from '@kubernetes/client-node';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { isReady, isTerminating } from '../../facts/pods.ts';
import { bump, Cluster } from '../cluster/cluster.ts';
import type { Snapshot } from '../cluster/snapshot.ts';
import { Fit } from '../fit.ts';
import { whyUnknown } from '../unmodelled.ts';
import type { Move, Scenario } from './scenario.ts';

/** What all the trials of one scenario share. */
export class Setting {
  readonly cluster: Cluster;
  readonly scenario: Scenario;
  readonly moves: ReadonlyMap<V1Pod, Move>;
  /** Each move's place in the order of the drain. */
  readonly ranks: ReadonlyMap<Move, number>;
  /** By workload, before anything moves. */
  readonly readyPods: Map<string, number> = new Map();
  /** The pods that preempted others in any trial so far. */
  readonly preemptors: Set<Fit> = new Set();
  readonly #fits = new Map<V1Pod, { fit: Fit; unknown: string | undefined }>();

  constructor(snapshot: Snapshot, scenario: Scenario) {
    this.cluster = new Cluster(snapshot);
    this.scenario = scenario;
    this.moves = new Map(scenario.moves.map((move) => [move.pod, move]));
    this.ranks = new Map(scenario.moves.map((move, rank) => [move, rank]));
    for (const pod of snapshot.pods)
      if (isReady(pod) && !isTerminating(pod)) bump(this.readyPods, scenario.workloadOf(pod), 1);
    // Before any trial, so that the answers are about the cluster as it was read.
    for (const move of scenario.moves) this.fitOf(move);
  }

  fitOf({ replacement }: Move): Fit | undefined {
    return replacement && this.#assess(replacement).fit;
  }

  whyUnknown({ unknown, replacement }: Move): string | undefined {
    return unknown ?? (replacement && this.#assess(replacement).unknown);
  }

  #assess(replacement: V1Pod): { fit: Fit; unknown: string | undefined } {
    return getOrCreate(this.#fits, replacement, () => {
      const shape = this.cluster.describe(replacement);
      return { fit: new Fit(shape, this.cluster), unknown: whyUnknown(shape, this.cluster) };
    });
  }
}
