import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Nodes, Pods } from '@keelson/core';
import { loadManifests, simulateNodes } from '@keelson/testenv';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { PACKAGES, readManifest, ROOT, tarballOf } from '../../scripts/workspace.ts';
import { findTool } from '../release/tools.ts';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { createConsumer, createGitUrl } from './consumer.ts';

const INSTALL_TIMEOUT_MS = 600_000;
const NPM_INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
const RUNTIMES = {
  current: { node: async () => process.execPath, clientNode: '2' },
  oldest: { node: () => findTool('node', /^v20\.(19|[2-9]\d)\./, 'nodejs=20'), clientNode: '1.4' },
};

const env = useTestEnv();
let scratch, gitUrl, sim;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'keelson-install-'));
  gitUrl = await createGitUrl(join(scratch, 'keelson.git'));
  sim = await simulateNodes(env.client);
});

afterAll(async () => {
  await sim?.stop();
  await rm(scratch, { recursive: true, force: true });
}, INSTALL_TIMEOUT_MS);

const INSTALLERS = {
  'tarballs with npm': (consumer, peer) =>
    consumer.run('npm', [...NPM_INSTALL, ...PACKAGES.map(tarballOf), peer]),
  'git with npm': (consumer, peer) => consumer.run('npm', [...NPM_INSTALL, '--allow-git=root', gitUrl, peer]),
  'git with pnpm': (consumer, peer) =>
    consumer.run('pnpm', ['add', `--allow-build=keelson@${gitUrl}`, gitUrl, peer]),
};

const prefixOf = (source) => (source.startsWith('git') ? 'keelson/' : '@keelson/');
const consumers = new Map();

/** Each combination is installed once. */
async function install(source, runtime) {
  const folder = join(scratch, `${source} ${runtime}`.replaceAll(' ', '-'));
  if (consumers.has(folder)) return consumers.get(folder);
  const { node, clientNode } = RUNTIMES[runtime];
  const consumer = await createConsumer(folder, await node());
  await INSTALLERS[source](consumer, `@kubernetes/client-node@${clientNode}`);
  await consumer.write('import.mjs', drainProgram(prefixOf(source), 'import'));
  await consumer.write('require.cjs', drainProgram(prefixOf(source), 'require'));
  consumers.set(folder, consumer);
  return consumer;
}

function drainProgram(prefix, loading) {
  const load = (names, from) =>
    loading === 'import' ? `import { ${names} } from '${from}';` : `const { ${names} } = require('${from}');`;
  return `
    ${load('KubeConfig', '@kubernetes/client-node')}
    ${load('createClient', `${prefix}core`)}
    ${load('drainNode', `${prefix}drain`)}
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromDefault();
    drainNode(createClient(kubeConfig), process.argv[2], { force: true, timeoutMs: 60000 })
      .then(({ drained }) => console.log(JSON.stringify({ drained, node: process.version })));`;
}

/** The first eviction fails, so that an error crosses from the client into the drain. */
async function expectDrain(consumer, file, context) {
  const namespace = await createNamespace(env.client);
  await sim.addNode(namespace);
  for (const name of ['a', 'b'])
    await env.client.create(Pods, buildPod({ namespace, name, nodeName: namespace }));
  const proxy = await proxyFor(env, context);
  const fault = proxy.fail({ path: '/eviction', times: 1 }, { status: 503 });
  const output = JSON.parse(
    await consumer.run('node', [file, namespace], { KUBECONFIG: proxy.kubeconfigPath }),
  );
  expect([output.drained, fault.hits]).toEqual([true, 1]);
  expect((await env.client.list(Pods, { namespace })).items).toEqual([]);
  expect((await env.client.get(Nodes, { name: namespace })).spec.unschedulable).toBe(true);
  return output;
}

