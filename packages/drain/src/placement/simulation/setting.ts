import type { V1Pod } from '@kubernetes/client-node';
import { getOrCreate } from '../../facts/get-or-create.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { Fit } from '../fit.ts';
import type { Pacer } from '../pacer.ts';
import { whyUnknown } from '../unmodelled.ts';
import type { Move, Scenario } from './scenario.ts';

/** What all the trials of one scenario share. */
export class Setting {
  readonly cluster: Cluster;
  readonly scenario: Scenario;
  readonly pacer: Pacer;
  readonly moves: ReadonlyMap<V1Pod, Move>;
  /** Each move's place in the order of the drain. */
  readonly ranks: ReadonlyMap<Move, number>;
  /** The pods that preempted others in any trial so far. */
  readonly preemptors: Set<Fit> = new Set();
  readonly #fits = new Map<V1Pod, { fit: Fit; unknown: string | undefined }>();

  static async of(cluster: Cluster, scenario: Scenario, pacer: Pacer): Promise<Setting> {
    const setting = new Setting(cluster, scenario, pacer);
    // Before any trial, so that the answers are about the cluster as it was read.
    await pacer.each(scenario.moves, (move) => setting.fitOf(move));
    return setting;
  }

  private constructor(cluster: Cluster, scenario: Scenario, pacer: Pacer) {
    this.cluster = cluster;
    this.scenario = scenario;
    this.pacer = pacer;
    this.moves = new Map(scenario.moves.map((move) => [move.pod, move]));
    this.ranks = new Map(scenario.moves.map((move, rank) => [move, rank]));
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
