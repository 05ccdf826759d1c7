import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { readiness } from '../facts/nodes.ts';
import { isFinished, isTerminating, isReplacedByName, NOT_REPLACED } from '../facts/pods.ts';
import type { DrainOptions } from '../options.ts';
import type { DryRunRefusal } from './dry-run.ts';
import { type Entry, slowDown } from './entry.ts';
import type { Obstacle } from './plan.ts';

const UNREACHABLE: Obstacle = {
  kind: 'node-unreachable',
  message: 'the node is unreachable, so nothing confirms that its pods have stopped',
  remedies: ['recover-node', 'abandon-node'],
};
/** Kubernetes removes these by itself. */
const BUILT_IN_FINALIZERS = ['batch.kubernetes.io/job-tracking', 'foregroundDeletion', 'orphan'];
const STUCK_AFTER_MS = 300_000;
const LONG_GRACE_MS = 600_000;

/** Plans for the deadline, and for whatever holds a pod other than its budget and its workload. */
export function planHolds(entry: Entry, options: DrainOptions, now: number): void {
  const { pod, node, planned, evictee } = entry;
  const { deleteAfterMs } = options;
  if (planned.action === 'skip') return;
  if (evictee && deleteAfterMs !== undefined && (entry.obstacle || deleteAfterMs === 0))
    planDeletion(entry, deleteAfterMs);
  const isUnreachable = node !== undefined && readiness(node) === 'Unknown';
  const isAbandoned = isUnreachable && options.unreachable === 'abandon';
  const givesUp = isAbandoned || Boolean(options.skipWaitForDeleteTimeoutSeconds);
  if (isUnreachable && !givesUp && options.gracePeriodSeconds !== 0 && !isFinished(pod))
    entry.obstacle ??= UNREACHABLE;
  if (planned.action === 'refuse') return;
  if (isAbandoned && isReplacedByName(pod)) planned.warnings.push(NOT_REPLACED);
  if (
    planned.action === 'wait' &&
    !isTerminating(pod) &&
    !isFinished(pod) &&
    pod.spec?.restartPolicy === 'Always'
  )
    planned.warnings.push('its restartPolicy is Always, so it does not finish by itself');
  if (evictee && 'evictionResponders' in (pod.spec ?? {}))
    planned.warnings.push('an eviction bypasses its evictionResponders');
  if (!isAbandoned) planTermination(entry, { now, givesUp }, options);
  if (evictee?.dryRun && deleteAfterMs !== 0) planRefusal(entry, evictee.dryRun);
}

function planDeletion(entry: Entry, afterMs: number): void {
  delete entry.obstacle;
  delete entry.planned.refusals;
  Object.assign(entry.planned, {
    action: 'delete',
    verdict: afterMs > 0 ? 'slow' : 'ready',
    message: `it is deleted${afterMs > 0 ? ' at the deadline' : ''}, bypassing budgets and eviction webhooks`,
  });
}

function planTermination(
  entry: Entry,
  { now, givesUp }: { now: number; givesUp: boolean },
  options: DrainOptions,
): void {
  const { pod, planned } = entry;
  const finalizers = (pod.metadata?.finalizers ?? []).filter((name) => !BUILT_IN_FINALIZERS.includes(name));
  const heldBy =
    finalizers.length > 0 ? `its deletion waits for these finalizers: ${finalizers.join(', ')}` : undefined;
  const dueAt = toMillis(pod.metadata?.deletionTimestamp);
  const graceMs = dueAt === undefined ? gracePeriodMs(pod, options) : dueAt - now;
  if (dueAt !== undefined && now - dueAt > STUCK_AFTER_MS && !givesUp) {
    entry.obstacle ??= {
      kind: 'stuck-terminating',
      message: `its grace period ended more than ${STUCK_AFTER_MS / 60_000} minutes ago, and ${heldBy ?? 'its kubelet has not removed it'}`,
      remedies: ['release-pod', 'skip-wait'],
    };
  } else if (heldBy) {
    planned.warnings.push(heldBy);
    if (planned.verdict === 'ready') slowDown(entry, heldBy);
  }
  if (
    graceMs > Math.min(LONG_GRACE_MS, options.timeoutMs ?? Infinity) &&
    graceMs > 30_000 &&
    !isFinished(pod)
  )
    planned.warnings.push(`it may take ${Math.ceil(graceMs / 1000)} s to stop, which is its grace period`);
}

function gracePeriodMs({ spec }: V1Pod, { gracePeriodSeconds = -1 }: DrainOptions): number {
  return (gracePeriodSeconds < 0 ? (spec?.terminationGracePeriodSeconds ?? 0) : gracePeriodSeconds) * 1000;
}

function planRefusal(entry: Entry, { cause, message }: DryRunRefusal): void {
  // The dry run came before any surge, and the forecast knows more about budgets than one answer does.
  if (cause === 'budget' && entry.planned.verdict !== 'ready') return;
  if (cause !== 'permanent') return slowDown(entry, `the server rejects its eviction for now: ${message}`);
  entry.failure = {
    kind: 'eviction-refused',
    message: `the server rejects its eviction: ${message}`,
    remedies: ['allow-eviction'],
  };
}
