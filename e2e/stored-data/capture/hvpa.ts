import {
  Deployments,
  HorizontalPodAutoscalers,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
} from '@keelson/core';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers } from '@keelson/hvpa';
import { type Capture, createDeployment, read } from './scene.ts';

const KINDS = [Deployments, HorizontalPodAutoscalers, VerticalPodAutoscalers, Hvpas];

/** An Hvpa that has made its children and scaled its target once. */
export const captureHvpa: Capture = async (client, namespace) => {
  await createHvpaWithRecommendation(client, namespace);
  await new HvpaReconciler({ client }).reconcile({ namespace, name: 'web' });
  return read(client, namespace, KINDS);
};

/** The same between its two writes: the target is scaled and marked, and the status does not say so yet. */
export const captureScaling: Capture = async (client, namespace) => {
  await createHvpaWithRecommendation(client, namespace);
  let objects: object[] = [];
  const update = async <T extends KubeObject>(resource: Resource<T>, object: unknown): Promise<T> => {
    const updated = await client.update(resource, object as T);
    if (resource.kind === 'Deployment') objects = await read(client, namespace, KINDS);
    return updated;
  };
  await new HvpaReconciler({ client: { ...client, update } }).reconcile({ namespace, name: 'web' });
  return objects;
};

async function createHvpaWithRecommendation(client: KubeClient, namespace: string): Promise<void> {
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
  await new HvpaReconciler({ client }).reconcile(key);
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
}
