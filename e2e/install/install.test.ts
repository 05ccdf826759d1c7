// Each host is a small project of the kind that adopts Keelson. Together they cover every way to install it.
import { mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadManifests } from '@keelson/apiclient';
import { Nodes, Pods } from '@keelson/core';
import { simulateNodes } from '@keelson/testenv';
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
const TSC = join(ROOT, 'node_modules/.bin/tsc');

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
  // Two steps, as in an existing project: the second must leave the host's client-node alone.
  async 'tarballs with npm'(consumer) {
    await consumer.run('npm', NPM_INSTALL);
    await consumer.run('npm', [...NPM_INSTALL, '--engine-strict', ...PACKAGES.map(tarballOf)]);
  },
  'git with npm': (consumer, peer) => consumer.run('npm', [...NPM_INSTALL, '--allow-git=root', gitUrl, peer]),
  'git with pnpm': (consumer, peer) =>
    consumer.run('pnpm', ['add', `--allow-build=keelson@${gitUrl}`, gitUrl, peer]),
};

/** Runs a program that drains the node in SUBJECT. The first eviction fails, so that an error crosses packages. */
async function expectDrain(consumer, program, args, context) {
  const namespace = await createNamespace(env.client);
  await sim.addNode(namespace);
  for (const name of ['a', 'b'])
    await env.client.create(Pods, buildPod({ namespace, name, nodeName: namespace }));
  const proxy = await proxyFor(env, context);
  const fault = proxy.fail({ path: '/eviction', times: 1 }, { status: 503 });
  await consumer.run(program, args, { KUBECONFIG: proxy.kubeconfigPath, SUBJECT: namespace });
  expect(fault.hits).toBe(1);
  expect((await env.client.list(Pods, { namespace })).items).toEqual([]);
  expect((await env.client.get(Nodes, { name: namespace })).spec.unschedulable).toBe(true);
}

