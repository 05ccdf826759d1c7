import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { createClient, type KubeClient, Namespaces } from '@keelson/core';
import { createScope, startTimer, untilAborted } from '@keelson/core/toolkit';
import type { Access } from '../access/access.ts';
import { Activity } from './activity.ts';
import { type ApiRequest, isWrite, parseRequest, pathOf } from './api-request.ts';
import type { Baseline, Checkpoint, Recording } from './baseline.ts';
import { type Effect, FaultSites } from './fault-plan.ts';
import { Footprint } from './footprint.ts';
import type { GatewayContext } from './gateway.ts';
import { superviseOperator } from './operator.ts';
import type { ExploreOptions, Limits } from './options.ts';
import { removeObjects } from './raw-objects.ts';
import { Refusals } from './refusals.ts';
import { type Fault, listDifferences, listRefusals, summarize } from './report.ts';
import { observeSnapshot, readSnapshot } from './snapshot.ts';
import { stateOf } from './state.ts';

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

const CLEAN_QUIET_FACTOR = 4;
const STARTUP_QUIET_MS = 50;
const LAST_STEP = -1;

/** One run of the scenario, in a namespace of its own. */
export class Run {
  readonly #exploration: Exploration;
  readonly #plan: RunPlan;
  readonly #namespace = `explore-${randomBytes(5).toString('hex')}`;
  readonly #activity = new Activity();
  readonly #operator = new Footprint(this.#namespace);
  readonly #user = new Footprint(this.#namespace);
  readonly #refusals = new Refusals();
  readonly #requests: ApiRequest[] = [];
  readonly #checkpoints: Checkpoint[] = [];
  readonly #scope;
  readonly #client: KubeClient;
  readonly #sites: FaultSites;
  #wasInjected = false;
  /** The fault has hit since the last checkpoint. */
  #isFaultRecent = false;
  #isInScenario = false;
  #problem: string | undefined;
  #crashOperator: (() => Promise<void>) | undefined;

