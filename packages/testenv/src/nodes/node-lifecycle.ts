import { findCondition, isNotFound, keyOf, type KubeClient, listWatch, Nodes, Pods } from '@keelson/core';
import { keepTrying } from './keep-trying.ts';
import { isTrue, nodeLostStatus } from './pod-status.ts';

/**
 * Marks the pods of each node whose Ready condition is Unknown as unready, until the client closes.
 *
 * The node lifecycle controller does this only when it has missed the heartbeats itself. We turn that timeout
 * off, because a test would have to wait for it and a busy machine would trigger it by accident.
 */
export async function markPodsOfLostNodes(client: KubeClient, signal: AbortSignal): Promise<void> {
  for await (const event of listWatch(client, Nodes, { backoff: { initialMs: 50, maxMs: 500 }, signal })) {
    if (!('object' in event) || event.type === 'deleted') continue;
    if (findCondition(event.object, 'Ready')?.status !== 'Unknown') continue;
    const fieldSelector = `spec.nodeName=${keyOf(event.object).name}`;
    await keepTrying(signal, async () => {
      const { items } = await client.list(Pods, { fieldSelector, signal });
      for (const pod of items.filter((item) => isTrue(item, 'Ready'))) {
        const metadata = { resourceVersion: pod.metadata?.resourceVersion };
        const body = { metadata, status: nodeLostStatus(pod) };
        await client
          .patch(Pods, keyOf(pod), { type: 'merge', body }, { subresource: 'status', signal })
          .catch((error: unknown) => {
            if (!isNotFound(error)) throw error;
          });
      }
    });
  }
}
