import { deepStrictEqual } from 'node:assert';
import { createHash } from 'node:crypto';
import { createSameNodeRanker, POD_DELETION_COST, sortActivePods } from '@keelson/cloneset-utils';
import { fromWire, Pods } from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import { compare, elapsedMs } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { keyedSort } from '../ranking/keyed-sort.ts';

const PODS_PER_NODE = 25;

/** A pod as a client returns it. Most are healthy, so comparisons run deep; no two are created at once. */
function makePod(index: number, count: number): V1Pod {
  const dice = createHash('sha256').update(`${index}`).digest();
  const roll = (die: number, sides: number): number => dice.readUInt32BE(die * 4) % sides;
  const createdAt = Date.UTC(2025, 0, 1) + ((index * 7919) % count) * 1000;
  const isAssigned = roll(0, 50) > 0;
  const isRunning = isAssigned && roll(1, 20) > 0;
  const ready = {
    type: 'Ready',
    status: isRunning && roll(2, 10) > 0 ? 'True' : 'False',
    lastTransitionTime: new Date(createdAt + roll(3, 60) * 1000),
  };
  const pod = {
    metadata: {
      name: `web-${index}`,
      uid: dice.toString('hex', 0, 18),
      creationTimestamp: new Date(createdAt),
      annotations: roll(4, 10) === 0 ? { [POD_DELETION_COST]: `${roll(5, 7) - 3}` } : {},
    },
    spec: isAssigned ? { nodeName: `node-${roll(6, count / PODS_PER_NODE)}` } : {},
    status: {
      phase: isRunning ? 'Running' : 'Pending',
      conditions: [{ type: 'PodScheduled', status: 'True' }, { type: 'Initialized', status: 'True' }, ready],
      containerStatuses: [{ restartCount: roll(7, 3) }],
    },
  };
  return fromWire(Pods, JSON.parse(JSON.stringify(pod)));
}

function rankAndSort(pods: V1Pod[]): V1Pod[] {
  return sortActivePods({ pods, ranker: createSameNodeRanker(pods) });
}

for (const count of [5000, 50_000]) {
  const pods = Array.from({ length: count }, (_, index) => makePod(index, count));
  deepStrictEqual(rankAndSort(pods), keyedSort(pods));
  const figures = await compare(
    {
      keelson: () => elapsedMs(() => rankAndSort(pods)),
      'keyed sort': () => elapsedMs(() => keyedSort(pods)),
    },
    { rounds: 21, warmUp: 5 },
  );
  report({
    workload: `Same-node ranking and sort of ${count} pods`,
    unit: 'ms',
    figures,
    ratio: { of: 'keelson', to: 'keyed sort', target: 1.5 },
  });
}
