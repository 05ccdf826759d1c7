import { isDeepStrictEqual } from 'node:util';
import {
  type Abortable,
  isConflict,
  isInvalid,
  isNotFound,
  isTransient,
  type JsonPatchOperation,
  type KubeClient,
  KubeError,
  Nodes,
  quote,
  toWire,
} from '@keelson/core';
import type { V1Node } from '@kubernetes/client-node';
import jsonPatch from 'fast-json-patch';
import { retryWithin } from '../deadline/retry-within.ts';
import { nameObject } from '../identity.ts';
import { DEFAULT_WRITE_TIMEOUT_MS, type PersistOptions } from './converge.ts';
import { checkMutator, type Mutator, runMutator } from './mutator.ts';

type NodeClient = Pick<KubeClient, 'get' | 'patch'>;

/** The node as the server now holds it, and whether this call changed it. */
export interface PatchNodeResult {
  node: V1Node;
  changed: boolean;
}

/** One try at patching a node. If it is not done, `error` says why another try may help. */
export type PatchNodeAttempt =
  | ({ done: true; error?: undefined } & PatchNodeResult)
  | { done: false; error: Error };

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';

/**
 * Lets `patchFn` edit the node's metadata and spec, and sends only the difference, guarded by the version that was
 * read. It keeps trying while `patchNodeOnce` is not done, and then rejects with a `WaitTimeoutError` that says why.
 */
export async function patchNode(
  client: NodeClient,
  nodeName: string,
  patchFn: Mutator<V1Node>,
  { timeoutMs = DEFAULT_WRITE_TIMEOUT_MS, backoff, signal }: PersistOptions = {},
): Promise<PatchNodeResult> {
  let passing: Error | undefined;
  return retryWithin(
    async (trySignal) => {
      const attempt = await patchNodeOnce(client, nodeName, patchFn, { signal: trySignal });
      if (attempt.done) return { node: attempt.node, changed: attempt.changed };
      passing = attempt.error;
      throw passing;
    },
    {
      activity: `patching ${nameObject(Nodes, { name: nodeName })}`,
      timeoutMs,
      backoff,
      signal,
      shouldRetry: (error) => passing !== undefined && error === passing,
    },
  );
}

/**
 * One try of `patchNode`. It is not done while the node is missing, lacks its hostname label or changes meanwhile,
 * or the server is unavailable. It rejects for what cannot pass, such as a missing permission or an invalid edit.
 */
export async function patchNodeOnce(
  client: NodeClient,
  nodeName: string,
  patchFn: Mutator<V1Node>,
  { signal }: Abortable = {},
): Promise<PatchNodeAttempt> {
  checkMutator('patchFn', patchFn);
  let live: V1Node;
  try {
    live = await client.get(Nodes, { name: nodeName }, { signal, maxRetries: 0 });
  } catch (error) {
    return notDone(error);
  }
  if (live.metadata?.labels?.[HOSTNAME_LABEL] === undefined) {
    const message = `Node ${quote(nodeName)} has no label ${HOSTNAME_LABEL}. Check that its kubelet has registered.`;
    return { done: false, error: new Error(message) };
  }
  const edited = await runMutator(Nodes, live, patchFn, signal);
  if (!edited) return { done: true, node: live, changed: false };
  const body = guardedDifference(live, edited);
  try {
    const node = await sendPatch(client, live, body, signal);
    return { done: true, node, changed: versionOf(node) !== versionOf(live) };
  } catch (error) {
    return notDone(error);
  }
}

function guardedDifference(live: V1Node, edited: V1Node): JsonPatchOperation[] {
  const [before, after] = [toWire(Nodes, live), toWire(Nodes, edited)];
  if (!isDeepStrictEqual(before['status'], after['status'])) {
    throw new TypeError(
      `patchFn changed the status of Node ${quote(live.metadata?.name)}, which the server would silently drop. ` +
        'Write it through the status subresource.',
    );
  }
  // A stale version is a proper 409, while a failed `test` is a 422 like any other.
  const guard = { op: 'replace', path: '/metadata/resourceVersion', value: versionOf(live) };
  return [...jsonPatch.compare(before, after), guard];
}

async function sendPatch(
  client: NodeClient,
  live: V1Node,
  body: JsonPatchOperation[],
  signal: AbortSignal | undefined,
): Promise<V1Node> {
  const key = { name: live.metadata?.name ?? '' };
  try {
    return await client.patch(Nodes, key, { type: 'json', body }, { signal, maxRetries: 0 });
  } catch (error) {
    // The server applies a patch before it compares versions, so a path that someone just removed is a 422.
    if (!isInvalid(error) || versionOf(await client.get(Nodes, key, { signal })) === versionOf(live))
      throw error;
    throw new KubeError({
      code: 409,
      message: `Node ${quote(key.name)} changed while it was being patched.`,
    });
  }
}

function notDone(error: unknown): PatchNodeAttempt {
  if (error instanceof Error && (isNotFound(error) || isConflict(error) || isTransient(error))) {
    return { done: false, error };
  }
  throw error;
}

function versionOf(node: V1Node): string | undefined {
  return node.metadata?.resourceVersion;
}
