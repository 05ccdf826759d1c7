import { strictEqual } from 'node:assert';
import { createClient, Deployments, HorizontalPodAutoscalers, keyOf, type Resource } from '@keelson/core';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers } from '@keelson/hvpa';
import { Manager } from '@keelson/runtime';
import { startTestEnv } from '@keelson/testenv';
import { compare, elapsedMs, percentile } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { timeBareWrites } from '../hvpa/bare-writes.ts';
import { CONCURRENCY, createFleet, type Fleet } from '../hvpa/fleet.ts';

const [FEW, MANY] = [200, 2000];
const crds = ['packages/hvpa/crds', 'examples/hvpa-operator/test-cluster/vpa-crd.yaml'];
const env = await startTestEnv({ crds: crds.map((path) => new URL(`../../${path}`, import.meta.url)) });
const convergedMs = new Map<number, { pass: number; 'its one GET': number }>();

/** From a cold manager until its cache shows a status on every Hvpa, which is the last of the three writes. */
async function timeReconciler({ namespace, hvpas }: Fleet): Promise<number> {
  const client = createClient(env.kubeConfig);
  const manager = new Manager({ client, namespace });
  const reconciler = new HvpaReconciler({ client, concurrency: CONCURRENCY });
  await reconciler.setupWithManager(manager);
  const waiting = new Set(hvpas.map((hvpa) => keyOf(hvpa).name));
  const converged = new Promise<void>((resolve) => {
    manager.informerFor(Hvpas).subscribe({
      onUpdate: (_, hvpa) => waiting.delete(keyOf(hvpa).name) && waiting.size === 0 && resolve(),
    });
  });
  const stop = new AbortController();
  let running!: Promise<void>;
  const time = await elapsedMs(() => Promise.race([converged, (running = manager.run(stop))]));

  for (const resource of [HorizontalPodAutoscalers, VerticalPodAutoscalers] as Resource[]) {
    strictEqual((await client.list(resource, { namespace })).items.length, hvpas.length);
  }
  // A pass reads its target, and the server's speed drifts, so that read is timed alone in between.
  const [passes, reads]: [number[], number[]] = [[], []];
  for (let index = 0; index < 1000; index++) {
    const key = { namespace, name: `app-${index % hvpas.length}` };
    passes.push(await elapsedMs(() => reconciler.reconcile(key)));
    reads.push(await elapsedMs(() => client.get(Deployments, key)));
  }
  convergedMs.set(hvpas.length, { pass: percentile(passes, 50), 'its one GET': percentile(reads, 50) });
  stop.abort();
  await running;
  client.close();
  return time;
}

async function measure(count: number, options: { rounds: number; warmUp: number }): Promise<number> {
  const figures = await compare(
    {
      keelson: async () => timeReconciler(await createFleet(env.client, count)),
      floor: async () => timeBareWrites(env, await createFleet(env.client, count)),
    },
    options,
  );
  const ratio = { of: 'keelson', to: 'floor', target: 2 };
  report({ workload: `give ${count} Hvpas their children and status`, unit: 'ms', figures, ratio });
  return figures.keelson;
}

try {
  const few = await measure(FEW, { rounds: 3, warmUp: 1 });
  const many = await measure(MANY, { rounds: 1, warmUp: 0 });
  const ratio = { of: `among ${MANY}`, to: `among ${FEW}`, target: 1.25 };
  const both = (few = NaN, many = NaN): Record<string, number> => ({ [ratio.to]: few, [ratio.of]: many });
  report({ workload: 'the same, per Hvpa', unit: 'ms', figures: both(few / FEW, many / MANY), ratio });
  for (const [count, figures] of convergedMs) {
    report({
      workload: `a converged Hvpa among ${count}`,
      unit: 'ms',
      figures,
      ratio: { of: 'pass', to: 'its one GET' },
    });
  }
} finally {
  await env.stop();
}
