// `./dev example <name> [flags]`: runs an example operator, on a fresh test cluster unless --kubeconfig is given.
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { simulateNodes, startTestEnv } from '@keelson/testenv';

const examples = new URL('..', import.meta.url);
const names = readdirSync(examples).filter((name) => existsSync(new URL(`${name}/manifests`, examples)));
// The rest of the command line is the operator's.
const [name = ''] = process.argv.splice(2, 1);
if (!names.includes(name)) {
  console.error(`Usage: ./dev example <${names.join(' | ')}> [flags]`);
  process.exit(2);
}
const runExample = (): Promise<unknown> => import(new URL(`${name}/src/main.ts`, examples).href);

if (process.argv.some((flag) => /^--kubeconfig(=|$)/.test(flag))) {
  await runExample();
} else {
  console.error('Starting a test cluster...');
  const env = await startTestEnv({ controllerManager: true, scheduler: true });
  try {
    await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2', 'worker-3'], bindClaims: true });
    await env.apply(new URL(`${name}/manifests`, examples));
    const extras = new URL(`${name}/test-cluster`, examples);
    if (existsSync(extras)) await env.apply(extras);
    if (existsSync(new URL(`${extras.href}/operator.env`)))
      process.loadEnvFile(new URL(`${extras.href}/operator.env`));
    const variables = `KUBECONFIG="${env.kubeconfigPath}" PATH="$PATH:${dirname(env.binaries.kubectl)}"`;
    console.error(`To use it with kubectl in another terminal:\n\n  export ${variables}\n`);
    process.argv.push('--kubeconfig', env.kubeconfigPath);
    await runExample();
  } finally {
    await env.stop();
  }
}
