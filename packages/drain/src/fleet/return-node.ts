import { createScope, Nodes } from '@keelson/core';
import { LiveSet } from '../live/live-set.ts';
import { Notifier } from '../live/notifier.ts';
import { persist } from '../live/patience.ts';
import { readiness } from '../node/cordon.ts';
import { restoreNode } from '../node/uncordon-node.ts';
import type { DrainClient } from '../options.ts';

/** Undoes our cordon and, if `waitForReady`, waits until the node is Ready or deleted. */
export async function returnNode(
  client: DrainClient,
  name: string,
  { signal, timeoutMs, waitForReady }: { signal: AbortSignal; timeoutMs: number; waitForReady: boolean },
): Promise<void> {
  const scope = createScope({ signal, timeoutMs });
  try {
    const { node } = await persist(() => restoreNode(client, name, scope), { signal: scope.signal });
    if (!node || !waitForReady || readiness(node) === 'True') return;
    // A watch of its own: the fleet's may not yet show what `onDrained` did to the node.
    const changes = new Notifier();
    const nodes = new LiveSet(client, Nodes, {
      fieldSelector: { 'metadata.name': name },
      signal: scope.signal,
      onChange: changes.notify,
    });
    await changes.until(
      () => nodes.isSynced() && [...nodes.objects.values()].every((live) => readiness(live) === 'True'),
      scope.signal,
    );
  } catch (error) {
    if (!scope.timedOut) throw error;
    throw new Error(
      `Node ${name} was drained, but was not Ready again after ${timeoutMs} ms. Repair or delete it.`,
      { cause: error },
    );
  } finally {
    scope.close();
  }
}
