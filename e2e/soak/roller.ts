// Rolls a pool again and again, as a process of its own so that it can be killed. The fault run names each run.
import { once } from 'node:events';
import { createClient } from '@keelson/core';
import { drainNodes } from '@keelson/drain';
import { KubeConfig } from '@kubernetes/client-node';
import type { RollerRequest } from './roll.ts';

const [kubeconfigPath = '', ...nodes] = process.argv.slice(2);
const kubeConfig = new KubeConfig();
kubeConfig.loadFromFile(kubeconfigPath);
const client = createClient(kubeConfig, { timeoutMs: 4000 });

async function ask(request: RollerRequest): Promise<string> {
  process.send?.(request);
  return ((await once(process, 'message')) as [string])[0];
}

for (;;) {
  const runId = await ask({ type: 'start' });
  await drainNodes(client, nodes, {
    runId,
    maxUnavailable: 1,
    surge: true,
    leaseDurationMs: 3000,
    awaitReboot: true,
    onDrained: (node) => ask({ type: 'reboot', node }),
  });
  await ask({ type: 'finished' });
}
