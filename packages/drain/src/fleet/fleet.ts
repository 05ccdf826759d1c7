import { keyOf, PodDisruptionBudgets, Pods } from '@keelson/core';
import { createScope, notify, type Scope, withDeadline } from '@keelson/core/toolkit';
import { Watches } from '../live/watches.ts';
import { runDrain } from '../node/run-drain.ts';
import { DEFAULTS } from '../options.ts';
import { Settler } from '../workloads/settler.ts';
import { Workloads } from '../workloads/workloads.ts';
import { type Call, checkRun, type FoundRun, limitOf } from './find-run.ts';
import { DrainNodesError, type FleetEvent, type FleetReport } from './fleet-report.ts';
import { NodeView } from './node-view.ts';
import { NodeWriter } from './node-writer.ts';
import { type DrainNodesOptions, type FleetClient, recoveryTimeoutOf, waitsForVolumes } from './options.ts';
import { Reservations } from './reservations.ts';
import { RunLease, TurnLost } from './run-lease.ts';
import { Scheduler, type Services } from './scheduler.ts';

// One watch of all pods holds the whole cluster in memory. It pays off only if many of its nodes drain at once.
const MIN_NODES_TO_SHARE_PODS = 10;
const MIN_SHARE_OF_CLUSTER = 0.1;
const TIME_TO_SHARE_MS = 30_000;

/** One call of `drainNodes`: it finds its run, waits for its turn, rolls the nodes, and cleans up. */
export class Fleet {
  readonly #client: FleetClient;
  readonly #call: Call;
  readonly #scope: Scope;
  readonly #view: NodeView;
  readonly #lease: RunLease;
  readonly #watches: Watches;
  readonly #workloads: Workloads;
  readonly #errors: unknown[] = [];
  #scheduler: Scheduler | undefined;

  constructor(client: FleetClient, names: readonly string[], options: DrainNodesOptions) {
    this.#client = client;
    this.#scope = createScope({ signal: options.signal });
    this.#view = new NodeView(client, {
      signal: this.#scope.signal,
      onChange: (name) => this.#scheduler?.see(name),
    });
    this.#call = { names: [...new Set(names)], options, nodes: this.#view.all };
    this.#lease = new RunLease(client, this.#call, (error) => this.#scope.close(error));
    this.#watches = new Watches(client, { signal: this.#scope.signal, fleet: true });
    this.#workloads = new Workloads(client, this.#watches);
  }

  async run(): Promise<FleetReport> {
    const { names, options } = this.#call;
    let report: FleetReport;
    try {
      await this.#roll(await this.#takeTurn());
    } finally {
      const notStarted = names.map((node) => ({ node, outcome: 'not-started' as const }));
      report = { nodes: notStarted, ...this.#scheduler?.report(), outages: this.#workloads.outages() };
      this.#scope.close();
      this.#emit({ type: 'finished', report });
    }
    options.signal?.throwIfAborted();
    if (isDone(report) && this.#errors.length === 0) return report;
    throw new DrainNodesError([...(this.#scheduler?.errors ?? []), ...this.#errors], report);
  }

  readonly #emit = (event: FleetEvent): void => notify(this.#call.options.onFleetProgress, event);

  /** Checks the nodes before any write, and then waits until no other call is working on them. */
  async #takeTurn(): Promise<FoundRun> {
    const [call, view, { signal }] = [this.#call, this.#view, this.#scope];
    const timeoutMs = recoveryTimeoutOf(call.options);
    await view.within(() => view.isCurrent || view.failure !== undefined, timeoutMs, signal);
    if (view.failure) throw view.failure;
    if (!view.isCurrent) throw view.staleError('Could not list the nodes in time.');
    const found = await this.#lease.look(signal);
    checkRun(call, found);
    this.#emit({ type: 'started', nodes: found.names, maxUnavailable: limitOf(call, found) });
    let shown: string | undefined;
    const onWait = (message: string): void => {
      if (message !== shown) this.#emit({ type: 'waiting', for: 'run', nodes: [], message });
      shown = message;
    };
    const run = await this.#lease.take(found, onWait, signal);
    this.#lease.keep(signal).catch((error: unknown) => this.#scope.close(error));
    return run;
  }

  async #roll(run: FoundRun): Promise<void> {
    const { signal } = this.#scope;
    const limit = limitOf(this.#call, run);
    const scheduler = (this.#scheduler = new Scheduler(run, limit, this.#servicesFor(run)));
    const reservations = new Reservations(scheduler.context);
    try {
      await this.#share(Math.min(limit, run.names.length));
      await reservations.reserve(scheduler.begin());
      await scheduler.startNodes();
    } catch (error) {
      this.#errors.push(error);
    }
    await scheduler.untilIdle();
    const report = scheduler.report();
    const timeoutMs = run.options.rollbackTimeoutMs ?? DEFAULTS.rollbackTimeoutMs;
    if (!(signal.reason instanceof TurnLost))
      this.#errors.push(...(await reservations.release(report.nodes, timeoutMs)));
    run.record.ended = isDone(report) || undefined;
    // A Lease that cannot be released runs out by itself.
    await withDeadline({ timeoutMs }, (deadline) => this.#lease.end(deadline)).catch(() => {});
  }

  #servicesFor(run: FoundRun): Services {
    const [client, watches, workloads] = [this.#client, this.#watches, this.#workloads];
    const { options } = run;
    const { settle = true, keepCordoned = false } = options;
    const settleMs =
      (typeof settle === 'object' ? settle.timeoutMs : undefined) ?? recoveryTimeoutOf(options);
    const drainOptions = {
      ...options,
      ignoreMissing: true,
      waitForVolumeDetach: waitsForVolumes(options),
    };
    return {
      signal: this.#scope.signal,
      view: this.#view,
      lease: this.#lease,
      writer: new NodeWriter(client, run, this.#lease),
      settler: settle ? new Settler(client, workloads, settleMs, keepCordoned) : undefined,
      drain: (node, signal) =>
        runDrain(
          client,
          keyOf(node).name,
          { ...drainOptions, signal },
          {
            watches,
            workloads,
            run: { id: run.record.id, nodeUid: node.metadata?.uid, nodeReturns: !keepCordoned },
          },
        ),
      emit: this.#emit,
    };
  }

  /** Where a shared watch cannot be had in time, each namespace or node has its own. */
  async #share(nodesAtOnce: number): Promise<void> {
    const isWide =
      nodesAtOnce >= Math.max(MIN_NODES_TO_SHARE_PODS, this.#view.all.size * MIN_SHARE_OF_CLUSTER);
    const resources = isWide ? [PodDisruptionBudgets, Pods] : [PodDisruptionBudgets];
    await withDeadline({ signal: this.#scope.signal, timeoutMs: TIME_TO_SHARE_MS }, (deadline) =>
      Promise.all(resources.map((resource) => this.#watches.share(resource, deadline))),
    );
  }
}

function isDone({ nodes }: Pick<FleetReport, 'nodes'>): boolean {
  return nodes.every(({ outcome, skipped }) => outcome === 'drained' || skipped);
}
