import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { percentile } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import type { PodServer } from './pod-server.ts';

type Figures = Record<string, number>;

const PEER = 'makeInformer';

async function run(
  server: PodServer,
  role: string,
  count: number,
  replicas: number,
  ...flags: string[]
): Promise<Figures> {
  const program = join(import.meta.dirname, 'contender.ts');
  const args = ['--expose-gc', ...flags, program, role, await server.cluster(count, replicas), String(count)];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout) as Figures;
}

/** 10,000 pods in our informer and in client-node's. */
export async function compareWithClientNode(server: PodServer): Promise<void> {
  for (const replicas of [10, 1]) {
    const rounds = { keelson: [] as Figures[], [PEER]: [] as Figures[] };
    for (let round = 0; round < (replicas === 10 ? 3 : 1); round++) {
      for (const [name, samples] of Object.entries(rounds)) {
        samples.push(await run(server, round === 0 ? `${name}+update` : name, 10_000, replicas));
      }
    }
    const row = (
      workload: string,
      unit: 'ms' | 'MB',
      figure: string,
      target?: number,
      used = Infinity,
    ): void => {
      const median = (samples: Figures[]): number =>
        percentile(
          samples.slice(0, used).map((sample) => sample[figure] ?? NaN),
          50,
        );
      report({
        workload: `10,000 pods, ${replicas} to a workload: ${workload}`,
        unit,
        figures: { keelson: median(rounds.keelson), [PEER]: median(rounds[PEER]) },
        ratio: { of: 'keelson', to: PEER, ...(target && replicas === 10 && { target }) },
      });
    };
    row('heap', 'MB', 'heapMb', 0.2);
    row('heap after each was updated', 'MB', 'updatedHeapMb', 0.2, 1);
    if (replicas === 10) {
      const { heapMb = NaN } = await run(server, 'keelson+managedFields', 10_000, replicas);
      report({
        workload: `10,000 pods, ${replicas} to a workload: heap with managedFields kept`,
        unit: 'MB',
        figures: { keelson: heapMb, [PEER]: rounds[PEER][0]?.['heapMb'] ?? NaN },
        ratio: { of: 'keelson', to: PEER },
      });
    }
    row('peak RSS while loading', 'MB', 'rssMb');
    row('CPU to load', 'ms', 'cpuMs', 0.8);
  }
}

/** A leader over 150,000 pods beside one over 15,000. */
export async function compareSizes(server: PodServer): Promise<void> {
  const small = await run(server, 'leader', 15_000, 10);
  const large = await run(server, 'leader', 150_000, 10);
  const row = (
    workload: string,
    unit: 'ms' | 'MB',
    figure: string,
    [few, many]: [number, number],
    target?: number,
  ): void =>
    report({
      workload,
      unit,
      figures: { 'of 15,000': (small[figure] ?? NaN) * few, 'of 150,000': (large[figure] ?? NaN) * many },
      ratio: { of: 'of 150,000', to: 'of 15,000', ...(target && { target }) },
    });
  row('CPU to load and reconcile 1,000 pods', 'ms', 'cpuMs', [1 / 15, 1 / 150], 1.25);
  row('Heap for 1,000 pods', 'MB', 'heapMb', [1 / 15, 1 / 150], 1.25);
  row('Peak RSS', 'MB', 'rssMb', [1, 1]);
  row("100 lists of one node's 30 pods", 'ms', 'byNodeMs', [100, 100], 2);
  row('100 lists of 10 pods by a label', 'ms', 'byLabelMs', [100, 100], 2);
  // Node does not report the collector's incremental steps, so they would count as our own work.
  const { ownTurnMs = NaN } = await run(server, 'leader', 150_000, 10, '--no-incremental-marking');
  report({
    workload: 'Longest turn of the event loop with 150,000 pods',
    unit: 'ms',
    figures: { 'in all': large['turnMs'] ?? NaN, 'our own work': ownTurnMs, limit: 100 },
    ratio: { of: 'our own work', to: 'limit', target: 1 },
  });
  for (const [count, { heapMb = NaN, relistHeapMb = NaN }] of [
    ['15,000', small],
    ['150,000', large],
  ] as const) {
    report({
      workload: `Live heap in a relist of ${count} unchanged pods`,
      unit: 'MB',
      figures: { peak: relistHeapMb, before: heapMb },
      ratio: { of: 'peak', to: 'before', target: 1.2 },
    });
  }
}
