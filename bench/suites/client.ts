import { createClient, keyOf, type KubeClient, Pods } from '@keelson/core';
import { startTestEnv } from '@keelson/testenv';
import { CoreV1Api } from '@kubernetes/client-node';
import { timeFloor, timeKeelson } from '../drain/peers.ts';
import { compare, elapsedMs } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { realisticPod } from '../support/realistic-pods.ts';

const env = await startTestEnv();
const metadata = { namespace: 'default', name: 'app' };
const pod = await env.client.create(Pods, {
  metadata,
  spec: { containers: [{ name: 'app', image: 'app' }] },
});
const api = env.kubeConfig.makeApiClient(CoreV1Api);

async function repeat(get: () => Promise<unknown>): Promise<void> {
  for (let count = 0; count < 500; count++) await get();
}

const figures = await compare(
  {
    keelson: () => timeKeelson(env, (client) => repeat(() => client.get(Pods, keyOf(pod)))),
    floor: () =>
      timeFloor(env, (floor) => repeat(() => floor.send('GET', '/api/v1/namespaces/default/pods/app'))),
    stock: () => elapsedMs(() => repeat(() => api.readNamespacedPod(metadata))),
  },
  { rounds: 7 },
);
report({
  workload: '500 GETs in a row',
  unit: 'ms',
  figures,
  ratio: { of: 'keelson', to: 'floor', target: 1.25 },
});

for (let index = 0; index < 300; index++) {
  const { metadata: { labels = {}, annotations = {} } = {}, spec } = realisticPod(index);
  await env.client.create(Pods, {
    metadata: { namespace: 'kube-public', name: `pod-${index}`, labels, annotations },
    spec: { serviceAccountName: 'default', containers: spec!.containers, volumes: spec!.volumes ?? [] },
  });
}
const uncompressed = createClient({
  getCurrentCluster: () => ({ ...env.kubeConfig.getCurrentCluster()!, disableCompression: true }),
  applyToHTTPSOptions: (options) => env.kubeConfig.applyToHTTPSOptions(options),
});
const timeLists = (client: KubeClient) => () =>
  elapsedMs(async () => {
    for (let count = 0; count < 10; count++) await client.list(Pods, { namespace: 'kube-public' });
  });
report({
  workload: '10 lists of 300 pods, on loopback',
  unit: 'ms',
  figures: await compare(
    { keelson: timeLists(env.client), uncompressed: timeLists(uncompressed) },
    { rounds: 11 },
  ),
  ratio: { of: 'keelson', to: 'uncompressed', target: 1.05 },
});
await env.stop();
