import { createClient, mapConcurrently } from '@keelson/core';
import { notify, quote, withDeadline } from '@keelson/core/toolkit';
import type { Access } from '../access/access.ts';
import { upstreamOf } from '../proxy/upstream.ts';
import { Baseline } from './baseline.ts';
import { FAULT_KINDS, type PlannedFault, planFaults } from './fault-plan.ts';
import { LeastRules } from './least-rules.ts';
import { type ExploreOptions, type Limits, limitsOf } from './options.ts';
import {
  type ExploreProgress,
  type ExploreReport,
  failureOf,
  type Fault,
  type FaultFailure,
} from './report.ts';
import { type Exploration, Run, type RunResult } from './run.ts';

const CLEAN_RUNS = 2;
const ATTEMPTS_TO_REACH = 3;
const NO_FAULT = { fault: 'none', at: 'a clean run' } as const;

/**
 * Finds the faults that an operator does not survive. It runs the scenario cleanly and records the operator's
 * writes. Then it runs it again for each fault that could hit one of them, each time in a fresh namespace, and
 * compares the states with the clean ones. A fault counts as a failure only if it fails twice.
 *
 * `passed` does not show that the clean runs did the right thing, so assert their result in the scenario.
 * It rejects if the scenario throws in a clean run, or if the clean runs leave nothing to compare.
 *
 * @example
 * const report = await exploreFaults(env, {
 *   start: ({ client, namespace, signal }) => createManager(client, namespace).run({ signal }),
 *   async scenario({ client, namespace, settled }) {
 *     await client.create(Websites, { metadata: { namespace, name: 'shop' }, spec: { image: 'shop' } });
 *     await settled();
 *     await client.delete(Websites, { namespace, name: 'shop' });
 *   },
 * });
 * assert.equal(report.verdict, 'passed', report.failures[0]?.message);
 */
export async function exploreFaults(
  env: Pick<Access, 'kubeConfig' | 'kubeconfigPath'>,
  options: ExploreOptions,
): Promise<ExploreReport> {
  const limits = limitsOf(options);
  const upstream = await upstreamOf(options.user ?? env);
  const admin = createClient(env.kubeConfig);
  const shared = {
    env,
    options,
    admin,
    upstream,
    rules: new LeastRules(admin),
    forbidden: new Set<string>(),
  };
  const explorer = new Explorer(shared, limits);
  try {
    const deadline = { signal: options.signal, timeoutMs: limits.timeoutMs, onTimeout: () => {} };
    await withDeadline(deadline, (signal) => explorer.explore(signal));
    return explorer.report();
  } finally {
    admin.close();
    upstream.agent.destroy();
  }
}

class Explorer {
  readonly #shared: Omit<Exploration, 'signal'>;
  readonly #limits: Limits;
  readonly #results = new Map<Fault, { outcome: ExploreProgress['outcome']; failure?: FaultFailure }>();
  readonly #failures: FaultFailure[] = [];
  #baseline = new Baseline([]);
  #planned: PlannedFault[] | undefined;
  #refused: string[] | undefined;
  #runs = 0;

  constructor(shared: Omit<Exploration, 'signal'>, limits: Limits) {
    this.#shared = shared;
    this.#limits = limits;
  }

  async explore(signal: AbortSignal): Promise<void> {
    while (this.#baseline.runs.length < CLEAN_RUNS) {
      const clean = await this.#run(undefined, 1, signal);
      if (!clean) return;
      this.#refused ??= clean.refused;
      if (clean.problem) return void this.#failures.push(failureOf(NO_FAULT, clean.problem));
      this.#baseline = new Baseline([...this.#baseline.runs, clean]);
    }
    const planned = (this.#planned = this.#plan());
    const { concurrency, maxFailures } = this.#limits;
    const tryFault = async (plan: PlannedFault): Promise<void> => {
      const { fault } = plan;
      const result =
        this.#failures.length < maxFailures ? await this.#tryAndConfirm(plan, signal) : undefined;
      if (!result) return;
      const { outcome, failure } = result;
      this.#results.set(fault, result);
      if (failure && outcome === 'failed') this.#failures.push(failure);
      notify(this.#shared.options.onProgress, {
        ...fault,
        outcome,
        done: this.#results.size,
        total: planned.length,
      });
    };
    await mapConcurrently(planned, tryFault, { concurrency, signal });
  }

