// A process that lists a cluster of the given shape and number of nodes, 30 pods each. It prints its URL.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { V1Pod } from '@kubernetes/client-node';
import { realisticPod } from '../support/realistic-pods.ts';
import type { Shape } from './cluster.ts';

const REPLICAS = 10;
const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const APP = 'app.kubernetes.io/name';
const JSON_TYPE = { 'content-type': 'application/json' };
const NOT_FOUND = JSON.stringify({ kind: 'Status', status: 'Failure', reason: 'NotFound', code: 404 });
const LOW_PRIORITY_PODS = 10;
const shape = process.argv[2] as Shape;
const nodeCount = Number(process.argv[3]);
const lists: Record<string, string[]> = { nodes: [], pods: [], replicasets: [], poddisruptionbudgets: [] };
const store = (plural: string, object: object): unknown => lists[plural]?.push(JSON.stringify(object));

const millicores = Array.from({ length: nodeCount }, () => 0);

for (let index = 0; index < nodeCount * 30; index++) {
  const pod = realisticPod(index, REPLICAS) as Required<V1Pod>;
  const workload = Math.floor(index / REPLICAS);
  if (shape === 'namespaces') pod.metadata.namespace = `team-${workload % (nodeCount * 2)}`;
  if (shape === 'budgets') pod.metadata.namespace = 'team';
  if (shape === 'full' && index < LOW_PRIORITY_PODS) pod.spec.priority = -1;
  for (const { resources } of pod.spec.containers)
    millicores[index % nodeCount]! += Number.parseInt(resources?.requests?.['cpu'] ?? '');
  const { namespace, labels, ownerReferences: [owner] = [] } = pod.metadata;
  const app = labels?.[APP] ?? '';
  const selector = { matchLabels: { [APP]: app } };
  const keepApart = (more = {}): void => {
    const terms = [{ topologyKey: HOST, labelSelector: selector, ...more }];
    pod.spec.affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } };
  };
  if (shape === 'namespaces' && workload % 3 === 0) {
    keepApart({ namespaceSelector: {} });
  } else if (workload % 6 === 0) {
    pod.spec.topologySpreadConstraints = [
      { topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector: selector },
    ];
  } else if (workload % 6 === 3) {
    keepApart();
  }
  store('pods', { ...pod, spec: { ...pod.spec, nodeName: `node-${index % nodeCount}` } });
  if (index % REPLICAS > 0) continue;
  const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', name: app, uid: app, controller: true };
  const template = { metadata: { labels }, spec: { ...pod.spec, nodeName: undefined } };
  store('replicasets', {
    metadata: { namespace, name: owner?.name, uid: owner?.uid, ownerReferences: [deployment] },
    spec: { replicas: REPLICAS, selector: { matchLabels: labels }, template },
  });
  if (workload % 2 > 0 && shape !== 'budgets') continue;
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

for (const [index, requested] of millicores.entries()) {
  const name = `node-${index}`;
  store('nodes', {
    metadata: { name, uid: name, labels: { [HOST]: name, [ZONE]: `zone-${index % 3}` } },
    spec: {},
    status: {
      allocatable: { cpu: shape === 'full' ? `${requested}m` : '16', memory: '64Gi', pods: '110' },
      conditions: [{ type: 'Ready', status: 'True' }],
    },
  });
}

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
  // It admits every pod that is created as a dry run, and has no single object to get.
  if (request.method === 'POST') return void request.pipe(response.writeHead(201, JSON_TYPE));
  if (!searchParams.has('limit')) return void response.writeHead(404, JSON_TYPE).end(NOT_FOUND);
  const items = lists[pathname.split('/').at(-1) ?? ''] ?? [];
  const from = Number(searchParams.get('continue') ?? 0);
  const to = from + Number(searchParams.get('limit'));
  const next = to < items.length ? `,"continue":"${to}"` : '';
  response.writeHead(200, JSON_TYPE);
  response.end(
    `{"kind":"List","apiVersion":"v1","metadata":{"resourceVersion":"2000000"${next}},"items":[${items.slice(from, to).join()}]}`,
  );
});
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
process.stdin.on('end', () => process.exit()).resume();
