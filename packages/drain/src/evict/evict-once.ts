import type { V1Pod } from '@kubernetes/client-node';
import {
  asKubeError,
  type EvictOptions,
  hasCause,
  isConflict,
  isNotFound,
  keyOf,
  type KubeClient,
} from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import { settlingSignal } from '../live/settling.ts';

/** Policies reject evictions with any status, often only until something else has happened. */
export const POLICY_DENIAL: RegExp = /admission webhook|ValidatingAdmissionPolicy/;

/** The outcome of one eviction request. */
export type EvictionAnswer =
  /** `gone` is also a pod that was replaced under the same name. */
  | { kind: 'gone' }
  | { kind: 'accepted' | 'namespace-terminating' }
  | { kind: 'budget' | 'several-budgets' | 'error'; message: string; error: unknown };

interface EvictOnceOptions extends Pick<EvictOptions, 'gracePeriodSeconds' | 'signal'> {
  resourceVersion?: string | undefined;
}

/**
 * Sends one eviction, bound to the pod's UID. It is not retried here: a stale UID would use up a disruption.
 * A request that is under way when the signal aborts gets a moment to finish. The server charges the budget before
 * it deletes the pod, and if it is cut off in between, the budget stays closed for two minutes.
 */
export async function evictOnce(
  client: Pick<KubeClient, 'evict'>,
  pod: V1Pod,
  { gracePeriodSeconds, resourceVersion, signal }: EvictOnceOptions,
): Promise<EvictionAnswer> {
  signal?.throwIfAborted();
  try {
    const preconditions = { uid: pod.metadata?.uid, ...(resourceVersion && { resourceVersion }) };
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
  const apiError = asKubeError(error);
  if (!apiError) return { kind: 'error', message: messageOf(error), error };
  // A proxy's or a webhook's 404 says nothing about the pod.
  if (isNotFound(apiError) && ['pods', 'namespaces'].includes(apiError.details.kind ?? ''))
    return { kind: 'gone' };
  // Only a conflict on the pod's UID says that it was replaced.
  const isAboutVersion = /resourceVersion|has been modified/i.test(apiError.serverMessage);
  if (isConflict(apiError) && apiError.details.kind === 'Pod' && !isAboutVersion) return { kind: 'gone' };
  if (hasCause(apiError, 'NamespaceTerminating')) return { kind: 'namespace-terminating' };
  if (hasCause(apiError, 'DisruptionBudget')) {
    const message = [apiError.serverMessage, ...apiError.causes.map((cause) => cause.message)].join(' ');
    return { kind: 'budget', message, error };
  }
  const message = apiError.serverMessage;
  return {
    kind: message.includes('more than one PodDisruptionBudget') ? 'several-budgets' : 'error',
    message,
    error,
  };
}
