import { type CallOptions, isConflict, isTransient, type KubeClient, Nodes, retry } from '@keelson/core';
import type { V1Node, V1Taint } from '@kubernetes/client-node';
import { identityOf } from '../arguments.ts';
import { type NodeWriteOptions, type NodeWriteResult, singleTry } from '../edit-node.ts';
import { patchTaints } from './node-taints.ts';
import { readTaints } from './read-taints.ts';
import { containsTaint, taintExists } from './taint-list.ts';

type Write = (change: { taints: V1Taint[]; resourceVersion: string }, call: CallOptions) => Promise<V1Node>;

/**
 * Gives a node the taints of `newNode`, by a patch. If the node has changed since you read `oldNode`, it rejects
 * with a conflict rather than lose another writer's taint. Sends nothing if both have the same taints.
 */
export function patchNodeTaints(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  oldNode: V1Node,
  newNode: V1Node,
  options: NodeWriteOptions = {},
): Promise<NodeWriteResult> {
  const write: Write = (change, call) => patchTaints(client, nodeName, change, call);
  return replaceTaints(client, nodeName, { oldNode, newNode, write }, options);
}

/** `patchNodeTaints` for a role that may `update` nodes but not `patch` them. Only the taints change. */
export function updateNodeTaints(
  client: Pick<KubeClient, 'get' | 'update'>,
  nodeName: string,
  oldNode: V1Node,
  newNode: V1Node,
  options: NodeWriteOptions = {},
): Promise<NodeWriteResult> {
  const write: Write = async ({ taints, resourceVersion }, call) => {
    // An update replaces every field, and oldNode may come from a cache that strips some.
    const live = await client.get(Nodes, { name: nodeName }, call);
    const node = { ...live, metadata: { ...live.metadata, resourceVersion }, spec: { ...live.spec, taints } };
    return client.update(Nodes, node, call);
  };
  return replaceTaints(client, nodeName, { oldNode, newNode, write }, options);
}

async function replaceTaints(
  client: Pick<KubeClient, 'get'>,
  name: string,
  { oldNode, newNode, write }: { oldNode: V1Node; newNode: V1Node; write: Write },
  { signal, backoff }: NodeWriteOptions,
): Promise<NodeWriteResult> {
  const { uid, resourceVersion } = identityOf(oldNode, name);
  const before = oldNode.spec?.taints ?? [];
  const taints = readTaints('newNode.spec.taints', newNode.spec?.taints ?? []);
  const added = taints.filter((taint) => !containsTaint(before, taint));
  const removed = before.filter((taint) => !taintExists(taints, taint));
  if (added.length === 0 && removed.length === 0) return { node: oldNode, changed: false };

  const showsChange = ({ metadata, spec }: V1Node): boolean =>
    metadata?.uid === uid &&
    added.every((taint) => containsTaint(spec?.taints ?? [], taint)) &&
    !removed.some((taint) => taintExists(spec?.taints, taint));
  const call = singleTry(signal);
  const node = await retry(
    async (attempt) => {
      try {
        return await write({ taints, resourceVersion }, call);
      } catch (error) {
        if (attempt === 1 || !isConflict(error)) throw error;
        // The conflict may be with our own earlier try, whose reply was lost.
        const live = await client.get(Nodes, { name }, call);
        if (!showsChange(live)) throw error;
        return live;
      }
    },
    { signal, backoff, shouldRetry: isTransient },
  );
  return { node, changed: true };
}
