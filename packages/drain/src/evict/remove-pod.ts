import type { V1Pod } from '@kubernetes/client-node';
import {
  asKubeError,
  ConnectionError,
  getIfExists,
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  Pods,
  sleep,
} from '@keelson/core';
import { backoffDelay, messageOf, RetryPolicy, untilAborted } from '@keelson/core/toolkit';
import { budgetName, ignoresBudgets } from '../facts/budgets.ts';
import { identityOf } from '../facts/identity.ts';
import { isTerminating } from '../facts/pods.ts';
import { BudgetWait } from './budget-wait.ts';
import type { Drain } from './drain.ts';
import { type EvictionAnswer, evictOnce } from './evict-once.ts';
import type { TrackedPod } from './tracked-pod.ts';

/** Sends one request. It runs on the drain's signal, since the watch often ends the pod's turn before the reply is in. */
type Send = (pod: V1Pod, gracePeriodSeconds: number | undefined) => Promise<EvictionAnswer>;

const ERROR_BACKOFF = { initialMs: 100, maxMs: 5000, jitter: 0.5 };
// Policies reject evictions with any status, often only until something else has happened.
const POLICY_DENIAL = /admission webhook|ValidatingAdmissionPolicy/;
const STILL_THERE = 'the server reported the pod as gone, but it is still listed';

/** Evicts one pod, retrying until it succeeds. */
export async function evictPod(drain: Drain, tracked: TrackedPod, signal: AbortSignal): Promise<void> {
  const send: Send = async (pod, gracePeriodSeconds) => {
    const answer = await evictOnce(drain.client, pod, { gracePeriodSeconds, signal: drain.signal });
    // If the reply was lost, our request may have evicted the pod.
    const wasLost =
      answer.kind === 'error' && answer.error instanceof ConnectionError && answer.error.requestSent;
    if (answer.kind === 'accepted' || wasLost) tracked.removedAs = 'evicted';
    return answer;
  };
  const budgetWait = new BudgetWait(drain, tracked, signal);
  try {
    if (drain.watches.isFleet) await budgetWait.beforeFirstTry();
    await removeWithRetries(drain, tracked, signal, send, budgetWait);
  } finally {
    budgetWait.close();
  }
}

/** Deletes one pod, and records the budgets that this bypasses. */
export async function deletePod(drain: Drain, tracked: TrackedPod, signal: AbortSignal): Promise<void> {
  const budgets = await coveringBudgets(drain, tracked, signal);
  const recordBypass = (): void => {
    tracked.removedAs = 'deleted';
    tracked.bypassedBudgets = budgets;
  };
  await removeWithRetries(drain, tracked, signal, async (pod, gracePeriodSeconds) => {
    try {
      const preconditions = { uid: pod.metadata?.uid };
      await drain.client.delete(Pods, keyOf(pod), {
        preconditions,
        gracePeriodSeconds,
        signal: drain.signal,
        maxRetries: 0,
      });
      recordBypass();
      return { kind: 'accepted' };
    } catch (error) {
      if (isNotFound(error) || isConflict(error)) return { kind: 'gone' };
      // The delete may have happened, and a bypass must never go unreported.
      if (isTransient(error) || drain.signal.aborted) recordBypass();
      drain.signal.throwIfAborted();
      return { kind: 'error', message: messageOf(error), error };
    }
  });
}

async function removeWithRetries(
  drain: Drain,
  tracked: TrackedPod,
  signal: AbortSignal,
  send: Send,
  budgetWait?: BudgetWait,
): Promise<void> {
  const { tracker, journal } = drain;
  const policy = new RetryPolicy();
  try {
    for (let tries = 1; ; tries++) {
      const answer = await drain.requests.run(() => tryOnce(drain, tracked, send), signal);
      budgetWait?.afterAnswer();
      journal.clearFault(tracked);
      if (!answer) return;
      if (answer.kind === 'accepted' || answer.kind === 'namespace-terminating') {
        tracked.isAccepted = true;
        return;
      }
      const retryAfterMs = ('error' in answer && asKubeError(answer.error)?.retryAfterMs) || 0;
      if (!('error' in answer)) {
        // Gateways and webhooks answer 404 and 409 too.
        await untilAborted(tracker.relist(), signal);
        if (tracked.isLeaving) return;
        tracker.show(tracked, { state: 'blocked', message: STILL_THERE });
      } else if (budgetWait && answer.kind !== 'error') {
        policy.reset();
        await budgetWait.afterRejection(answer.message, tries, retryAfterMs);
        continue;
      } else {
        if (!budgetWait || !POLICY_DENIAL.test(answer.message)) {
          if (!policy.shouldRetry(answer.error)) throw answer.error;
          journal.noteFault(tracked, answer.error);
        }
        tracker.show(tracked, { state: 'blocked', message: answer.message });
      }
      await sleep(Math.max(backoffDelay(tries, ERROR_BACKOFF), retryAfterMs), { signal });
    }
  } finally {
    journal.clearFault(tracked);
  }
}

/** Resolves to nothing if the pod is leaving anyway, or if the node is no longer the one that was cordoned. */
async function tryOnce(drain: Drain, tracked: TrackedPod, send: Send): Promise<EvictionAnswer | undefined> {
  const { client, liveNode, signal } = drain;
  // An eviction that reaches a replacement with the same name is rejected, but still uses up a disruption.
  if (tracked.attempts > 0) {
    let live: V1Pod | undefined;
    try {
      live = await getIfExists(client, Pods, identityOf(tracked.pod), { signal });
    } catch (error) {
      signal.throwIfAborted();
      return { kind: 'error', message: messageOf(error), error };
    }
    if (!live) return { kind: 'gone' };
    if (isTerminating(live)) drain.tracker.see(live);
    else Object.assign(tracked, { removedAs: undefined, bypassedBudgets: [] });
  }
  if (liveNode.isStale) await liveNode.read();
  if (tracked.isLeaving || !liveNode.isCordoned) return undefined;
  tracked.attempts++;
  return send(tracked.pod, drain.isAbandoned ? 1 : drain.options.gracePeriodSeconds);
}

async function coveringBudgets(
  drain: Drain,
  { pod, progress }: TrackedPod,
  signal: AbortSignal,
): Promise<string[]> {
  if (ignoresBudgets(pod)) return [];
  const namespace = pod.metadata?.namespace ?? '';
  const gate = drain.watches.gateFor(namespace);
  const budgets = await gate.budgetsOf(pod, signal);
  if (!gate.hasListed)
    drain.warn(`could not list the budgets of namespace ${namespace}, so bypassedBudgets may miss some.`);
  return budgets.length > 0 ? budgets.map(budgetName) : (progress?.budgets ?? []);
}
