import { getOrCreate } from '../../facts/get-or-create.ts';
import { groupBy } from '../../facts/group-by.ts';
import type { Cluster, Node } from '../cluster/cluster.ts';
import type { Fit } from '../fit.ts';
import type { Pacer } from '../pacer.ts';
import type { Placement } from '../placement.ts';
import { Batch } from './batch.ts';
import { BestCase } from './best-case.ts';
import type { Move, Scenario } from './scenario.ts';
import { Setting } from './setting.ts';
import { Timing } from './timing.ts';
import { type Departure, raise, Trial } from './trial.ts';

// With few pods, one unlucky choice decides much, and trials are cheap.
const MIN_TRIALS = 8;
const MAX_TRIALS = 64;
const MOVES_IN_ALL_TRIALS = 2400;

export interface MoveForecast {
  placement: Placement;
  /** Why its surge is certain not to start. */
  noSurge: string[] | undefined;
}

export interface Forecast {
  /** For each move that has a replacement. */
  moves: Map<Move, MoveForecast>;
  /** By workload, the most Ready pods that it lost to preemption in one trial. */
  preempted: Map<string, number>;
  /** By workload, in the trial that stranded the most: Pending at the end of a wave, and at the end of all. */
  stranded: Map<string, number>;
  strandedAfter: Map<string, number>;
}

/**
 * Plays the drains several times, under different orders and choices of nodes. It reads nothing, and the same
 * input gives the same answer. It leaves the cluster as it was, unless it is aborted.
 */
export async function simulate(cluster: Cluster, scenario: Scenario, pacer: Pacer): Promise<Forecast> {
  const setting = await Setting.of(cluster, scenario, pacer);
  const batches = formBatches(setting);
  const trials = Math.max(
    MIN_TRIALS,
    Math.min(MAX_TRIALS, Math.floor(MOVES_IN_ALL_TRIALS / scenario.moves.length)),
  );
  const preempted = new Map<string, number>();
  let strandedAfter = new Map<string, number>();
  let stranded = new Map<string, number>();
  for (let index = 0; index < trials; index++) {
    const trial = new Trial(setting, new Timing(index));
    const onSettled = async (departures: Departure[], out: ReadonlySet<Node>): Promise<void> => {
      const originals = departures.filter(({ move, original }) => move.pod === original.pod);
      const byBatch = groupBy(originals, ({ move }) => batches.get(move));
      await pacer.each(byBatch, ([batch, members]) => batch?.record(members, trial));
      const failing = index === trials - 1 ? [...byBatch].filter(([batch]) => batch?.failsEveryTrial) : [];
      if (failing.length === 0) return;
      await cluster.tentativelyPaced(pacer, async () => {
        const best = await BestCase.of(setting, new Set([...departures, ...trial.pending]));
        await pacer.each(failing, ([batch, members]) => batch?.bound(members, best, out));
      });
    };
    await cluster.tentativelyPaced(pacer, () => trial.run(onSettled));
    raise(preempted, trial.preempted);
    const left = trial.countPending();
    if (sum(left) > sum(strandedAfter)) strandedAfter = left;
    if (sum(trial.stranded) > sum(stranded)) stranded = trial.stranded;
  }
  return { moves: await conclude(setting, batches), preempted, stranded, strandedAfter };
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

async function conclude(setting: Setting, batches: Map<Move, Batch>): Promise<Map<Move, MoveForecast>> {
  const forecasts = new Map<Move, MoveForecast>();
  await setting.pacer.each(new Set(batches.values()), (batch) => {
    batch.moves.forEach((move, index) => {
      const unknown = setting.whyUnknown(move);
      let placement = batch.placementOf(index, setting.cluster.node(move.pod.spec?.nodeName ?? ''));
      if (unknown) placement = { result: 'unknown', reasons: [unknown] };
      if (move.denial) placement = { result: 'nowhere', reasons: [move.denial] };
      forecasts.set(move, { placement, noSurge: batch.impossibleSurges.get(move) });
    });
  });
  return forecasts;
}

function sum(counts: ReadonlyMap<string, number>): number {
  return [...counts.values()].reduce((total, count) => total + count, 0);
}
