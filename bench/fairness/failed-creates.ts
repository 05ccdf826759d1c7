import { Pods, sleep } from '@keelson/core';
import { InformerCache } from '@keelson/runtime';
import { heapMb } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { realisticPod } from '../support/realistic-pods.ts';
import { StandIn } from './stand-in.ts';

const COUNT = 5000;
const WORKERS = 10;
const FAILURES = 60;
const namespace = 'default';

const WEBHOOK_DOWN =
  'Internal error occurred: failed calling webhook "policy.example.com": connection refused';
const TIMED_OUT = 'etcdserver: request timed out';

/** Each worker lists an owner's pods and fails to create one more, as a reconciler of replicas does. */
async function measure(cause: string, failure: string, hasLabels: boolean): Promise<void> {
  const server = new StandIn(COUNT, (index) => {
    const pod = realisticPod(index, 10);
    return {
      ...pod,
      metadata: { ...pod.metadata, namespace, name: `${pod.metadata?.generateName}${index}` },
    };
  });
  const { client } = server;
  const before = heapMb();
  const cache = new InformerCache(client);
  const stop = new AbortController();
  const running = cache.run(stop);
  await cache.informerFor(Pods).synced();
  await sleep(200);
  const synced = heapMb() - before;
  let peak = synced;
  // After each create, and after every tenth page of a list.
  let pages = 0;
  client.observe?.(({ method }) => {
    if (method === 'POST' || ++pages % 10 === 0) peak = Math.max(peak, heapMb() - before);
  });
  server.listed = 0;
  server.failure = failure;

  let failures = 0;
  const work = async (): Promise<void> => {
    while (failures < FAILURES) {
      const { labels = {}, ownerReferences = [] } = realisticPod(10 * failures++, 10).metadata ?? {};
      const metadata = { namespace, generateName: 'new-', ownerReferences, labels: hasLabels ? labels : {} };
      await client.create(Pods, { metadata }).catch(() => {});
      const { items } = await cache.list(Pods, { namespace, ownerUid: ownerReferences[0]?.uid });
      if (items.length !== 10) throw new Error(`An owner has ${items.length} pods, not 10.`);
    }
  };
  await Promise.all(Array.from({ length: WORKERS }, work));
  stop.abort();
  await running;

  const workload = `${FAILURES} creates beside 5,000 cached pods, ${cause}`;
  report({
    workload: `${workload}: live heap`,
    unit: 'MB',
    figures: { peak, synced },
    ratio: { of: 'peak', to: 'synced', target: 1.5 },
  });
  report({
    workload: `${workload}: listed`,
    unit: 'objects',
    figures: { keelson: server.listed, cached: COUNT },
    ratio: { of: 'keelson', to: 'cached', target: 1 },
  });
}

export async function compareFailedCreates(): Promise<void> {
  await measure('a webhook is down', WEBHOOK_DOWN, false);
  await measure('storage times out', TIMED_OUT, true);
  await measure('storage times out, and the pods have no labels', TIMED_OUT, false);
}