  constructor(exploration: Exploration, plan: RunPlan) {
    this.#exploration = exploration;
    this.#plan = plan;
    this.#scope = createScope({ signal: exploration.signal });
    this.#sites = new FaultSites(this.#namespace, plan.baseline.isStable);
    this.#client = createClient(exploration.env.kubeConfig);
    this.#client.observe?.(({ method, path, query, body = '', response }) => {
      const request = parseRequest({ method, path, query: Object.fromEntries(query), watch: false, body });
      if (!request || !response || !isWrite(request)) return;
      this.#user.record(request, response.status, response.body);
      this.#refusals.recordScenario(request, response.status);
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
    });
    supervising.catch((error: unknown) => this.#scope.close(error));
    try {
      await untilAborted(this.#play(), signal);
    } catch (error) {
      if (!this.#problem && (signal.aborted || !this.#plan.fault)) throw error;
      this.#fail(`The scenario threw: ${summarize(error)}`);
    } finally {
      cancelTimer();
      this.#scope.close();
      this.#client.close();
      await supervising;
      await this.#cleanUp();
    }
    const recording = { namespace, requests: this.#requests, checkpoints: this.#checkpoints };
    return {
      ...recording,
      wasInjected: this.#wasInjected,
      refused: this.#refusals.all,
      problem: this.#problem,
    };
  }

  async #play(): Promise<void> {
    const { signal } = this.#scope;
    await this.#activity.waitForQuiet(STARTUP_QUIET_MS, signal);
    const settled = (): Promise<void> => this.#settle(this.#checkpoints.length);
    this.#isInScenario = true;
    await this.#exploration.options.scenario({
      client: this.#client,
      namespace: this.#namespace,
      signal,
      settled,
    });
    await this.#settle(LAST_STEP);
    if (!this.#plan.fault) await this.#failIfStuck();
  }

  /** An operator that is stuck ends every run in the same state, so no comparison would show it. */
  async #failIfStuck(): Promise<void> {
    if (this.#refusals.unhandled.length === 0) return;
    // Its last attempt may have begun before the scenario's last write. A new start sees only the end state.
    const recorded = this.#requests.length;
    await this.#crashOperator?.();
    this.#refusals.resetAttempts();
    this.#isInScenario = false;
    await this.#waitUntilStable(LAST_STEP);
    // Runs with a fault will not make the requests of this start.
    this.#requests.length = recorded;
    const { unhandled } = this.#refusals;
    if (unhandled.length > 0) throw this.#fail(listRefusals(unhandled));
  }

  #effectOn(request: ApiRequest): Effect | undefined {
    const { fault } = this.#plan;
    const sites = this.#sites.next(request);
    if (sites.length > 0) this.#requests.push(request);
    const effect = sites.find((site) => site.fault === fault?.fault && site.at === fault.at)?.effect;
    if (effect) this.#wasInjected = this.#isFaultRecent = true;
    return effect;
  }

  async #settle(step: number): Promise<void> {
    this.#isInScenario = false;
    this.#checkpoints.push(await (this.#plan.fault ? this.#converge(step) : this.#waitUntilStable(step)));
    this.#isInScenario = true;
    this.#isFaultRecent &&= this.#plan.fault?.fault === 'stale-cache';
  }

  /** A clean run does not know what to expect, so it waits for a long silence in which the state stands still. */
  async #waitUntilStable(step: number): Promise<Checkpoint> {
    const { quietMs, patienceMs } = this.#plan;
    const neededMs = quietMs * CLEAN_QUIET_FACTOR;
    let [silentMs, stillMs] = [0, 0];
    let previous;
    for (;;) {
      const { checkpoint, wasSilent } = await this.#readWhenQuiet(step, quietMs);
      const state = stateOf(checkpoint.snapshot, () => true);
      silentMs = (wasSilent ? silentMs : 0) + quietMs;
      stillMs = (wasSilent && isDeepStrictEqual(state, previous) ? stillMs : 0) + quietMs;
      previous = state;
      // Someone else may change the state for ever.
      if (stillMs >= neededMs || silentMs >= Math.max(neededMs, patienceMs)) return checkpoint;
    }
  }

  /**
   * Silence alone proves little on a busy machine. So a run with a fault goes on as soon as it is quiet in the
   * expected state, and gives the operator much longer before it accepts any other.
   */
  async #converge(step: number): Promise<Checkpoint> {
    const { baseline, quietMs, patienceMs } = this.#plan;
    // A late, harmful write is likely after the fault and at the end. At other steps a shorter wait is enough.
    const neededMs = (): number =>
      this.#isFaultRecent || step === LAST_STEP ? quietMs : quietMs / CLEAN_QUIET_FACTOR;
    let stillMs = 0;
    let previous;
    for (;;) {
      const waitedMs = stillMs > 0 ? quietMs : neededMs();
      const { checkpoint, wasSilent } = await this.#readWhenQuiet(step, waitedMs);
      const differences = baseline.differencesAt(step, checkpoint.snapshot);
      if (differences.length === 0 && waitedMs >= neededMs()) return checkpoint;
      stillMs = (wasSilent && isDeepStrictEqual(differences, previous) ? stillMs : 0) + waitedMs;
      previous = differences;
      if (differences.length > 0 && stillMs >= patienceMs)
        throw this.#fail(listDifferences(step === LAST_STEP ? undefined : step, differences));
    }
  }

  /** `wasSilent`: the operator did nothing during the whole call. */
  async #readWhenQuiet(
    step: number,
    quietMs: number,
  ): Promise<{ checkpoint: Checkpoint; wasSilent: boolean }> {
    const { admin, options } = this.#exploration;
    const context = { client: this.#client, namespace: this.#namespace, signal: this.#scope.signal };
    const atStart = this.#activity.count;
    for (;;) {
      await this.#activity.waitForQuiet(quietMs, context.signal);
      const atRead = this.#activity.count;
      const addresses = this.#plan.baseline.addressesAt(step, this.#namespace) ?? this.#operator.written;
      const snapshot = options.observe
        ? await observeSnapshot(options.observe, context, step === LAST_STEP && !this.#plan.fault)
        : await readSnapshot({ ...context, client: admin }, addresses, this.#operator.created);
      if (this.#activity.count === atRead)
        return { checkpoint: { addresses, snapshot }, wasSilent: atRead === atStart };
    }
  }

  #timeOut(): void {
    const cause = this.#isInScenario ? 'The scenario did not finish.' : this.#activity.describe();
    const { unhandled } = this.#refusals;
    const refusals = unhandled.length > 0 ? `\n${listRefusals(unhandled)}` : '';
    this.#fail(`The run took more than ${this.#plan.runTimeoutMs} ms. ${cause}${refusals}`);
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
