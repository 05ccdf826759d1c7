// A process that lists a cluster of the given number of nodes, 30 pods each. It prints its URL.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { V1Pod } from '@kubernetes/client-node';
import { realisticPod } from '../support/realistic-pods.ts';

const REPLICAS = 10;
const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const APP = 'app.kubernetes.io/name';
const nodeCount = Number(process.argv[2]);
const lists: Record<string, string[]> = { nodes: [], pods: [], replicasets: [], poddisruptionbudgets: [] };
const store = (plural: string, object: object): unknown => lists[plural]?.push(JSON.stringify(object));

for (let index = 0; index < nodeCount; index++) {
  const name = `node-${index}`;
  store('nodes', {
    metadata: { name, uid: name, labels: { [HOST]: name, [ZONE]: `zone-${index % 3}` } },
    spec: {},
    // The pods ask for three quarters of the CPU.
    status: {
      allocatable: { cpu: '16', memory: '64Gi', pods: '110' },
      conditions: [{ type: 'Ready', status: 'True' }],
    },
  });
}

for (let index = 0; index < nodeCount * 30; index++) {
  const pod = realisticPod(index, REPLICAS) as Required<V1Pod>;
  const workload = Math.floor(index / REPLICAS);
  const { namespace, labels, ownerReferences: [owner] = [] } = pod.metadata;
  const app = labels?.[APP] ?? '';
  const selector = { matchLabels: { [APP]: app } };
  if (workload % 6 === 0) {
    pod.spec.topologySpreadConstraints = [
      { topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector: selector },
    ];
  } else if (workload % 6 === 3) {
    const terms = [{ topologyKey: HOST, labelSelector: selector }];
    pod.spec.affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } };
  }
  store('pods', { ...pod, spec: { ...pod.spec, nodeName: `node-${index % nodeCount}` } });
  if (index % REPLICAS > 0) continue;
  const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', name: app, uid: app, controller: true };
  const template = { metadata: { labels }, spec: { ...pod.spec, nodeName: undefined } };
  store('replicasets', {
    metadata: { namespace, name: owner?.name, uid: owner?.uid, ownerReferences: [deployment] },
    spec: { replicas: REPLICAS, selector: { matchLabels: labels }, template },
  });
  if (workload % 2 > 0) continue;
  store('poddisruptionbudgets', {
    metadata: { namespace, name: app, uid: `${app}-budget` },
    spec: { selector, maxUnavailable: 1 },
    status: {
      disruptionsAllowed: 1,
      expectedPods: REPLICAS,
      currentHealthy: REPLICAS,
      desiredHealthy: REPLICAS - 1,
    },
  });
}

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
  const items = lists[pathname.split('/').at(-1) ?? ''] ?? [];
  const from = Number(searchParams.get('continue') ?? 0);
  const to = from + (Number(searchParams.get('limit')) || items.length);
  const next = to < items.length ? `,"continue":"${to}"` : '';
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(
    `{"kind":"List","apiVersion":"v1","metadata":{"resourceVersion":"2000000"${next}},"items":[${items.slice(from, to).join()}]}`,
  );
});
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
process.stdin.on('end', () => process.exit()).resume();
