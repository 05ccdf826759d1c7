import type { V1Node } from '@kubernetes/client-node';
import { type Abortable, findCondition, getIfExists, type KubeClient, Nodes } from '@keelson/core';
import { removeConditionFromNode } from '@keelson/nodeops';
import { type Edit, edit } from '../live/edit.ts';
import { checkNodeName } from '../options.ts';
import { restoreSurgedPods } from '../surge/restore.ts';
import { isOurCordon } from './cordon.ts';
import {
  CORDONED,
  DRAIN_IN_PROGRESS,
  DRAINED,
  EXCLUDE_FROM_LOAD_BALANCERS,
  LEFT_LOAD_BALANCERS_AT,
  REASON_PREFIX,
  STARTED_AT,
} from './marks.ts';

export interface UncordonResult {
  /** The stored node; absent if it does not exist. It is still unschedulable if someone else cordoned it. */
  node: V1Node | undefined;
  changed: boolean;
}

/**
 * Undoes what drains did to a node, and nothing else: their cordon, load balancer label, conditions and start time,
 * and surges that were left unfinished. It is safe to repeat, and a deleted node is no error.
 */
export async function uncordonNode(
  client: Pick<KubeClient, 'get' | 'list' | 'patch'>,
  nodeName: string,
  { signal }: Abortable = {},
): Promise<UncordonResult> {
  checkNodeName(nodeName);
  // Pods first, or a replacement that found no room elsewhere would start here.
  const restored = await restoreSurgedPods(client, nodeName, { signal });
  const { node, changed } = await restoreNode(client, nodeName, { signal });
  return { node, changed: changed || restored.length > 0 };
}

export async function restoreNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  options: Abortable,
): Promise<UncordonResult> {
  const before = await getIfExists(client, Nodes, { name }, options);
  if (!before) return { node: undefined, changed: false };
  let node = before;
  for (const type of [DRAINED, DRAIN_IN_PROGRESS]) {
    if (!findCondition(node, type)?.reason?.startsWith(REASON_PREFIX)) continue;
    node = (await removeConditionFromNode(client, name, type, options)).node ?? node;
  }
  const changed = node !== before || undoMarks(node) !== undefined;
  return { node: await edit(client, Nodes, node, undoMarks, options), changed };
}

function undoMarks(node: V1Node): Edit | undefined {
  const marks = [CORDONED, STARTED_AT, LEFT_LOAD_BALANCERS_AT].filter(
    (mark) => node.metadata?.annotations?.[mark],
  );
  if (marks.length === 0) return undefined;
  return {
    metadata: {
      annotations: Object.fromEntries(marks.map((mark) => [mark, null])),
      ...(marks.includes(LEFT_LOAD_BALANCERS_AT) && { labels: { [EXCLUDE_FROM_LOAD_BALANCERS]: null } }),
    },
    ...(isOurCordon(node) && { spec: { unschedulable: null } }),
  };
}
