import { getControllerOf } from '@keelson/core';
import {
  type DrainNodesOptions,
  makePodDeleteStatusOkay,
  makePodDeleteStatusWithError,
  type PodFilter,
  podSelectorFilter,
} from '@keelson/drain';
import type { DrainFlags, RollFlags } from './flags.ts';

export type Job = 'drain' | 'decommission' | 'roll';

/** The options for both the plan and the run. A flag that is not given sets nothing, so the library's default holds. */
export function drainOptionsFor(job: Job, flags: RollFlags): DrainNodesOptions {
  const { podSelector, selector, leaveLoadBalancers: delayMs, leaseDuration } = flags;
  const first = [
    ...(podSelector === undefined ? [] : [podSelectorFilter(podSelector)]),
    ...(flags.ignoreDaemonsets === false ? [refuseDaemonSets] : []),
  ];
  return {
    force: flags.force,
    deleteEmptyDirData: flags.deleteEmptydirData || (flags.deleteMemoryEmptydirData ? 'memory' : false),
    allowDowntime: flags.allowDowntime,
    doNotDisrupt: flags.doNotDisrupt,
    // A selected node may be gone by the time that it is looked at.
    ignoreMissing: flags.ignoreMissing || selector !== undefined,
    gracePeriodSeconds: flags.gracePeriod,
    // For kubectl, 0 means no timeout.
    timeoutMs: flags.timeout || undefined,
    recoveryTimeoutMs: flags.recoveryTimeout === 0 ? Infinity : flags.recoveryTimeout,
    skipWaitForDeleteTimeoutSeconds: Math.max(0, flags.skipWaitForDeleteTimeout ?? 0),
    deleteAfterMs: flags.disableEviction ? 0 : flags.deleteAfter,
    unreachable: flags.abandonUnreachable ? 'abandon' : undefined,
    surge: flags.surge,
    waitForVolumeDetach: flags.waitForVolumeDetach,
    leaveLoadBalancers: delayMs === undefined ? undefined : { delayMs },
    rollback: flags.rollback,
    filters: (defaults) => [...first, ...defaults],
    maxUnavailable: flags.maxUnavailable ?? 1,
    runId: flags.run,
    groupBy: flags.by,
    pool: flags.pool ?? selector,
    settle: flags.settle,
    skipUnreachable: flags.skipUnreachable,
    recordNamespace: flags.lease?.namespace,
    // A killed run's own Lease is then free by the time that the roll's is.
    leaseDurationMs: leaseDuration && leaseDuration / 2,
    awaitReboot: job === 'roll' && flags.awaitReboot,
    keepCordoned: job !== 'roll',
    cordonFirst: job === 'decommission',
    reportReplacements: job === 'decommission',
  };
}

export function isDryRun({ plan = false, dryRun = 'none' }: DrainFlags): boolean {
  return plan || dryRun !== 'none';
}

const refuseDaemonSets: PodFilter = (pod) =>
  getControllerOf(pod)?.kind === 'DaemonSet' && !['Succeeded', 'Failed'].includes(pod.status?.phase ?? '')
    ? makePodDeleteStatusWithError('a DaemonSet manages it (allow with --ignore-daemonsets)')
    : makePodDeleteStatusOkay();
