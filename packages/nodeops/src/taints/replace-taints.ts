import { type CallOptions, isTransient, type KubeClient, Nodes } from '@keelson/core';
import { type Decide, guardedWrite, refuseDryRun, TRIMMED } from '@keelson/core/toolkit';
import type { V1Node, V1Taint } from '@kubernetes/client-node';
import { identityOf, shallowCopyError } from '../arguments.ts';
import { nodeResult, type NodeWriteOptions, type NodeWriteResult } from '../edit-node.ts';
import { patchTaints } from './node-taints.ts';
import { readTaints } from './read-taints.ts';
import { containsTaint, taintExists } from './taint-list.ts';

type Write = (change: { taints: V1Taint[]; resourceVersion: string }, call: CallOptions) => Promise<V1Node>;

/**
 * Gives a node the taints of `newNode`, by a patch. If the node has changed since you read `oldNode`, it rejects
 * with a conflict rather than lose another writer's taint. Writes nothing if both have the same taints.
 * Rejects with a `TypeError` if `newNode` is a shallow copy whose edit also changed `oldNode`.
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
  options: NodeWriteOptions,
): Promise<NodeWriteResult> {
  refuseDryRun(options);
  const { signal, backoff } = options;
  const { uid, resourceVersion } = identityOf(oldNode, name);
  const taints = readTaints('newNode.spec.taints', newNode.spec?.taints ?? []);
  let before = oldNode.spec?.taints ?? [];
  if (TRIMMED in (oldNode.metadata ?? {})) {
    // The list is replaced whole, so a taint that the caller never saw would go.
    const live = await client.get(Nodes, { name }, { signal });
    if (live.metadata?.resourceVersion === resourceVersion && !areSame(before, live.spec?.taints ?? [])) {
      throw new TypeError(
        `The taints of oldNode ${name} were trimmed by a transform or by metadataOf. Use addOrUpdateTaintOnNode or removeTaintOffNode.`,
      );
    }
  }
  if (areSame(before, taints) && shareTaints(oldNode, newNode)) {
    // Only the server can tell whether the shared part was edited.
    const live = await client.get(Nodes, { name }, { signal });
    before = live.spec?.taints ?? [];
    if (!areSame(before, taints) && live.metadata?.resourceVersion === resourceVersion)
      throw shallowCopyError(name, 'taints');
  }
  if (areSame(before, taints)) return nodeResult(oldNode, false);
  const added = taints.filter((taint) => !containsTaint(before, taint));
  const removed = before.filter((taint) => !taintExists(taints, taint));

  const showsChange = ({ metadata, spec }: V1Node): boolean =>
    metadata?.uid === uid &&
    added.every((taint) => containsTaint(spec?.taints ?? [], taint)) &&
    !removed.some((taint) => taintExists(spec?.taints, taint));
  // After a lost reply, the node shows whether the write was stored. Otherwise it is sent as it is, and may conflict.
  const decide: Decide<V1Node> = (current) =>
    showsChange(current) ? undefined : (call) => write({ taints, resourceVersion }, call);
  const known = { ...oldNode, metadata: { name, resourceVersion } };
  const retrying = { signal, backoff, shouldRetry: isTransient };
  return nodeResult((await guardedWrite(client, Nodes, known, decide, retrying)).object, true);
}

function areSame(a: V1Taint[], b: V1Taint[]): boolean {
  return a.length === b.length && b.every((taint) => containsTaint(a, taint));
}

function shareTaints({ spec: a }: V1Node, { spec: b }: V1Node): boolean {
  if (!a || !b) return false;
  return (
    a === b || (!!a.taints && (a.taints === b.taints || a.taints.some((taint) => b.taints?.includes(taint))))
  );
}
