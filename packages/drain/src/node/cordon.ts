import type { V1Node } from '@kubernetes/client-node';
import { type Abortable, getIfExists, type KubeClient, Nodes } from '@keelson/core';
import { checkClient, refuseDryRun } from '@keelson/core/toolkit';
import { CHECKPOINT, CORDONED, STARTED_AT } from '../facts/marks.ts';
import { type Edit, edit, mergeEdits, removeAnnotations } from '../live/edit.ts';
import { checkNodeName, checkSwitch, describeMissingNode, type DrainOptions } from '../options.ts';

export interface CordonResult {
  /** The stored node; absent if it does not exist. */
  node: V1Node | undefined;
  /** False if it was cordoned already. */
  changed: boolean;
}

/**
 * Makes a node unschedulable, and annotates it so that `uncordonNode` can undo that. A node that is already cordoned
 * is left as it is. It is idempotent. A node that does not exist is an error, unless `ignoreMissing` is set.
 *
 * @example
 * const { node, changed } = await cordonNode(client, 'worker-1');
 */
export async function cordonNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  options: Pick<DrainOptions, 'signal' | 'ignoreMissing'> = {},
): Promise<CordonResult> {
  refuseDryRun(options);
  const { signal, ignoreMissing } = options;
  checkClient(client);
  checkNodeName(nodeName);
  checkSwitch('ignoreMissing', ignoreMissing);
  const before = await getIfExists(client, Nodes, { name: nodeName }, { signal });
  if (!before && !ignoreMissing) throw new Error(describeMissingNode(nodeName));
  const node = before && (await cordonKnownNode(client, before, { signal }));
  return { node, changed: node !== undefined && !before?.spec?.unschedulable };
}

/** Sends nothing if the given node is cordoned. */
export function cordonKnownNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  node: V1Node,
  options: Abortable,
): Promise<V1Node | undefined> {
  return edit(client, Nodes, node, cordonEdit, options);
}

/** Someone else's cordon is left unmarked. A new cordon removes the clocks of earlier drains. */
export function cordonEdit(node: V1Node): Edit | undefined {
  if (node.spec?.unschedulable) return undefined;
  return mergeEdits([
    removeAnnotations(node, CHECKPOINT, STARTED_AT),
    { metadata: { annotations: { [CORDONED]: 'true' } }, spec: { unschedulable: true } },
  ]);
}
