import type { V1Pod } from '@kubernetes/client-node';
import { mapConcurrently, Pods, type Reader, sleep } from '@keelson/core';
import { backoffDelay, Notifier, retryThroughOutage, withDeadline } from '@keelson/core/toolkit';
import type { PendingPod } from '../facts/pending-pod.ts';
import { isReady, onNode } from '../facts/pods.ts';
import { type Controller, podSelection } from '../facts/workloads.ts';
import { until } from '../live/until.ts';
import type { View, Watches, WatchSelection } from '../live/watches.ts';
import type { Outage } from '../report.ts';
import { type Health, healthOf, isBack } from './health.ts';
import { Ledger } from './siblings.ts';
import { isPerNode, readController, resourceOf, type Workload, workloadKey, workloadOf } from './workload.ts';

/** A workload, and how many Ready pods it had before a drain. */
export interface Baseline extends Workload {
  ready: number;
}

/** A workload with fewer available pods than it had before the drain. */
export interface UnsettledWorkload {
  kind: string;
  namespace: string;
  name: string;
  available: number;
  wanted: number;
  /** The scheduler's or the controller's reason, if it gave one. Control characters are escaped. */
  message?: string;
}

export interface Shortfall {
  baseline: Baseline;
  unsettled: UnsettledWorkload;
  pendingPod: PendingPod | undefined;
}

/** Who reads a workload, or waits for it. */
export interface Caller {
  signal: AbortSignal;
  /** The node whose pod counts, for a workload that has one on each. */
  nodeName?: string | undefined;
  retry?: (<T>(step: () => Promise<T>, signal: AbortSignal) => Promise<T>) | undefined;
}

type Followed = { view: View<V1Pod>; changes: Notifier };

// From this size on, listing a selection again for each pod that moves would cost more than keeping its watch.
const KEEP_WATCHING_FROM = 50;
const CONCURRENT_READS = 10;
const CONCURRENT_WAITS = 20;
// A controller matters only when it is scaled down or cannot create a pod. Polling it saves a watch and a right.
const CONTROLLER_POLL = { initialMs: 250, maxMs: 3000, jitter: 0.2 };

/** The workloads of one drain, or of all the drains of a run: their health, the wait for them, and their outages. */
export class Workloads {
  readonly ledger: Ledger = new Ledger();
  readonly #client: Reader;
  readonly #watches: Watches;
  /** By selection. */
  readonly #kept = new Map<string, Followed>();
  readonly #outages: { workload: Workload; nodeName: string | undefined; since: number; until?: number }[] =
    [];

  constructor(client: Reader, watches: Watches) {
    this.#client = client;
    this.#watches = watches;
  }

