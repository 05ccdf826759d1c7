import { randomBytes } from 'node:crypto';
import { createClient, type KubeClient, Namespaces } from '@keelson/core';
import { createScope, startTimer, untilAborted } from '@keelson/core/toolkit';
import type { Access } from '../access/access.ts';
import { Activity } from './activity.ts';
import { type ApiRequest, isWrite, parseObject, parseRequest, pathOf } from './api-request.ts';
import type { Baseline, Checkpoint, Recording } from './baseline.ts';
import { afterSettled, type Effect, FaultSites } from './fault-plan.ts';
import { Footprint } from './footprint.ts';
import type { GatewayContext } from './gateway.ts';
import { isRefusedByWebhook, missStep, possibleLeaks } from './missed-step.ts';
import { superviseOperator } from './operator.ts';
import type { ExploreOptions, Limits } from './options.ts';
import { removeObjects } from './raw-objects.ts';
import { describeFailure, type Trace } from './reconciles.ts';
import { Refusals } from './refusals.ts';
import { type Fault, listDifferences, listRefusals, listThrows, summarize } from './report.ts';
import { ScenarioState } from './scenario-state.ts';
import { LAST_STEP, Settler } from './settler.ts';
import { readObserved, readSnapshot } from './snapshot.ts';

/** What all runs of one exploration share. */
export interface Exploration extends Pick<GatewayContext, 'admin' | 'upstream' | 'rules' | 'forbidden'> {
  readonly env: Pick<Access, 'kubeConfig' | 'kubeconfigPath'>;
  readonly options: ExploreOptions;
  readonly signal: AbortSignal;
}

export interface RunPlan extends Pick<Limits, 'quietMs' | 'patienceMs' | 'runTimeoutMs'> {
  readonly baseline: Baseline;
  /** Without one, the run is clean: it records its states and compares none. */
  readonly fault?: Fault | undefined;
}

export interface RunResult extends Recording {
  readonly wasInjected: boolean;
  readonly refused: string[];
  /** What the operator did wrong. */
  readonly problem: string | undefined;
}

const STARTUP_QUIET_MS = 50;
const NOTHING_MORE_TO_CHECK = new Error('The run has ended.');

/** One run of the scenario, in a namespace of its own. */
export class Run {
  readonly #exploration: Exploration;
  readonly #plan: RunPlan;
  readonly #namespace = `explore-${randomBytes(5).toString('hex')}`;
  readonly #activity: Activity;
  readonly #settler: Settler;
  readonly #operator = new Footprint(this.#namespace);
  readonly #user = new Footprint(this.#namespace);
  readonly #refusals = new Refusals();
  readonly #requests: (ApiRequest & { step: number })[] = [];
  readonly #scenario = new ScenarioState();
  readonly #scope;
  readonly #client: KubeClient;
  readonly #sites: FaultSites;
  #wasInjected = false;
  /** The fault has hit since the last checkpoint. */
  #isFaultRecent = false;
  #problem: string | undefined;
  #crashOperator: (() => Promise<void>) | undefined;

