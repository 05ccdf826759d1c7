import { waitFor } from '@keelson/apiclient';
import { ConfigMaps, createClient, type ObjectKey, sleep } from '@keelson/core';
import { startTestEnv } from '@keelson/testenv';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { compare, type Contender, percentile } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

const POLL_MS = 500;
const SETTLE_MS = 100;
const TARGET_MS = 50;
const ROUNDS = 40;

const env = await startTestEnv();
const client = createClient(env.kubeConfig);
const isDone = (configMap: V1ConfigMap | undefined): boolean => configMap?.data?.['done'] === 'yes';

async function bareWatch({ namespace, name }: ObjectKey): Promise<void> {
  for await (const event of client.watch(ConfigMaps, {
    namespace,
    fieldSelector: { 'metadata.name': name },
  })) {
    if (event.type !== 'BOOKMARK' && isDone(event.object)) return;
  }
  throw new Error('The watch ended before the change.');
}

async function poll(key: ObjectKey): Promise<void> {
  while (!isDone(await client.get(ConfigMaps, key))) await sleep(POLL_MS);
}

/** Times from the moment that another client sends the write, so the server's own work counts for all alike. */
function wakeUp(wait: (key: ObjectKey) => Promise<unknown>, samples: number[] = []): Contender {
  return async () => {
    const { metadata } = await env.client.create(ConfigMaps, {
      metadata: { namespace: 'default', generateName: 'waiter-' },
    });
    const key = { namespace: 'default', name: metadata?.name ?? '' };
    const woken = wait(key).then(() => performance.now());
    // The changes fall evenly over the poll's period, and at the same offsets for each contender.
    await sleep(SETTLE_MS + ((samples.length % ROUNDS) / ROUNDS) * POLL_MS);
    const sentAt = performance.now();
    await env.client.patch(ConfigMaps, key, { type: 'merge', body: { data: { done: 'yes' } } });
    const delayMs = (await woken) - sentAt;
    samples.push(delayMs);
    return delayMs;
  };
}

try {
  const samples: number[] = [];
  const figures = await compare(
    {
      waitFor: wakeUp((key) => waitFor(client, ConfigMaps, key, isDone), samples),
      'bare watch': wakeUp(bareWatch),
      '500 ms poll': wakeUp(poll),
    },
    { rounds: ROUNDS },
  );
  const workload = 'From a change to waking';
  report({
    workload: `${workload}, median`,
    unit: 'ms',
    figures,
    ratio: { of: 'waitFor', to: 'bare watch' },
  });
  report({
    workload: `${workload}, median`,
    unit: 'ms',
    figures,
    ratio: { of: 'waitFor', to: '500 ms poll' },
  });
  report({
    workload: `${workload}, slowest of ${ROUNDS}`,
    unit: 'ms',
    figures: { waitFor: percentile(samples.slice(-ROUNDS), 100), limit: TARGET_MS },
    ratio: { of: 'waitFor', to: 'limit', target: 1 },
  });
} finally {
  await env.stop();
}