  async read(workload: Workload, caller: Caller): Promise<Health> {
    const { signal } = caller;
    const controller = await this.#controller(workload, caller);
    if (!controller && resourceOf(workload)) return this.#count(workload, undefined, []);
    const selection = selectionOf(workload, controller, caller);
    const kept = this.#kept.get(JSON.stringify(selection))?.view;
    if (kept?.isCurrent) return this.#count(workload, controller, kept.objects.values());
    const { nodeName, ...others } = selection;
    const { items } = await retry(caller, () =>
      this.#client.list(Pods, { ...others, ...(nodeName && onNode(nodeName)), signal }),
    );
    if (this.#watches.isFleet) this.#keepIfLarge(selection, items.length);
    return this.#count(workload, controller, items);
  }

  /** The one wait for a workload. It ends when the condition holds, or the workload's controller is gone. */
  until(
    workload: Workload,
    condition: (health: Health, recheckIn: (delayMs: number) => void) => boolean,
    caller: Caller,
  ): Promise<Health> {
    return withDeadline({ signal: caller.signal }, async (signal) => {
      let controller = await this.#controller(workload, { ...caller, signal });
      const isGone = (): boolean => !controller && resourceOf(workload) !== undefined;
      let health = this.#count(workload, controller, []);
      if (isGone()) return health;
      const selection = selectionOf(workload, controller, caller);
      const { view, changes } = this.#kept.get(JSON.stringify(selection)) ?? this.#follow(selection, signal);
      const poll = async (): Promise<never> => {
        for (let polls = 1; ; polls++) {
          await sleep(backoffDelay(polls, CONTROLLER_POLL), { signal });
          controller = await this.#controller(workload, { ...caller, signal });
          changes.notify();
        }
      };
      const check = (recheckIn: (delayMs: number) => void): boolean => {
        if (view.failure) throw view.failure;
        if (!view.isCurrent) return false;
        health = this.#count(workload, controller, view.objects.values());
        recheckIn(health.nextAvailableAt - Date.now());
        return isGone() || condition(health, recheckIn);
      };
      await Promise.race([until(changes, check, signal), poll()]);
      this.#keepIfLarge(selection, view.objects.size);
      return health;
    });
  }

  /** Waits until each workload has as many available pods as it had Ready ones, or as it now asks for. */
  async untilBack(
    baselines: readonly Baseline[],
    onWait: (shortfalls: Shortfall[]) => void,
    caller: Caller,
  ): Promise<void> {
    const { signal } = caller;
    const first = await mapConcurrently(baselines, (baseline) => this.read(baseline, caller), {
      concurrency: CONCURRENT_READS,
      signal,
    });
    const shortfalls = new Map<Baseline, Shortfall>();
    const see = (baseline: Baseline, health: Health | undefined): void => {
      if (health && !isBack(health, baseline.ready)) shortfalls.set(baseline, shortfallOf(baseline, health));
      else shortfalls.delete(baseline);
    };
    const show = (): void => (shortfalls.size > 0 ? onWait([...shortfalls.values()]) : undefined);
    for (const [index, baseline] of baselines.entries()) see(baseline, first[index]);
    show();
    await withDeadline({ signal }, (waiting) => {
      const wait = async (baseline: Baseline): Promise<void> => {
        const check = (health: Health): boolean => (see(baseline, health), show(), !shortfalls.has(baseline));
        await this.until(baseline, check, { ...caller, signal: waiting });
        shortfalls.delete(baseline);
      };
      return mapConcurrently([...shortfalls.keys()], wait, {
        concurrency: CONCURRENT_WAITS,
        signal: waiting,
      });
    });
  }

  /** The workload has just lost its last Ready pod. It is followed until it has one again. */
  noteOutage(workload: Workload, nodeName?: string, since: number = Date.now()): void {
    this.#outages.push({ workload, nodeName, since });
    // If the watch fails, the outage stays open: nothing has shown its end.
    this.until(workload, ({ ready }) => ready > 0, { signal: this.#watches.signal }).catch(() => {});
  }

  /** Those that one node's drain caused, or else all. */
  outages(ofNode?: string): Outage[] {
    return this.#outages
      .filter(({ nodeName }) => ofNode === undefined || nodeName === ofNode)
      .map(({ workload: { kind, namespace, name }, since, until: end }) => ({
        kind,
        namespace,
        name,
        since: new Date(since).toISOString(),
        durationMs: (end ?? Date.now()) - since,
        isOver: end !== undefined,
      }));
  }

  /** Any count that finds a Ready pod ends an outage, so that a report agrees with the wait before it. */
  #count(workload: Workload, controller: Controller | undefined, pods: Iterable<V1Pod>): Health {
    const health = healthOf(workload, controller, pods, this.ledger.leaving);
    const ready = health.pods.find(isReady);
    const key = workloadKey((ready && workloadOf(ready)) ?? workload);
    for (const outage of ready ? this.#outages : [])
      if (outage.until === undefined && workloadKey(outage.workload) === key) outage.until = Date.now();
    return health;
  }

  #controller(workload: Workload, caller: Caller): Promise<Controller | undefined> {
    return retry(caller, () => readController(this.#client, workload, caller.signal));
  }

  #follow(selection: WatchSelection, signal: AbortSignal): Followed {
    const changes = new Notifier();
    return { view: this.#watches.follow(Pods, selection, signal, changes.notify), changes };
  }

  #keepIfLarge(selection: WatchSelection, size: number): void {
    const key = JSON.stringify(selection);
    if (
      size >= KEEP_WATCHING_FROM &&
      !selection.nodeName &&
      !this.#kept.has(key) &&
      !this.#watches.signal.aborted
    )
      this.#kept.set(key, this.#follow(selection, this.#watches.signal));
  }
}

function retry<T>({ retry: own, signal }: Caller, step: () => Promise<T>): Promise<T> {
  return own ? own(step, signal) : retryThroughOutage(step, { signal });
}

function selectionOf(
  workload: Workload,
  controller: Controller | undefined,
  { nodeName }: Caller,
): WatchSelection {
  if (controller) return podSelection(controller);
  return { namespace: workload.namespace, ...(isPerNode(workload) && { nodeName }) };
}

function shortfallOf(baseline: Baseline, { available, replicas, holdup }: Health): Shortfall {
  const { kind, namespace, name, ready } = baseline;
  const wanted = Math.min(ready, replicas);
  const unsettled = { kind, namespace, name, available, wanted, ...(holdup && { message: holdup.message }) };
  return { baseline, unsettled, pendingPod: holdup?.pendingPod };
}
