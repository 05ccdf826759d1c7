import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import {
  backoffDelay,
  createScope,
  type KubeClient,
  type ListWatchEvent,
  PodDisruptionBudgets,
} from '@keelson/core';
import { LiveSet } from '../live/live-set.ts';
import { Notifier } from '../live/notifier.ts';
import { remember } from '../maps.ts';
import {
  budgetName,
  budgetsOf,
  disruptionsAllowed,
  ignoresBudgets,
  letsUnreadyPodGo,
} from '../pods/budgets.ts';
import { isReady } from '../pods/pod-facts.ts';
import type { TrackedPod } from './tracked-pod.ts';

// With a watch, the timer only covers what the watch cannot show.
const BACKOFF_WATCHING = { initialMs: 3000, maxMs: 30_000, jitter: 0.2 };
const BACKOFF_BLIND = { initialMs: 250, maxMs: 5000, jitter: 0.2 };

/** Watches the budgets of one namespace, and lets as many blocked pods try again as their budget has room for. */
export class BudgetGate {
  /** Until a list has worked, `namesFor` knows of no budget. */
  hasListed = false;
  readonly #budgets: LiveSet<V1PodDisruptionBudget>;
  readonly #changes = new Notifier();
  /** Per version of a budget: how many pods it has let through. */
  readonly #admitted = new WeakMap<V1PodDisruptionBudget, number>();
  /** What each pod last tried on without needing room, so that a stale cache cannot make it spin. */
  readonly #triedOn = new WeakMap<TrackedPod, [V1Pod, V1PodDisruptionBudget | undefined]>();
  #namesByPod = new WeakMap<V1Pod, string[]>();
  #health: 'starting' | 'watching' | 'blind' = 'starting';

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, namespace: string, signal: AbortSignal) {
    const onChange = (event?: ListWatchEvent<V1PodDisruptionBudget>): void => {
      if (!event || event.type === 'error') this.#health = 'blind';
      else if (event.type === 'synced' || this.#health === 'blind') this.#health = 'watching';
      this.hasListed ||= event?.type === 'synced';
      const onlyStatus =
        event?.type === 'modified' &&
        event.object.metadata?.generation === event.previous.metadata?.generation;
      if (!onlyStatus) this.#namesByPod = new WeakMap();
      this.#changes.notify();
    };
    this.#budgets = new LiveSet(client, PodDisruptionBudgets, { namespace, signal, onChange });
  }

  /** The budgets that cover the pod, as `namespace/name`; none if we may not read them. */
  async namesFor(pod: V1Pod, signal: AbortSignal): Promise<string[]> {
    await this.#changes.until(() => this.#health !== 'starting', signal);
    return this.#names(pod);
  }

  /** A blocked pod changed, and may no longer need its budget. */
  recheck(): void {
    this.#changes.notify();
  }

  /** Resolves when another eviction looks worthwhile, or after a pause that grows with `refusals`. */
  async untilOpen(
    tracked: TrackedPod,
    refusals: number,
    retryAfterMs: number,
    signal: AbortSignal,
  ): Promise<void> {
    const pauseMs = backoffDelay(refusals, this.#health === 'watching' ? BACKOFF_WATCHING : BACKOFF_BLIND);
    const pause = createScope({ signal, timeoutMs: Math.max(pauseMs, retryAfterMs) });
    try {
      await this.#changes.until(() => this.#health === 'watching' && this.#admit(tracked), pause.signal);
    } catch (error) {
      if (!pause.timedOut) throw error;
    } finally {
      pause.close();
    }
  }

  #names(pod: V1Pod): string[] {
    return remember(this.#namesByPod, pod, () =>
      budgetsOf(pod, this.#budgets.objects.values()).map(budgetName).toSorted(),
    );
  }

  #admit(tracked: TrackedPod): boolean {
    const { pod } = tracked;
    const [name, another] = ignoresBudgets(pod) ? [] : this.#names(pod);
    if (another) return false;
    const budget = name === undefined ? undefined : this.#budgets.objects.get(name);
    if (!budget || (!isReady(pod) && letsUnreadyPodGo(budget))) {
      const [triedPod, triedBudget] = this.#triedOn.get(tracked) ?? [];
      this.#triedOn.set(tracked, [pod, budget]);
      return triedPod !== pod || triedBudget !== budget;
    }
    const admitted = this.#admitted.get(budget) ?? 0;
    if (admitted >= disruptionsAllowed(budget)) return false;
    this.#admitted.set(budget, admitted + 1);
    return true;
  }
}
