import { PodDisruptionBudgets, Pods } from '@keelson/core';
import {
  createScope,
  messageOf,
  notify,
  printable,
  type Scope,
  shortList,
  withDeadline,
} from '@keelson/core/toolkit';
import { Watches } from '../live/watches.ts';
import { readiness } from '../facts/nodes.ts';
import type { DrainClient } from '../options.ts';
import { runDrain } from '../node/run-drain.ts';
import { checkNodes } from './check-nodes.ts';
import { DrainNodesError, type FleetReport, type NodeResult } from './fleet-report.ts';
import { explainHolders, rivalOn } from './holders.ts';
import { type FleetContext, NodeJob } from './node-job.ts';
import { NodeView } from './node-view.ts';
import { NodeWriter } from './node-writer.ts';
import { type DrainNodesOptions, recoveryTimeoutOf } from './options.ts';
import { Reservations } from './reservations.ts';
import { Settler } from '../workloads/settler.ts';
import { countSlots, Slots } from './slots.ts';
import { isFinishedBy, SKIP_MESSAGES, type Standing, standingOf } from './standing.ts';

// One watch of all pods holds the whole cluster in memory. It pays off only if many of its nodes drain at once.
const MIN_NODES_TO_SHARE_PODS = 10;
const MIN_SHARE_OF_CLUSTER = 0.1;
const TIME_TO_SHARE_MS = 30_000;

/** One call of `drainNodes`. It starts a job for each node as slots become free. */
export class Fleet {
  readonly #scope: Scope;
  readonly #watches: Watches;
  readonly #context: FleetContext;
  readonly #reservations: Reservations;
  readonly #results: Map<string, NodeResult>;
  readonly #nodeErrors: unknown[] = [];
  readonly #runErrors: unknown[] = [];
  readonly #jobs: Promise<void>[] = [];
  readonly #unreachableAtStart = new Set<string>();
  #slots = new Slots([], 1);
  #stalledBy: string[] = [];
  #advice: string[] = [];

