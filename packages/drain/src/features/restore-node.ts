import type { V1Node } from '@kubernetes/client-node';
import { type Abortable, getIfExists, type KubeClient, Nodes } from '@keelson/core';
import { removeConditionFromNode } from '@keelson/nodeops';
import { type Edit, edit, mergeEdits } from '../engine/edit.ts';
import type { Feature } from './feature.ts';

export interface UncordonResult {
  /** The stored node; absent if it does not exist. It is still unschedulable if someone else cordoned it. */
  node: V1Node | undefined;
  changed: boolean;
}

export interface RestoreOptions extends Abortable {
  /** Another node of the same name is left alone. */
  uid?: string | undefined;
  /** Changes or vetoes the features' edit, each time that the node is read. */
  amend?: ((node: V1Node, change: Edit | undefined) => Edit | undefined) | undefined;
}

/** Removes the conditions and marks that these features left on a node. */
export async function undoOnNode(
  features: readonly Feature[],
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  { signal, uid, amend = (_node, change) => change }: RestoreOptions,
): Promise<UncordonResult> {
  const before = await getIfExists(client, Nodes, { name, uid }, { signal });
  if (!before) return { node: undefined, changed: false };
  let node = before;
  for (const type of features.flatMap(({ undo }) => undo?.conditions?.(before) ?? []))
    node = (await removeConditionFromNode(client, name, type, { signal })).node ?? node;
  const undoMarks = (current: V1Node): Edit | undefined =>
    amend(current, mergeEdits(features.map(({ undo }) => undo?.node?.(current))));
  const changed = node !== before || undoMarks(node) !== undefined;
  return { node: await edit(client, Nodes, node, undoMarks, { signal }), changed };
}
