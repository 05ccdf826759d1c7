import type { V1Node } from '@kubernetes/client-node';
import { type Abortable, getIfExists, type KubeClient, Nodes } from '@keelson/core';
import { checkClient, refuseDryRun } from '@keelson/core/toolkit';
import { removeConditionFromNode } from '@keelson/nodeops';
import { CHECKPOINT, CORDONED, STARTED_AT } from '../facts/marks.ts';
import { isOurCordon } from '../facts/nodes.ts';
import { cordoningRun, otherTaints, taintingRun, runAnnotations } from '../facts/run-marks.ts';
import { type Edit, edit, mergeEdits, removeAnnotations } from '../live/edit.ts';
import { checkNodeName, checkSwitch } from '../options.ts';
import { restoreSurgedPods } from '../surge/restore.ts';
import { ourConditions } from './conditions.ts';
import { rejoinLoadBalancers } from './load-balancers.ts';

export interface UncordonResult {
  /** The stored node; absent if it does not exist. It is still unschedulable if someone else cordoned it. */
  node: V1Node | undefined;
  changed: boolean;
  /** The run whose cordon is on the node. It was not named, so nothing was undone. */
  heldBy?: string;
}

export interface UncordonOptions extends Abortable {
  /** Lifts the cordon of this run of `drainNodes`. Stop the run first. */
  runId?: string | undefined;
  /** Lifts the cordon of any run. */
  force?: boolean | undefined;
}

interface RestoreOptions extends UncordonOptions {
  /** Another node of the same name is left alone. */
  uid?: string | undefined;
  /** Changes or vetoes the edit, each time that the node is read. */
  amend?: ((node: V1Node, change: Edit | undefined) => Edit | undefined) | undefined;
}

/**
 * Undoes what drains did to a node, and nothing else: their cordon, load balancer label, conditions and annotations,
 * and unfinished surges. It is idempotent, and a missing node is not an error.
 *
 * **It leaves a cordon that another tool made, such as `kubectl cordon`, and that of a run unless you name it.**
 * Check the returned node for that.
 *
 * @example
 * const { node } = await uncordonNode(client, 'worker-1');
 * if (node?.spec?.unschedulable) console.log('Someone else has cordoned it.');
 */
export async function uncordonNode(
  client: Pick<KubeClient, 'get' | 'list' | 'patch'>,
  nodeName: string,
  options: UncordonOptions = {},
): Promise<UncordonResult> {
  refuseDryRun(options);
  const { signal, runId, force } = options;
  checkClient(client);
  checkNodeName(nodeName);
  checkSwitch('force', force);
  const before = await getIfExists(client, Nodes, { name: nodeName }, { signal });
  const heldBy = holderOf(before, { runId, force });
  if (heldBy !== undefined) return { node: before, changed: false, heldBy };
  // Pods first, or a replacement that fits no other node would start here.
  const restored = await restoreSurgedPods(client, nodeName, { signal });
  const result = await restoreNode(client, nodeName, { signal, runId, force });
  return { ...result, changed: result.changed || restored.length > 0 };
}

/** `uncordonNode` without the pods, for a node whose drain has ended. */
export async function restoreNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  { signal, uid, amend = (_node, change) => change, ...rights }: RestoreOptions,
): Promise<UncordonResult> {
  const before = await getIfExists(client, Nodes, { name, uid }, { signal });
  if (!before) return { node: undefined, changed: false };
  let node = before;
  for (const type of holderOf(before, rights) ? [] : ourConditions(before))
    node = (await removeConditionFromNode(client, name, type, { signal })).node ?? node;
  const undo = (current: V1Node): Edit | undefined =>
    amend(current, holderOf(current, rights) ? undefined : undoMarks(current));
  const changed = node !== before || undo(node) !== undefined;
  const after = await edit(client, Nodes, node, undo, { signal });
  const heldBy = holderOf(after, rights);
  return { node: after, changed, ...(heldBy !== undefined && { heldBy }) };
}

/** The run whose cordon the caller may not lift. */
function holderOf(node: V1Node | undefined, { runId, force }: UncordonOptions): string | undefined {
  const owner = node && cordoningRun(node);
  return force || owner === runId ? undefined : owner;
}

/** What a drain of this run does when it rolls back. */
export async function rollBackNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  options: Abortable & { uid: string | undefined; runId: string | undefined },
): Promise<void> {
  await restoreNode(client, name, options);
}

function undoMarks(node: V1Node): Edit | undefined {
  return mergeEdits([
    removeAnnotations(node, CORDONED, CHECKPOINT, STARTED_AT, ...runAnnotations(node)),
    isOurCordon(node) ? { spec: { unschedulable: null } } : undefined,
    rejoinLoadBalancers(node),
    taintingRun(node) === undefined ? undefined : { spec: { taints: otherTaints(node) } },
  ]);
}
