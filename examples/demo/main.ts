import { styleText } from 'node:util';
import { messageOf } from '@keelson/core';
import { drainNode, planDrains } from '@keelson/drain';
import { startTestEnv, type TestEnv } from '@keelson/testenv';
import { formatPlacement, populate, untilReadyPods, watchEndpoints } from './cluster.ts';
import { formatPlan, formatWorkloads, showStep } from './display.ts';

const heading = (text: string): void => console.log(`\n${styleText('bold', text)}`);

const stop = new AbortController();
const { signal } = stop;
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stop.abort());

let env: TestEnv | undefined;
try {
  console.log('Starting etcd, the API server, the controllers and the scheduler, with simulated kubelets...');
  env = await startTestEnv({ controllerManager: true, scheduler: true, signal });
  const { client } = env;
  const nodes = await populate(env, signal);

  heading('1. Where the pods are');
  console.log(await formatPlacement(client, signal));

  heading('2. What would happen if worker-1 were retired?');
  console.log(formatPlan(await planDrains(client, ['worker-1'], { keepCordoned: true, signal })));

  heading('3. Add a node that db fits on, and plan again');
  await nodes.addNode({ name: 'worker-4', allocatable: { memory: '32Gi' } }, { signal });
  await untilReadyPods(client, 9, signal);
  console.log(formatWorkloads(await planDrains(client, ['worker-1'], { keepCordoned: true, signal })));

  heading('4. Drain it, with no options');
  const fewestEndpoints = watchEndpoints(client, 'checkout', signal);
  await drainNode(client, 'worker-1', { signal, onProgress: showStep });
  await untilReadyPods(client, 9, signal);

  heading('5. Where the pods are now');
  console.log(await formatPlacement(client, signal));
  console.log(`\nFewest ready endpoints of the single-replica service checkout: ${fewestEndpoints()}`);
} catch (error) {
  console.error(signal.aborted ? '\nInterrupted; cleaning up.' : messageOf(error));
  process.exitCode = signal.aborted ? 130 : 1;
} finally {
  stop.abort();
  await env?.stop();
}
