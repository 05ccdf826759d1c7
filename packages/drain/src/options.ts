import { type Abortable, checkCount, checkDuration, type KubeClient, quote } from '@keelson/core';
import type { Filters } from './filters/chain.ts';
import type { MachineDrainRule } from './filters/drain-rules.ts';
import type { DrainEvent } from './report.ts';

/** The methods that a drain uses. */
export type DrainClient = Pick<KubeClient, 'get' | 'list' | 'watch' | 'patch' | 'evict' | 'delete'>;

export interface SurgeOptions {
  /** Pods of one workload that are replaced at a time, per node. Default 1. */
  maxPerWorkload?: number | undefined;
  /** The drain fails, and the pod is put back, if a replacement is not Ready by then. Default 300,000. */
  readyTimeoutMs?: number | undefined;
}

export interface DrainOptions extends Abortable {
  /** Gives up after this long, with a `DrainError`. Default: never. */
  timeoutMs?: number | undefined;
  /** Evicts pods that nothing will recreate. It does not bypass budgets. */
  force?: boolean | undefined;
  /** Evicts pods with `emptyDir` volumes, whose data is lost. */
  deleteEmptyDirData?: boolean | undefined;
  /** Absent or negative: each pod's own. 0 removes pods without waiting for their kubelet. */
  gracePeriodSeconds?: number | undefined;
  /**
   * While the node's Ready condition is `Unknown`, its pods may still run. `wait` (the default) waits for them.
   * `abandon` evicts with a grace period of 1 s, waits for no terminating pod or volume, and reports the pods as `unconfirmed`.
   */
  unreachable?: 'wait' | 'abandon' | undefined;
  /** If above 0, a pod that outlasts its `deletionTimestamp` by this long is given up as `unconfirmed`. */
  skipWaitForDeleteTimeoutSeconds?: number | undefined;
  filters?: Filters | undefined;
  /** Orders, skips and waits, written as MachineDrainRules. They need no Cluster API. */
  rules?: readonly MachineDrainRule[] | undefined;
  /** The pod that this code runs in. It is skipped. */
  self?: { namespace: string; name: string } | undefined;
  /** Evictions in flight. Default 20. */
  concurrency?: number | undefined;
  /** Gets each step. What it throws does not stop the drain, and is listed in the report's `warnings`. */
  onProgress?: ((event: DrainEvent) => void) | undefined;

  /** Starts each Deployment pod's replacement first, and evicts the pod once that is Ready. */
  surge?: boolean | SurgeOptions | undefined;
  /** Deletes pods, **bypassing their budgets**, this long after the start time stored on the node. Default: never. */
  deleteAfterMs?: number | undefined;
  /** Waits until the volumes of the pods that left are detached. */
  waitForVolumeDetach?: boolean | undefined;
  /** Waits until each ReplicaSet, StatefulSet and ReplicationController has as many Ready pods as before. */
  waitForReplacements?: boolean | undefined;
  /** Takes the node out of external load balancers, and waits `delayMs` before the first eviction. */
  leaveLoadBalancers?: { delayMs: number } | undefined;
  /** Keeps the Node conditions `DrainInProgress` and `Drained`. */
  conditions?: boolean | undefined;
  /** On failure or abort, does what `uncordonNode` does. Evicted pods do not come back. */
  rollback?: boolean | undefined;
  /** The time for each clean-up step after a failure or abort, on top of `timeoutMs`. Default 30,000. */
  rollbackTimeoutMs?: number | undefined;
}

// Well under the few hundred at which evictions start to conflict on their budget.
export const DEFAULT_CONCURRENCY = 20;

const SWITCHES = [
  'force',
  'deleteEmptyDirData',
  'waitForVolumeDetach',
  'waitForReplacements',
  'conditions',
  'rollback',
] as const;
const DURATIONS = [
  'timeoutMs',
  'skipWaitForDeleteTimeoutSeconds',
  'deleteAfterMs',
  'rollbackTimeoutMs',
] as const;

export function checkDrainOptions(options: DrainOptions): void {
  const { unreachable = 'wait', surge = false, self, leaveLoadBalancers } = options;
  for (const name of DURATIONS) checkDuration(name, options[name]);
  for (const name of SWITCHES) checkSwitch(name, options[name]);
  checkCount('concurrency', options.concurrency);
  checkGracePeriod(options.gracePeriodSeconds);
  if (unreachable !== 'wait' && unreachable !== 'abandon') {
    throw new TypeError(`unreachable must be "wait" or "abandon", but is ${quote(unreachable)}.`);
  }
  if (self && !(self.namespace && self.name))
    throw new TypeError('self needs the namespace and name of your pod.');
  if (leaveLoadBalancers) checkDuration('leaveLoadBalancers.delayMs', leaveLoadBalancers.delayMs ?? NaN);
  if (typeof surge === 'boolean') return;
  if (typeof surge !== 'object' || surge === null)
    throw new TypeError(`surge must be true, false or its options, but is ${quote(surge)}.`);
  checkCount('surge.maxPerWorkload', surge.maxPerWorkload);
  checkDuration('surge.readyTimeoutMs', surge.readyTimeoutMs);
}

/** The text "false", from an environment variable, must not read as permission. */
export function checkSwitch(name: string, value: boolean | undefined): void {
  if (typeof (value ?? false) !== 'boolean')
    throw new TypeError(`${name} must be true or false, but is ${quote(value)}.`);
}

export function checkGracePeriod(seconds: number | undefined): void {
  if (seconds !== undefined && !Number.isSafeInteger(seconds)) {
    throw new RangeError(`gracePeriodSeconds must be a whole number, but is ${quote(seconds)}.`);
  }
}

/** An empty name would select every pod that is not yet scheduled. */
export function checkNodeName(name: string): void {
  if (typeof name !== 'string' || !/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) {
    throw new TypeError(`${quote(name)} is no node name. Give the node's metadata.name, such as "worker-1".`);
  }
}