describe.each([
  ['tarballs with npm', 'current'],
  ['tarballs with npm', 'oldest'],
  ['git with pnpm', 'current'],
  ['git with npm', 'oldest'],
])('installed from %s, on the %s Node and client-node', (source, runtime) => {
  const { clientNode } = RUNTIMES[runtime];
  const prefix = prefixOf(source);
  const specifiers = PACKAGES.map((name) => prefix + name);
  let consumer;

  beforeAll(async () => {
    consumer = await install(source, runtime);
  }, INSTALL_TIMEOUT_MS);

  it.for(['import.mjs', 'require.cjs'])('%s drains a node', async (file, context) => {
    const output = await expectDrain(consumer, file, context);
    expect(output.node).toMatch(runtime === 'oldest' ? 'v20.' : process.version);
    expect(readManifest(join(consumer.folder, 'node_modules/@kubernetes/client-node')).version).toMatch(
      new RegExp(`^${clientNode}\\.`),
    );
  });

  it('every package loads with all of its exports, and none loads client-node', async () => {
    await consumer.write(
      'hooks.mjs',
      `export function resolve(specifier, context, next) {
      if (specifier.startsWith('@kubernetes/client-node')) throw new Error('client-node was loaded');
      return next(specifier, context);
    }`,
    );
    await consumer.write(
      'load.mjs',
      `
      import { register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      const load = (name) => import(name).then(Object.keys, (error) => error.message);
      console.log(JSON.stringify(await Promise.all(process.argv.slice(2).map(load))));`,
    );
    const exported = await Promise.all(
      PACKAGES.map(async (name) => Object.keys(await import(`../../packages/${name}/src/index.ts`)).sort()),
    );
    expect(
      JSON.parse(await consumer.run('node', ['load.mjs', ...specifiers, '@kubernetes/client-node'])),
    ).toEqual([...exported, 'client-node was loaded']);
  });

  it('keelson drains a node, and kubectl-keelson prints types', async () => {
    const node = await createNamespace(env.client);
    await sim.addNode(node);
    const bin = (name, ...args) => consumer.run(join(consumer.folder, 'node_modules/.bin', name), args);
    const drained = await bin('keelson', 'drain', node, '--kubeconfig', env.kubeconfigPath, '-o', 'json');
    expect(JSON.parse(drained)).toMatchObject({ reason: 'done', nodes: [{ node, outcome: 'drained' }] });
    expect(await bin('kubectl-keelson', 'types', join(ROOT, 'packages/hvpa/crds'))).toContain(
      'export interface Hvpa ',
    );
  });

  it('the Hvpa CRD comes along', async () => {
    const folder = source.startsWith('git') ? 'keelson/packages/hvpa' : '@keelson/hvpa';
    expect(await loadManifests(join(consumer.folder, 'node_modules', folder, 'crds'))).toMatchObject([
      { spec: { names: { kind: 'Hvpa' } } },
    ]);
  });

  it('the types fit its client-node', async () => {
    await consumer.write(
      'types.mts',
      `
      import { KubeConfig, type V1Pod } from '@kubernetes/client-node';
      import { createClient, Pods } from '${prefix}core';
      import { drainNode } from '${prefix}drain';
      const client = createClient(new KubeConfig());
      const pods: V1Pod[] = (await client.list(Pods)).items;
      // @ts-expect-error If this passed, the types would have decayed to any.
      const drained: string = (await drainNode(client, 'node')).drained;`,
    );
    const args = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'types.mts'];
    expect(await consumer.run(join(ROOT, 'node_modules/.bin/tsc'), args)).toBe('');
  });
});

it.for(Object.keys(RUNTIMES))(
  'two copies of core drain a node together, on the %s Node',
  { timeout: INSTALL_TIMEOUT_MS },
  async (runtime, context) => {
    const consumer = await install('tarballs with npm', runtime);
    const installed = join(consumer.folder, 'node_modules/@keelson');
    await cp(join(installed, 'core'), join(installed, 'drain/node_modules/@keelson/core'), {
      recursive: true,
    });
    const program = `
      const ours = require('@keelson/core');
      const theirs = require(require.resolve('@keelson/core', { paths: ['node_modules/@keelson/drain/dist'] }));
      JSON.stringify({
        apart: ours.KubeError !== theirs.KubeError,
        understood: theirs.isNotFound(new ours.KubeError({ code: 404 })),
      });`;
    expect(JSON.parse(await consumer.run('node', ['-p', program]))).toEqual({
      apart: true,
      understood: true,
    });
    await expectDrain(consumer, 'import.mjs', context);
  },
);

it(
  'the installed testenv starts a control plane on the oldest Node',
  { timeout: INSTALL_TIMEOUT_MS },
  async () => {
    const consumer = await install('tarballs with npm', 'oldest');
    await consumer.write(
      'testenv.mjs',
      `
    import { startFaultProxy, startTestEnv } from '@keelson/testenv';
    const env = await startTestEnv();
    const proxy = await startFaultProxy(await env.createUser());
    console.log((await proxy.client.request({ method: 'GET', path: '/readyz' })).text);
    await env.stop();`,
    );
    expect(await consumer.run('node', ['testenv.mjs'])).toBe('ok\n');
  },
);
