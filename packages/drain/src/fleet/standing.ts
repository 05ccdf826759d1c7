import type { V1Lease, V1Node } from '@kubernetes/client-node';
import { printable } from '@keelson/core/toolkit';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { foreignCordon, readiness } from '../facts/nodes.ts';
import {
  cordoningRun,
  finishedRuns,
  isRetired,
  type NodeProgress,
  readProgress,
} from '../facts/run-marks.ts';
import type { SkipReason } from './fleet-report.ts';
import type { DrainNodesOptions } from './options.ts';
import { isMember, type RunRecord } from './run-record.ts';

export interface Run {
  options: DrainNodesOptions;
  record: RunRecord;
  /** The other runs over any of its nodes, or over its pool. */
  rivals: { lease: V1Lease; record: RunRecord }[];
}

/** What a node's present state means for one run. */
export interface Standing {
  /** It takes a slot, whether or not the run has started it. */
  isUnavailable: boolean;
  /** Why the run may not start it now. */
  skip?: Skip;
}

export interface Skip {
  reason: SkipReason;
  message: string;
}

const MESSAGES = {
  finished: 'An earlier call of this run finished it.',
  missing: 'It does not exist.',
  joined: 'It joined after the run began.',
  leaving: 'Someone else is removing it.',
  unreachable: 'It is unreachable.',
};

export function standingOf(
  name: string,
  node: V1Node | undefined,
  run: Run,
  wasUnreachableAtStart: boolean,
): Standing {
  const { cordonFirst, skipUnreachable, runId } = run.options;
  const member = run.record.nodes.get(name);
  const progress = ownProgress(node, run);
  const isCordoned = Boolean(node?.spec?.unschedulable) && !cordonFirst;
  const isUnavailable =
    node !== undefined &&
    !isRetired(node) &&
    (isCordoned || progress !== undefined || isBeingRemoved(node) || readiness(node) !== 'True');
  const skipped = (reason: keyof typeof MESSAGES): Standing => ({
    isUnavailable,
    skip: { reason, message: MESSAGES[reason] },
  });

  const isSame = isMember(member, node);
  if (isSame && runId !== undefined && finishedRuns(node).includes(runId)) return skipped('finished');
  if (!isSame || isBeingRemoved(node)) {
    // The run's hook may have removed it, so its replacement is awaited.
    if (member?.out) return { isUnavailable: true };
    return skipped(member?.done ? 'finished' : isSame ? 'leaving' : node ? 'joined' : 'missing');
  }
  // A node that this run took down is awaited, and never skipped.
  if (skipUnreachable && readiness(node) === 'Unknown' && !progress)
    return { ...skipped('unreachable'), isUnavailable: isUnavailable && !wasUnreachableAtStart };
  if (!isHeldByOther(node, run)) return { isUnavailable };
  const message = printable(`It is cordoned by ${cordonOwner(node)}.`);
  return { isUnavailable, skip: { reason: isRetired(node) ? 'retired' : 'cordoned', message } };
}

/** A run needs the cordon to be its own, unless it neither runs a hook nor lifts the cordon. */
export function isHeldByOther(node: V1Node, { options, record }: Run): boolean {
  if (options.keepCordoned && !options.onDrained) return false;
  return Boolean(node.spec?.unschedulable) && cordoningRun(node) !== record.id;
}

export function ownProgress(node: V1Node | undefined, { record }: Run): NodeProgress | undefined {
  const progress = readProgress(node);
  return progress?.id === record.id ? progress : undefined;
}

function cordonOwner(node: V1Node): string {
  const runId = cordoningRun(node);
  return runId === undefined ? (foreignCordon(node)?.manager ?? 'another drain') : `the run ${runId}`;
}