describe.each([
  { host: 'jest', source: 'tarballs with npm', node: '20', clientNode: '0.22' },
  { host: 'fluent', source: 'tarballs with npm', node: 'current', clientNode: '1.4' },
  { host: 'esm', source: 'git with npm', node: '20', clientNode: '1.3' },
  { host: 'esm', source: 'git with pnpm', node: 'current', clientNode: '2' },
])(
  'the $host host, from $source, on Node $node and client-node $clientNode',
  ({ host, source, node, clientNode }) => {
    const prefix = source.startsWith('git') ? 'keelson/' : '@keelson/';
    let consumer;
    const installed = (path) => join(consumer.folder, 'node_modules', path);

    beforeAll(async () => {
      const program =
        node === '20' ? await findTool('node', /^v20\.(19|[2-9]\d)\./, 'nodejs=20') : process.execPath;
      consumer = await createConsumer(host, join(scratch, `${host}-${node}`), program);
      await INSTALLERS[source](consumer, `@kubernetes/client-node@${clientNode}`);
    }, INSTALL_TIMEOUT_MS);

    it('keeps its Node and its client-node', async () => {
      expect(await consumer.run('node', ['--version'])).toMatch(node === '20' ? 'v20.' : process.version);
      expect(readManifest(installed('@kubernetes/client-node')).version).toMatch(
        new RegExp(`^${clientNode}\\.`),
      );
    });

    it('compiles and runs', async (context) => {
      const isJest = host === 'jest';
      // ts-jest checks the types under TypeScript's old resolution.
      expect(
        await consumer.run(TSC, isJest ? ['--noEmit', '--module', 'node16', '--types', 'jest,node'] : []),
      ).toBe('');
      await expectDrain(
        consumer,
        'node',
        isJest ? [installed('.bin/jest'), '--runInBand'] : ['main.js'],
        context,
      );
    });

    it('drains with the ESM drain and a client of the CommonJS core', async (context) => {
      const program = `
      const ours = require('${prefix}core');
      Promise.all([import('${prefix}core'), import('${prefix}drain'), ours.connect()]).then(([theirs, drain, client]) => {
        assert.notEqual(ours.KubeError, theirs.KubeError);
        assert.equal(theirs.Quantity.parse('1Gi').add(ours.Quantity.parse('1Gi')).toString(), '2Gi');
        return drain.drainNode(client, process.env.SUBJECT, { force: true });
      });`;
      await expectDrain(consumer, 'node', ['-e', program], context);
    });

    it('imports and requires every package with all of its exports, and none loads client-node', async () => {
      await consumer.write(
        'hooks.mjs',
        `export function resolve(specifier, context, next) {
        if (specifier.startsWith('@kubernetes/client-node')) throw new Error('client-node was loaded');
        return next(specifier, context);
      }`,
      );
      const exportsBy = async (load, names, ...flags) => {
        const program = `
        require('node:module').register(url.pathToFileURL('hooks.mjs'));
        const keysOf = async (name) => Object.keys(await ${load}(name)).sort();
        Promise.all(${JSON.stringify(names)}.map((name) => keysOf(name).catch((error) => error.message)))
          .then((keys) => console.log(JSON.stringify([keys, Object.keys(require.cache).filter((file) => file.includes('/client-node/'))])));`;
        return JSON.parse(await consumer.run('node', [...flags, '-e', program]));
      };
      const inSource = (names) =>
        Promise.all(
          names.map(async (name) => Object.keys(await import(`../../packages/${name}/src/index.ts`)).sort()),
        );
      expect(
        await exportsBy('import', [...PACKAGES.map((name) => prefix + name), '@kubernetes/client-node']),
      ).toEqual([[...(await inSource(PACKAGES)), 'client-node was loaded'], []]);
      const libraries = PACKAGES.filter((name) => name !== 'cli');
      expect(
        await exportsBy(
          'require',
          libraries.map((name) => prefix + name),
          '--no-experimental-require-module',
        ),
      ).toEqual([await inSource(libraries), []]);
    });

    it('has the commands and the Hvpa CRD', async () => {
      const name = await createNamespace(env.client);
      await sim.addNode(name);
      const flags = ['--kubeconfig', env.kubeconfigPath, '-o', 'json'];
      const drained = await consumer.run(installed('.bin/keelson'), ['drain', name, ...flags]);
      expect(JSON.parse(drained)).toMatchObject({
        reason: 'done',
        nodes: [{ node: name, outcome: 'drained' }],
      });
      const crds = installed(source.startsWith('git') ? 'keelson/packages/hvpa/crds' : '@keelson/hvpa/crds');
      expect(await loadManifests(crds)).toMatchObject([{ spec: { names: { kind: 'Hvpa' } } }]);
      expect(await consumer.run(installed('.bin/kubectl-keelson'), ['types', crds])).toContain(
        'export interface Hvpa ',
      );
    });

    it('starts a project that gets Keelson from where the command came', async () => {
      await consumer.run(installed('.bin/keelson'), ['init', 'shop']);
      const { dependencies } = readManifest(join(consumer.folder, 'shop'));
      if (source.startsWith('git')) expect(dependencies.keelson).toContain(gitUrl);
      else expect(dependencies['@keelson/core']).toMatch(/^file:vendor\/keelson-core-/);
      if (source !== 'git with pnpm') return;
      // The host's install stands in for one of its own, which would build Keelson again.
      await symlink(await realpath(join(ROOT, 'e2e/node_modules/zod')), installed('zod'));
      expect(await consumer.run(TSC, ['-p', 'shop'])).toBe('');
      expect(await consumer.run('node', ['shop/src/main.ts', 'manifests', '--image=a'])).toContain(
        'kind: Deployment',
      );
    });

    if (host !== 'jest') return;
    it('starts a control plane with testenv', async () => {
      const program = `
      const { startFaultProxy, startTestEnv } = require('@keelson/testenv');
      startTestEnv().then(async (env) => {
        const proxy = await startFaultProxy(await env.createUser());
        console.log((await proxy.client.request({ method: 'GET', path: '/readyz' })).text);
        await env.stop();
      });`;
      expect(await consumer.run('node', ['-e', program])).toBe('ok\n');
    });
  },
);
