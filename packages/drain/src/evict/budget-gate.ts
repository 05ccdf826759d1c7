import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { type ListWatchEvent, PodDisruptionBudgets } from '@keelson/core';
import { backoffDelay, type LiveSet, Notifier } from '@keelson/core/toolkit';
import {
  budgetName,
  budgetsOf,
  disruptionsAllowed,
  ignoresBudgets,
  letsUnreadyPodGo,
} from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { isReady } from '../facts/pods.ts';
import { until } from '../live/until.ts';
import type { Watches } from '../live/watches.ts';

type Budgets = Pick<LiveSet<V1PodDisruptionBudget>, 'objects' | 'isCurrent'>;

/** A pod that waits at the gate. */
interface Waiter {
  readonly pod: V1Pod;
}

// With a watch, a timer only covers what the watch cannot show.
const BACKOFF_WATCHING = { initialMs: 3000, maxMs: 30_000, jitter: 0.2 };
const BACKOFF_UNWATCHED = { initialMs: 250, maxMs: 5000, jitter: 0.2 };

const gates = new WeakMap<Watches, Map<string, BudgetGate>>();

/** The gate of a pod's namespace. Drains that share their watches share it too. */
export function gateFor(watches: Watches, pod: V1Pod): BudgetGate {
  const namespace = pod.metadata?.namespace ?? '';
  return getOrCreate(
    getOrCreate(gates, watches, () => new Map()),
    namespace,
    () =>
      new BudgetGate((onChange) =>
        watches.follow(PodDisruptionBudgets, { namespace }, watches.signal, onChange),
      ),
  );
}

/**
 * Watches the budgets of one namespace, and lets as many pods try an eviction as their budget allows.
 * While a budget is closed, one of its pods tries now and then: some operators act only on a real eviction.
 */
export class BudgetGate {
  /** Until a list has succeeded, `budgetsOf` finds nothing. */
  hasListed = false;
  readonly #budgets: Budgets;
  readonly #changes = new Notifier();
  /** Per version of a budget: how many pods it has let through. */
  readonly #admitted = new WeakMap<V1PodDisruptionBudget, number>();
  /** For pods that need no disruption: the versions at their last attempt. A stale cache must not cause a busy loop. */
  readonly #triedWith = new WeakMap<Waiter, [V1Pod, V1PodDisruptionBudget | undefined]>();
  /** Per budget: when a pod last passed, and how many passed although the budget was closed. */
  readonly #attempts = new Map<string, { lastAt: number; probes: number }>();
  #namesByPod = new WeakMap<V1Pod, string[]>();
  /** Pods whose eviction has no answer yet, with the version of the budget that let them through. */
  readonly #inFlight = new Map<Waiter, V1PodDisruptionBudget>();
  #hasAnswered: boolean;

