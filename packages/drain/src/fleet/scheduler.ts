import { messageOf, printable } from '@keelson/core/toolkit';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { readiness } from '../facts/nodes.ts';
import type { FoundRun } from './find-run.ts';
import type { FleetReport, NodeResult } from './fleet-report.ts';
import { findHolders, rivalOn, type SlotHolders } from './holders.ts';
import { type FleetContext, NodeJob } from './node-job.ts';
import { recoveryTimeoutOf } from './options.ts';
import { runPhases } from './phases.ts';
import { unreplacedBy } from './replacements.ts';
import { Slots } from './slots.ts';
import { type Run, type Skip, type Standing, standingOf } from './standing.ts';

export type Services = Omit<FleetContext, keyof Run | 'mustStop' | 'hasSlot'>;

/** Starts each node of a run as a slot becomes free, and keeps the results. */
export class Scheduler {
  readonly context: FleetContext;
  /** One for each node that failed. */
  readonly errors: unknown[] = [];
  readonly #run: FoundRun;
  readonly #slots: Slots;
  readonly #results: Map<string, NodeResult>;
  readonly #jobs: Promise<void>[] = [];
  readonly #unreachableAtStart: Set<string>;
  /** An autoscaler had tainted these before anyone deleted them. */
  readonly #scaledDown = new Set<string>();
  /** The nodes that stopped runs have removed, each with its run. */
  #unreplaced = new Map<string, string>();
  #stalledBy: SlotHolders[] | undefined;

