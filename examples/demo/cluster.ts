import { join } from 'node:path';
import {
  EndpointSlices,
  findCondition,
  keyOf,
  type KubeClient,
  listWatch,
  Nodes,
  PodDisruptionBudgets,
  Pods,
  sleep,
} from '@keelson/core';
import { type SimulatedNodes, simulateNodes, type TestEnv } from '@keelson/testenv';
import { formatTable } from './display.ts';

/** A large node with all the workloads, and two small ones. Pods take a moment to start and stop, as real ones do. */
export async function populate(env: TestEnv, signal: AbortSignal): Promise<SimulatedNodes> {
  const { client } = env;
  const nodes = await simulateNodes(client, {
    nodes: [{ name: 'worker-1', allocatable: { memory: '32Gi' } }],
    readyAfterMs: 2000,
    terminateAfterMs: 1000,
    signal,
  });
  await env.apply(join(import.meta.dirname, 'workloads.yaml'), { signal });
  await untilReadyPods(client, 6, signal);
  await Promise.all(
    ['worker-2', 'worker-3'].map((name) =>
      nodes.addNode({ name, allocatable: { memory: '8Gi' } }, { signal }),
    ),
  );
  await untilReadyPods(client, 8, signal);
  const isCounted = async (): Promise<boolean> => {
    const { items } = await client.list(PodDisruptionBudgets, { signal });
    return items.every(({ status }) => status?.expectedPods && status.currentHealthy === status.expectedPods);
  };
  while (!(await isCounted())) await sleep(100, { signal });
  return nodes;
}

export async function untilReadyPods(client: KubeClient, count: number, signal: AbortSignal): Promise<void> {
  for (;;) {
    const { items } = await client.list(Pods, { signal });
    if (items.filter((pod) => findCondition(pod, 'Ready')?.status === 'True').length >= count) return;
    await sleep(100, { signal });
  }
}

export async function formatPlacement(client: KubeClient, signal: AbortSignal): Promise<string> {
  const [nodes, pods] = await Promise.all([client.list(Nodes, { signal }), client.list(Pods, { signal })]);
  const rows = nodes.items.map((node) => {
    const { name } = keyOf(node);
    const apps = pods.items
      .filter((pod) => pod.spec?.nodeName === name)
      .map((pod) => pod.metadata?.labels?.['app']);
    return [`${name}${node.spec?.unschedulable ? ' (cordoned)' : ''}`, apps.join('  ')];
  });
  return formatTable(rows).join('\n');
}

/** Follows a Service until the signal aborts. The result reads the fewest ready endpoints that it has had. */
export function watchEndpoints(client: KubeClient, service: string, signal: AbortSignal): () => number {
  let fewest = Infinity;
  let failure: Error | undefined;
  const follow = async (): Promise<void> => {
    const labelSelector = { matchLabels: { 'kubernetes.io/service-name': service } };
    for await (const event of listWatch(client, EndpointSlices, { labelSelector, signal })) {
      if (!('object' in event)) continue;
      fewest = Math.min(
        fewest,
        (event.object.endpoints ?? []).filter(({ conditions }) => conditions?.ready).length,
      );
    }
  };
  follow().catch((error: Error) => (failure = error));
  return () => {
    if (failure) throw failure;
    return fewest;
  };
}
