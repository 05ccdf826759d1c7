import { setControllerReference } from '@keelson/controller-ref';
import {
  Deployments,
  HorizontalPodAutoscalers,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  Pods,
  type Resource,
} from '@keelson/core';
import { type Hvpa, Hvpas, type HvpaStatus, type Target, VerticalPodAutoscalers } from '@keelson/hvpa';
import type { V1Pod, V1PodStatus, V1ResourceRequirements } from '@kubernetes/client-node';
import { vi } from 'vitest';
import { createNamespace } from '../../support/namespace.ts';
import { buildPod } from '../../support/pod.ts';

const LABELS = { app: 'shop' };
const ONE_GIGABYTE = { requests: { memory: '1G' } };

interface HvpaParts {
  name?: string;
  weight?: number;
  annotations?: Record<string, string>;
  hpa?: object;
  vpa?: object;
  spec?: object;
}

/** A namespace of its own with a workload and an Hvpa, both named `shop`, and the actors that a test plays. */
export class Shop {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly key: ObjectKey;
  #target: Resource<Target> = Deployments;

  constructor(client: KubeClient, namespace: string) {
    this.client = client;
    this.namespace = namespace;
    this.key = { namespace, name: 'shop' };
  }

  static async open(client: KubeClient): Promise<Shop> {
    return new Shop(client, await createNamespace(client, 'hvpa'));
  }

  createTarget(resources: V1ResourceRequirements = ONE_GIGABYTE, resource: Resource<Target> = Deployments) {
    this.#target = resource;
    const template = {
      metadata: { labels: LABELS },
      spec: { containers: [{ name: 'app', image: 'app', resources }] },
    };
    const selector = resource.kind === 'ReplicationController' ? LABELS : { matchLabels: LABELS };
    const replicas = resource.kind === 'DaemonSet' ? {} : { replicas: 2 };
    return this.client.create(resource, { metadata: this.key, spec: { ...replicas, selector, template } });
  }

  createHvpa({
    name = 'shop',
    weight = 100,
    annotations = {},
    hpa,
    vpa,
    spec,
  }: HvpaParts = {}): Promise<Hvpa> {
    const child = { deploy: true, selector: { matchLabels: { hvpa: name } } };
    const metadata = { labels: { hvpa: name } };
    return this.client.create(Hvpas, {
      metadata: { namespace: this.namespace, name, annotations },
      spec: {
        targetRef: { apiVersion: this.#target.apiVersion, kind: this.#target.kind, name: 'shop' },
        weightBasedScalingIntervals: [{ vpaWeight: weight }],
        hpa: { ...child, template: { metadata, spec: { maxReplicas: 10 } }, ...hpa },
        vpa: { ...child, template: { metadata }, ...vpa },
        ...spec,
      },
    });
  }

  /** An HPA or VPA that matches the Hvpa's selector and target. */
  createChild(
    resource: Resource,
    name: string,
    metadata: object = {},
    spec: object = {},
  ): Promise<KubeObject> {
    const ref = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' };
    const base =
      resource === VerticalPodAutoscalers ? { targetRef: ref } : { scaleTargetRef: ref, maxReplicas: 3 };
    const child = {
      metadata: { namespace: this.namespace, name, labels: { hvpa: 'shop' }, ...metadata },
      spec: { ...base, ...spec },
    };
    return this.client.create(resource, child);
  }

  async list<T extends KubeObject>(resource: Resource<T>): Promise<T[]> {
    return (await this.client.list(resource, { namespace: this.namespace })).items;
  }

  /** Waits until there is exactly one. */
  only<T extends KubeObject>(resource: Resource<T>): Promise<T> {
    const find = async (): Promise<T> => {
      const items = await this.list(resource);
      if (items.length === 1) return items[0]!;
      throw new Error(`Expected one ${resource.kind}, but found [${names(items).join(', ')}].`);
    };
    return vi.waitFor(find, { timeout: 30_000, interval: 25 });
  }

  readonly status = async (): Promise<HvpaStatus> => (await this.client.get(Hvpas, this.key)).status ?? {};
  readonly target = (): Promise<Target> => this.client.get(this.#target, this.key);
  readonly resources = async () => (await this.target()).spec?.template?.spec?.containers[0]?.resources;
  readonly memory = async () => (await this.resources())?.requests?.['memory'];
  readonly blockedReasons = async () => (await this.status()).lastBlockedScaling?.map(({ reason }) => reason);

  edit(body: object): Promise<Hvpa> {
    return this.client.patch(Hvpas, this.key, { type: 'merge', body });
  }

  scaledAt(time: Date): Promise<Hvpa> {
    const body = { status: { lastScaling: { lastScaleTime: time.toISOString() } } };
    return this.client.patch(Hvpas, this.key, { type: 'merge', body }, { subresource: 'status' });
  }

  /** Plays the VPA's recommender. Newer VPA CRDs have a status subresource, and older ones do not. */
  async recommend(target: Record<string, string>): Promise<void> {
    const key = keyOf(await this.only(VerticalPodAutoscalers));
    const body = {
      status: { recommendation: { containerRecommendations: [{ containerName: 'app', target }] } },
    };
    const { status } = await this.client.patch(VerticalPodAutoscalers, key, { type: 'merge', body });
    if (JSON.stringify(status?.recommendation) === JSON.stringify(body.status.recommendation)) return;
    await this.client.patch(VerticalPodAutoscalers, key, { type: 'merge', body }, { subresource: 'status' });
  }

  /** Plays the HPA controller. */
  async desire(desiredReplicas: number): Promise<void> {
    const key = keyOf(await this.only(HorizontalPodAutoscalers));
    const patch = { type: 'merge', body: { status: { desiredReplicas } } } as const;
    await this.client.patch(HorizontalPodAutoscalers, key, patch, { subresource: 'status' });
  }

  /** Plays the kubelet: creates a pod, and then gives it a status. */
  async runPod(
    name: string,
    memory: string,
    status: V1PodStatus,
    { nodeName = 'node', labels = LABELS } = {},
  ): Promise<V1Pod> {
    const containers = [{ name: 'app', image: 'app', resources: { requests: { memory } } }];
    const { namespace } = this;
    const pod = await this.client.create(
      Pods,
      buildPod({ namespace, name, labels, nodeName, spec: { containers } }),
    );
    return this.client.updateStatus(Pods, { ...pod, status: { ...pod.status, ...status } });
  }
}

export function oomKilled(finishedAt = new Date()): V1PodStatus {
  const lastState = { terminated: { reason: 'OOMKilled', exitCode: 137, finishedAt } };
  return {
    containerStatuses: [{ name: 'app', image: 'app', imageID: '', ready: false, restartCount: 1, lastState }],
  };
}

export const EVICTED: V1PodStatus = { phase: 'Failed', reason: 'Evicted' };

export function minutesFromNow(minutes: number): Date {
  return new Date(Date.now() + minutes * 60_000);
}

export function names(objects: readonly KubeObject[]): string[] {
  return objects.map((object) => keyOf(object).name);
}

/** The metadata of a child of this Hvpa. */
export function ownedBy(hvpa: Hvpa): object {
  const child = { metadata: { namespace: keyOf(hvpa).namespace ?? '' } };
  setControllerReference(hvpa, child, Hvpas);
  return child.metadata;
}