  constructor(exploration: Exploration, plan: RunPlan) {
    this.#exploration = exploration;
    this.#plan = plan;
    this.#scope = createScope({ signal: exploration.signal });
    this.#activity = new Activity(plan.patienceMs);
    const read = (step: number): Promise<Checkpoint> => this.#read(step);
    this.#settler = new Settler({ ...plan, activity: this.#activity, signal: this.#scope.signal, read });
    this.#sites = new FaultSites(this.#namespace, plan.baseline.isStable);
    this.#client = createClient(exploration.env.kubeConfig);
    this.#client.observe?.(({ method, path, query, body = '', response }) => {
      const request = parseRequest({ method, path, query: Object.fromEntries(query), watch: false, body });
      if (!request || !response || !isWrite(request)) return;
      this.#user.record(request, response.status, response.body);
      if (response.status >= 300) return;
      const { propagationPolicy } = parseObject(body) ?? {};
      this.#scenario.writes.push({ ...request, propagationPolicy, step: this.#scenario.step });
      this.#refusals.recordScenario(request);
      if (request.verb === 'delete' && !plan.fault) this.#failIfNeverReconciled(request);
    });
  }

  async execute(): Promise<RunResult> {
    const { admin, options } = this.#exploration;
    const [namespace, { signal }] = [this.#namespace, this.#scope];
    await admin.create(Namespaces, { metadata: { name: namespace } }, { signal });
    const cancelTimer = startTimer(this.#plan.runTimeoutMs, () => this.#timeOut());
    const supervising = superviseOperator({
      ...this.#exploration,
      namespace,
      signal,
      start: options.start,
      activity: this.#activity,
      footprint: this.#operator,
      refusals: this.#refusals,
      effectOn: (request) => this.#effectOn(request),
      onThrow: (error) => this.#fail(`start threw: ${summarize(error)}`),
      onStart: (crash) => (this.#crashOperator = crash),
      whileDown: () =>
        missStep(this.#scenario, this.#plan, { client: admin, namespace, signal }).catch((error: unknown) =>
          this.#scope.close(error),
        ),
    });
    supervising.catch((error: unknown) => this.#scope.close(error));
    try {
      await untilAborted(this.#play(), signal);
    } catch (error) {
      const wasNotMissed = this.#plan.fault?.fault === 'missed-step' && isRefusedByWebhook(error);
      if (error !== NOTHING_MORE_TO_CHECK && !wasNotMissed) {
        if (!this.#problem && (signal.aborted || !this.#plan.fault)) throw error;
        this.#fail(`The scenario threw: ${summarize(error)}`);
      }
    } finally {
      cancelTimer();
      this.#scope.close();
      this.#client.close();
      await supervising;
      await this.#cleanUp();
    }
    return {
      namespace,
      requests: this.#requests,
      writes: this.#scenario.writes,
      checkpoints: this.#scenario.checkpoints,
      pauseMs: this.#settler.pauseMs,
      wasInjected: this.#wasInjected,
      refused: this.#refusals.all,
      problem: this.#problem,
    };
  }

  async #play(): Promise<void> {
    const { signal } = this.#scope;
    await this.#activity.waitForQuiet(STARTUP_QUIET_MS, signal);
    const settled = (): Promise<void> => this.#settle(this.#scenario.step);
    this.#scenario.phase = 'acting';
    await this.#exploration.options.scenario({
      client: this.#client,
      namespace: this.#namespace,
      signal,
      settled,
    });
    await this.#settle(LAST_STEP);
    if (this.#plan.fault) return;
    await this.#failIfStuck();
    this.#failIfThrowing('At the end', this.#activity.reconciles.failing);
  }

  /** Once its object is gone, even a reconcile that could never finish succeeds. */
  #failIfNeverReconciled({ plural, namespace, name }: ApiRequest): void {
    if (!this.#scenario.checkpoints.at(-1)?.isFailing) return;
    const failing = this.#activity.reconciles.failing.filter(
      (trace) => trace.plural === plural && trace.key.namespace === namespace && trace.key.name === name,
    );
    this.#failIfThrowing(`When the scenario deletes ${plural}/${name}`, failing);
  }

  #failIfThrowing(when: string, failing: readonly Trace[]): void {
    const unreported = failing.filter(({ error }) => !this.#refusals.isReported(error));
    if (unreported.length > 0) this.#fail(listThrows(when, unreported.map(describeFailure)));
  }

  /** An operator that is stuck ends every run in the same state, so no comparison would show it. */
  async #failIfStuck(): Promise<void> {
    if (this.#refusals.unhandled.length === 0) return;
    // Its last attempt may have begun before the scenario's last write. A new start sees only the end state.
    const recorded = this.#requests.length;
    await this.#crashOperator?.();
    this.#refusals.resetAttempts();
    this.#scenario.phase = 'settling';
    await this.#settler.waitUntilStable(LAST_STEP);
    // Runs with a fault will not make the requests of this start.
    this.#requests.length = recorded;
    const { unhandled } = this.#refusals;
    if (unhandled.length > 0) throw this.#fail(listRefusals(unhandled));
  }

  #effectOn(request: ApiRequest): Effect | undefined {
    const { fault } = this.#plan;
    const sites = this.#sites.next(request);
    if (sites.length > 0) this.#requests.push({ ...request, step: this.#scenario.step });
    const effect = sites.find((site) => site.fault === fault?.fault && site.at === fault.at)?.effect;
    if (effect) this.#wasInjected = this.#isFaultRecent = true;
    return effect;
  }

  async #settle(step: number): Promise<void> {
    const { fault } = this.#plan;
    this.#scenario.phase = 'settling';
    this.#scenario.checkpoints.push(
      await (fault ? this.#converge(step) : this.#settler.waitUntilStable(step)),
    );
    this.#scenario.phase = 'acting';
    this.#isFaultRecent &&= fault?.fault === 'stale-cache';
    if (fault?.at !== afterSettled(step)) return;
    this.#wasInjected = this.#isFaultRecent = true;
    await this.#crashOperator?.();
  }

  async #converge(step: number): Promise<Checkpoint> {
    const { checkpoint, differences } = await this.#settler.converge(() => ({
      step: this.#scenario.skippedTo ?? step,
      onlyLeaks: this.#scenario.skippedTo !== undefined,
      isRisky: this.#isFaultRecent || step === LAST_STEP,
    }));
    const isNumbered = step !== LAST_STEP && this.#scenario.skippedTo === undefined;
    if (differences.length > 0) throw this.#fail(listDifferences(isNumbered ? step : undefined, differences));
    if (this.#scenario.skippedTo !== undefined) this.#scope.close(NOTHING_MORE_TO_CHECK);
    this.#scope.signal.throwIfAborted();
    return checkpoint;
  }

  async #read(step: number): Promise<Checkpoint> {
    const { admin, options } = this.#exploration;
    const context = { client: this.#client, namespace: this.#namespace, signal: this.#scope.signal };
    const addresses = this.#plan.baseline.addressesAt(step, this.#namespace) ?? this.#operator.written;
    const { created } = this.#operator;
    const whole = await readSnapshot({ ...context, client: admin }, addresses, created);
    const snapshot = this.#scenario.skippedTo === undefined ? whole : possibleLeaks(whole, created);
    const mustSucceed = step === LAST_STEP && !this.#plan.fault;
    const observed = options.observe && (await readObserved(options.observe, context, mustSucceed));
    return {
      addresses,
      snapshot: { ...snapshot, observed },
      isFailing: this.#activity.reconciles.failing.length > 0,
    };
  }

  #timeOut(): void {
    const cause =
      this.#scenario.phase === 'acting' ? 'The scenario did not finish.' : this.#activity.describe();
    const { unhandled } = this.#refusals;
    const refusals = unhandled.length > 0 ? `\n${listRefusals(unhandled)}` : '';
    const lines = [`The run took more than ${this.#plan.runTimeoutMs} ms. ${cause}${refusals}`];
    this.#fail([...lines, ...this.#activity.reconciles.failing.map(describeFailure)].join('\n'));
  }

  /** Ends the run, and returns the reason. */
  #fail(problem: string): Error {
    this.#problem ??= problem;
    const reason = new Error(problem);
    this.#scope.close(reason);
    return reason;
  }

  /** An operator that watches all namespaces must not meet the objects of an earlier run. */
  async #cleanUp(): Promise<void> {
    const leftovers = [...this.#user.leftovers, ...this.#operator.leftovers];
    for (const address of new Map(leftovers.map((one) => [pathOf(one), one])).values()) {
      // A webhook that has stopped with its operator can refuse this.
      await removeObjects(this.#exploration.admin, address).catch(() => {});
    }
  }
}
