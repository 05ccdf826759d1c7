// To run some rows only: node --expose-gc bench/suites/drain.ts small budget
import { drainNode } from '@keelson/drain';
import { simulateNodes, startTestEnv, type TestEnv } from '@keelson/testenv';
import {
  checkEmpty,
  createDeployments,
  createFullNode,
  createGuardedNode,
  fillNode,
} from '../drain/fixtures.ts';
import type { Floor } from '../drain/floor.ts';
import { timeFloor, timeKeelson, timeKubectl, timeStock } from '../drain/peers.ts';
import { compare, type Contender, heapMb } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

type SetUp = () => Promise<{ node: string; namespace: string }>;
type Contenders = Record<'keelson' | 'floor' | 'stock' | 'kubectl', Contender>;

const GRACE_SECONDS = 30;

function contenders(
  env: TestEnv,
  setUp: SetUp,
  floor: (bare: Floor, node: string, namespace: string) => Promise<void> = (bare, node) => bare.drain(node),
): Contenders {
  const on =
    (timed: (node: string, namespace: string) => Promise<number>): Contender =>
    async () => {
      const { node, namespace } = await setUp();
      const milliseconds = await timed(node, namespace);
      await checkEmpty(env.client, node);
      return milliseconds;
    };
  return {
    keelson: on((node) => timeKeelson(env, (client) => drainNode(client, node))),
    floor: on((node, namespace) => timeFloor(env, (bare) => floor(bare, node, namespace))),
    stock: on((node) => timeStock(env, node)),
    kubectl: on((node) => timeKubectl(env, node)),
  };
}

async function withoutGrace(env: TestEnv, pods: number, rounds: number, target: number): Promise<void> {
  const setUp: SetUp = async () => ({ node: await createFullNode(env.client, pods), namespace: 'default' });
  const { kubectl, ...others } = contenders(env, setUp);
  const isSmall = pods <= 110;
  const figures = await compare(others, { rounds, warmUp: isSmall ? 2 : 0 });
  report({
    workload: `${pods} pods, no grace period`,
    unit: 'ms',
    // kubectl limits itself to 5 requests a second, so it runs once, and not on the large node.
    figures: { ...figures, ...(isSmall && { kubectl: await kubectl() }) },
    ratio: { of: 'keelson', to: 'floor', target },
  });
}

async function withDeployments(env: TestEnv): Promise<void> {
  const addNode = await createDeployments(env.client);
  const setUp: SetUp = async () => ({ node: await addNode(), namespace: '' });
  const { keelson, floor } = contenders(env, setUp, (bare, node) => bare.drainAfterReading(node));
  report({
    workload: '110 pods of 55 Deployments',
    unit: 'ms',
    figures: await compare({ keelson, floor }, { rounds: 15, warmUp: 2 }),
    ratio: { of: 'keelson', to: 'floor', target: 1.2 },
  });
}

/** Every pod uses all of the default grace period. The wait dominates, so one round is enough. */
async function withGrace(env: TestEnv): Promise<void> {
  const nodes = await simulateNodes(env.client, { terminateAfterMs: GRACE_SECONDS * 1000 });
  let count = 0;
  const setUp: SetUp = async () => {
    const node = `graceful-${count++}`;
    await nodes.addNode(node);
    await fillNode(env.client, node, { pods: 110, terminationGracePeriodSeconds: GRACE_SECONDS });
    return { node, namespace: 'default' };
  };
  report({
    workload: `110 pods that take ${GRACE_SECONDS} s to stop`,
    unit: 'ms',
    figures: await compare(contenders(env, setUp), { rounds: 1, warmUp: 0 }),
    ratio: { of: 'keelson', to: 'floor', target: 1.2 },
  });
  await nodes.stop();
}

async function withBudget(env: TestEnv): Promise<void> {
  const nodes = await simulateNodes(env.client, { readyAfterMs: 200 });
  const setUp: SetUp = () => createGuardedNode(env.client, nodes);
  const { kubectl, ...others } = contenders(env, setUp, (bare, node, namespace) =>
    bare.drainWithinBudget(node, namespace),
  );
  report({
    workload: '10 replicas, maxUnavailable 1',
    unit: 'ms',
    figures: { ...(await compare(others)), kubectl: await kubectl() },
    ratio: { of: 'keelson', to: 'floor', target: 1.2 },
  });
  await nodes.stop();
}

/** The most live heap that a drain adds, sampled at the start and at every quarter of its events. */
async function heapPerPodKb(env: TestEnv, pods: number): Promise<number> {
  const node = await createFullNode(env.client, pods);
  const before = heapMb();
  let [peak, events] = [before, 0];
  const onProgress = (): void => {
    if (events++ % Math.floor(pods / 4) === 0) peak = Math.max(peak, heapMb());
  };
  await timeKeelson(env, (client) => drainNode(client, node, { onProgress }));
  return ((peak - before) * 1024) / pods;
}

async function heap(env: TestEnv): Promise<void> {
  report({
    workload: 'heap per pod',
    unit: 'kB',
    figures: await compare(
      { '110 pods': () => heapPerPodKb(env, 110), '1100 pods': () => heapPerPodKb(env, 1100) },
      { rounds: 3 },
    ),
    ratio: { of: '1100 pods', to: '110 pods', target: 1 },
  });
}

const ROWS: Record<string, (env: TestEnv) => Promise<void>> = {
  small: (env) => withoutGrace(env, 110, 31, 1.2),
  large: (env) => withoutGrace(env, 1100, 5, 1.3),
  deployments: withDeployments,
  grace: withGrace,
  budget: withBudget,
  heap,
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS)) {
  const row = ROWS[name];
  if (!row) throw new Error(`There is no row "${name}". Choose from: ${Object.keys(ROWS).join(', ')}.`);
  const env = await startTestEnv(name === 'budget' ? { controllerManager: true, scheduler: true } : {});
  await row(env).finally(() => env.stop());
}
