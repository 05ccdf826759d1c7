// planDrains for a tenth of the nodes, on clusters whose shape could make its cost outgrow their size.
import { planDrains } from '@keelson/drain';
import { longestTurnMs, peakHeapMb, reportGrowth } from '../harness/growth.ts';
import { compare, elapsedMs, heapMb } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { type Shape, withCluster } from '../plan/cluster.ts';

const WORKLOADS: [Shape, nodes: number, title: string][] = [
  ['full', 2000, 'A full cluster of 2,000 nodes, in which 10 pods have a lower priority'],
  ['namespaces', 1000, '1,000 nodes, and anti-affinity across 2,000 namespaces'],
  ['budgets', 1000, '1,000 nodes, and 3,000 budgets in one namespace'],
];

function measure(shape: Shape, nodeCount: number) {
  return withCluster(shape, nodeCount, async ({ client, names }) => {
    const plan = async (): Promise<void> => {
      const { nodes } = await planDrains(client, names, { keepCordoned: true });
      const fitting = nodes
        .flatMap(({ pods }) => pods)
        .filter(({ placement }) => placement?.result === 'fits');
      if (fitting.length !== (shape === 'full' ? 0 : names.length * 30))
        throw new Error(`${fitting.length} pods fit.`);
    };
    // This also warms up.
    const mb = await peakHeapMb(plan);
    let turn = 0;
    const timed = async (): Promise<void> => void (turn = Math.max(turn, await longestTurnMs(plan)));
    const { ms } = await compare({ ms: () => (heapMb(), elapsedMs(timed)) }, { rounds: 3, warmUp: 0 });
    return { ms, mb, turn };
  });
}

for (const [shape, nodeCount, title] of WORKLOADS) {
  const tenth = await measure(shape, nodeCount / 10);
  const full = await measure(shape, nodeCount);
  reportGrowth(title, 'ms', tenth.ms, full.ms);
  reportGrowth('Its peak live heap', 'MB', tenth.mb, full.mb);
  report({
    workload: 'Its longest turn of the event loop',
    unit: 'ms',
    figures: { keelson: full.turn, limit: 100 },
    ratio: { of: 'keelson', to: 'limit', target: 1 },
  });
}
