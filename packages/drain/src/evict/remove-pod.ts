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
import { isTerminating, uidOf } from '../facts/pods.ts';
import type { Turn } from '../workloads/siblings.ts';
import { gateFor } from './budget-gate.ts';
import { BudgetWait } from './budget-wait.ts';
import type { Drain } from './drain.ts';
import { evictInTurn, type TurnAnswer } from './evict-in-turn.ts';
import { POLICY_DENIAL } from './evict-once.ts';
import type { TrackedPod } from './tracked-pod.ts';

/** Sends one request. It runs on the drain's signal, since the watch often ends the pod's turn before the reply is in. */
type Send = (
  pod: V1Pod,
  gracePeriodSeconds: number | undefined,
  turn: Turn | undefined,
) => Promise<TurnAnswer>;

/** Whether the pod is still to be evicted. `isFinal`: the request follows at once. */
type MayGo = (isFinal: boolean) => Promise<false | { turn?: Turn | undefined }>;

const ERROR_BACKOFF = { initialMs: 100, maxMs: 5000, jitter: 0.5 };
const STILL_THERE = 'the server reported the pod as gone, but it is still listed';

/** Evicts one pod, retrying until it succeeds. Resolves to false if `mayGo` says no before that. */
export async function evictPod(
  drain: Drain,
  tracked: TrackedPod,
  signal: AbortSignal,
  mayGo: MayGo,
): Promise<boolean> {
  const send: Send = async (pod, gracePeriodSeconds, turn) => {
    const answer = await evictInTurn(drain.client, pod, turn, { gracePeriodSeconds, signal: drain.signal });
    // If the reply was lost, our request may have evicted the pod.
    const wasLost =
      answer.kind === 'error' && answer.error instanceof ConnectionError && answer.error.requestSent;
    if (answer.kind === 'accepted' || wasLost) tracked.removed('evicted');
    // A pod that was turned down still counts for its siblings.
    if ('message' in answer && (answer.kind !== 'error' || POLICY_DENIAL.test(answer.message)))
      drain.workloads.ledger.leaving.delete(uidOf(pod));
    return answer;
  };
  const budgetWait = new BudgetWait(drain, tracked, signal);
  try {
    if (drain.watches.isFleet) await budgetWait.beforeFirstTry();
    return await removeWithRetries(drain, tracked, signal, send, mayGo, budgetWait);
  } finally {
    budgetWait.close();
  }
}

/** Deletes one pod, and records the budgets that this bypasses. */
export async function deletePod(drain: Drain, tracked: TrackedPod, signal: AbortSignal): Promise<void> {
  const budgets = await coveringBudgets(drain, tracked, signal);
  const recordBypass = (): void => tracked.removed('deleted', budgets);
  const send: Send = async (pod, gracePeriodSeconds) => {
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
  };
  await removeWithRetries(drain, tracked, signal, send, async () => ({}));
}

async function removeWithRetries(
  drain: Drain,
  tracked: TrackedPod,
  signal: AbortSignal,
  send: Send,
  mayGo: MayGo,
  budgetWait?: BudgetWait,
): Promise<boolean> {
  const { tracker, journal } = drain;
  const policy = new RetryPolicy();
  try {
    for (let tries = 1; ; tries++) {
      const answer = await drain.requests.run(() => tryOnce(drain, tracked, send, mayGo), signal);
      budgetWait?.afterAnswer();
      journal.clearFault(tracked);
      if (typeof answer === 'boolean') return answer;
      if (answer.kind === 'accepted' || answer.kind === 'namespace-terminating') {
        tracked.accepted(true);
        return true;
      }
      const retryAfterMs = ('error' in answer && asKubeError(answer.error)?.retryAfterMs) || 0;
      if (answer.kind === 'contested') {
        tracked.blocked(answer.message);
        await sleep(answer.pauseMs, { signal });
      } else if (!('error' in answer)) {
        // Gateways and webhooks answer 404 and 409 too.
        await untilAborted(tracker.relist(), signal);
        if (tracked.isLeaving) return true;
        tracked.blocked(STILL_THERE);
      } else if (budgetWait && answer.kind !== 'error') {
        policy.reset();
        // The budget may be one that only a surge can open.
        if (tries === 1 && !(await mayGo(false))) return false;
        await budgetWait.afterRejection(answer.message, tries, retryAfterMs);
        continue;
      } else {
        if (!budgetWait || !POLICY_DENIAL.test(answer.message)) {
          if (!policy.shouldRetry(answer.error)) throw answer.error;
          journal.noteFault(tracked, answer.error);
        }
        tracked.blocked(answer.message);
      }
      await sleep(Math.max(backoffDelay(tries, ERROR_BACKOFF), retryAfterMs), { signal });
    }
  } finally {
    journal.clearFault(tracked);
  }
}

/** If nothing is sent, it resolves to whether the pod's turn is over: it is leaving, or its node is not the cordoned one. */
async function tryOnce(
  drain: Drain,
  tracked: TrackedPod,
  send: Send,
  mayGo: MayGo,
): Promise<TurnAnswer | boolean> {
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
    else tracked.survived();
  }
  const leave = tracked.isLeaving ? {} : await mayGo(true);
  if (!leave) return false;
  if (liveNode.isStale) await liveNode.read();
  if (tracked.isLeaving || !liveNode.isCordoned) return true;
  tracked.attempted();
  return send(tracked.pod, drain.isAbandoned ? 1 : drain.options.gracePeriodSeconds, leave.turn);
}

async function coveringBudgets(
  drain: Drain,
  { pod, progress }: TrackedPod,
  signal: AbortSignal,
): Promise<string[]> {
  if (ignoresBudgets(pod)) return [];
  const namespace = pod.metadata?.namespace ?? '';
  const gate = gateFor(drain.watches, pod);
  const budgets = await gate.budgetsOf(pod, signal);
  if (!gate.hasListed)
    drain.journal.warn(
      `could not list the budgets of namespace ${namespace}, so bypassedBudgets may miss some.`,
    );
  return budgets.length > 0 ? budgets.map(budgetName) : (progress?.budgets ?? []);
}
