// Our informer beside client-node's makeInformer, and the time from a change to its reconcile beside a bare watch.
import { createClient, mapConcurrently, Namespaces, Pods, sleep } from '@keelson/core';
import { Informer, Manager } from '@keelson/runtime';
import { startTestEnv } from '@keelson/testenv';
import { CoreV1Api, makeInformer, type V1Pod, Watch } from '@kubernetes/client-node';
import { compare, elapsedMs, heapMb, percentile } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

const SIZES = [1000, 10_000];
const CHANGES = 500;
const env = await startTestEnv();

/** Starts loading a namespace's pods, calls `onPod` for each, and returns a function that stops. */
type Load = (namespace: string, onPod: () => void) => () => Promise<unknown>;

const keelson =
  (keepManagedFields: boolean): Load =>
  (namespace, onPod) => {
    // A new client, so that it pays for its connection as the peer does.
    const client = createClient(env.kubeConfig);
    const informer = new Informer(client, Pods, { namespace, keepManagedFields });
    const stop = new AbortController();
    informer.subscribe({ onAdd: onPod });
    const running = informer.run({ signal: stop.signal });
    return async () => {
      stop.abort();
      await running;
      client.close();
    };
  };

const clientNode: Load = (namespace, onPod) => {
  const api = env.kubeConfig.makeApiClient(CoreV1Api);
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const informer = makeInformer(env.kubeConfig, path, () => api.listNamespacedPod({ namespace }));
  informer.on('add', onPod);
  const started = informer.start();
  return () => started.then(() => informer.stop());
};

async function measureLoad(load: Load, size: number): Promise<{ ms: number; mb: number }> {
  await sleep(100);
  const before = heapMb();
  let stop!: () => Promise<unknown>;
  let seen = 0;
  const ms = await elapsedMs(
    () => new Promise<void>((resolve) => (stop = load(`pods-${size}`, () => ++seen === size && resolve()))),
  );
  // Lets the watch open, and the list's text become garbage.
  await sleep(100);
  const mb = heapMb() - before;
  await stop();
  return { ms, mb };
}

/** Starts following a namespace's pods, and resolves to a function that stops. */
type Follow = (namespace: string, onChange: () => void) => Promise<() => unknown>;

const reconciler: Follow = async (namespace, onChange) => {
  const manager = new Manager({ client: env.client, namespace });
  manager.addController({
    name: 'bench',
    for: Pods,
    predicate: ({ type }) => type === 'modified',
    reconcile: onChange,
  });
  const stop = new AbortController();
  const running = manager.run({ signal: stop.signal });
  await manager.informerFor(Pods).synced();
  return () => (stop.abort(), running);
};

const bareWatch: Follow = async (namespace, onChange) => {
  const { resourceVersion } = await env.client.list(Pods, {
    namespace,
    fieldSelector: 'metadata.name=web-0',
  });
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const request = await new Watch(env.kubeConfig).watch(path, { resourceVersion }, onChange, () => {});
  return () => request.abort();
};

async function measureChanges(follow: Follow, namespace: string): Promise<number[]> {
  let onChange!: () => void;
  const stop = await follow(namespace, () => onChange());
  const samples = [];
  for (let index = 0; index < CHANGES; index++) {
    const noticed = new Promise<void>((resolve) => (onChange = resolve));
    const body = { metadata: { labels: { stamp: String(performance.now()) } } };
    const written = env.client.patch(Pods, { namespace, name: `web-${index}` }, { type: 'merge', body });
    samples.push(await elapsedMs(() => noticed));
    await written;
  }
  await stop();
  return samples;
}

function buildPod(namespace: string, index: number): V1Pod {
  const container = {
    name: 'web',
    image: 'registry.example.com/shop/web:1.42.0',
    ports: [{ name: 'http', containerPort: 8080 }],
    env: ['LOG_LEVEL', 'REGION', 'FEATURES'].map((name) => ({ name, value: 'default' })),
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/ready', port: 8080 } },
  };
  return {
    metadata: {
      namespace,
      name: `web-${index}`,
      labels: { app: 'web', tier: 'front', shard: `s${index % 50}` },
    },
    spec: { nodeName: `node-${index % 100}`, containers: [container] },
  };
}

try {
  const msPerThousand: Record<string, number> = {};
  for (const size of SIZES) {
    const namespace = `pods-${size}`;
    await env.client.create(Namespaces, { metadata: { name: namespace } });
    const pods = Array.from({ length: size }, (_, index) => buildPod(namespace, index));
    await mapConcurrently(pods, (pod) => env.client.create(Pods, pod).then(() => {}), {
      concurrency: 32,
    });

    const loads = {
      keelson: keelson(false),
      'keelson with managedFields': keelson(true),
      makeInformer: clientNode,
    };
    const measure = (unit: 'ms' | 'mb', rounds: number) =>
      compare(
        Object.fromEntries(
          Object.entries(loads).map(([name, load]) => [
            name,
            async () => (await measureLoad(load, size))[unit],
          ]),
        ),
        { rounds },
      );
    const ratio = (target: number) => ({
      of: 'keelson',
      to: 'makeInformer',
      ...(size === 10_000 && { target }),
    });
    const times = await measure('ms', 15);
    report({ workload: `Sync ${size} pods`, unit: 'ms', figures: times, ratio: ratio(0.9) });
    report({
      workload: `Heap for ${size} pods`,
      unit: 'MB',
      figures: await measure('mb', 1),
      ratio: ratio(0.5),
    });
    msPerThousand[`of ${size}`] = ((times['keelson'] ?? NaN) / size) * 1000;
  }
  const growth = { of: 'of 10000', to: 'of 1000', target: 1.25 };
  report({ workload: 'Sync time per 1000 pods', unit: 'ms', figures: msPerThousand, ratio: growth });

  const samples = { reconcile: [] as number[], 'bare watch': [] as number[] };
  for (let round = 0; round < 2; round++) {
    samples.reconcile.push(...(await measureChanges(reconciler, 'pods-10000')));
    samples['bare watch'].push(...(await measureChanges(bareWatch, 'pods-10000')));
  }
  for (const rank of [50, 99]) {
    report({
      workload: `From sending a change to noticing it, p${rank}`,
      unit: 'ms',
      figures: Object.fromEntries(
        Object.entries(samples).map(([name, times]) => [name, percentile(times, rank)]),
      ),
      ratio: { of: 'reconcile', to: 'bare watch' },
    });
  }
} finally {
  await env.stop();
}
