import { isExpired, type KubeClient, type KubeObject, keyOf } from '@keelson/core';
import type { V1Node } from '@kubernetes/client-node';
import { withRetries } from './world.ts';

/**
 * The pods that a node held at the moment when it was reported as drained. All kinds share one etcd, so the
 * report's `resourceVersion` names that moment for pods too. Without one, the moment is now.
 *
 * A scheduler that lags can bind a pod to a cordoned node just after the drain's last look. Such pods are left out.
 */
export async function findPodsLeft(
  client: KubeClient,
  node: string,
  resourceVersion: string | undefined,
  boundAt: ReadonlyMap<string, string>,
): Promise<string[]> {
  const left: string[] = [];
  for (const pod of await listAt(client, 'pods', `spec.nodeName=${node}`, resourceVersion)) {
    const version = boundAt.get(pod.metadata?.uid ?? '') ?? pod.metadata?.resourceVersion;
    const [then] = await listAt<V1Node>(client, 'nodes', `metadata.name=${node}`, version);
    if (!then?.spec?.unschedulable) left.push(keyOf(pod).name);
  }
  return left;
}

function listAt<T = KubeObject>(
  client: KubeClient,
  plural: string,
  fieldSelector: string,
  resourceVersion: string | undefined,
): Promise<T[]> {
  const query = { fieldSelector, ...(resourceVersion && { resourceVersion, resourceVersionMatch: 'Exact' }) };
  return withRetries(async () => {
    try {
      return (
        (await client.request({ method: 'GET', path: `/api/v1/${plural}`, query })).json() as { items: T[] }
      ).items;
    } catch (error) {
      // The pod was bound so long ago that etcd has forgotten the moment.
      if (plural === 'nodes' && isExpired(error)) return [];
      throw error;
    }
  });
}