  report(): ExploreReport {
    const results = [...this.#results];
    const untried = this.#planned?.map(({ fault }) => fault).filter((fault) => !this.#results.has(fault));
    const faultsThatWere = (wanted: ExploreProgress['outcome']): Fault[] =>
      results.flatMap(([fault, { outcome }]) => (outcome === wanted ? fault : []));
    const unreached = faultsThatWere('unreached');
    const isComplete = untried?.length === 0 && unreached.length + faultsThatWere('unconfirmed').length === 0;
    return {
      verdict: this.#failures.length > 0 ? 'failed' : isComplete ? 'passed' : 'incomplete',
      runs: this.#runs,
      failures: this.#failures,
      unconfirmed: results.flatMap(
        ([, { outcome, failure }]) => (outcome === 'unconfirmed' && failure) || [],
      ),
      unreached,
      untried: untried ?? [],
      ignored: [
        ...this.#baseline.ignored,
        ...faultsThatWere('ignored').map(({ fault, at }) => `${fault}, ${at}`),
      ],
      rules: this.#shared.rules.toRules(),
      forbidden: [...this.#shared.forbidden].sort(),
      refused: this.#refused ?? [],
    };
  }

  #plan(): PlannedFault[] {
    const { faults = FAULT_KINDS, replay, observe } = this.#shared.options;
    const planned = planFaults(this.#baseline);
    const possible = planned.map(({ fault }) => fault);
    if (!possible.some(({ fault }) => fault === 'crash')) {
      const forbidden = [...this.#shared.forbidden].join(', ');
      const advice = forbidden
        ? `These requests were forbidden: ${forbidden}.`
        : 'Check that it watches the namespace passed to start, and that its reconciler does not fail before its first write.';
      throw new Error(`The operator wrote nothing in a clean run, so there is nothing to explore. ${advice}`);
    }
    if (!this.#baseline.canFail) {
      const advice = observe
        ? 'Make observe return the same value in each run.'
        : 'Call settled() while the objects of the operator exist, or pass observe.';
      throw new Error(`The clean runs leave nothing to compare. ${advice}`);
    }
    if (!replay) return planned.filter(({ fault }) => faults.includes(fault.fault));
    const chosen = possible.filter(({ fault, at }) => fault === replay.fault && at === replay.at);
    if (chosen.length > 0 || replay.fault === 'none')
      return chosen.map((fault) => ({ fault, isOccasional: false }));
    const known = possible.filter(({ fault }) => fault === replay.fault).map(({ at }) => at);
    throw new Error(
      `Cannot replay ${replay.fault} at ${quote(replay.at)}: the clean runs made no such request. Choose one of: ${known.join('; ')}.`,
    );
  }

  /** Undefined if `maxRuns` is reached before there is a result. */
  async #tryAndConfirm({ fault, isOccasional }: PlannedFault, signal: AbortSignal) {
    let first = await this.#run(fault, 1, signal);
    for (let attempts = 1; first && !first.wasInjected && !first.problem; attempts++) {
      if (attempts === ATTEMPTS_TO_REACH) return { outcome: isOccasional ? 'ignored' : 'unreached' } as const;
      first = await this.#run(fault, 1, signal);
    }
    if (!first) return undefined;
    if (!first.problem) return { outcome: 'passed' } as const;

    // The clean runs may have been cut short, or have agreed on a random value by chance.
    const clean = await this.#run(undefined, 2, signal);
    if (clean && !clean.problem) this.#baseline = new Baseline([...this.#baseline.runs, clean]);
    const second = await this.#run(fault, 2, signal);
    if (!second) return undefined;
    const failure = failureOf(
      first.wasInjected || second.wasInjected ? fault : NO_FAULT,
      second.problem ?? first.problem,
    );
    return { outcome: second.problem ? 'failed' : 'unconfirmed', failure } as const;
  }

  async #run(
    fault: Fault | undefined,
    slowdown: number,
    signal: AbortSignal,
  ): Promise<RunResult | undefined> {
    const { maxRuns, quietMs, patienceMs, runTimeoutMs } = this.#limits;
    signal.throwIfAborted();
    if (this.#runs >= maxRuns) return undefined;
    this.#runs++;
    return new Run(
      { ...this.#shared, signal },
      {
        fault,
        baseline: this.#baseline,
        quietMs: quietMs * slowdown,
        patienceMs: patienceMs * slowdown,
        runTimeoutMs: runTimeoutMs * slowdown,
      },
    ).execute();
  }
}
