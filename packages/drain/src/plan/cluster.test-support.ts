import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { KubeError, type KubeObject, type ObjectKey, type Resource } from '@keelson/core';
import { node, pod } from '../placement/objects.test-support.ts';
import type { PlanClient } from './plan-options.ts';

type Stored = KubeObject & { kind: string };
type PodParts = NonNullable<Parameters<typeof pod>[2]>;

interface WorkloadParts extends PodParts {
  kind?: 'Deployment' | 'StatefulSet' | 'Job' | 'Database';
  /** Added to the spec of its controller. */
  owner?: object;
}

export function readyNode(...parts: Parameters<typeof node>): V1Node & Stored {
  const built = node(...parts);
  return {
    ...built,
    kind: 'Node',
    status: { ...built.status, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}

/** A workload with its controllers, and one Ready pod on each of the nodes in `places`, such as `'n1 n1 n2'`. */
export function workload(
  app: string,
  places: string,
  { kind = 'Deployment', owner, ...parts }: WorkloadParts = {},
): Stored[] {
  const apiVersion = { Job: 'batch/v1', Database: 'example.com/v1' }[kind as string] ?? 'apps/v1';
  const ownedBy = (by: string) => [
    { apiVersion, kind: by, name: app, uid: `${by}/${app}`, controller: true },
  ];
  const controller = kind === 'Deployment' ? 'ReplicaSet' : kind;
  const pods = places.split(' ').map((nodeName, index): V1Pod => {
    const identity = {
      name: `${app}-${index}`,
      uid: `${app}-${index}`,
      ownerReferences: ownedBy(controller),
    };
    return pod(app, nodeName, { ...parts, metadata: { ...identity, ...parts.metadata } });
  });
  const { nodeName: _nodeName, ...podSpec } = pods[0]?.spec ?? {};
  const labels = pods[0]?.metadata?.labels;
  const spec = {
    replicas: pods.length,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: podSpec },
    ...owner,
  };
  const controllers = [...new Set([kind, controller])].map((own) => ({
    kind: own,
    metadata: {
      namespace: 'shop',
      name: app,
      uid: `${own}/${app}`,
      ownerReferences: own === kind ? [] : ownedBy(kind),
    },
    spec,
  }));
  return [...controllers, ...pods.map((one) => ({ ...one, kind: 'Pod' }))];
}

export function budget(app: string, desiredHealthy: number, healthy: number): Stored {
  return {
    kind: 'PodDisruptionBudget',
    metadata: { namespace: 'shop', name: app },
    spec: { selector: { matchLabels: { app } }, minAvailable: desiredHealthy },
    status: {
      observedGeneration: 0,
      desiredHealthy,
      currentHealthy: healthy,
      expectedPods: healthy,
      disruptionsAllowed: healthy - desiredHealthy,
    },
  } as Stored;
}

/** Serves whole lists, which is all that a plan reads. It answers each dry-run create with `refusal`, if there is one. */
export function clientFor(
  objects: readonly Stored[],
  refusal?: { code: number; message: string },
): PlanClient {
  const itemsOf = ({ kind }: Resource): Stored[] => objects.filter((object) => object.kind === kind);
  return {
    list: async (resource: Resource) => ({ items: itemsOf(resource), resourceVersion: '1' }),
    get: async (resource: Resource, { name }: ObjectKey) =>
      itemsOf(resource).find(({ metadata }) => metadata?.name === name) ??
      Promise.reject(new KubeError({ code: 404, reason: 'NotFound' })),
    create: async (_resource: Resource, object: V1Pod) =>
      refusal ? Promise.reject(new KubeError(refusal)) : object,
  } as PlanClient;
}
