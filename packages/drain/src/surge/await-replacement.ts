import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import type { DrainContext, PodTurn } from '../evict/context.ts';
import { GiveUp } from '../drain-error.ts';
import type { NoSurge } from './decide.ts';
import { podName, toleratesCordon, uidOf } from '../facts/pods.ts';
import type { SurgeRecord } from '../facts/surge-record.ts';
import type { Holdup } from '../facts/workloads.ts';
import type { LiveWorkload } from '../workloads/live-workload.ts';
import type { SurgeSettings } from './settings.ts';

// With `otherwise: 'evict'`: time for a terminating pod to free a port or some quota.
const NO_ROOM_GRACE_MS = 5000;

export interface SurgeInProgress {
  turn: PodTurn;
  record: SurgeRecord;
  workload: LiveWorkload;
}

/** Waits for a released pod's replacement. Resolves to why the pod must go without one, if it must. */
export async function awaitReplacement(
  drain: DrainContext,
  { turn, record, workload }: SurgeInProgress,
  { readyTimeoutMs, otherwise }: SurgeSettings,
  signal: AbortSignal,
): Promise<NoSurge | undefined> {
  // Steps share one clock. A drain that takes over from a killed one starts its own.
  const startedAt = Math.min(
    Date.now(),
    (drain.checkpoint.isStepped && toMillis(record.startedAt)) || Infinity,
  );
  // A replacement that tolerates the cordon and is scheduled on this node does not count.
  const counts = (pod: V1Pod): boolean =>
    uidOf(pod) !== uidOf(turn.pod) && !(toleratesCordon(pod) && drain.isNewcomer(pod));
  const onWait = (holdup: Holdup | undefined, recheckIn: (delayMs: number) => void): void => {
    turn.show('replacing', holdup?.message, holdup?.pendingPod);
    const isHopeless = otherwise === 'evict' && holdup !== undefined && isPermanent(holdup);
    const remainingMs =
      startedAt + Math.min(readyTimeoutMs, isHopeless ? NO_ROOM_GRACE_MS : Infinity) - Date.now();
    if (remainingMs <= 0) throw new NotReplaced(holdup);
    recheckIn(remainingMs);
  };
  // The time is checked in `onWait`, so that a later step looks before it gives up. This covers a broken watch.
  const timeoutMs = Math.max(startedAt + readyTimeoutMs - Date.now(), 0) + 1000;
  const onTimeout = (): never => {
    throw new NotReplaced(undefined);
  };
  turn.show('replacing');
  try {
    const goal = { availablePods: record.readyPods, counts, onWait };
    const available = await withDeadline({ signal, timeoutMs, onTimeout }, (waiting) =>
      workload.untilAvailable(goal, waiting),
    );
    // Fewer, if the ReplicaSet was scaled down and wants no replacement.
    turn.note({ surged: available >= record.readyPods });
    return undefined;
  } catch (error) {
    if (!(error instanceof NotReplaced)) throw error;
    const { holdup } = error;
    const late = `was not Ready after ${readyTimeoutMs} ms${holdup ? `: ${holdup.message}` : ''}`;
    if (otherwise === 'fail') {
      const advice = holdup ? '' : '. Check its readiness probe and events.';
      throw new GiveUp('replacement-not-ready', `the replacement of ${podName(turn.pod)} ${late}${advice}`);
    }
    return holdup && isPermanent(holdup)
      ? { code: 'no-room', message: `its replacement could not start beside it: ${holdup.message}` }
      : { code: 'replacement-not-ready', message: `its replacement ${late}` };
  }
}

class NotReplaced extends Error {
  readonly holdup: Holdup | undefined;

  constructor(holdup: Holdup | undefined) {
    super('The replacement did not become available.');
    this.holdup = holdup;
  }
}

/** Waiting does not help against a quota, a port or an affinity rule. It may for capacity: an autoscaler can add a node. */
function isPermanent({ pendingPod }: Holdup): boolean {
  if (!pendingPod) return true;
  return pendingPod.reason === 'Unschedulable' && !/Insufficient|Too many pods/.test(pendingPod.message);
}
