// planDrains for a tenth of a cluster's nodes, beside only listing and parsing its nodes and pods.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createClient } from '@keelson/core';
import { planDrains, type PlanDrainsOptions } from '@keelson/drain';
import { KubeConfig } from '@kubernetes/client-node';
import { compare, elapsedMs, heapMb } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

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

/** The most live heap, sampled whenever the work yields. */
async function peakHeapMb(work: () => Promise<unknown>): Promise<number> {
  const before = heapMb();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, heapMb())), 1);
  await work().finally(() => clearInterval(sampler));
  return peak - before;
}

async function measure(nodeCount: number) {
  const standIn = spawn(
    process.execPath,
    [join(import.meta.dirname, '../plan/stand-in.ts'), `${nodeCount}`],
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const server = String((await once(standIn.stdout, 'data'))[0]).trim();
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser({ name: 'stand-in', server, skipTLSVerify: true }, { name: 'bench' });
  const client = createClient(kubeConfig);
  const names = Array.from({ length: nodeCount / 10 }, (_, index) => `node-${index * 10}`);

  const plan = async (options: PlanDrainsOptions): Promise<void> => {
    const { nodes } = await planDrains(client, names, options);
    const placed = nodes.flatMap(({ pods }) => pods).filter(({ placement }) => placement?.result === 'fits');
    if (placed.length !== names.length * 30) throw new Error(`Only ${placed.length} pods fit.`);
  };
  const timed = (work: () => Promise<unknown>) => () => (heapMb(), elapsedMs(work));
  const ms = await compare(
    {
      retire: timed(() => plan({ keepCordoned: true })),
      roll: timed(() => plan({ maxUnavailable: 1, settle: true })),
      floor: timed(() =>
        Promise.all(['nodes', 'pods'].map((plural) => listAndParse(`${server}/api/v1/${plural}`))),
      ),
    },
    { rounds: 5 },
  );
  const mb = await peakHeapMb(() => plan({ keepCordoned: true }));
  client.close();
  standIn.stdin.end();
  return { ms, mb };
}

const tenth = await measure(100);
const full = await measure(1000);
for (const mode of ['retire', 'roll'] as const) {
  report({
    workload: `Plan to ${mode} 100 of 1,000 nodes with 30,000 pods`,
    unit: 'ms',
    figures: { keelson: full.ms[mode], floor: full.ms.floor },
    ratio: { of: 'keelson', to: 'floor', target: 2 },
  });
  report({
    workload: 'The same, beside a tenth of the size',
    unit: 'ms',
    figures: { full: full.ms[mode], tenth: tenth.ms[mode] },
    ratio: { of: 'full', to: 'tenth', target: 12 },
  });
}
report({
  workload: 'Peak live heap, beside a tenth of the size',
  unit: 'MB',
  figures: { full: full.mb, tenth: tenth.mb },
  ratio: { of: 'full', to: 'tenth', target: 12 },
});
