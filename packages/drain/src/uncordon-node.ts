import type { Abortable, KubeClient } from '@keelson/core';
import { FEATURES } from './features/all-features.ts';
import { type RestoreOptions, type UncordonResult, undoOnNode } from './features/restore-node.ts';
import { checkNodeName } from './options.ts';

/**
 * Undoes what drains did to a node, and nothing else: their cordon, load balancer label, conditions and annotations,
 * and unfinished surges. It is idempotent, and a missing node is not an error.
 *
 * **It leaves a cordon that another tool made, such as `kubectl cordon`.** Check the returned node for that.
 *
 * @example
 * const { node } = await uncordonNode(client, 'worker-1');
 * if (node?.spec?.unschedulable) console.log('Someone else has cordoned it.');
 */
export async function uncordonNode(
  client: Pick<KubeClient, 'get' | 'list' | 'patch'>,
  nodeName: string,
  { signal }: Abortable = {},
): Promise<UncordonResult> {
  checkNodeName(nodeName);
  let podsChanged = false;
  // Pods first, or a replacement that fits no other node would start here.
  for (const { undo } of FEATURES) if (await undo?.pods?.(client, nodeName, { signal })) podsChanged = true;
  const { node, changed } = await restoreNode(client, nodeName, { signal });
  return { node, changed: changed || podsChanged };
}

/** `uncordonNode` without the pods, for a node whose drain has ended. */
export function restoreNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  options: RestoreOptions,
): Promise<UncordonResult> {
  return undoOnNode(FEATURES, client, name, options);
}
