import type { V1Node } from '@kubernetes/client-node';
import { foreignCordon, readiness } from '../facts/nodes.ts';
import { cordoningRun, finishedRuns, isRetired, readRunRecord, type RunRecord } from '../facts/run-marks.ts';
import type { DrainNodesOptions } from './options.ts';

/** What a node's present state means for one run. */
export interface Standing {
  /** It takes a slot, whether or not the run has started it. */
  isUnavailable: boolean;
  /** Why the run may not start it now. */
  obstacle?: { reason: 'cordoned' | 'unreachable'; message: string } | undefined;
}

export const SKIP_MESSAGES = {
  finished: 'An earlier call of this run finished it.',
  missing: 'It does not exist.',
} as const;

export function standingOf(
  node: V1Node | undefined,
  options: DrainNodesOptions,
  wasUnreachableAtStart: boolean,
): Standing {
  if (!node) return { isUnavailable: false };
  const { runId, cordonFirst, skipUnreachable } = options;
  const isUnfinished = ownRecord(node, runId) !== undefined;
  const isCordoned = Boolean(node.spec?.unschedulable) && !cordonFirst;
  const isUnavailable = !isRetired(node) && (isCordoned || isUnfinished || readiness(node) !== 'True');
  // A node that this run took down is awaited, and never skipped.
  if (skipUnreachable && readiness(node) === 'Unknown' && !isUnfinished) {
    const isExcused = wasUnreachableAtStart && !isFinishedBy(node, runId);
    const obstacle = { reason: 'unreachable', message: 'It is unreachable.' } as const;
    return { isUnavailable: isUnavailable && !isExcused, obstacle };
  }
  if (!isHeldByOther(node, options)) return { isUnavailable };
  return {
    isUnavailable,
    obstacle: { reason: 'cordoned', message: `It is cordoned by ${cordonOwner(node)}.` },
  };
}

/** A named run needs the cordon to be its own, unless it neither runs a hook nor lifts the cordon. */
export function isHeldByOther(node: V1Node, { runId, keepCordoned, onDrained }: DrainNodesOptions): boolean {
  if (runId === undefined || (keepCordoned && !onDrained)) return false;
  return Boolean(node.spec?.unschedulable) && cordoningRun(node) !== runId;
}

export function ownRecord(node: V1Node | undefined, runId: string | undefined): RunRecord | undefined {
  const record = runId === undefined ? undefined : readRunRecord(node);
  return record?.id === runId ? record : undefined;
}

export function isFinishedBy(node: V1Node, runId: string | undefined): boolean {
  return runId !== undefined && finishedRuns(node).includes(runId);
}

function cordonOwner(node: V1Node): string {
  const runId = cordoningRun(node);
  return runId === undefined ? (foreignCordon(node)?.manager ?? 'another drain') : `the run ${runId}`;
}
