import {
  Deployments,
  keyOf,
  type KubeClient,
  mapConcurrently,
  Namespaces,
  Nodes,
  PodDisruptionBudgets,
  Pods,
  sleep,
} from '@keelson/core';
import type { SimulatedNodes } from '@keelson/testenv';
import type { V1Pod } from '@kubernetes/client-node';

const containers = [{ name: 'app', image: 'app' }];
// Lets the server finish with the set-up before the clock starts.
const SETTLE_MS = 300;

/** A new node with Running pods that have no grace period, so that they are gone the moment they are evicted. */
export async function createFullNode(client: KubeClient, pods: number): Promise<string> {
  const nodeName = keyOf(await client.create(Nodes, { metadata: { generateName: 'node-' } })).name;
  await fillNode(client, nodeName, { pods, terminationGracePeriodSeconds: 0 });
  return nodeName;
}

export async function fillNode(
  client: KubeClient,
  nodeName: string,
  { pods, terminationGracePeriodSeconds }: { pods: number; terminationGracePeriodSeconds: number },
): Promise<void> {
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'app', uid: 'app', controller: true },
  ];
  const pod = (index: number): V1Pod => ({
    metadata: { namespace: 'default', name: `${nodeName}-${index}`, ownerReferences },
    spec: { nodeName, containers, terminationGracePeriodSeconds },
  });
  const running = { type: 'merge', body: { status: { phase: 'Running' } } } as const;
  await mapConcurrently(
    Array.from({ length: pods }, (_, index) => pod(index)),
    async (wanted) =>
      client.patch(Pods, keyOf(await client.create(Pods, wanted)), running, { subresource: 'status' }),
    { concurrency: 10 },
  );
  await sleep(SETTLE_MS);
}

const DEPLOYMENTS = Array.from({ length: 55 }, (_, index) => ({
  namespace: `team-${index % 10}`,
  name: `app-${index}`,
}));

/**
 * 55 Deployments in 10 namespaces, each with a Ready pod on one of five other nodes. No controller runs.
 * Resolves to a function that makes a new node with two Ready pods of each.
 */
export async function createDeployments(client: KubeClient): Promise<() => Promise<string>> {
  const forEach = <T>(items: T[], work: (item: T, index: number) => Promise<unknown>): Promise<unknown> =>
    mapConcurrently([...items.entries()], ([index, item]) => work(item, index), { concurrency: 10 });
  const addPod = async (
    { namespace, name }: (typeof DEPLOYMENTS)[number],
    nodeName: string,
  ): Promise<void> => {
    const pod = await client.create(Pods, {
      metadata: {
        namespace,
        generateName: `${name}-v1-`,
        labels: { app: name, 'pod-template-hash': 'v1' },
        ownerReferences: [
          { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-v1`, uid: name, controller: true },
        ],
      },
      spec: { nodeName, containers, terminationGracePeriodSeconds: 0 },
    });
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    await client.patch(Pods, keyOf(pod), { type: 'merge', body: { status } }, { subresource: 'status' });
  };
  await forEach(DEPLOYMENTS.slice(0, 10), ({ namespace: name }) =>
    client.create(Namespaces, { metadata: { name } }),
  );
  await forEach(DEPLOYMENTS.slice(0, 5), (_, index) =>
    client.create(Nodes, { metadata: { name: `other-${index}` } }),
  );
  await forEach(DEPLOYMENTS, async (metadata, index) => {
    const labels = { app: metadata.name };
    const template = { metadata: { labels }, spec: { containers } };
    await client.create(Deployments, {
      metadata,
      spec: { replicas: 3, selector: { matchLabels: labels }, template },
    });
    await addPod(metadata, `other-${index % 5}`);
  });
  return async () => {
    const node = keyOf(await client.create(Nodes, { metadata: { generateName: 'node-' } })).name;
    await forEach([...DEPLOYMENTS, ...DEPLOYMENTS], (deployment) => addPod(deployment, node));
    await sleep(SETTLE_MS);
    return node;
  };
}

/** Ten replicas under `maxUnavailable: 1` on one node, and an empty node for their replacements. */
export async function createGuardedNode(
  client: KubeClient,
  nodes: SimulatedNodes,
): Promise<{ node: string; namespace: string }> {
  const namespace = keyOf(await client.create(Namespaces, { metadata: { generateName: 'round-' } })).name;
  const [node, labels] = [`${namespace}-full`, { round: namespace }];
  const metadata = { namespace, name: 'web' };
  const selector = { matchLabels: labels };
  await nodes.addNode({ name: node, labels });
  const template = {
    metadata: { labels },
    spec: { containers, nodeSelector: labels, terminationGracePeriodSeconds: 0 },
  };
  await client.create(Deployments, { metadata, spec: { replicas: 10, selector, template } });
  await client.create(PodDisruptionBudgets, { metadata, spec: { maxUnavailable: 1, selector } });
  while ((await client.get(PodDisruptionBudgets, metadata)).status?.currentHealthy !== 10) await sleep(50);
  await nodes.addNode({ name: `${namespace}-empty`, labels });
  await sleep(SETTLE_MS);
  return { node, namespace };
}

/** A contender that left pods behind would only look fast. */
export async function checkEmpty(client: KubeClient, node: string): Promise<void> {
  const { items } = await client.list(Pods, { fieldSelector: { 'spec.nodeName': node } });
  if (items.length > 0) throw new Error(`${items.length} pods are still on ${node}.`);
}
