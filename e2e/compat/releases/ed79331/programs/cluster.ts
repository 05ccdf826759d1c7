import { Deployments, type KubeClient, Pods, sleep } from '@keelson/core';
import { isRunningAndReady } from '@keelson/cloneset-utils';
import type { Access, SimulatedNodes } from '@keelson/testenv';
import type { V1Pod } from '@kubernetes/client-node';
import type { ROLES } from './roles.ts';

/** What each program is given. The namespace is its own. */
export interface Cluster {
  admin: KubeClient;
  namespace: string;
  nodes: SimulatedNodes;
  as(role: keyof typeof ROLES): Access;
}

export type Program = (cluster: Cluster) => Promise<void>;

export async function until<T>(what: string, read: () => Promise<T | false | undefined>): Promise<T> {
  for (const deadline = performance.now() + 90_000; performance.now() < deadline; await sleep(100)) {
    const value = await read();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${what}.`);
}

export async function addNode({ nodes, namespace }: Cluster, suffix: string): Promise<string> {
  const name = `${namespace}-${suffix}`;
  await nodes.addNode({ name, labels: { pool: namespace } });
  return name;
}

export async function podsOn({ admin, namespace }: Cluster, nodeName: string): Promise<V1Pod[]> {
  return (await admin.list(Pods, { namespace, fieldSelector: { 'spec.nodeName': nodeName } })).items;
}

/** A Deployment `web` with one Ready pod on the first node, and an empty second node. */
export async function addWorkload(cluster: Cluster): Promise<[string, string]> {
  const { admin, namespace } = cluster;
  const first = await addNode(cluster, 'a');
  const labels = { app: 'web' };
  const containers = [{ name: 'app', image: 'app', resources: { requests: { memory: '100M' } } }];
  await admin.create(Deployments, {
    metadata: { namespace, name: 'web' },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { nodeSelector: { pool: namespace }, containers } },
    },
  });
  await until('a Ready pod', async () => (await podsOn(cluster, first)).some(isRunningAndReady));
  return [first, await addNode(cluster, 'b')];
}
