import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { parseGoDuration, quote } from '@keelson/core/toolkit';
import { isFinished, isTerminating } from '../facts/pods.ts';
import {
  makePodDeleteStatusOkay,
  makePodDeleteStatusWaitCompleted,
  makePodDeleteStatusWithError,
  type PodFilter,
  type RefusalCode,
} from './status.ts';

export interface OptOutOptions {
  /** `refuse` (the default) does not drain the node. `wait` waits for the pod to finish or lose its protection. */
  action?: 'refuse' | 'wait' | undefined;
}

interface OptOut {
  annotation: string;
  code: RefusalCode;
  /** The time until which this value protects the pod. */
  protectsUntil: (value: string, pod: V1Pod) => number;
}

/**
 * Honours `karpenter.sh/do-not-disrupt`: `"true"`, or a duration such as `"30m"` from the pod's start.
 * As in Karpenter, other values are ignored.
 *
 * @example
 * await drainNode(client, 'worker-1', { filters: [doNotDisruptFilter()] });
 */
export function doNotDisruptFilter(options: OptOutOptions = {}): PodFilter {
  const protectsUntil = (value: string, pod: V1Pod): number => {
    if (value === 'true') return Infinity;
    const durationMs = parseGoDuration(value);
    return durationMs ? (toMillis(pod.status?.startTime) ?? Infinity) + durationMs : 0;
  };
  return optOutFilter(
    { annotation: 'karpenter.sh/do-not-disrupt', code: 'do-not-disrupt', protectsUntil },
    options,
  );
}

/** Honours `cluster-autoscaler.kubernetes.io/safe-to-evict: "false"`. */
export function safeToEvictFilter(options: OptOutOptions = {}): PodFilter {
  return optOutFilter(
    {
      annotation: 'cluster-autoscaler.kubernetes.io/safe-to-evict',
      code: 'not-safe-to-evict',
      protectsUntil: (value) => (value === 'false' ? Infinity : 0),
    },
    options,
  );
}

function optOutFilter(
  { annotation, code, protectsUntil }: OptOut,
  { action = 'refuse' }: OptOutOptions,
): PodFilter {
  if (action !== 'refuse' && action !== 'wait') {
    throw new TypeError(`action must be "refuse" or "wait", but is ${quote(action)}.`);
  }
  return (pod) => {
    const value = pod.metadata?.annotations?.[annotation];
    const until = value === undefined ? 0 : protectsUntil(value, pod);
    if (until <= Date.now() || isFinished(pod) || isTerminating(pod)) return makePodDeleteStatusOkay();
    // Infinity makes an invalid date.
    const expiresAt = Number.isNaN(new Date(until).getTime()) ? undefined : new Date(until);
    const message = `its annotation ${annotation} forbids eviction${expiresAt ? ` until ${expiresAt.toISOString()}` : ''}`;
    const status =
      action === 'wait'
        ? makePodDeleteStatusWaitCompleted(message)
        : { ...makePodDeleteStatusWithError(message), refusals: [code] };
    return { ...status, ...(expiresAt && { expiresAt }) };
  };
}
