/** The source code, sample and tests of a new project, by their paths. `scope` is what its imports start with. */
export function operatorFiles(name: string, scope: string): Record<string, string> {
  return {
    'src/api.ts': `import { defineCustomResource, type ObjectOf } from '${scope}/crd';
import { z } from 'zod';

export const Websites = defineCustomResource({
  group: 'example.com',
  kind: 'Website',
  plural: 'websites',
  versions: {
    v1: {
      spec: z.object({
        image: z.string(),
        replicas: z.int().min(0).default(1),
        port: z.int().min(1).max(65535).optional().describe('If set, a Service exposes this port.'),
      }),
      conditions: true,
      columns: [{ name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' }],
    },
  },
});

export type Website = ObjectOf<typeof Websites>;
`,

    'src/reconcile.ts': `import { childrenOf, isRolledOut } from '${scope}/apiclient';
import { Deployments, keyOf, Services } from '${scope}/core';
import type { Manager, ObjectOutcome } from '${scope}/runtime';
import { type Website, Websites } from './api.ts';

export async function applyWebsite(
  { client, cache }: Pick<Manager, 'client' | 'cache'>,
  website: Website,
  signal?: AbortSignal,
): Promise<ObjectOutcome<Website>> {
  const { name } = keyOf(website);
  const { image, replicas, port } = website.spec;
  const metadata = { name: \`\${name}-website\` };
  const labels = { 'example.com/website': name };

  const children = childrenOf(client, Websites, website, { fieldManager: 'websites', reader: cache, signal });
  const { object: deployment } = await children.apply(Deployments, {
    metadata,
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } },
    },
  });
  if (port) await children.apply(Services, { metadata, spec: { selector: labels, ports: [{ port }] } });
  await children.prune([Services]);

  return { ready: isRolledOut(deployment) };
}
`,

    'src/operator.ts': `import { Deployments, Services } from '${scope}/core';
import { crdFor } from '${scope}/crd';
import { type Operator, reconcileObject } from '${scope}/runtime';
import { Websites } from './api.ts';
import { applyWebsite } from './reconcile.ts';

export const operator: Operator = {
  name: '${name}',
  crds: [crdFor(Websites)],
  // Rights beyond those that setup shows, such as { resource: Secrets, verbs: ['get'] }.
  rules: [],
  setup(manager) {
    manager.addController({
      name: 'websites',
      for: Websites,
      owns: [Deployments, Services],
      reconcile: reconcileObject(manager, Websites, {
        apply: (website, { signal }) => applyWebsite(manager, website, signal),
      }),
    });
  },
};
`,

    'src/main.ts': `import { runOperator } from '${scope}/runtime';
import { operator } from './operator.ts';

await runOperator(operator);
`,

    'samples/hello.yaml': `apiVersion: example.com/v1
kind: Website
metadata:
  name: hello
spec:
  image: nginx
  replicas: 2
  port: 80
`,

    'test/reconcile.test.ts': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDryRunClient } from '${scope}/apiclient';
import { Services } from '${scope}/core';
import { cacheOver } from '${scope}/runtime';
import { Websites } from '../src/api.ts';
import { applyWebsite } from '../src/reconcile.ts';

test('a Website has a Service for as long as it has a port', async () => {
  const client = createDryRunClient();
  const cluster = { client, cache: cacheOver(client) };
  const metadata = { namespace: 'default', name: 'hello' };
  const website = await client.create(Websites, { metadata, spec: { image: 'nginx', port: 80 } });

  assert.equal((await applyWebsite(cluster, website)).ready, false);
  assert.equal((await client.list(Services)).items.length, 1);

  delete website.spec.port;
  await applyWebsite(cluster, website);
  assert.equal((await client.list(Services)).items.length, 0);
});
`,

    'test/explore.test.ts': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findCondition } from '${scope}/core';
import { manifestsFor, OperatorManager } from '${scope}/runtime';
import { exploreFaults, startTestEnv } from '${scope}/testenv';
import { Websites } from '../src/api.ts';
import { operator } from '../src/operator.ts';

test('survives crashes and lost replies, with no rights but those of its manifests', async (context) => {
  const env = await startTestEnv({
    args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
  });
  context.after(() => env.stop());
  await env.apply(manifestsFor(operator, { image: 'unused' }));

  const report = await exploreFaults(env, {
    user: await env.createUser({ serviceAccount: { namespace: operator.name, name: operator.name } }),
    start: ({ client, namespace, signal }) => new OperatorManager(operator, { client, namespace }).run({ signal }),
    async scenario({ client, namespace, settled }) {
      const metadata = { namespace, name: 'hello' };
      await client.create(Websites, { metadata, spec: { image: 'nginx', port: 80 } });
      await settled();
      // No controller runs its Deployment here, so this is as far as it gets.
      assert.equal(findCondition(await client.get(Websites, metadata), 'Ready')?.reason, 'Progressing');
    },
    // Each run has a namespace of its own. If the operator works outside it, remove this
    // option and the manager's namespace.
    concurrency: 4,
  });
  assert.deepEqual(report.forbidden, []);
  assert.equal(report.verdict, 'passed', report.failures[0]?.message);
});
`,

    'dev.ts': `// Starts a test cluster, and runs the operator against it. Each save restarts the operator and updates the CRDs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { getFreePort, simulateNodes, startTestEnv } from '${scope}/testenv';

const env = await startTestEnv({ controllerManager: true, scheduler: true });
const nodes = await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2'], bindClaims: true });
console.log('To use the cluster from another terminal:');
console.log(\`export KUBECONFIG="\${env.kubeconfigPath}" PATH="$PATH:\${dirname(env.binaries.kubectl)}"\`);

const webhookUrl = \`https://127.0.0.1:\${await getFreePort()}\`;
// This cluster is thrown away, so a field may leave the schema.
const crdFlags = ['--apply-crds', '--allow-data-loss'];
const flags = ['--kubeconfig', env.kubeconfigPath, ...crdFlags, '--webhook-url', webhookUrl];
const watch = ['--watch', '--watch-preserve-output', 'src/main.ts', ...flags, ...process.argv.slice(2)];
const watcher = spawn(process.execPath, watch, { stdio: 'inherit' });
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => watcher.kill());
await once(watcher, 'exit');
await nodes.stop();
await env.stop();
`,
  };
}
