import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { groupBy } from '../../facts/group-by.ts';
import type { Node } from '../cluster/cluster.ts';
import type { Snapshot } from '../cluster/snapshot.ts';
import type { Fit } from '../fit.ts';
import type { Placement } from '../placement.ts';
import { Batch } from './batch.ts';
import { BestCase } from './best-case.ts';
import type { Move, Scenario } from './scenario.ts';
import { Setting } from './setting.ts';
import { Timing } from './timing.ts';
import { type Departure, Trial } from './trial.ts';

// With few pods, one unlucky choice decides much, and trials are cheap.
const MIN_TRIALS = 8;
const MAX_TRIALS = 64;
const MOVES_IN_ALL_TRIALS = 2400;

interface MoveForecast {
  placement: Placement;
  /** Why its surge is certain not to start. */
  noSurge: string[] | undefined;
}

export interface Forecast {
  /** For each move that has a replacement. */
  moves: Map<Move, MoveForecast>;
  /** Workloads that had no Ready pod at some point of any trial. */
  outages: Set<string>;
  /** By workload, in the trial that stranded the most. */
  stranded: Map<string, number>;
  /** By workload, before anything moves. */
  readyPods: ReadonlyMap<string, number>;
}

/**
 * Plays the drains several times, under different orders and choices of nodes. It reads nothing, and the same
 * input gives the same answer. It is async only to let timers and the signal in between trials.
 */
export async function simulate(
  snapshot: Snapshot,
  scenario: Scenario,
  signal?: AbortSignal,
): Promise<Forecast> {
  const setting = new Setting(snapshot, scenario);
  const batches = formBatches(setting);
  const trials = Math.max(
    MIN_TRIALS,
    Math.min(MAX_TRIALS, Math.floor(MOVES_IN_ALL_TRIALS / scenario.moves.length)),
  );
  const outages = new Set<string>();
  let stranded = new Map<string, number>();
  for (let index = 0; index < trials; index++) {
    await setImmediate();
    signal?.throwIfAborted();
    const trial = new Trial(setting, new Timing(index));
    const onSettled = (departures: Departure[], out: ReadonlySet<Node>): void => {
      const originals = departures.filter(({ move, original }) => move.pod === original.pod);
      const byBatch = groupBy(originals, ({ move }) => batches.get(move));
      for (const [batch, members] of byBatch) batch?.record(members, trial);
      const failing = index === trials - 1 ? [...byBatch].filter(([batch]) => batch?.failsEveryTrial) : [];
      if (failing.length === 0) return;
      setting.cluster.tentatively(() => {
        const best = new BestCase(setting, [...new Set([...departures, ...trial.pending])]);
        for (const [batch, members] of failing) batch?.bound(members, best, out);
      });
    };
    setting.cluster.tentatively(() => trial.run(onSettled));
    for (const workload of trial.outages) outages.add(workload);
    if (sum(trial.stranded) > sum(stranded)) stranded = trial.stranded;
  }
  return { moves: conclude(setting, batches), outages, stranded, readyPods: setting.readyPods };
}

function formBatches(setting: Setting): Map<Move, Batch> {
  const { waves, moves } = setting.scenario;
  const byNode = new Map<string | undefined, Map<Fit, Batch>>();
  for (const wave of waves) {
    const ofWave = new Map<Fit, Batch>();
    for (const name of wave) byNode.set(name, ofWave);
  }
  const batches = new Map<Move, Batch>();
  for (const move of moves) {
    const fit = setting.fitOf(move);
    const ofWave = byNode.get(move.pod.spec?.nodeName);
    if (!fit || !ofWave) continue;
    const batch = getOrCreate(ofWave, fit, () => new Batch(fit));
    batch.moves.push(move);
    batches.set(move, batch);
  }
  return batches;
}

function conclude(setting: Setting, batches: Map<Move, Batch>): Map<Move, MoveForecast> {
  const forecasts = new Map<Move, MoveForecast>();
  for (const batch of new Set(batches.values())) {
    batch.moves.forEach((move, index) => {
      const unknown = setting.whyUnknown(move);
      // Which pod a `needed` surge falls to differs from trial to trial, so nothing is certain about one of them.
      const noSurge = move.surge === 'always' ? batch.impossibleSurges.get(move) : undefined;
      const home = setting.cluster.node(move.pod.spec?.nodeName ?? '');
      const placement: Placement =
        unknown && !(noSurge && !move.fallsBack)
          ? { result: 'unknown', reasons: [unknown] }
          : batch.placementOf(index, home, move.fallsBack ? undefined : noSurge);
      forecasts.set(move, { placement, noSurge });
    });
  }
  return forecasts;
}

function sum(counts: ReadonlyMap<string, number>): number {
  return [...counts.values()].reduce((total, count) => total + count, 0);
}
