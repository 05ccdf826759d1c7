import { mapConcurrently, Nodes } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import { startTestEnv } from '@keelson/testenv';
import { checkEmpty, createFullNode } from '../drain/fixtures.ts';
import { timeFloor, timeKeelson } from '../drain/peers.ts';
import { compare } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

const env = await startTestEnv();
const tenAtATime = { concurrency: 10 };

async function onFleet(timed: (nodes: string[]) => Promise<number>): Promise<number> {
  const nodes = await mapConcurrently(
    Array.from({ length: 100 }),
    () => createFullNode(env.client, 30),
    tenAtATime,
  );
  const milliseconds = await timed(nodes);
  for (const name of nodes) {
    await checkEmpty(env.client, name);
    await env.client.delete(Nodes, { name });
  }
  return milliseconds;
}

const figures = await compare(
  {
    keelson: () =>
      onFleet((nodes) =>
        timeKeelson(env, (client) => drainNodes(client, nodes, { maxUnavailable: 10, keepCordoned: true })),
      ),
    floor: () =>
      onFleet((nodes) =>
        timeFloor(env, (floor) => mapConcurrently(nodes, (node) => floor.drain(node), tenAtATime)),
      ),
  },
  { rounds: 3, warmUp: 0 },
);
report({
  workload: '100 nodes of 30 pods, 10 at a time',
  unit: 'ms',
  figures,
  ratio: { of: 'keelson', to: 'floor', target: 1.5 },
});
await env.stop();
