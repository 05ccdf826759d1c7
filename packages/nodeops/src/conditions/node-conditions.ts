import {
  type Abortable,
  type CallOptions,
  findCondition,
  isTransient,
  type KubeClient,
  Nodes,
  retry,
  type ObjectInput,
} from '@keelson/core';
import { checkClient } from '@keelson/core/toolkit';
import type { V1Node, V1NodeCondition } from '@kubernetes/client-node';
import { identityOf, shallowCopyError } from '../arguments.ts';
import { editNode, nodeResult, type NodeWriteOptions, type NodeWriteResult } from '../edit-node.ts';
import {
  changedConditions,
  checkType,
  entriesToSet,
  entryToRemove,
  readConditions,
} from './condition-patch.ts';

/** Reads a node's condition of this type; `undefined` if it has none. Rejects with a 404 if the node is gone. */
export async function getNodeCondition(
  client: Pick<KubeClient, 'get'>,
  nodeName: string,
  type: string,
  { signal }: Abortable = {},
): Promise<V1NodeCondition | undefined> {
  checkClient(client);
  checkType(type);
  return findCondition(await client.get(Nodes, { name: nodeName }, { signal }), type);
}

/**
 * Sets conditions on a node, without conflicts and without touching those of other types. A reason or message
 * that you leave out is cleared. Missing times are filled in, and `lastTransitionTime` moves only when status
 * or reason does. An unchanged condition is not written, unless you give a new `lastHeartbeatTime`.
 *
 * @example
 * await addOrUpdateConditionsOnNode(client, 'worker-1', { type: 'SlowDisk', status: 'True', reason: 'HighLatency' });
 */
export async function addOrUpdateConditionsOnNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  conditions: ObjectInput<V1NodeCondition | V1NodeCondition[]>,
  options: NodeWriteOptions = {},
): Promise<NodeWriteResult> {
  const wanted = readConditions('conditions', conditions);
  if (wanted.length === 0) return nodeResult(undefined, false);
  return editConditions(client, nodeName, (node) => entriesToSet(node, wanted, new Date()), options);
}

/**
 * Removes a node's condition of this type. If the node has none, nothing is written.
 *
 * @example
 * const { changed } = await removeConditionFromNode(client, 'worker-1', 'SlowDisk');
 */
export async function removeConditionFromNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  type: string,
  options: NodeWriteOptions = {},
): Promise<NodeWriteResult> {
  checkType(type);
  const plan = (node: V1Node): object[] => (findCondition(node, type) ? [entryToRemove(type)] : []);
  return editConditions(client, nodeName, plan, options);
}

/**
 * Writes the difference between the conditions of `oldNode` and `newNode`: additions, changes and removals.
 * Conditions of other types are left alone, even if they have changed since you read `oldNode`.
 * Rejects with a 422 if the node was deleted and created again, and with a `TypeError` if the two share one list.
 */
export async function updateNodeConditions(
  client: Pick<KubeClient, 'patch'>,
  nodeName: string,
  oldNode: V1Node,
  newNode: V1Node,
  { signal, backoff }: NodeWriteOptions = {},
): Promise<NodeWriteResult> {
  const { uid } = identityOf(oldNode, nodeName);
  const [before, after] = [oldNode.status, newNode.status];
  if (before && (before === after || (before.conditions && before.conditions === after?.conditions)))
    throw shallowCopyError(nodeName, 'conditions');
  const changed = changedConditions(oldNode, newNode.status?.conditions ?? []);
  const dropped = (oldNode.status?.conditions ?? []).filter(({ type }) => !findCondition(newNode, type));
  const conditions = [
    ...entriesToSet(oldNode, readConditions('newNode.status.conditions', changed), new Date()),
    ...dropped.map(({ type }) => entryToRemove(type)),
  ];
  if (conditions.length === 0) return nodeResult(oldNode, false);
  const body = { metadata: { uid }, status: { conditions } };
  const write = (): Promise<V1Node> => patchStatus(client, nodeName, body, { signal, maxRetries: 0 });
  return nodeResult(await retry(write, { signal, backoff, shouldRetry: isTransient }), true);
}

function editConditions(
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  plan: (node: V1Node) => object[],
  options: NodeWriteOptions,
): Promise<NodeWriteResult> {
  return editNode(
    client,
    name,
    (node) => {
      const conditions = plan(node);
      if (conditions.length === 0) return undefined;
      return (call) => patchStatus(client, name, { status: { conditions } }, call);
    },
    options,
  );
}

/** The server merges conditions by type, so this patch needs no resourceVersion. */
function patchStatus(
  client: Pick<KubeClient, 'patch'>,
  name: string,
  body: object,
  options: CallOptions,
): Promise<V1Node> {
  return client.patch(Nodes, { name }, { type: 'strategic', body }, { ...options, subresource: 'status' });
}
