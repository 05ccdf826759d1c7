import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import type { SurgeRecord } from '../facts/surge-record.ts';
import type { Holdup } from '../facts/workloads.ts';
import { type Health, isBack } from '../workloads/health.ts';
import type { Workload } from '../workloads/workload.ts';
import type { NoSurge } from './decide.ts';

// For a pod that may go without its replacement: time for a terminating pod to free a port or some quota.
const NO_ROOM_GRACE_MS = 5000;

export interface SurgeClock {
  startedAt: number;
  readyTimeoutMs: number;
  /** If the surge fails, the pod is evicted. So there is no use in waiting long for what will not change. */
  givesWay: boolean;
}

/** `replaced` is false if the ReplicaSet was scaled down or deleted, and wants no replacement. */
export type SurgeOutcome = { replaced: boolean } | { failure: NoSurge };

export function replicaSetOf(pod: V1Pod, name: string): Workload {
  return { apiVersion: 'apps/v1', kind: 'ReplicaSet', namespace: pod.metadata?.namespace ?? '', name };
}

/** When a surge began. A time in the future, from another machine's clock, counts as now. */
export function startOf({ startedAt }: SurgeRecord): number {
  return Math.min(Date.now(), toMillis(startedAt) ?? Infinity);
}

/** How a surge has ended, or else how long it may still take. */
export function reviewSurge(
  record: SurgeRecord,
  health: Health,
  clock: SurgeClock,
): SurgeOutcome | { remainingMs: number } {
  if (isBack(health, record.readyPods)) return { replaced: health.available >= record.readyPods };
  const { holdup } = health;
  const isHopeless = clock.givesWay && holdup !== undefined && isPermanent(holdup);
  const limitMs = Math.min(clock.readyTimeoutMs, isHopeless ? NO_ROOM_GRACE_MS : Infinity);
  const remainingMs = clock.startedAt + limitMs - Date.now();
  return remainingMs > 0 ? { remainingMs } : { failure: explainFailure(holdup, clock) };
}

export function explainFailure(holdup: Holdup | undefined, { readyTimeoutMs }: SurgeClock): NoSurge {
  if (holdup && isPermanent(holdup))
    return { code: 'no-room', message: `its replacement could not start beside it: ${holdup.message}` };
  const why = holdup ? `: ${holdup.message}` : '; check its readiness probe and events';
  return {
    code: 'replacement-not-ready',
    message: `its replacement was not Ready after ${readyTimeoutMs} ms${why}`,
  };
}

/** Waiting does not help against a quota, a port or an affinity rule. It may for capacity: an autoscaler can add a node. */
function isPermanent({ pendingPod }: Holdup): boolean {
  if (!pendingPod) return true;
  return pendingPod.reason === 'Unschedulable' && !/Insufficient|Too many pods/.test(pendingPod.message);
}
