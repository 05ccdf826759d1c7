import { sleep } from '@keelson/core';
import { TICK_MS } from './activity.ts';
import type { Checkpoint, ScenarioWrite } from './baseline.ts';
import type { Limits } from './options.ts';

/** How far the scenario of one run has got. */
export class ScenarioState {
  readonly checkpoints: Checkpoint[] = [];
  readonly writes: (ScenarioWrite & { step: number })[] = [];
  phase: 'starting' | 'acting' | 'settling' = 'starting';
  /** The step whose deletes were sent ahead of the scenario. The run ends with it. */
  skippedTo: number | undefined;

  /** How many calls of `settled()` have returned. */
  get step(): number {
    return this.checkpoints.length;
  }

  /**
   * Resolves to true when the scenario calls `settled()` or ends, and to false when it seems to wait for the
   * operator instead: `quietMs` after its last write, or after `patienceMs` if this step has made none.
   */
  async waitForEndOfStep(
    { quietMs, patienceMs }: Pick<Limits, 'quietMs' | 'patienceMs'>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const maxIdleMs = (): number => (this.writes.at(-1)?.step === this.step ? quietMs : patienceMs);
    for (let idleMs = 0; this.phase === 'acting' && idleMs < maxIdleMs();) {
      const before = this.writes.length;
      await sleep(TICK_MS, { signal });
      idleMs = this.writes.length === before ? idleMs + TICK_MS : 0;
    }
    return this.phase === 'settling';
  }
}