  constructor(follow: (onChange: (event?: ListWatchEvent<V1PodDisruptionBudget>) => void) => Budgets) {
    this.#budgets = follow((event) => {
      this.#hasAnswered ||= !event || !('object' in event);
      this.hasListed ||= event?.type === 'synced';
      const isStatusOnly =
        event?.type === 'modified' &&
        event.object.metadata?.generation === event.previous.metadata?.generation;
      if (!isStatusOnly) this.#namesByPod = new WeakMap();
      this.#changes.notify();
    });
    this.#hasAnswered = this.hasListed = this.#budgets.isCurrent;
  }

  /** The budgets that cover the pod; none if we may not read them. */
  async budgetsOf(pod: V1Pod, signal: AbortSignal): Promise<V1PodDisruptionBudget[]> {
    await this.#changes.until(() => this.#hasAnswered, signal);
    return this.#names(pod).flatMap((name) => this.#budgets.objects.get(name) ?? []);
  }

  /** The pod's eviction was answered, or will not be sent. */
  release(waiter: Waiter): void {
    if (this.#inFlight.delete(waiter)) this.#changes.notify();
  }

  /** A blocked pod changed, and may no longer need its budget. */
  recheck(): void {
    this.#changes.notify();
  }

  /** Whether a pod that has not tried yet may do so at once. If so, it uses one of its budget's disruptions. */
  admitsAtOnce(waiter: Waiter): boolean {
    return !this.#budgets.isCurrent || this.#admit(waiter) || this.#probe(waiter, () => {});
  }

  /** Resolves when an eviction looks worthwhile, or after a pause that grows with `rejections`. */
  untilOpen(waiter: Waiter, rejections: number, retryAfterMs: number, signal: AbortSignal): Promise<void> {
    const since = performance.now();
    const [watchingMs = 0, unwatchedMs = 0] = [BACKOFF_WATCHING, BACKOFF_UNWATCHED].map((backoff) =>
      Math.max(retryAfterMs, rejections > 0 ? backoffDelay(rejections, backoff) : 0),
    );
    return until(
      this.#changes,
      (recheckIn) => {
        const { isCurrent } = this.#budgets;
        if (isCurrent && this.#admit(waiter)) return true;
        const remainingMs = since + (isCurrent ? watchingMs : unwatchedMs) - performance.now();
        if (remainingMs <= 0) return !isCurrent || this.#probe(waiter, recheckIn);
        recheckIn(remainingMs);
        return false;
      },
      signal,
    );
  }

  #names(pod: V1Pod): string[] {
    return getOrCreate(this.#namesByPod, pod, () =>
      budgetsOf(pod, this.#budgets.objects.values()).map(budgetName).toSorted(),
    );
  }

  /** The budgets that must allow the pod's eviction. */
  #needs(pod: V1Pod): string[] {
    return ignoresBudgets(pod) ? [] : this.#names(pod);
  }

  #admit(waiter: Waiter): boolean {
    const { pod } = waiter;
    const [name, another] = this.#needs(pod);
    if (another) return false;
    const budget = name === undefined ? undefined : this.#budgets.objects.get(name);
    if (!budget || (!isReady(pod) && letsUnreadyPodGo(budget))) {
      const [triedPod, triedBudget] = this.#triedWith.get(waiter) ?? [];
      this.#triedWith.set(waiter, [pod, budget]);
      return triedPod !== pod || triedBudget !== budget;
    }
    const admitted = this.#admitted.get(budget) ?? 0;
    const left = disruptionsAllowed(budget) - admitted;
    if (left <= 0 || left <= this.#uncharged(budget)) return false;
    this.#admitted.set(budget, admitted + 1);
    this.#inFlight.set(waiter, budget);
    this.#attemptsOn(budgetName(budget)).lastAt = performance.now();
    return true;
  }

  /** Lets one pod of a budget try although the watch shows no disruption left for it. */
  #probe({ pod }: Waiter, recheckIn: (delayMs: number) => void): boolean {
    const key = this.#needs(pod).join();
    if (!key) return true;
    const attempts = this.#attemptsOn(key);
    const budget = this.#budgets.objects.get(key);
    // An unused disruption means that an admitted pod was not evicted, so the next pod need not wait long.
    const doublings = budget && disruptionsAllowed(budget) > 0 ? 0 : attempts.probes;
    const pauseMs = Math.min(BACKOFF_WATCHING.initialMs * 2 ** doublings, BACKOFF_WATCHING.maxMs);
    const remainingMs = attempts.lastAt + pauseMs - performance.now();
    if (remainingMs > 0) {
      recheckIn(remainingMs);
      return false;
    }
    attempts.lastAt = performance.now();
    attempts.probes++;
    return true;
  }

  /** Evictions that an earlier version let through, and that this version does not show yet. */
  #uncharged(budget: V1PodDisruptionBudget): number {
    let count = 0;
    for (const [{ pod }, version] of this.#inFlight) {
      const isEarlier = version !== budget && version.metadata?.name === budget.metadata?.name;
      if (isEarlier && !Object.hasOwn(budget.status?.disruptedPods ?? {}, pod.metadata?.name ?? '')) count++;
    }
    return count;
  }

  #attemptsOn(key: string): { lastAt: number; probes: number } {
    return getOrCreate(this.#attempts, key, () => ({ lastAt: -Infinity, probes: 0 }));
  }
}
