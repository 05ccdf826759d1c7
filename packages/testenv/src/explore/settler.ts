import { isDeepStrictEqual } from 'node:util';
import type { Activity } from './activity.ts';
import type { Baseline, Checkpoint } from './baseline.ts';
import type { Limits } from './options.ts';
import { describeFailure } from './reconciles.ts';
import { stateOf } from './state.ts';

/** Stands for the end of the scenario where steps are counted. */
export const LAST_STEP = -1;

const CLEAN_QUIET_FACTOR = 4;
// For a state that never stands still, such as one with a counter.
const MAX_PATIENCE_FACTOR = 4;

/** What a run with a fault must reach. It can change while the run waits. */
export interface Goal {
  readonly step: number;
  /** The fault made the operator skip work that the clean runs did. */
  readonly onlyLeaks: boolean;
  /** A late, harmful write is likely: after the fault, and at the end. At other steps a shorter wait is enough. */
  readonly isRisky: boolean;
}

interface SettlerContext extends Pick<Limits, 'quietMs' | 'patienceMs'> {
  readonly activity: Activity;
  readonly baseline: Baseline;
  readonly signal: AbortSignal;
  readonly read: (step: number) => Promise<Checkpoint>;
}

/** Decides when the operator of one run has finished a step. */
export class Settler {
  readonly #context: SettlerContext;
  #pauseMs = 0;

  constructor(context: SettlerContext) {
    this.#context = context;
  }

  /** A silence of this length outlasts every pause seen so far, after which the operator changed something. */
  get pauseMs(): number {
    return this.#pauseMs;
  }

  /**
   * A clean run does not know what to expect, so it waits for a long silence in which the state stands still. If the
   * operator may still act by itself, the state must also stand still for `patienceMs`.
   */
  async waitUntilStable(step: number): Promise<Checkpoint> {
    const { activity, quietMs, patienceMs } = this.#context;
    const neededMs = quietMs * CLEAN_QUIET_FACTOR;
    let [silentMs, unchangedMs, totalMs] = [0, 0, 0];
    let previous;
    let isPausing = false;
    for (;;) {
      const { checkpoint, wasSilent } = await this.#readWhenQuiet(() => step, quietMs);
      const state = stateOf(checkpoint.snapshot, () => true);
      const isUnchanged = isDeepStrictEqual(state, previous);
      if (isPausing && !wasSilent && !isUnchanged)
        this.#pauseMs = Math.max(this.#pauseMs, silentMs + 2 * quietMs);
      silentMs = (wasSilent ? silentMs : 0) + quietMs;
      unchangedMs = (isUnchanged ? unchangedMs : 0) + quietMs;
      totalMs += quietMs;
      previous = state;
      const { mayActLater } = activity.reconciles;
      isPausing = mayActLater && !checkpoint.isFailing;
      const hasWaited =
        !mayActLater || unchangedMs >= patienceMs || totalMs >= patienceMs * MAX_PATIENCE_FACTOR;
      if (hasWaited && Math.min(silentMs, unchangedMs) >= neededMs) return checkpoint;
      // Someone else may change the state for ever.
      if (silentMs >= Math.max(neededMs, patienceMs)) return checkpoint;
    }
  }

  /**
   * Silence alone proves little on a busy machine. So a run with a fault goes on as soon as it is quiet in the
   * expected state, and gives the operator much longer before it resolves with `differences`.
   */
  async converge(goal: () => Goal): Promise<{ checkpoint: Checkpoint; differences: string[] }> {
    const { activity, baseline, quietMs, patienceMs } = this.#context;
    const longMs = Math.max(quietMs, baseline.pauseMs);
    const neededMs = (): number => (goal().isRisky ? longMs : quietMs / CLEAN_QUIET_FACTOR);
    let stillMs = 0;
    let previous;
    for (;;) {
      const waitedMs = stillMs > 0 ? longMs : neededMs();
      const { checkpoint, wasSilent } = await this.#readWhenQuiet(() => goal().step, waitedMs);
      const { step, onlyLeaks } = goal();
      const failing = baseline.isFailingAt(step) ? [] : activity.reconciles.failing;
      const differences = baseline.differencesAt(step, checkpoint.snapshot, { onlyLeaks });
      const isExpected = differences.length + failing.length === 0;
      stillMs = (wasSilent && isDeepStrictEqual(differences, previous) ? stillMs : 0) + waitedMs;
      previous = differences;
      if (isExpected ? waitedMs >= neededMs() : stillMs >= patienceMs)
        return { checkpoint, differences: [...differences, ...failing.map(describeFailure)] };
    }
  }

  /** `wasSilent`: the operator did nothing during the whole call. */
  async #readWhenQuiet(
    step: () => number,
    quietMs: number,
  ): Promise<{ checkpoint: Checkpoint; wasSilent: boolean }> {
    const { activity, read, signal } = this.#context;
    const atStart = activity.count;
    for (;;) {
      await activity.waitForQuiet(quietMs, signal);
      const atRead = activity.count;
      const checkpoint = await read(step());
      if (activity.count === atRead && activity.reconciles.running.length === 0)
        return { checkpoint, wasSilent: atRead === atStart };
    }
  }
}
