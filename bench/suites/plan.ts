// planDrains for a tenth of a cluster's nodes, beside only listing and parsing its nodes and pods.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { planDrains, type PlanDrainsOptions } from '@keelson/drain';
import { peakHeapMb, reportGrowth } from '../harness/growth.ts';
import { compare, elapsedMs, heapMb } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { type StandIn, withCluster } from '../plan/cluster.ts';

async function listAndParse(url: string): Promise<unknown[]> {
  const items: unknown[] = [];
  for (let token: string | undefined = '0'; token;) {
    const [response] = (await once(get(`${url}?limit=500&continue=${token}`), 'response')) as [
      IncomingMessage,
    ];
    const page = JSON.parse((await buffer(response)).toString()) as {
      metadata: { continue?: string };
      items: unknown[];
    };
    items.push(...page.items);
    token = page.metadata.continue;
  }
  return items;
}

async function measure({ server, client, names }: StandIn) {
  const plan = async (options: PlanDrainsOptions): Promise<void> => {
    const { nodes } = await planDrains(client, names, options);
    const placed = nodes.flatMap(({ pods }) => pods).filter(({ placement }) => placement?.result === 'fits');
    if (placed.length !== names.length * 30) throw new Error(`Only ${placed.length} pods fit.`);
  };
  const timed = (work: () => Promise<unknown>) => () => (heapMb(), elapsedMs(work));
  const ms = await compare(
    {
      retire: timed(() => plan({ keepCordoned: true })),
      roll: timed(() => plan({ maxUnavailable: 1 })),
      floor: timed(() =>
        Promise.all(['nodes', 'pods'].map((plural) => listAndParse(`${server}/api/v1/${plural}`))),
      ),
    },
    { rounds: 5 },
  );
  const mb = await peakHeapMb(() => plan({ keepCordoned: true }));
  return { ms, mb };
}

const tenth = await withCluster('ordinary', 100, measure);
const full = await withCluster('ordinary', 1000, measure);
for (const mode of ['retire', 'roll'] as const) {
  report({
    workload: `Plan to ${mode} 100 of 1,000 nodes with 30,000 pods`,
    unit: 'ms',
    figures: { keelson: full.ms[mode], floor: full.ms.floor },
    ratio: { of: 'keelson', to: 'floor', target: 2 },
  });
  reportGrowth('The same, beside a tenth of the size', 'ms', tenth.ms[mode], full.ms[mode]);
}
reportGrowth('Peak live heap, beside a tenth of the size', 'MB', tenth.mb, full.mb);
