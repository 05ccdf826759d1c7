// drainNodes with its defaults, where one workload has a pod on every node.
import { keyOf, type KubeClient, mapConcurrently, Nodes, Pods, ReplicaSets, sleep } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { peakHeapMb, reportGrowth } from '../harness/growth.ts';
import { elapsedMs } from '../harness/measure.ts';

const labels = { app: 'web' };
const metadata = { namespace: 'default', name: 'web' };
const spec = { containers: [{ name: 'app', image: 'app' }], terminationGracePeriodSeconds: 0 };
const READY = { status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } };

/** The real controller replaces each pod on one spare node, so that no scheduler is part of the time. */
async function spreadWorkload(client: KubeClient, names: string[]): Promise<void> {
  const addNode = async (nodeName: string): Promise<void> => {
    await client.create(Nodes, { metadata: { name: nodeName } });
    const pod = { metadata: { ...metadata, name: nodeName, labels }, spec: { ...spec, nodeName } };
    await client.patch(
      Pods,
      keyOf(await client.create(Pods, pod)),
      { type: 'merge', body: READY },
      { subresource: 'status' },
    );
  };
  await mapConcurrently(names, addNode, { concurrency: 10 });
  const template = { metadata: { labels }, spec: { ...spec, nodeName: 'spare' } };
  await client.create(ReplicaSets, {
    metadata,
    spec: { replicas: names.length, selector: { matchLabels: labels }, template },
  });
  while ((await client.get(ReplicaSets, metadata)).status?.readyReplicas !== names.length) await sleep(100);
}

async function measure(nodeCount: number, by: (work: () => Promise<unknown>) => Promise<number>) {
  const env = await startTestEnv({ controllerManager: true });
  try {
    const simulation = await simulateNodes(env.client);
    await simulation.addNode({ name: 'spare', allocatable: { pods: `${nodeCount}` } });
    const names = Array.from({ length: nodeCount }, (_, index) => `node-${index}`);
    await spreadWorkload(env.client, names);
    let listed = 0;
    const list: KubeClient['list'] = async (resource, options) => {
      const result = await env.client.list(resource, options);
      listed += result.items.length;
      return result;
    };
    const cost = await by(() =>
      drainNodes({ ...env.client, list }, names, { maxUnavailable: 10, keepCordoned: true }),
    );
    await simulation.stop();
    return { cost, listed };
  } finally {
    await env.stop();
  }
}

const [tenth, full] = [await measure(100, elapsedMs), await measure(1000, elapsedMs)];
reportGrowth('Retire 1,000 nodes that each have a pod of one workload', 'ms', tenth.cost, full.cost);
reportGrowth('The objects that it lists', 'objects', tenth.listed, full.listed);
reportGrowth(
  'Its peak live heap',
  'MB',
  (await measure(100, peakHeapMb)).cost,
  (await measure(1000, peakHeapMb)).cost,
);
