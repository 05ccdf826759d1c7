import { type CallOptions, type KubeClient, Nodes, type ObjectInput } from '@keelson/core';
import type { V1Node, V1Taint } from '@kubernetes/client-node';
import { editNode, nodeResult, type NodeWriteOptions, type NodeWriteResult } from '../edit-node.ts';
import { readTaints } from './read-taints.ts';
import { containsTaint, hasSameId, taintExists } from './taint-list.ts';

/** The options of `removeTaintOffNode`. */
export interface RemoveTaintOptions extends NodeWriteOptions {
  /** The node as you last saw it. It may be stale, so it is only the result for an empty list of taints. */
  node?: V1Node | undefined;
}

/**
 * Adds taints to a node. Each replaces any taint with the same key and effect. Other taints are kept, even when
 * another writer changes them at the same time. A stored `timeAdded` is kept unless you give one. Writes nothing if
 * the node already has the taints. Rejects with a `TypeError`, before any request, for an invalid key, value or effect.
 *
 * @example
 * await addOrUpdateTaintOnNode(client, 'worker-1', { key: 'example.com/maintenance', effect: 'NoSchedule' });
 */
export async function addOrUpdateTaintOnNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  taints: ObjectInput<V1Taint | V1Taint[]>,
  options: NodeWriteOptions = {},
): Promise<NodeWriteResult> {
  const wanted = readTaints('taints', taints);
  if (wanted.length === 0) return nodeResult(undefined, false);
  const edit = (stored: V1Taint[]): V1Taint[] | undefined => {
    const changes = wanted
      .map((taint) => keepTimeAdded(stored, taint))
      .filter((taint) => !containsTaint(stored, taint));
    if (changes.length === 0) return undefined;
    return [
      ...stored.map((old) => changes.find((taint) => hasSameId(old, taint)) ?? old),
      ...changes.filter((taint) => !taintExists(stored, taint)),
    ];
  };
  return editTaints(client, nodeName, edit, options);
}

/**
 * Removes the taints with these keys and effects from a node. Other taints are kept, even when another writer
 * changes them at the same time. Writes nothing if the node has none of the taints.
 *
 * @example
 * await removeTaintOffNode(client, 'worker-1', { key: 'example.com/maintenance', effect: 'NoSchedule' });
 */
export async function removeTaintOffNode(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeName: string,
  taints: ObjectInput<V1Taint | V1Taint[]>,
  { node, ...options }: RemoveTaintOptions = {},
): Promise<NodeWriteResult> {
  const unwanted = readTaints('taints', taints);
  const edit = (stored: V1Taint[]): V1Taint[] | undefined => {
    const kept = stored.filter((taint) => !taintExists(unwanted, taint));
    return kept.length < stored.length ? kept : undefined;
  };
  if (unwanted.length === 0) return nodeResult(node, false);
  return editTaints(client, nodeName, edit, options);
}

/** The server replaces the list of taints as a whole, so only the resourceVersion protects other writers. */
export function patchTaints(
  client: Pick<KubeClient, 'patch'>,
  name: string,
  { taints, resourceVersion }: { taints: V1Taint[]; resourceVersion: string | undefined },
  options: CallOptions,
): Promise<V1Node> {
  const body = { metadata: { resourceVersion }, spec: { taints } };
  return client.patch(Nodes, { name }, { type: 'merge', body }, options);
}

function editTaints(
  client: Pick<KubeClient, 'get' | 'patch'>,
  name: string,
  edit: (stored: V1Taint[]) => V1Taint[] | undefined,
  options: NodeWriteOptions,
): Promise<NodeWriteResult> {
  return editNode(
    client,
    name,
    (node) => {
      const taints = edit(node.spec?.taints ?? []);
      const resourceVersion = node.metadata?.resourceVersion;
      return taints && ((call) => patchTaints(client, name, { taints, resourceVersion }, call));
    },
    options,
  );
}

function keepTimeAdded(stored: V1Taint[], taint: V1Taint): V1Taint {
  const timeAdded = taint.timeAdded ?? stored.find((old) => hasSameId(old, taint))?.timeAdded;
  return { ...taint, ...(timeAdded && { timeAdded }) };
}