  constructor(client: DrainClient, names: readonly string[], options: DrainNodesOptions) {
    this.#scope = createScope({ signal: options.signal });
    const { signal } = this.#scope;
    const { settle, keepCordoned = false } = options;
    const settleMs =
      (typeof settle === 'object' ? settle.timeoutMs : undefined) ?? recoveryTimeoutOf(options);
    this.#results = new Map(names.map((node) => [node, { node, outcome: 'not-started' }]));
    this.#watches = new Watches(client, { signal, fleet: true });
    this.#context = {
      options,
      signal,
      view: new NodeView(client, { signal, label: options.groupBy, onChange: (name) => this.#see(name) }),
      writer: new NodeWriter(client, options),
      settler: settle ? new Settler(client, settleMs, keepCordoned) : undefined,
      drain: (name, drain) =>
        runDrain(client, name, { ...options, signal: drain }, { watches: this.#watches }),
      emit: (event) => notify(options.onFleetProgress, event),
    };
    this.#reservations = new Reservations(this.#context);
  }

  async run(): Promise<FleetReport> {
    const { emit, options } = this.#context;
    let report: FleetReport;
    try {
      await this.#prepare();
      await this.#reservations
        .reserve([...this.#slots.pending])
        .then(() => this.#startNodes())
        .catch((error: unknown) => this.#runErrors.push(error));
      await Promise.all(this.#jobs);
      this.#runErrors.push(...(await this.#reservations.release(this.#results)));
    } finally {
      this.#scope.close();
      report = { nodes: [...this.#results.values()] };
      emit({ type: 'finished', report });
    }
    options.signal?.throwIfAborted();
    const isDone = report.nodes.every(({ outcome, skipped }) => outcome === 'drained' || skipped);
    if (isDone && this.#runErrors.length === 0) return report;
    throw new DrainNodesError(
      [...this.#nodeErrors, ...this.#runErrors],
      report,
      this.#stalledBy,
      this.#advice,
    );
  }

  /** Lists and checks the nodes, and writes nothing. */
  async #prepare(): Promise<void> {
    const { emit, options, signal, view } = this.#context;
    const { groupBy, runId } = options;
    await view.within(() => view.isCurrent || view.failure !== undefined, recoveryTimeoutOf(options), signal);
    if (view.failure) throw view.failure;
    if (!view.isCurrent) throw staleViewError('Could not list the nodes in time.', view.lastError);
    const names = [...this.#results.keys()];
    const named = new Map(names.map((name) => [name, view.get(name)]));
    checkNodes(named, options);
    // Names of nodes that do not exist must not raise a percentage.
    const limit = countSlots(options.maxUnavailable, names.filter((name) => named.get(name)).length);
    this.#slots = new Slots(names, limit, (name) => {
      const labels = named.get(name)?.metadata?.labels ?? {};
      return groupBy !== undefined && Object.hasOwn(labels, groupBy) ? `=${labels[groupBy]}` : '';
    });
    emit({ type: 'started', nodes: names, maxUnavailable: limit });
    await this.#shareWatches(Math.min(limit, names.length));
    for (const [name, node] of named) {
      if (node && readiness(node) === 'Unknown') this.#unreachableAtStart.add(name);
      this.#see(name);
      if (node && isFinishedBy(node, runId))
        this.#finish({
          node: name,
          outcome: 'drained',
          skipped: 'finished',
          message: SKIP_MESSAGES.finished,
        });
      else if (!node && runId !== undefined)
        this.#finish({
          node: name,
          outcome: 'not-started',
          skipped: 'missing',
          message: SKIP_MESSAGES.missing,
        });
    }
  }

  /** Where a shared watch cannot be had in time, each namespace or node has its own. */
  async #shareWatches(nodesAtOnce: number): Promise<void> {
    const { signal, view } = this.#context;
    const isWide = nodesAtOnce >= MIN_NODES_TO_SHARE_PODS && nodesAtOnce >= view.size * MIN_SHARE_OF_CLUSTER;
    const resources = isWide ? [PodDisruptionBudgets, Pods] : [PodDisruptionBudgets];
    await withDeadline({ signal, timeoutMs: TIME_TO_SHARE_MS }, (deadline) =>
      Promise.all(resources.map((resource) => this.#watches.share(resource, deadline))),
    );
  }

  async #startNodes(): Promise<void> {
    const { options, signal, view } = this.#context;
    const slots = this.#slots;
    const mustStop = (): boolean => this.#nodeErrors.length > 0 && options.onFailure !== 'continue';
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

  /** Whether something changed in time. */
  async #waitIdle(hasMoved: () => boolean): Promise<boolean> {
    const { emit, options, signal, view } = this.#context;
    let shown = '';
    const check = (): boolean => {
      if (hasMoved()) return true;
      // Between a write and its watch event, there is nothing to tell.
      if (!view.isCurrent && !view.lastError) return false;
      const nodes = view.isCurrent ? this.#slots.holders : [];
      const message = view.isCurrent
        ? printable(
            [
              `No slot is free, because these nodes are unavailable: ${shortList(nodes)}.`,
              ...this.#explainHolders(),
            ].join(' '),
          )
        : printable(`The watch of nodes is interrupted: ${messageOf(view.lastError)}`);
      if (message !== shown)
        emit({ type: 'waiting', for: view.isCurrent ? 'slot' : 'node-watch', nodes, message });
      shown = message;
      return false;
    };
    return view.within(check, recoveryTimeoutOf(options), signal);
  }

  #stall(): void {
    const { view } = this.#context;
    if (!view.isCurrent && !this.#slots.isExhausted)
      throw staleViewError('No node can start, because the watch of nodes is not current.', view.lastError);
    this.#stalledBy = this.#slots.holders;
    // With only rivals' nodes left, more slots would not help.
    const otherwise = `Or name only the other nodes${this.#slots.hasCandidates ? ', or raise maxUnavailable' : ''}.`;
    const holders = this.#explainHolders();
    this.#advice = holders.length > 0 ? [...holders, otherwise] : [];
  }

  /** A failed node has a message of its own. */
  #explainHolders(): string[] {
    const { options, view } = this.#context;
    const names = this.#slots.holders.filter((name) => this.#results.get(name)?.outcome !== 'failed');
    const { causes, remedies } = explainHolders(
      names.flatMap((name) => view.get(name) ?? []),
      options.runId,
    );
    return causes.map((cause, index) => `${cause}. ${remedies[index]}`);
  }

  /** A node that another run is working on is worth waiting for. */
  #hasOnlyNodesToSkip(): boolean {
    const { options, view } = this.#context;
    const isWithRival = (name: string): boolean =>
      this.#standing(name).obstacle?.reason === 'cordoned' &&
      rivalOn(view.get(name) ?? {}, options.runId) !== undefined;
    return view.isCurrent && !this.#slots.hasCandidates && ![...this.#slots.pending].some(isWithRival);
  }

  #skipPending(): void {
    for (const node of Array.from(this.#slots.pending)) {
      const { obstacle } = this.#standing(node);
      if (obstacle)
        this.#finish({ node, outcome: 'not-started', skipped: obstacle.reason, message: obstacle.message });
    }
  }

  async #runJob(name: string): Promise<void> {
    const outcome = await new NodeJob(this.#context, name).run();
    if (outcome === 'deferred') this.#slots.set(name, 'pending');
    else {
      if ('error' in outcome) this.#nodeErrors.push(outcome.error);
      this.#finish(outcome.result);
    }
    this.#context.view.changes.notify();
  }

  #finish(result: NodeResult): void {
    const { emit, options } = this.#context;
    const isRetiring = options.keepCordoned && result.outcome === 'drained';
    this.#results.set(result.node, result);
    this.#slots.set(
      result.node,
      result.outcome === 'failed' ? 'failed' : isRetiring ? 'retired' : 'returned',
    );
    emit({ type: 'node-finished', result });
  }

  #see(name: string): void {
    if (!this.#results.has(name)) return;
    const { isUnavailable, obstacle } = this.#standing(name);
    this.#slots.see(name, { isUnavailable, mayStart: !obstacle });
  }

  #standing(name: string): Standing {
    const { options, view } = this.#context;
    return standingOf(view.get(name), options, this.#unreachableAtStart.has(name));
  }
}

function staleViewError(problem: string, cause: Error | undefined): Error {
  const hint = cause ? `Last error: ${messageOf(cause)}` : 'Check that the API server is reachable.';
  return new Error(`${problem} ${hint}`, { cause });
}
