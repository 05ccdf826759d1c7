import { mapConcurrently, Pods } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import type { TestEnv } from '@keelson/testenv';
import { Watch } from '@kubernetes/client-node';
import { elapsedMs, percentile } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

const CHANGES = 500;

/** Starts following a namespace's pods, and resolves to a function that stops. */
type Follow = (env: TestEnv, namespace: string, onChange: () => void) => Promise<() => unknown>;

const reconciler: Follow = async (env, namespace, onChange) => {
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

const bareWatch: Follow = async (env, namespace, onChange) => {
  const { resourceVersion } = await env.client.list(Pods, {
    namespace,
    fieldSelector: 'metadata.name=web-0',
  });
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const request = await new Watch(env.kubeConfig).watch(path, { resourceVersion }, onChange, () => {});
  return () => request.abort();
};

async function measureChanges(env: TestEnv, follow: Follow, namespace: string): Promise<number[]> {
  let onChange!: () => void;
  const stop = await follow(env, namespace, () => onChange());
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

/** The time from a change to its reconcile beside a bare watch, on a real API server. */
export async function compareLatency(env: TestEnv): Promise<void> {
  const pods = Array.from({ length: CHANGES }, (_, index) => ({
    metadata: { namespace: 'default', name: `web-${index}` },
    spec: { containers: [{ name: 'web', image: 'web' }] },
  }));
  await mapConcurrently(pods, (pod) => env.client.create(Pods, pod), { concurrency: 32 });
  const samples = { reconcile: [] as number[], 'bare watch': [] as number[] };
  for (let round = 0; round < 2; round++) {
    samples.reconcile.push(...(await measureChanges(env, reconciler, 'default')));
    samples['bare watch'].push(...(await measureChanges(env, bareWatch, 'default')));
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
}
