import type { Abortable, KubeClient } from '@keelson/core';
import { FEATURES } from './features/all-features.ts';
import { type RestoreOptions, type UncordonResult, undoOnNode } from './features/restore-node.ts';
import { checkNodeName } from './options.ts';

/**
 * Undoes what drains did to a node, and nothing else: their cordon, load balancer label, conditions and annotations,
 * and surges that were left unfinished. It is safe to repeat, and a deleted node is no error.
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
  // Pods first, or a replacement that found no room elsewhere would start here.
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
