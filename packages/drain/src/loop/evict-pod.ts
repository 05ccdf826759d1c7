import type { V1Pod } from '@kubernetes/client-node';
import {
  asKubeError,
  backoffDelay,
  ConnectionError,
  getIfExists,
  messageOf,
  Pods,
  sleep,
} from '@keelson/core';
import { createPatience } from '../live/patience.ts';
import { identityOf } from '../live/identity.ts';
import { type EvictionAnswer, evictOnce } from '../pods/evict-once.ts';
import { isTerminating } from '../pods/pod-facts.ts';
import type { Drain } from './drain.ts';
import type { TrackedPod } from './tracked-pod.ts';

const ERROR_BACKOFF = { initialMs: 100, maxMs: 5000, jitter: 0.5 };
// Policies turn evictions down with any status, often only until something else has happened.
const POLICY_DENIAL = /admission webhook|ValidatingAdmissionPolicy/;

/** Evicts one pod, however many tries it takes. */
export async function evictPod(drain: Drain, tracked: TrackedPod, signal: AbortSignal): Promise<void> {
  let mayPass = createPatience();
  for (let tries = 1; ; tries++) {
    const answer = await drain.requests.run(() => tryEviction(drain, tracked, tries > 1), signal);
    if (!answer) return;
    if (!('error' in answer)) {
      tracked.isDoomed = true;
      if (answer.kind === 'accepted') tracked.removedAs = 'evicted';
      if (answer.kind === 'gone') drain.markGone(tracked);
      return;
    }
    const retryAfterMs = asKubeError(answer.error)?.retryAfterMs ?? 0;
    if (answer.kind === 'error') {
      if (!mayPass(answer.error) && !POLICY_DENIAL.test(answer.message)) throw answer.error;
      drain.show(tracked, 'blocked', answer.message);
      await sleep(Math.max(backoffDelay(tries, ERROR_BACKOFF), retryAfterMs), { signal });
      continue;
    }
    mayPass = createPatience();
    const gate = drain.gateFor(tracked.pod);
    const names = await gate.namesFor(tracked.pod, signal);
    drain.show(
      tracked,
      'blocked',
      answer.message,
      names.length > 0 ? names : budgetsNamedIn(answer.message, tracked.pod),
    );
    await gate.untilOpen(tracked, tries, retryAfterMs, signal);
  }
}

/** On the drain's signal, not the pod's: the watch often reports the pod leaving before the reply is in. */
async function tryEviction(
  drain: Drain,
  tracked: TrackedPod,
  isRetry: boolean,
): Promise<EvictionAnswer | undefined> {
  const { client, signal } = drain;
  // An eviction that meets a same-name replacement is refused, but still uses up one of its budget's disruptions.
  if (isRetry) {
    let live: V1Pod | undefined;
    try {
      live = await getIfExists(client, Pods, identityOf(tracked.pod), { signal });
    } catch (error) {
      signal.throwIfAborted();
      return { kind: 'error', message: messageOf(error), error };
    }
    if (!live) return { kind: 'gone' };
    if (isTerminating(live)) drain.seePod(live);
    else tracked.removedAs = undefined;
  }
  if (tracked.isLeaving) return undefined;
  const answer = await evictOnce(client, tracked.pod, {
    gracePeriodSeconds: drain.gracePeriodSeconds,
    signal,
  });
  // The reply was lost, so the pod's end may be our doing.
  if (answer.kind === 'error' && answer.error instanceof ConnectionError && answer.error.requestSent)
    tracked.removedAs = 'evicted';
  return answer;
}

/** Without the right to read budgets, the server's message is all that names them. */
function budgetsNamedIn(message: string, pod: V1Pod): string[] {
  const name = /The disruption budget ([a-z0-9.-]+) /.exec(message)?.[1];
  return name ? [`${pod.metadata?.namespace}/${name}`] : [];
}
