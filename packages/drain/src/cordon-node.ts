import type { V1Node } from '@kubernetes/client-node';
import { type Abortable, getIfExists, type KubeClient, Nodes } from '@keelson/core';
import { edit } from './engine/edit.ts';
import { STALE_MARKS } from './features/all-features.ts';
import { cordonEdit } from './features/cordon.ts';
import { checkNodeName } from './options.ts';

export interface CordonResult {
  /** The stored node; absent if it does not exist. */
  node: V1Node | undefined;
  /** False if it was cordoned already. */
  changed: boolean;
}

/**
 * Makes a node unschedulable, and annotates it so that `uncordonNode` can undo that. A node that is already cordoned
 * is left as it is. It is idempotent, and a missing node is not an error.
 *
 * @example
 * const { node, changed } = await cordonNode(client, 'worker-1');
 */
export async function cordonNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  { signal }: Abortable = {},
): Promise<CordonResult> {
  checkNodeName(nodeName);
  const before = await getIfExists(client, Nodes, { name: nodeName }, { signal });
  const node = before && (await cordonKnownNode(client, before, { signal }));
  return { node, changed: node !== undefined && !before?.spec?.unschedulable };
}

/** Sends nothing if the given node is cordoned. */
export function cordonKnownNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  node: V1Node,
  options: Abortable,
): Promise<V1Node | undefined> {
  return edit(client, Nodes, node, (current) => cordonEdit(current, STALE_MARKS), options);
}
