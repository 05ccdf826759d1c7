import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { Pods } from '@keelson/core';
import { createScope, onAbort, type Scope, startTimer } from '@keelson/core/toolkit';
import { budgetName, ignoresBudgets } from '../facts/budgets.ts';
import { describePendingPod, findPendingPod, type PendingPod } from '../facts/pending-pod.ts';
import { type BudgetGate, gateFor } from './budget-gate.ts';
import type { Drain } from './drain.ts';
import type { TrackedPod } from './tracked-pod.ts';

// A wait that ends sooner is not worth a watch of the budget's pods.
const EXPLAIN_AFTER_MS = 500;

/** One pod's waits for its budget. If a Pending pod keeps that budget closed, the pod's report says so. */
export class BudgetWait {
  readonly #drain: Drain;
  readonly #tracked: TrackedPod;
  readonly #signal: AbortSignal;
  #usedGate: BudgetGate | undefined;
  #explaining: Scope | undefined;
  #blocked: { message: string; budgets: string[] } | undefined;
  #pendingPod: PendingPod | undefined;

  constructor(drain: Drain, tracked: TrackedPod, signal: AbortSignal) {
    this.#drain = drain;
    this.#tracked = tracked;
    this.#signal = signal;
  }

  /** In a fleet, many drains share a budget. If each tried first, most of those evictions would be rejected. */
  async beforeFirstTry(): Promise<void> {
    const tracked = this.#tracked;
    if (ignoresBudgets(tracked.pod)) return;
    const budgets = await this.#gate.budgetsOf(tracked.pod, this.#signal);
    if (budgets.length !== 1 || this.#gate.admitsAtOnce(tracked)) return;
    await this.#wait('its budget allows no disruption at the moment', budgets, 0, 0);
  }

  async afterRejection(message: string, rejections: number, retryAfterMs: number): Promise<void> {
    const budgets = await this.#gate.budgetsOf(this.#tracked.pod, this.#signal);
    await this.#wait(message, budgets, rejections, retryAfterMs);
  }

  afterAnswer(): void {
    this.#usedGate?.release(this.#tracked);
  }

  close(): void {
    this.afterAnswer();
    this.#explaining?.close();
  }

  get #gate(): BudgetGate {
    return (this.#usedGate ??= gateFor(this.#drain.watches, this.#tracked.pod));
  }

  async #wait(
    message: string,
    budgets: V1PodDisruptionBudget[],
    rejections: number,
    retryAfterMs: number,
  ): Promise<void> {
    const tracked = this.#tracked;
    this.#blocked = {
      message,
      budgets: budgets.length > 0 ? budgets.map(budgetName) : budgetsNamedIn(message, tracked.pod),
    };
    this.#show();
    if (budgets.length === 1 && budgets[0]) this.#explaining ??= this.#explain(budgets[0]);
    const { onChange } = this.#drain.tracker;
    onChange.set(tracked, () => this.#gate.recheck());
    try {
      await this.#gate.untilOpen(tracked, rejections, retryAfterMs, this.#signal);
    } finally {
      onChange.delete(tracked);
      this.#blocked = undefined;
    }
  }

  #explain({ metadata, spec }: V1PodDisruptionBudget): Scope {
    const scope = createScope({ signal: this.#signal });
    const selection = { namespace: metadata?.namespace, labelSelector: spec?.selector };
    const follow = (): void => {
      const update = (): void => {
        if (!pods.isCurrent) return;
        this.#pendingPod = findPendingPod(pods.objects.values());
        this.#show();
      };
      const pods = this.#drain.watches.follow(Pods, selection, scope.signal, update);
      update();
    };
    onAbort(scope.signal, startTimer(EXPLAIN_AFTER_MS, follow));
    return scope;
  }

  #show(): void {
    if (!this.#blocked) return;
    const pendingPod = this.#pendingPod;
    const { message, budgets } = this.#blocked;
    const why = pendingPod ? `${message}; ${describePendingPod(pendingPod)}` : message;
    this.#tracked.blocked(why, budgets, pendingPod);
  }
}

/** Without permission to read budgets, only the server's message names them. */
function budgetsNamedIn(message: string, pod: V1Pod): string[] {
  const name = /The disruption budget ([a-z0-9.-]+) /.exec(message)?.[1];
  return name ? [`${pod.metadata?.namespace}/${name}`] : [];
}
