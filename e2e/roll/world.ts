import {
  DaemonSets,
  Deployments,
  Namespaces,
  PodDisruptionBudgets,
  Pods,
  ResourceQuotas,
  StatefulSets,
  StorageClasses,
} from '@keelson/core';
import { isReady } from '../drain/stage.ts';
import { until } from '../support/until.ts';

export const ZONE = 'topology.kubernetes.io/zone';
const HOST = 'kubernetes.io/hostname';

/** Nine nodes of 4 CPUs, named so that neighbours in the list are in different zones. */
export const NODES = Array.from({ length: 9 }, (_, index) => ({
  name: `worker-${index + 1}`,
  labels: { pool: 'main', [ZONE]: 'abc'[index % 3] },
  allocatable: { cpu: '4' },
}));

const selectorOf = (app) => ({ matchLabels: { app } });
const apart = (app, topologyKey) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: selectorOf(app), topologyKey }],
    },
  },
});
const spread = (app) => ({
  topologySpreadConstraints: [
    { labelSelector: selectorOf(app), topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' },
  ],
});

/** They ask for 27 of the 36 CPUs. `minAvailable` is the workload's budget. */
export const WORKLOADS = [
  { name: 'agent', resource: DaemonSets, replicas: 9, cpu: 0.25 },
  {
    name: 'ingress',
    replicas: 9,
    cpu: 0.25,
    minAvailable: 8,
    ports: [{ containerPort: 443, hostPort: 443 }],
  },
  {
    name: 'db',
    resource: StatefulSets,
    replicas: 3,
    cpu: 1,
    minAvailable: 2,
    hasVolume: true,
    podSpec: apart('db', ZONE),
  },
  { name: 'api', replicas: 3, cpu: 1, minAvailable: 2, podSpec: apart('api', HOST) },
  { name: 'web', replicas: 6, cpu: 0.5, minAvailable: 4, podSpec: spread('web') },
  { name: 'broker', resource: StatefulSets, replicas: 3, cpu: 0.5, podSpec: apart('broker', HOST) },
  { name: 'cache', replicas: 2, cpu: 0.5, podSpec: apart('cache', HOST) },
  { name: 'billing', replicas: 1, cpu: 0.5, minAvailable: 1 },
  { name: 'admin', replicas: 1, cpu: 0.5 },
  // These two cannot have a second copy: one for its volume, and one for its namespace's quota.
  // The first asks for no CPU. Otherwise the scheduler's choices would decide whether its zone has room for certain.
  { name: 'ledger', resource: StatefulSets, replicas: 1, cpu: 0, hasVolume: true },
  { name: 'reports', namespace: 'full', replicas: 1, cpu: 0.5 },
  { name: 'worker', replicas: 19, cpu: 0.5 },
].map((workload) => ({ namespace: 'shop', resource: Deployments, ...workload }));

/** Resolves once every pod is Ready and every budget is counted. */
export async function createWorkloads(client) {
  for (const name of ['shop', 'full']) await client.create(Namespaces, { metadata: { name } });
  await client.create(StorageClasses, {
    metadata: { name: 'zonal' },
    provisioner: 'disks.example.com',
    volumeBindingMode: 'WaitForFirstConsumer',
  });
  const quota = { namespace: 'full', name: 'pods' };
  await client.create(ResourceQuotas, { metadata: quota, spec: { hard: { pods: '1' } } });
  await until(async () => (await client.get(ResourceQuotas, quota)).status?.used);
  // The filler goes last, so that it cannot take the room of a pod that needs a particular node.
  await Promise.all(WORKLOADS.slice(0, -1).map((workload) => createWorkload(client, workload)));
  await createWorkload(client, WORKLOADS.at(-1));
}

async function createWorkload(client, workload) {
  const { namespace, name, resource, replicas, cpu, minAvailable, ports, podSpec, hasVolume } = workload;
  const [metadata, selector] = [{ namespace, name }, selectorOf(name)];
  const container = { name, image: name, ports, resources: { requests: { cpu: String(cpu) } } };
  const claim = {
    metadata: { name: 'data' },
    spec: {
      storageClassName: 'zonal',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Gi' } },
    },
  };
  await client.create(resource, {
    metadata,
    spec: {
      selector,
      template: { metadata: { labels: { app: name } }, spec: { containers: [container], ...podSpec } },
      ...(resource !== DaemonSets && { replicas }),
      ...(resource === StatefulSets && { podManagementPolicy: 'Parallel' }),
      ...(hasVolume && { volumeClaimTemplates: [claim] }),
    },
  });
  const list = () => client.list(Pods, { namespace, labelSelector: selector });
  await until(async () => (await list()).items.filter(isReady).length === replicas);
  if (minAvailable === undefined) return;
  await client.create(PodDisruptionBudgets, { metadata, spec: { selector, minAvailable } });
  await until(
    async () => (await client.get(PodDisruptionBudgets, metadata)).status.currentHealthy === replicas,
  );
}
