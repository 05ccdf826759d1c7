import { styleText } from 'node:util';
import { messageOf } from '@keelson/core';
import { drainNode, type MachineDrainRule, planDrain } from '@keelson/drain';
import { startTestEnv, type TestEnv } from '@keelson/testenv';
import { showProgress } from '../drain-cli/src/progress.ts';
import { formatPlan } from '../drain-cli/src/wording.ts';
import { formatPlacement, populate, watchEndpoints } from './cluster.ts';

const rules: MachineDrainRule[] = [
  { spec: { drain: { behavior: 'Drain', order: 10 }, pods: [{ selector: { matchLabels: { app: 'db' } } }] } },
];
const heading = (text: string): void => console.log(`\n${styleText('bold', text)}`);

const stop = new AbortController();
const { signal } = stop;
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stop.abort());

let env: TestEnv | undefined;
try {
  console.log('Starting etcd, the API server, the controllers and the scheduler, with simulated kubelets...');
  env = await startTestEnv({ controllerManager: true, scheduler: true, signal });
  const { client } = env;
  await populate(env, signal);

  heading('1. Where the pods are');
  console.log(await formatPlacement(client, signal));

  heading('2. Could worker-1 be drained?');
  process.stdout.write(formatPlan(await planDrain(client, 'worker-1', { rules, signal })));

  heading('3. Drain it with surge: replace first, then evict');
  const fewestEndpoints = watchEndpoints(client, 'checkout', signal);
  await drainNode(client, 'worker-1', {
    rules,
    surge: true,
    waitForReplacements: true,
    timeoutMs: 120_000,
    onProgress: showProgress(process.stdout),
    signal,
  });

  heading('4. Where the pods are now');
  console.log(await formatPlacement(client, signal));
  console.log(`\nFewest ready endpoints of the single-replica service checkout: ${fewestEndpoints()}`);
} catch (error) {
  console.error(signal.aborted ? '\nInterrupted; cleaning up.' : messageOf(error));
  process.exitCode = signal.aborted ? 130 : 1;
} finally {
  stop.abort();
  await env?.stop();
}
