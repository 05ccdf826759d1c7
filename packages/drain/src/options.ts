import type { V1Pod } from '@kubernetes/client-node';
import type { Abortable, KubeClient } from '@keelson/core';
import { checkChoice, checkCount, checkDuration, quote } from '@keelson/core/toolkit';
import type { DrainEvent } from './report.ts';
import type { Filters } from './filters/chain.ts';
import type { MachineDrainRule } from './filters/drain-rules.ts';
import type { Downtime, Policy } from './surge/decide.ts';

/** The methods that a drain uses. Without `create`, it cannot ask whether a replacement would be admitted. */
export type DrainClient = Pick<KubeClient, 'get' | 'list' | 'watch' | 'patch' | 'evict' | 'delete'> &
  Partial<Pick<KubeClient, 'create'>>;

/** The one table of defaults, for drains, plans, fleets and the command. */
export const DEFAULTS = {
  allowDowntime: 'brief',
  surge: { when: 'needed', maxPerWorkload: 1, readyTimeoutMs: 300_000 },
  doNotDisrupt: 'wait',
  // Well under the few hundred at which evictions start to conflict on their budget.
  concurrency: 20,
  rollbackTimeoutMs: 30_000,
} as const;

const DOWNTIMES: Downtime[] = ['none', 'brief', 'lasting'];

/** A Deployment, a StatefulSet, or whatever else controls a pod. */
export interface WorkloadName {
  kind: string;
  namespace: string;
  name: string;
}

export interface SurgeOptions {
  /**
   * Which pods are surged. `'needed'` (the default) surges a pod only if its workload has no Ready pod on a node
   * that stays, or if its budget cannot open otherwise. A function decides for each pod.
   */
  when?: 'always' | 'needed' | ((pod: V1Pod) => boolean | Promise<boolean>) | undefined;
  /**
   * What happens if a replacement cannot start beside the original. `'fail'` rolls the surge back and ends the
   * drain. `'evict'` evicts the pod, within its budget and within `allowDowntime`. The default is `'evict'` for a pod
   * that is surged only to keep its workload up, and `'fail'` for any other.
   */
  otherwise?: 'fail' | 'evict' | undefined;
  /** Pods of one workload that are replaced at a time, per node. Default 1. */
  maxPerWorkload?: number | undefined;
  /** How long a replacement may take to become available. Default 300,000. */
  readyTimeoutMs?: number | undefined;
}

export interface DrainOptions extends Abortable {
  /** Gives up after this long, with a `DrainError`. Default: never. */
  timeoutMs?: number | undefined;
  /** A node that does not exist at the start counts as drained. Without this, it is an error. */
  ignoreMissing?: boolean | undefined;
  /** Evicts pods that nothing will recreate, and pods whose eviction fails their Job. It does not bypass budgets. */
  force?: boolean | undefined;
  /** Evicts pods with `emptyDir` or generic ephemeral volumes, whose data is lost. `'memory'` allows only memory-backed volumes. */
  deleteEmptyDirData?: boolean | 'memory' | undefined;
  /** What to do about a pod with the annotation `karpenter.sh/do-not-disrupt`. Default `'wait'`. */
  doNotDisrupt?: 'wait' | 'refuse' | 'ignore' | undefined;
  /** If absent or negative, each pod's own grace period applies. 0 removes pods without waiting for their kubelet. */
  gracePeriodSeconds?: number | undefined;
  /**
   * While the node's Ready condition is `Unknown`, its pods may still run. `wait` (the default) waits for them.
   * `abandon` evicts with a grace period of 1 s, waits for no terminating pod or volume, and reports the pods as `unconfirmed`.
   */
  unreachable?: 'wait' | 'abandon' | undefined;
  /** If above 0, stops waiting for a pod this long after its `deletionTimestamp`, and reports it as `unconfirmed`. */
  skipWaitForDeleteTimeoutSeconds?: number | undefined;
  /** Decide which pods are evicted, and in what order. */
  filters?: Filters | undefined;
  /** Orders, skips and waits, written as MachineDrainRules. They need no Cluster API. */
  rules?: readonly MachineDrainRule[] | undefined;
  /** The pod that this code runs in. It is skipped. By default, it is found by its hostname and namespace. */
  self?: { namespace: string; name: string } | undefined;
  /** The maximum number of concurrent evictions. Default 20. */
  concurrency?: number | undefined;
  /** Called with each progress event. An error that it throws goes to the report's `warnings`, and the drain continues. */
  onProgress?: ((event: DrainEvent) => void) | undefined;

