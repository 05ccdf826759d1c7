import { isRunningAndReady } from '@keelson/cloneset-utils';
import {
  Deployments,
  type KubeClient,
  type KubeObject,
  listWatch,
  Namespaces,
  Nodes,
  Pods,
  ReplicaSets,
  type Resource,
  toWire,
} from '@keelson/core';
import { type SimulatedNodes, simulateNodes } from '@keelson/testenv';

/** Runs the packages, and reads back what they stored. The namespace's name also starts every other name. */
export type Capture = (client: KubeClient, namespace: string) => Promise<object[]>;

/** List owners after what they own. */
export async function read(client: KubeClient, namespace: string, resources: Resource[]): Promise<object[]> {
  const lists = resources.map(async (resource) => {
    const { items } = await client.list(resource, resource.namespaced ? { namespace } : {});
    return items
      .filter(({ metadata }) => resource.namespaced || metadata?.name?.startsWith(namespace))
      .map((object: KubeObject) => toWire(resource, object));
  });
  return (await Promise.all(lists)).flat();
}

export function readPool(client: KubeClient, namespace: string): Promise<object[]> {
  return read(client, namespace, [Nodes, Pods, ReplicaSets, Deployments]);
}

export async function createDeployment(client: KubeClient, namespace: string): Promise<void> {
  await client.create(Namespaces, { metadata: { name: namespace } });
  const labels = { app: 'web' };
  const containers = [{ name: 'app', image: 'app', resources: { requests: { memory: '100M' } } }];
  await client.create(Deployments, {
    metadata: { namespace, name: 'web' },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { nodeSelector: { pool: namespace }, containers } },
    },
  });
}

export async function waitForAny<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  namespace: string,
  check: (object: T) => boolean,
): Promise<void> {
  const options = { ...(resource.namespaced && { namespace }), signal: AbortSignal.timeout(60_000) };
  for await (const event of listWatch(client, resource, options))
    if ('object' in event && check(event.object)) return;
}

/** A Deployment's only pod on `<namespace>-node`, and further nodes on which no pod becomes Ready. */
export async function startPool(
  client: KubeClient,
  namespace: string,
  spares: string[],
): Promise<SimulatedNodes> {
  const [name, labels] = [`${namespace}-node`, { pool: namespace }];
  const nodes = await simulateNodes(client, {
    nodes: [{ name, labels }],
    readyAfterMs: (pod) => (pod.spec?.nodeName === name ? 0 : Infinity),
  });
  await createDeployment(client, namespace);
  await waitForAny(client, Pods, namespace, isRunningAndReady);
  for (const spare of spares) await nodes.addNode({ name: `${namespace}-${spare}`, labels });
  return nodes;
}

/** Reads while the work is under way, which gives what a `kill -9` would leave. */
export async function readDuring(
  work: (signal: AbortSignal) => Promise<unknown>,
  readWhenDue: () => Promise<object[]>,
): Promise<object[]> {
  const stop = new AbortController();
  const working = work(stop.signal).catch((error: unknown) => {
    if (error !== stop.signal.reason) throw error;
  });
  const objects = await readWhenDue();
  stop.abort();
  await working;
  return objects;
}
