import type { V1Pod } from '@kubernetes/client-node';
import {
  asKubeError,
  type EvictOptions,
  hasCause,
  isConflict,
  isNotFound,
  keyOf,
  type KubeClient,
  messageOf,
} from '@keelson/core';
import { settlingSignal } from '../live/settling.ts';

/** What one eviction request came to. */
export type EvictionAnswer =
  /** `gone` is also a pod that was replaced under the same name. */
  | { kind: 'accepted' | 'gone' | 'namespace-terminating' }
  | { kind: 'budget' | 'several-budgets' | 'error'; message: string; error: unknown };

/**
 * Sends one eviction, bound to the pod's UID. It is not repeated here: a stale UID would use up a disruption.
 * One that is under way when the signal aborts gets a moment to finish: the server charges the budget before it
 * deletes the pod, and cut off in between, the budget stays shut for two minutes.
 */
export async function evictOnce(
  client: Pick<KubeClient, 'evict'>,
  pod: V1Pod,
  { gracePeriodSeconds, signal }: Pick<EvictOptions, 'gracePeriodSeconds' | 'signal'>,
): Promise<EvictionAnswer> {
  signal?.throwIfAborted();
  try {
    const preconditions = { uid: pod.metadata?.uid };
    await client.evict(keyOf(pod), {
      gracePeriodSeconds,
      preconditions,
      maxRetries: 0,
      signal: signal && settlingSignal(signal),
    });
    return { kind: 'accepted' };
  } catch (error) {
    signal?.throwIfAborted();
    return interpret(error);
  }
}

function interpret(error: unknown): EvictionAnswer {
  const refusal = asKubeError(error);
  if (!refusal) return { kind: 'error', message: messageOf(error), error };
  // A proxy's or a webhook's 404 says nothing about the pod.
  if (isNotFound(refusal) && ['pods', 'namespaces'].includes(refusal.details.kind ?? ''))
    return { kind: 'gone' };
  // A conflict on the budget, unlike one on the pod, is worth another try.
  if (isConflict(refusal) && refusal.details.kind === 'Pod') return { kind: 'gone' };
  if (hasCause(refusal, 'NamespaceTerminating')) return { kind: 'namespace-terminating' };
  if (hasCause(refusal, 'DisruptionBudget')) {
    const message = [refusal.serverMessage, ...refusal.causes.map((cause) => cause.message)].join(' ');
    return { kind: 'budget', message, error };
  }
  const message = refusal.serverMessage;
  return {
    kind: message.includes('more than one PodDisruptionBudget') ? 'several-budgets' : 'error',
    message,
    error,
  };
}
