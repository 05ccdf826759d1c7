import {
  type Abortable,
  isConflict,
  isNotFound,
  isTransient,
  type JsonPatchOperation,
  type KubeClient,
  type Mutator,
  Nodes,
  toWire,
  type WriteResult,
} from '@keelson/core';
import {
  checkMutator,
  describeObject,
  guardedWrite,
  type GuardedWriteOptions,
  isSameJson,
  quote,
  refuseDryRun,
  runMutator,
  sendJsonPatch,
  writeResult,
} from '@keelson/core/toolkit';
import type { V1Node } from '@kubernetes/client-node';
import jsonPatch from 'fast-json-patch';
import { persisting, type PersistOptions } from './converge.ts';

/** The part of a client that `patchNode` uses. */
export type NodeClient = Pick<KubeClient, 'get' | 'patch'>;

class NotRegistered extends Error {}

/** The node as the server now holds it, and whether this call changed it. */
export interface PatchNodeResult extends WriteResult<V1Node> {
  /** The same as `object`. */
  node: V1Node;
}

/** One try at patching a node. If it is not done, `error` says why another try may help. */
export type PatchNodeAttempt =
  | ({ done: true; error?: undefined } & PatchNodeResult)
  | { done: false; error: Error };

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';

/**
 * Lets `patchFn` edit the node's metadata and spec, and sends only the difference, guarded by the version that was
 * read. It keeps trying while `patchNodeOnce` is not done, and then rejects with a `WaitTimeoutError` that says why.
 *
 * @example
 * await patchNode(client, 'worker-1', (node) => {
 *   node.metadata = { ...node.metadata, labels: { ...node.metadata?.labels, pool: 'web' } };
 * });
 */
export async function patchNode(
  client: NodeClient,
  nodeName: string,
  patchFn: Mutator<V1Node>,
  options: PersistOptions = {},
): Promise<PatchNodeResult> {
  const activity = `patching ${describeObject(Nodes, { name: nodeName })}`;
  return editNode(client, nodeName, patchFn, { ...persisting(activity, options), shouldRetry: isRetryable });
}

/**
 * One try of `patchNode`. It is not done while the node is missing, lacks its hostname label or changes meanwhile,
 * or the server is unavailable. It rejects for a permanent failure, such as a missing permission or an invalid edit.
 */
export async function patchNodeOnce(
  client: NodeClient,
  nodeName: string,
  patchFn: Mutator<V1Node>,
  options: Abortable = {},
): Promise<PatchNodeAttempt> {
  refuseDryRun(options);
  const { signal } = options;
  let retryable: Error | undefined;
  // Errors of `patchFn` never get here, so they reject whatever their kind.
  function shouldRetry(error: unknown): false {
    if (isRetryable(error)) retryable = error;
    return false;
  }
  try {
    return { done: true, ...(await editNode(client, nodeName, patchFn, { signal, shouldRetry })) };
  } catch (error) {
    if (!retryable) throw error;
    return { done: false, error: retryable };
  }
}

async function editNode(
  client: NodeClient,
  name: string,
  patchFn: Mutator<V1Node>,
  options: GuardedWriteOptions<V1Node>,
): Promise<PatchNodeResult> {
  checkMutator('patchFn', patchFn);
  let versionPatched: string | undefined;
  const { object: node, changed } = await guardedWrite(
    client,
    Nodes,
    { name },
    async (live, signal) => {
      if (live.metadata?.labels?.[HOSTNAME_LABEL] === undefined) {
        const message = `Node ${quote(name)} has no label ${HOSTNAME_LABEL}. Check that its kubelet has registered.`;
        return () => Promise.reject(new NotRegistered(message));
      }
      const edited = await runMutator(Nodes, live, patchFn, signal);
      versionPatched = edited && versionOf(live);
      const operations = edited && differenceOf(live, edited);
      return operations && ((call) => sendJsonPatch(client, Nodes, live, operations, call));
    },
    options,
  );
  return {
    node,
    ...writeResult(changed && versionOf(node) !== versionPatched ? 'updated' : 'unchanged', node),
  };
}

function differenceOf(live: V1Node, edited: V1Node): JsonPatchOperation[] {
  const [before, after] = [toWire(Nodes, live), toWire(Nodes, edited)];
  if (!isSameJson(before['status'], after['status'])) {
    throw new TypeError(
      `patchFn changed the status of Node ${quote(live.metadata?.name)}, which the server would silently drop. ` +
        'Write it through the status subresource.',
    );
  }
  return jsonPatch.compare(before, after);
}

function isRetryable(error: unknown): error is Error {
  if (!(error instanceof Error)) return false;
  return error instanceof NotRegistered || isNotFound(error) || isConflict(error) || isTransient(error);
}

function versionOf(node: V1Node): string | undefined {
  return node.metadata?.resourceVersion;
}
