import { getControllerOf } from '@keelson/core';
import {
  doNotDisruptFilter,
  type DrainNodesOptions,
  makePodDeleteStatusOkay,
  makePodDeleteStatusWithError,
  type PodFilter,
  podSelectorFilter,
} from '@keelson/drain';
import type { DrainFlags, RollFlags } from './flags.ts';

/** `drain` has kubectl's defaults. The other two have those for running unattended. */
export type Job = 'drain' | 'decommission' | 'roll';

const UNATTENDED_TIMEOUT_MS = 3_600_000;
const RECOVERY_TIMEOUT_MS = 600_000;

/** The options for both the plan and the run, so that they cannot disagree. */
export function drainOptionsFor(job: Job, flags: RollFlags): DrainNodesOptions {
  const isUnattended = job !== 'drain';
  const {
    podSelector,
    ignoreDaemonsets = isUnattended,
    doNotDisrupt = isUnattended ? 'wait' : 'ignore',
    timeout = isUnattended ? UNATTENDED_TIMEOUT_MS : 0,
  } = flags;
  const first = [
    ...(podSelector === undefined ? [] : [podSelectorFilter(podSelector)]),
    ...(ignoreDaemonsets ? [] : [refuseDaemonSets]),
  ];
  const last = doNotDisrupt === 'ignore' ? [] : [doNotDisruptFilter({ action: doNotDisrupt })];
  return {
    force: flags.force,
    deleteEmptyDirData: flags.deleteEmptydirData || (flags.deleteMemoryEmptydirData ? 'memory' : false),
    gracePeriodSeconds: flags.gracePeriod,
    // For kubectl, 0 means no timeout.
    timeoutMs: timeout || undefined,
    recoveryTimeoutMs:
      flags.recoveryTimeout === 0 ? Infinity : flags.recoveryTimeout || flags.timeout || RECOVERY_TIMEOUT_MS,
    skipWaitForDeleteTimeoutSeconds: Math.max(0, flags.skipWaitForDeleteTimeout ?? 0),
    deleteAfterMs: flags.disableEviction ? 0 : flags.deleteAfter,
    unreachable: flags.abandonUnreachable ? 'abandon' : 'wait',
    surge:
      isUnattended && flags.surge !== false
        ? { when: flags.surge ? 'always' : 'needed', otherwise: 'evict' }
        : flags.surge,
    rollback: flags.rollback,
    filters: (defaults) => [...first, ...defaults, ...last],
    maxUnavailable: flags.maxUnavailable ?? 1,
    runId: flags.run,
    groupBy: flags.by,
    settle: flags.settle ?? isUnattended,
    skipUnreachable: flags.skipUnreachable,
    awaitReboot: job === 'roll' && Boolean(flags.awaitReboot),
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
