import type { V1Node } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import type { Drain } from '../evict/drain.ts';
import { type Edit, removeAnnotations } from '../live/edit.ts';
import { DEADLINE_FIELD_MANAGER, STARTED_AT } from '../facts/marks.ts';
import { cordonOwners, foreignCordon, timeIn } from '../facts/nodes.ts';

/**
 * When `deleteAfterMs` ends, by `performance.now()`. Its start is stored on the node, so a restart does not reset it.
 * A reconciler that checks a drained node again writes nothing.
 */
export async function startDeadline(drain: Drain, wasEmpty: boolean): Promise<number> {
  const { deleteAfterMs } = drain.options;
  if (deleteAfterMs === undefined) return Infinity;
  if (!wasEmpty || isStamped(drain)) await drain.liveNode.edit(stampStart);
  // A time in the future, from another machine's clock, counts as now.
  const elapsedMs = Math.max(0, Date.now() - (timeIn(drain.node, STARTED_AT) ?? Infinity));
  return performance.now() + deleteAfterMs - elapsedMs;
}

/** Left behind, the start time would make a later drain delete at once. */
export async function clearDeadline(drain: Drain): Promise<void> {
  if (drain.options.deleteAfterMs !== undefined && isStamped(drain))
    await drain.liveNode.edit((node) => removeAnnotations(node, STARTED_AT));
}

function isStamped({ node }: Drain): boolean {
  return node?.metadata?.annotations?.[STARTED_AT] !== undefined;
}

/**
 * A start time from before someone else's cordon belongs to an earlier drain. The server does not store the time of
 * a cordon: the time in managedFields changes with each write by that manager. So we become a second owner of
 * `spec.unschedulable`. An uncordon removes that ownership, so while we have it, the cordon is the same one.
 */
function stampStart(node: V1Node): Edit | undefined {
  const stored = timeIn(node, STARTED_AT);
  const cordon = foreignCordon(node);
  const isShared = cordonOwners(node).some(({ manager }) => manager === DEADLINE_FIELD_MANAGER);
  const isCurrent = stored !== undefined && (!cordon || isShared || stored >= cordonedAt(node));
  const metadata = { annotations: { [STARTED_AT]: new Date(isCurrent ? stored : Date.now()).toISOString() } };
  // A manager that applies lifts its cordon by leaving the field out, and a second owner would prevent that.
  if (cordon?.operation === 'Update' && !isShared && node.spec?.unschedulable)
    return { metadata, spec: { unschedulable: true }, applyAs: DEADLINE_FIELD_MANAGER };
  return isCurrent ? undefined : { metadata };
}

/** The earlier of two times that both come at or after the cordon. */
function cordonedAt(node: V1Node): number {
  const taint = node.spec?.taints?.find(({ key }) => key === 'node.kubernetes.io/unschedulable');
  return Math.min(toMillis(foreignCordon(node)?.time) ?? 0, toMillis(taint?.timeAdded) ?? Infinity);
}
