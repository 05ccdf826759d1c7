import {
  type Abortable,
  type Backoff,
  type CallOptions,
  isConflict,
  isTransient,
  type KubeClient,
  Nodes,
  retry,
} from '@keelson/core';
import type { V1Node } from '@kubernetes/client-node';

/** What every call that writes to a node accepts. */
export interface NodeWriteOptions extends Abortable {
  /** How to try again after a conflict or a passing fault. Default: core's, which holds under contention. */
  backoff?: Backoff | undefined;
}

/** What every call that writes to a node resolves to. */
export interface NodeWriteResult {
  /** The node as last seen. It is `undefined` only for an empty list of changes, when nothing is read. */
  node: V1Node | undefined;
  /** False if the node was already as you wanted it. */
  changed: boolean;
}

/** Go's `Backoff`: 5 tries, 100 to 200 ms apart. It gives up under contention, so it is not the default. */
export const nodeBackoff: Readonly<Backoff> = Object.freeze({
  attempts: 5,
  initialMs: 100,
  factor: 1,
  jitter: 1,
});

type Write = (options: CallOptions) => Promise<V1Node>;

/** Reads a node and sends the write that `plan` asks for, if any. A conflict or a fault starts it over. */
export function editNode(
  client: Pick<KubeClient, 'get'>,
  name: string,
  plan: (node: V1Node) => Write | undefined,
  { signal, backoff }: NodeWriteOptions,
): Promise<NodeWriteResult> {
  const call = singleTry(signal);
  // If a reply is lost, the next read finds nothing to do, and yet this call made the change.
  let mayHaveWritten = false;
  return retry(
    async () => {
      const node = await client.get(Nodes, { name }, call);
      const write = plan(node);
      if (!write) return { node, changed: mayHaveWritten };
      try {
        return { node: await write(call), changed: true };
      } catch (error) {
        mayHaveWritten ||= isTransient(error);
        throw error;
      }
    },
    { signal, backoff, shouldRetry: (error) => isConflict(error) || isTransient(error) },
  );
}

/** Turns the client's own repeats off, so that they do not multiply with the caller's `backoff`. */
export function singleTry(signal: AbortSignal | undefined): CallOptions {
  return { signal, maxRetries: 0 };
}