  constructor(run: FoundRun, limit: number, services: Services) {
    const { names, options, record } = run;
    const { view } = services;
    const { groupBy } = options;
    this.#run = run;
    this.#results = new Map(names.map((node) => [node, { node, outcome: 'not-started' }]));
    this.#unreachableAtStart = new Set(names.filter((name) => readiness(view.get(name) ?? {}) === 'Unknown'));
    this.#slots = new Slots(names, limit, (name) => {
      const labels = record.nodes.get(name)?.out?.like ?? view.get(name)?.metadata?.labels ?? {};
      return groupBy !== undefined && Object.hasOwn(labels, groupBy) ? `=${labels[groupBy]}` : '';
    });
    this.context = {
      ...services,
      options,
      record,
      rivals: run.rivals,
      mustStop: () => this.errors.length > 0 && options.onFailure !== 'continue',
      hasSlot: (name) =>
        !view.lastError && !view.failure && (!this.#slots.isOverfull || this.#standing(name).isUnavailable),
    };
  }

  /** Counts the slots that are taken, and passes over the nodes that will never be due. Returns the others. */
  begin(): string[] {
    const { names, record } = this.#run;
    // A node that an earlier call left out goes before any other.
    for (const name of names.filter((one) => record.nodes.get(one)?.out)) this.see(name);
    for (const name of names) {
      this.see(name);
      const { skip } = this.#standing(name);
      if (skip && ['finished', 'missing', 'joined'].includes(skip.reason)) this.#skip(name, skip);
    }
    return [...this.#slots.pending];
  }

  /** Call it when a node has changed. */
  see(changed: string): void {
    const { view } = this.context;
    const before = this.#unreplaced;
    this.#unreplaced = unreplacedBy(this.#run, view.all);
    for (const name of this.#unreplaced.keys()) this.#slots.count(name);
    for (const name of [changed, ...before.keys(), ...this.#unreplaced.keys()]) {
      if (!this.#slots.has(name)) continue;
      const node = view.get(name);
      if (node && isBeingRemoved(node) && !node.metadata?.deletionTimestamp) this.#scaledDown.add(name);
      const { isUnavailable, skip } = this.#standing(name);
      this.#slots.see(name, { isUnavailable: isUnavailable || this.#unreplaced.has(name), mayStart: !skip });
    }
  }

  async startNodes(): Promise<void> {
    const { mustStop, signal, view } = this.context;
    const slots = this.#slots;
    // Without a current view we cannot count the unavailable nodes. Running nodes finish, as they may be rebooting.
    const next = (): string | undefined => (view.isCurrent ? slots.peek() : undefined);
    for (;;) {
      // A running node is pending again if someone else cordons it first.
      await view.changes.until(() => slots.pending.size > 0 || slots.running === 0, signal);
      if (slots.pending.size === 0 || mustStop()) return;
      if (view.failure) throw view.failure;
      const name = next();
      if (name !== undefined) {
        slots.set(name, 'running');
        this.#jobs.push(this.#runJob(name));
        continue;
      }
      const { running } = slots;
      if (running === 0 && this.#hasOnlyNodesToSkip()) return this.#skipPending();
      const hasMoved = (): boolean =>
        view.failure !== undefined ||
        next() !== undefined ||
        slots.running !== running ||
        (running === 0 && this.#hasOnlyNodesToSkip());
      if (running > 0) await view.changes.until(() => mustStop() || hasMoved(), signal);
      else if (slots.isExhausted || !(await this.#waitIdle(hasMoved))) return this.#stall();
    }
  }

  async untilIdle(): Promise<void> {
    await Promise.all(this.#jobs);
  }

  report(): Omit<FleetReport, 'outages'> {
    return { nodes: [...this.#results.values()], ...(this.#stalledBy && { stalledBy: this.#stalledBy }) };
  }

  async #runJob(name: string): Promise<void> {
    const job = new NodeJob(this.context, name);
    const outcome = await runPhases(job);
    const { result } = job;
    if (result.replacedBy !== undefined) {
      this.#slots.count(result.replacedBy);
      this.see(result.replacedBy);
    }
    // The run's record has changed, and the node's standing with it.
    this.see(name);
    if (result.removed && !result.skipped && this.#scaledDown.has(name))
      job.warn(`An autoscaler removed node ${name} during its turn.`);
    if (typeof outcome === 'object') this.errors.push(outcome.error);
    if (outcome === 'deferred') this.#slots.set(name, 'pending');
    else this.#finish(result);
    this.context.view.changes.notify();
  }

  /** Whether something changed in time. */
  async #waitIdle(hasMoved: () => boolean): Promise<boolean> {
    const { emit, options, signal, view } = this.context;
    let shown = '';
    const check = (): boolean => {
      if (hasMoved()) return true;
      // Between a write and its watch event, there is nothing to tell.
      if (!view.isCurrent && !view.lastError) return false;
      const causes = this.#holders().map((holders) => `${holders.message}.`);
      const message = view.isCurrent
        ? ['No slot is free.', ...causes].join(' ')
        : printable(`The watch of nodes is interrupted: ${messageOf(view.lastError)}`);
      const nodes = view.isCurrent ? this.#slots.holders : [];
      if (message !== shown)
        emit({ type: 'waiting', for: view.isCurrent ? 'slot' : 'node-watch', nodes, message });
      shown = message;
      return false;
    };
    return view.within(check, recoveryTimeoutOf(options), signal);
  }

  #stall(): void {
    const { view } = this.context;
    if (!view.isCurrent && !this.#slots.isExhausted)
      throw view.staleError('No node can start, because the watch of nodes is not current.');
    this.#stalledBy = this.#holders();
  }

  /** A failed node has a message of its own. */
  #holders(): SlotHolders[] {
    const { record, view } = this.context;
    const names = this.#slots.holders.filter((name) => this.#results.get(name)?.outcome !== 'failed');
    return findHolders(
      names.flatMap((name) => view.get(name) ?? []),
      this.#unreplaced,
      record.id,
    );
  }

  /** A node that another run holds is worth waiting for. */
  #hasOnlyNodesToSkip(): boolean {
    const { record, view } = this.context;
    const isWithRival = (name: string): boolean =>
      this.#standing(name).skip?.reason === 'cordoned' &&
      rivalOn(view.get(name) ?? {}, record.id) !== undefined;
    return view.isCurrent && !this.#slots.hasCandidates && ![...this.#slots.pending].some(isWithRival);
  }

  #skipPending(): void {
    for (const name of Array.from(this.#slots.pending)) {
      const { skip } = this.#standing(name);
      if (skip) this.#skip(name, skip);
    }
  }

  #skip(node: string, { reason, message }: Skip): void {
    this.#finish({
      node,
      outcome: reason === 'finished' ? 'drained' : 'not-started',
      skipped: reason,
      message,
    });
  }

  #finish(result: NodeResult): void {
    const { emit, options } = this.context;
    const isRetiring = options.keepCordoned && result.outcome === 'drained';
    this.#results.set(result.node, result);
    this.#slots.set(
      result.node,
      result.outcome === 'failed' ? 'failed' : isRetiring ? 'retired' : 'returned',
    );
    emit({ type: 'node-finished', result });
  }

  #standing(name: string): Standing {
    return standingOf(name, this.context.view.get(name), this.#run, this.#unreachableAtStart.has(name));
  }
}
