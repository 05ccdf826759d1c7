import { drainNode } from '@keelson/drain';
import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { checkEmpty, createFullNode, createGuardedNode } from '../drain/fixtures.ts';
import { timeFloor, timeKeelson, timeKubectl, timeStock } from '../drain/peers.ts';
import { compare, type Contender, heapMb } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

type Timed = (node: string, namespace: string) => Promise<number>;

let env = await startTestEnv();
const keelson: Timed = (node) => timeKeelson(env, (client) => drainNode(client, node));
const stock: Timed = (node) => timeStock(env, node);
const kubectl: Timed = (node) => timeKubectl(env, node);

function on(setUp: () => Promise<{ node: string; namespace: string }>): (timed: Timed) => Contender {
  return (timed) => async () => {
    const { node, namespace } = await setUp();
    const milliseconds = await timed(node, namespace);
    await checkEmpty(env.client, node);
    return milliseconds;
  };
}

for (const [pods, rounds, target] of [
  [110, 31, 1.2],
  [1100, 5, 1.3],
] as const) {
  const full = on(async () => ({ node: await createFullNode(env.client, pods), namespace: 'default' }));
  const floor: Timed = (node) => timeFloor(env, (bare) => bare.drain(node));
  const figures = await compare(
    { keelson: full(keelson), floor: full(floor), stock: full(stock) },
    { rounds, warmUp: pods === 110 ? 2 : 0 },
  );
  // kubectl limits itself to 5 requests a second, so it runs once, and not on the large node.
  const slowPeer = pods === 110 ? { kubectl: await full(kubectl)() } : {};
  report({
    workload: `${pods} pods, gone at once`,
    unit: 'ms',
    figures: { ...figures, ...slowPeer },
    ratio: { of: 'keelson', to: 'floor', target },
  });
}

/** The most live heap that a drain adds, sampled at the start and at every quarter of its events. */
async function heapPerPodKb(pods: number): Promise<number> {
  const node = await createFullNode(env.client, pods);
  const before = heapMb();
  let [peak, events] = [before, 0];
  const onProgress = (): void => {
    if (events++ % Math.floor(pods / 4) === 0) peak = Math.max(peak, heapMb());
  };
  await timeKeelson(env, (client) => drainNode(client, node, { onProgress }));
  return ((peak - before) * 1024) / pods;
}
// The first round is not counted: it would be credited with what the peers left behind.
const heap = await compare(
  { '110 pods': () => heapPerPodKb(110), '1100 pods': () => heapPerPodKb(1100) },
  { rounds: 3 },
);
report({
  workload: 'heap per pod',
  unit: 'kB',
  figures: heap,
  ratio: { of: '1100 pods', to: '110 pods', target: 1 },
});
await env.stop();

env = await startTestEnv({ controllerManager: true, scheduler: true });
const nodes = await simulateNodes(env.client, { readyAfterMs: 200 });
const guarded = on(() => createGuardedNode(env.client, nodes));
const floor: Timed = (node, namespace) => timeFloor(env, (bare) => bare.drainWithinBudget(node, namespace));
const figures = await compare({ keelson: guarded(keelson), floor: guarded(floor), stock: guarded(stock) });
report({
  workload: '10 replicas, maxUnavailable 1',
  unit: 'ms',
  figures: { ...figures, kubectl: await guarded(kubectl)() },
  ratio: { of: 'keelson', to: 'floor', target: 1.2 },
});
await nodes.stop();
await env.stop();
