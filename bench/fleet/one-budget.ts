import { PodDisruptionBudgets, sleep } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import type { SimulatedNodes, TestEnv } from '@keelson/testenv';
import { checkEmpty } from '../drain/fixtures.ts';
import type { Result } from '../harness/report.ts';
import { Pool } from './pool.ts';

const NODES = 100;

/** All nodes drain at once, and their pods share a budget that lets one go at a time. */
export async function countEvictions({ client }: TestEnv, simulation: SimulatedNodes): Promise<Result> {
  const pool = await Pool.create(client, simulation, 'budget');
  const nodes = await pool.addNodes('old', NODES);
  // The host port puts one pod on each node.
  await pool.addDeployment('web', NODES, { ports: [{ containerPort: 80, hostPort: 80 }] });
  await pool.untilReady();
  const metadata = { namespace: pool.namespace, name: 'web' };
  const spec = { maxUnavailable: 1, selector: { matchLabels: { app: 'web' } } };
  await client.create(PodDisruptionBudgets, { metadata, spec });
  while ((await client.get(PodDisruptionBudgets, metadata)).status?.currentHealthy !== NODES) await sleep(50);
  await pool.addNodes('new', NODES);

  // A drain turns off the client's retries for evictions, so each call is one request.
  let sent = 0;
  const evict: typeof client.evict = (...call) => {
    sent++;
    return client.evict(...call);
  };
  await drainNodes({ ...client, evict }, nodes, { maxUnavailable: NODES, keepCordoned: true });
  for (const node of nodes) await checkEmpty(client, node);
  return {
    workload: `${NODES} nodes at once under one budget`,
    unit: 'evictions',
    figures: { keelson: sent, 'one a pod': NODES },
    ratio: { of: 'keelson', to: 'one a pod', target: 1.5 },
  };
}
