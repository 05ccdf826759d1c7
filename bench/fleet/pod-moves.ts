import { keyOf, type KubeClient, Nodes, Pods } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import type { SimulatedNodes, TestEnv } from '@keelson/testenv';
import { checkEmpty } from '../drain/fixtures.ts';
import { timeKubectl } from '../drain/peers.ts';
import type { Result } from '../harness/report.ts';
import { Pool } from './pool.ts';

type Roll = (nodes: string[], pool: Pool) => Promise<unknown>;

const [NODES, DEPLOYMENTS, REPLICAS] = [20, 20, 8];

/** Both rolls take one node at a time, and wait for every replica before the next. */
export async function countMoves(env: TestEnv, simulation: SimulatedNodes): Promise<Result> {
  const { client } = env;
  const keelson: Roll = (nodes) =>
    drainNodes(client, nodes, {
      maxUnavailable: 1,
      runId: 'bench',
      awaitReboot: false,
      onDrained: (node) => checkEmpty(client, node),
    });
  const kubectl: Roll = async (nodes, pool) => {
    for (const name of nodes) {
      await timeKubectl(env, name);
      await checkEmpty(client, name);
      await client.patch(Nodes, { name }, { type: 'merge', body: { spec: { unschedulable: null } } });
      await pool.untilReady();
    }
  };
  const figures: Record<string, number> = {};
  for (const [name, roll] of Object.entries({ keelson, kubectl })) {
    const pool = await Pool.create(client, simulation, name);
    const nodes = await pool.addNodes('node', NODES);
    for (let index = 0; index < DEPLOYMENTS; index++)
      await pool.addDeployment(`app-${index}`, REPLICAS, { resources: { requests: { cpu: '250m' } } });
    await pool.untilReady();
    figures[name] = await countDeletions(client, pool, () => roll(nodes, pool));
  }
  return {
    workload: `a roll of ${NODES} half-full nodes`,
    unit: 'moves',
    figures: { ...figures, 'one a pod': DEPLOYMENTS * REPLICAS },
    ratio: { of: 'keelson', to: 'one a pod', target: 1.3 },
  };
}

/** Counts from a watch, so that neither contender is taken at its word. */
async function countDeletions(client: KubeClient, pool: Pool, work: () => Promise<unknown>): Promise<number> {
  const { namespace } = pool;
  const { resourceVersion } = await client.list(Pods, { namespace });
  const count = async (): Promise<number> => {
    let deletions = 0;
    for await (const event of client.watch(Pods, { namespace, resourceVersion })) {
      if (event.type === 'DELETED') deletions++;
      if (event.type === 'MODIFIED' && event.object.metadata?.annotations?.['last']) return deletions;
    }
    throw new Error('The watch of pods ended early.');
  };
  const workAndMark = async (): Promise<void> => {
    await work();
    const [pod = {}] = await pool.untilReady();
    await client.patch(Pods, keyOf(pod), {
      type: 'merge',
      body: { metadata: { annotations: { last: 'true' } } },
    });
  };
  const [deletions] = await Promise.all([count(), workAndMark()]);
  return deletions;
}
