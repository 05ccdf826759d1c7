import type { V1Pod } from '@kubernetes/client-node';
import { quote } from '@keelson/core/toolkit';

/** Evict the pod, leave it, or wait for it to finish by itself. */
export type DrainBehavior = 'Drain' | 'Skip' | 'WaitCompleted';

export type PodDeleteStatusType = 'Okay' | 'Skip' | 'WaitCompleted' | 'Warning' | 'Error';

/** The values of `PodDeleteStatus.reason`. */
export const PodDeleteStatusType: { readonly [Type in PodDeleteStatusType]: Type } = Object.freeze({
  Okay: 'Okay',
  Skip: 'Skip',
  WaitCompleted: 'WaitCompleted',
  Warning: 'Warning',
  Error: 'Error',
});

/** Why a drain refuses to evict a pod. More codes may be added. */
export type RefusalCode =
  /** Nothing will recreate it. `force` allows it. */
  | 'unmanaged'
  /** Its Job could not be read, and its eviction may fail that. `force` allows it. */
  | 'job-unchecked'
  /** It has an `emptyDir` or a generic ephemeral volume. `deleteEmptyDirData: true` allows it. */
  | 'empty-dir'
  /** All of its `emptyDir` volumes are in memory. `deleteEmptyDirData: 'memory'` allows it. */
  | 'memory-empty-dir'
  /** Its workload would be down for longer than `allowDowntime` allows. */
  | 'downtime'
  | 'do-not-disrupt'
  | 'not-safe-to-evict'
  /** Another filter refused it, or failed. */
  | 'filter';

/** A filter's verdict on one pod. */
export interface PodDeleteStatus {
  drainBehavior: DrainBehavior;
  /** Lower orders leave first. Absent means 0. */
  drainOrder?: number | undefined;
  reason: PodDeleteStatusType;
  message?: string | undefined;
  /** With the reason `Error`: why. Default: `['filter']`. */
  refusals?: RefusalCode[] | undefined;
  /** With a verdict that ends the chain: a running drain classifies the pod again at this time. */
  expiresAt?: Date | undefined;
}

/** A pod, and what is to happen to it. */
export interface PodDelete {
  pod: V1Pod;
  status: PodDeleteStatus;
}

/** Decides about one pod. All calls for one list of pods share one `context` object, so it can key a cache. */
export type PodFilter = (
  pod: V1Pod,
  context: { signal: AbortSignal | undefined },
) => PodDeleteStatus | Promise<PodDeleteStatus>;

/** No objection: the next filter decides. */
export function makePodDeleteStatusOkay(): PodDeleteStatus {
  return { drainBehavior: 'Drain', reason: 'Okay' };
}

/** Evict the pod once all pods of a lower order are gone. */
export function makePodDeleteStatusOkayWithOrder(order: number | null | undefined): PodDeleteStatus {
  if (!Number.isSafeInteger(order ?? 0))
    throw new RangeError(`order must be an integer, but is ${quote(order)}.`);
  return { drainBehavior: 'Drain', drainOrder: order ?? 0, reason: 'Okay' };
}

/** Leave the pod on the node. Ends the chain. `message` says why in reports. */
export function makePodDeleteStatusSkip(message?: string): PodDeleteStatus {
  return { drainBehavior: 'Skip', reason: 'Skip', ...(message && { message }) };
}

/** Wait, at order 0, for the pod to finish by itself. Ends the chain. */
export function makePodDeleteStatusWaitCompleted(message?: string): PodDeleteStatus {
  return { drainBehavior: 'WaitCompleted', reason: 'WaitCompleted', ...(message && { message }) };
}

/** Act as `behavior` says, and note `message`. */
export function makePodDeleteStatusWithWarning(behavior: DrainBehavior, message: string): PodDeleteStatus {
  return { drainBehavior: behavior, reason: 'Warning', message };
}

/** Refuse to drain the node. Ends the chain. */
export function makePodDeleteStatusWithError(message: string): PodDeleteStatus {
  return { drainBehavior: 'Skip', reason: 'Error', message };
}

export function isEvicted({ drainBehavior, reason }: PodDeleteStatus): boolean {
  return drainBehavior === 'Drain' && reason !== 'Error';
}

export function orderOf(status: PodDeleteStatus): number {
  return status.drainBehavior === 'Drain' ? (status.drainOrder ?? 0) : 0;
}

/** The options that would allow a refused pod, as the end of a sentence. Empty if none does. */
export function adviceFor(refusals: readonly RefusalCode[], downtime?: string): string {
  const options = optionsThatAllow(refusals, downtime);
  return options && ` (allow with ${options})`;
}

/** Such as `force and deleteEmptyDirData: true`. Empty if no option does. */
export function optionsThatAllow(refusals: readonly RefusalCode[], downtime?: string): string {
  const advice: Partial<Record<RefusalCode, string>> = {
    unmanaged: 'force',
    'job-unchecked': 'force',
    'empty-dir': 'deleteEmptyDirData: true',
    'memory-empty-dir': "deleteEmptyDirData: 'memory'",
    downtime: `allowDowntime: '${downtime === 'lasting' ? 'lasting' : 'brief'}'`,
  };
  return [...new Set(refusals.flatMap((code) => advice[code] ?? []))].join(' and ');
}

/** Empty unless the pod is refused. */
export function refusalsOf(status: PodDeleteStatus): RefusalCode[] {
  return status.reason === 'Error' ? [...(status.refusals ?? ['filter'])] : [];
}
