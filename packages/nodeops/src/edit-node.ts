import { type Abortable, type Backoff, type KubeClient, Nodes, type WriteResult } from '@keelson/core';
import { type Decide, guardedWrite, refuseDryRun, writeResult } from '@keelson/core/toolkit';
import type { V1Node } from '@kubernetes/client-node';

/** What every call that writes to a node accepts. */
export interface NodeWriteOptions extends Abortable {
  /** How to retry after a conflict or a transient error. Default: exponential, with 20 attempts. */
  backoff?: Backoff | undefined;
}

/** What every call that writes to a node resolves to. */
export interface NodeWriteResult extends WriteResult<V1Node | undefined> {
  /** The node as last seen, the same as `object`. It is `undefined` only for an empty list of changes, when nothing is read. */
  node: V1Node | undefined;
}

export function nodeResult(node: V1Node | undefined, changed: boolean): NodeWriteResult {
  return { ...writeResult(changed ? 'updated' : 'unchanged', node), node };
}

/** Go's `Backoff`: 5 attempts, 100 to 200 ms apart. That is too few under contention, so it is not the default. */
export const nodeBackoff: Readonly<Backoff> = Object.freeze({
  attempts: 5,
  initialMs: 100,
  factor: 1,
  jitter: 1,
});

/** Reads a node and sends the write that `decide` asks for, if any. A conflict or a transient error starts it over. */
export async function editNode(
  client: Pick<KubeClient, 'get'>,
  name: string,
  decide: Decide<V1Node>,
  options: NodeWriteOptions,
): Promise<NodeWriteResult> {
  refuseDryRun(options);
  const { signal, backoff } = options;
  const { object, changed } = await guardedWrite(client, Nodes, { name }, decide, { signal, backoff });
  return nodeResult(object, changed);
}