  /** How long a workload may be left with no Ready pod. Default `'brief'`. A drain that would cause more is refused. */
  allowDowntime?: Downtime | ((workload: WorkloadName) => Downtime | Promise<Downtime>) | undefined;
  /** Starts a Deployment pod's replacement first. Default `{ when: 'needed' }`. `true` means `{ when: 'always' }`. */
  surge?: boolean | SurgeOptions | undefined;
  /**
   * Switches from eviction to deletion this long after the start time that is stored on the node. Deletion
   * **bypasses disruption budgets and eviction webhooks**. Default: never.
   */
  deleteAfterMs?: number | undefined;
  /** Waits until the volumes of the pods that left are detached. */
  waitForVolumeDetach?: boolean | undefined;
  /** Waits until each ReplicaSet, StatefulSet and ReplicationController has as many available pods as before. */
  waitForReplacements?: boolean | undefined;
  /** Lists each workload's replacements in the report, as Ready, starting or Pending. It does not wait for them. */
  reportReplacements?: boolean | undefined;
  /** Takes the node out of external load balancers, and waits `delayMs` before the first eviction. */
  leaveLoadBalancers?: { delayMs: number } | undefined;
  /** Maintains the Node conditions `DrainInProgress` and `Drained`. */
  conditions?: boolean | undefined;
  /** On failure or abort, does what `uncordonNode` does. Evicted pods do not come back. */
  rollback?: boolean | undefined;
  /** The time for each clean-up step after a failure or abort, on top of `timeoutMs`. Default 30,000. */
  rollbackTimeoutMs?: number | undefined;
}

const SWITCHES = [
  'force',
  'ignoreMissing',
  'reportReplacements',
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
  const { surge = false, allowDowntime, self, leaveLoadBalancers } = options;
  for (const name of DURATIONS) checkDuration(name, options[name]);
  for (const name of SWITCHES) checkSwitch(name, options[name]);
  checkCount('concurrency', options.concurrency);
  checkGracePeriod(options.gracePeriodSeconds);
  checkChoice('doNotDisrupt', options.doNotDisrupt, ['wait', 'refuse', 'ignore']);
  if (typeof allowDowntime !== 'function') checkChoice('allowDowntime', allowDowntime, DOWNTIMES);
  checkChoice('unreachable', options.unreachable, ['wait', 'abandon']);
  checkChoice('deleteEmptyDirData', options.deleteEmptyDirData ?? false, [true, false, 'memory']);
  if (self && !(self.namespace && self.name))
    throw new TypeError('self needs the namespace and name of your pod.');
  if (leaveLoadBalancers) checkDuration('leaveLoadBalancers.delayMs', leaveLoadBalancers.delayMs ?? NaN);
  if (typeof surge === 'boolean') return;
  if (typeof surge !== 'object' || surge === null)
    throw new TypeError(`surge must be true, false or an options object, but is ${quote(surge)}.`);
  checkCount('surge.maxPerWorkload', surge.maxPerWorkload);
  checkDuration('surge.readyTimeoutMs', surge.readyTimeoutMs);
  checkChoice('surge.otherwise', surge.otherwise, ['fail', 'evict']);
  if (typeof surge.when !== 'function') checkChoice('surge.when', surge.when, ['always', 'needed']);
}

/** The limits of a surge, with their defaults. */
export function surgeLimitsOf({ surge }: DrainOptions): { maxPerWorkload: number; readyTimeoutMs: number } {
  const given = typeof surge === 'object' ? surge : {};
  return {
    maxPerWorkload: given.maxPerWorkload ?? DEFAULTS.surge.maxPerWorkload,
    readyTimeoutMs: given.readyTimeoutMs ?? DEFAULTS.surge.readyTimeoutMs,
  };
}

/** What the options allow for one pod. One of no workload causes no downtime. It calls the user's functions. */
export async function policyOf(
  { surge = {}, allowDowntime = DEFAULTS.allowDowntime }: DrainOptions,
  pod: V1Pod,
  workload: WorkloadName | undefined,
): Promise<Policy> {
  const ask = typeof allowDowntime === 'function' ? allowDowntime : (): Downtime => allowDowntime;
  const allowed = workload
    ? await ask({ kind: workload.kind, namespace: workload.namespace, name: workload.name })
    : 'lasting';
  checkChoice('The result of allowDowntime', allowed ?? null, DOWNTIMES);
  if (typeof surge === 'boolean') return { surge: surge ? 'always' : 'never', otherwise: undefined, allowed };
  const { when = DEFAULTS.surge.when, otherwise } = surge;
  if (typeof when !== 'function') return { surge: when, otherwise, allowed };
  const isWanted: unknown = await when(pod);
  if (typeof isWanted !== 'boolean')
    throw new TypeError(`surge.when must return true or false, but returned ${quote(isWanted)}.`);
  return { surge: isWanted ? 'always' : 'excluded', otherwise, allowed };
}

export function describeMissingNode(name: string): string {
  return `Node ${name} was not found. Check its name, or pass ignoreMissing if it may have been deleted.`;
}

/** The string "false", from an environment variable, must not read as permission. */
export function checkSwitch(name: string, value: boolean | undefined): void {
  if (typeof (value ?? false) !== 'boolean')
    throw new TypeError(`${name} must be true or false, but is ${quote(value)}.`);
}

function checkGracePeriod(seconds: number | undefined): void {
  if (seconds !== undefined && !Number.isSafeInteger(seconds)) {
    throw new RangeError(`gracePeriodSeconds must be an integer, but is ${quote(seconds)}.`);
  }
}

/** An empty name would select every pod that is not yet scheduled. */
export function checkNodeName(name: string): void {
  if (typeof name !== 'string' || !/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) {
    throw new TypeError(
      `${quote(name)} is not a valid node name. Use the node's metadata.name, such as "worker-1".`,
    );
  }
}
