// `./dev example <name> [flags]`: runs an example operator, on a fresh test cluster unless --kubeconfig is given.
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { getFreePort, simulateNodes, startTestEnv } from '@keelson/testenv';

const examples = new URL('..', import.meta.url);
const names = readdirSync(examples).filter((name) =>
  existsSync(new URL(`${name}/src/operator.ts`, examples)),
);
// The rest of the command line is the operator's.
const [name = ''] = process.argv.splice(2, 1);
if (!names.includes(name)) {
  console.error(`Usage: ./dev example <${names.join(' | ')}> [flags]`);
  process.exit(2);
}
const inExample = (path: string): URL => new URL(`${name}/${path}`, examples);

if (process.argv.some((flag) => /^(--kubeconfig(=|$)|--help$|manifests$)/.test(flag))) {
  await import(inExample('src/main.ts').href);
} else {
  console.error('Starting a test cluster...');
  const { operator } = await import(inExample('src/operator.ts').href);
  const env = await startTestEnv({ controllerManager: true, scheduler: true, crds: operator.crds });
  try {
    await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2', 'worker-3'], bindClaims: true });
    if (existsSync(inExample('test-cluster'))) await env.apply(inExample('test-cluster'));
    const variables = `KUBECONFIG="${env.kubeconfigPath}" PATH="$PATH:${dirname(env.binaries.kubectl)}"`;
    console.error(`To use it with kubectl in another terminal:\n\n  export ${variables}\n`);
    const webhookUrl = `https://127.0.0.1:${await getFreePort()}`;
    process.argv.push('--kubeconfig', env.kubeconfigPath, '--host=127.0.0.1', '--webhook-url', webhookUrl);
    await import(inExample('src/main.ts').href);
  } finally {
    await env.stop();
  }
}
