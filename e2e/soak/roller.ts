// Rolls a pool again and again, as a process of its own so that it can be killed. The fault run names each run.
import { once } from 'node:events';
import { connect, keyOf, Nodes } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import type { RollerRequest } from './roll.ts';
import { POOL_SELECTOR, withRetries } from './world.ts';

const client = await connect({ path: process.argv[2] ?? '', timeoutMs: 4000 });

async function ask(request: RollerRequest): Promise<string> {
  process.send?.(request);
  return ((await once(process, 'message')) as [string])[0];
}

for (;;) {
  const runId = await ask({ type: 'start' });
  // As `keelson roll -l` does, so a resumed call is given the new nodes too.
  const { items } = await withRetries(() => client.list(Nodes, { labelSelector: POOL_SELECTOR }));
  await drainNodes(
    client,
    items.map((node) => keyOf(node).name),
    {
      runId,
      pool: POOL_SELECTOR,
      maxUnavailable: 1,
      surge: true,
      leaseDurationMs: 3000,
      awaitReboot: true,
      onDrained: (node) => ask({ type: 'hook', node }),
    },
  );
  await ask({ type: 'finished' });
}
