// Each capture runs the packages, and reads back what they stored. Owners come after what they own.
import { waitFor } from '@keelson/apiclient';
import { isRunningAndReady } from '@keelson/cloneset-utils';
import {
  Deployments,
  HorizontalPodAutoscalers,
  keyOf,
  type KubeClient,
  type KubeObject,
  Leases,
  listWatch,
  Namespaces,
  Nodes,
  Pods,
  ReplicaSets,
  type Resource,
  toWire,
} from '@keelson/core';
import { drainNode } from '@keelson/drain';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers } from '@keelson/hvpa';
import { LeaderElector } from '@keelson/runtime';
import type { SimulatedNodes } from '@keelson/testenv';
import type { V1Pod } from '@kubernetes/client-node';

/** Pods on this node must never become Ready, which holds the surge half way. */
export const SPARE_NODE = 'captured-surge-spare';

async function read(client: KubeClient, namespace: string, resources: Resource[]): Promise<object[]> {
  const lists = resources.map(async (resource) => {
    const { items } = await client.list(resource, resource.namespaced ? { namespace } : {});
    return items.map((object: KubeObject) => toWire(resource, object));
  });
  return (await Promise.all(lists)).flat();
}

async function createDeployment(client: KubeClient, namespace: string): Promise<void> {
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

async function waitForPod(
  client: KubeClient,
  namespace: string,
  check: (pod: V1Pod) => boolean,
): Promise<void> {
  for await (const event of listWatch(client, Pods, { namespace, signal: AbortSignal.timeout(60_000) }))
    if ('object' in event && check(event.object)) return;
}

/** A drain with every option that leaves a mark, while it waits for the replacement. */
export async function captureSurge(client: KubeClient, nodes: SimulatedNodes): Promise<object[]> {
  const namespace = 'captured-surge';
  const node = `${namespace}-node`;
  await nodes.addNode({ name: node, labels: { pool: namespace } });
  await createDeployment(client, namespace);
  await waitForPod(client, namespace, isRunningAndReady);
  await nodes.addNode({ name: SPARE_NODE, labels: { pool: namespace } });
  const stop = new AbortController();
  const marks = { surge: true, conditions: true, leaveLoadBalancers: { delayMs: 0 }, deleteAfterMs: 600_000 };
  const draining = drainNode(client, node, { ...marks, signal: stop.signal }).catch((error: unknown) => {
    if (error !== stop.signal.reason) throw error;
  });
  await waitForPod(client, namespace, (pod) => pod.spec?.nodeName === SPARE_NODE);
  const objects = await read(client, namespace, [Nodes, Pods, ReplicaSets, Deployments]);
  stop.abort();
  await draining;
  return objects;
}

/** One Lease that its leader gave up, and one that is still held. */
export async function captureLease(client: KubeClient): Promise<object[]> {
  const namespace = 'captured-lease';
  await client.create(Namespaces, { metadata: { name: namespace } });
  const timing = { leaseDurationMs: 3000, renewDeadlineMs: 2000, retryPeriodMs: 500 };
  const lead = (name: string, work: () => unknown): Promise<void> =>
    new LeaderElector(client, { namespace, name, identity: 'old', ...timing }).run(work);
  let objects: object[] = [];
  await lead('released', () => {});
  await lead('held', async () => (objects = await read(client, namespace, [Leases])));
  return objects;
}

/** An Hvpa that has made its children and scaled its target once. */
export async function captureHvpa(client: KubeClient): Promise<object[]> {
  const namespace = 'captured-hvpa';
  const key = { namespace, name: 'web' };
  await createDeployment(client, namespace);
  const metadata = { labels: { hvpa: 'web' } };
  const child = { deploy: true, selector: { matchLabels: metadata.labels } };
  await client.create(Hvpas, {
    metadata: { ...key, annotations: { 'hpa-controller': 'hvpa' } },
    spec: {
      targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      weightBasedScalingIntervals: [{ vpaWeight: 100 }],
      hpa: { ...child, template: { metadata, spec: { maxReplicas: 1 } } },
      vpa: { ...child, template: { metadata }, scaleUp: { stabilizationDuration: '2h' } },
    },
  });
  const reconciler = new HvpaReconciler({ client });
  await reconciler.reconcile(key);
  const [hpa] = (await client.list(HorizontalPodAutoscalers, { namespace })).items;
  const desired = {
    type: 'merge',
    body: { status: { desiredReplicas: 1, conditions: [{ type: 'ScalingLimited', status: 'True' }] } },
  } as const;
  await client.patch(HorizontalPodAutoscalers, keyOf(hpa!), desired, { subresource: 'status' });
  const [vpa] = (await client.list(VerticalPodAutoscalers, { namespace })).items;
  const recommendation = { containerRecommendations: [{ containerName: 'app', target: { memory: '900M' } }] };
  await client.patch(VerticalPodAutoscalers, keyOf(vpa!), {
    type: 'merge',
    body: { status: { recommendation } },
  });
  await reconciler.reconcile(key);
  await waitFor(client, Hvpas, key, (hvpa) => hvpa?.status?.lastScaling?.lastScaleTime !== undefined, {
    timeoutMs: 5000,
  });
  return read(client, namespace, [Deployments, HorizontalPodAutoscalers, VerticalPodAutoscalers, Hvpas]);
}
