import { mapConcurrently, Nodes } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import type { TestEnv } from '@keelson/testenv';
import { checkEmpty, createFullNode } from '../drain/fixtures.ts';
import { timeFloor, timeKeelson } from '../drain/peers.ts';
import { compare } from '../harness/measure.ts';
import type { Result } from '../harness/report.ts';

const tenAtATime = { concurrency: 10 };

export async function timeAgainstFloor(env: TestEnv): Promise<Result> {
  const keelson = (nodes: string[]): Promise<number> =>
    timeKeelson(env, (client) => drainNodes(client, nodes, { maxUnavailable: 10, keepCordoned: true }));
  const floor = (nodes: string[]): Promise<number> =>
    timeFloor(env, (bare) => mapConcurrently(nodes, (node) => bare.drain(node), tenAtATime));
  return {
    workload: '100 nodes of 30 pods, 10 at a time',
    unit: 'ms',
    figures: await compare(
      { keelson: () => onNewFleet(env, keelson), floor: () => onNewFleet(env, floor) },
      { rounds: 7 },
    ),
    ratio: { of: 'keelson', to: 'floor', target: 1.15 },
  };
}

async function onNewFleet({ client }: TestEnv, timed: (nodes: string[]) => Promise<number>): Promise<number> {
  const nodes = await mapConcurrently(
    Array.from({ length: 100 }),
    () => createFullNode(client, 30),
    tenAtATime,
  );
  const milliseconds = await timed(nodes);
  for (const name of nodes) {
    await checkEmpty(client, name);
    await client.delete(Nodes, { name });
  }
  return milliseconds;
}
