// From an empty folder to an installed operator, as docs/getting-started.md tells it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { copyFile, cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeploymentRolledOut, waitFor } from '@keelson/apiclient';
import { Deployments } from '@keelson/core';
import { simulateNodes } from '@keelson/testenv';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { readManifest, ROOT } from '../../scripts/workspace.ts';
import { startOperator } from '../support/operator-process.ts';
import { run } from '../support/run.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';

const NAME = 'website-operator';
const guide = await readFile(join(ROOT, 'docs/getting-started.md'), 'utf8');

const env = useTestEnv({
  controllerManager: true,
  scheduler: true,
  args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
});
let scratch, cwd;
const npm = (...args) => run('npm', args, { cwd });
const read = (path) => readFile(join(cwd, path), 'utf8');
/** Runs kubectl commands after a line that exports their KUBECONFIG. */
const shell = (exports, script) =>
  run('sh', ['-ec', `${exports}\n${script}`], { cwd, env: { PATH: process.env.PATH, HOME: scratch } });

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'keelson-init-'));
  cwd = join(scratch, NAME);
  await run(process.execPath, [join(ROOT, 'packages/cli/src/bin.ts'), 'init', cwd]);
  await npm('install', '--prefer-offline', '--no-audit', '--no-fund');
}, 600_000);
afterAll(() => rm(scratch, { recursive: true, force: true }));

describe('a project from keelson init', { timeout: 400_000 }, () => {
  it('has the files that the guide shows, and passes its type check and its tests', async ({ expect }) => {
    const shown = [...guide.matchAll(/^`([\w.]+)`:\n\n```ts\n(.*?)^```/gms)];
    expect(shown).toHaveLength(3);
    for (const [, name, text] of shown) expect(await read(`src/${name}`)).toBe(text);
    expect(await npm('test')).toMatch(/ pass 2\n/);
  });

  it("does the guide's steps from its bundle, installed by its manifests and under their ServiceAccount", async (context) => {
    const { expect } = context;
    await npm('run', 'build');
    // As in the image, the bundle has no node_modules near it.
    const bundle = join(scratch, 'operator.mjs');
    await copyFile(join(cwd, /^COPY (\S+) \/operator.mjs$/m.exec(await read('Dockerfile'))[1]), bundle);
    const nodes = await simulateNodes(env.client, { nodes: ['worker-1'] });
    context.onTestFinished(() => nodes.stop());
    const exports = `export KUBECONFIG="${env.kubeconfigPath}"; kubectl() { "${env.binaries.kubectl}" "$@"; }`;
    const deployed = await shell(exports, 'npm run deploy -- --image example.com/web:1 2>&1');
    expect(deployed).not.toContain('Warning');
    const printed = 'npm run -s manifests -- --image example.com/web:1';
    await shell(exports, `${printed} | kubectl apply --server-side --dry-run=server -f -`);
    const account = { namespace: NAME, name: NAME };
    const { spec } = await waitFor(env.client, Deployments, account, isDeploymentRolledOut);

    const { kubeconfigPath } = await env.createUser({ serviceAccount: account });
    const operator = startOperator(
      bundle,
      kubeconfigPath,
      ...spec.template.spec.containers[0].args,
      '--port=0',
    );
    context.onTestFinished(() => void operator.child.kill('SIGKILL'));
    await operator.logged('Starting workers');
    const [first, ...steps] = [...guide.matchAll(/^```sh\n(kubectl .*?)^```/gms)].map(([, script]) => script);
    expect(steps).toHaveLength(3);
    const listed = await shell(exports, first);
    expect(listed).toMatch(/^website.example.com\/hello +True/m);
    expect(listed.match(/^pod\/hello-website-.* Running/gm)).toHaveLength(2);
    for (const step of steps) await shell(exports, step);
    expect(await operator.stop()).toBe(0);
    expect(operator.log).not.toMatch(/forbidden/i);
  });

  it('runs on a test cluster with npm run dev, follows a saved schema, and cleans up on Ctrl-C', async (context) => {
    const dev = spawn('npm', ['run', 'dev'], { cwd, detached: true });
    const closed = once(dev, 'close');
    const interrupt = () => process.kill(-Number(dev.pid), 'SIGINT');
    context.onTestFinished(() => {
      if (!dev.stdout.closed) interrupt();
    });
    let output = '';
    for (const stream of [dev.stdout, dev.stderr]) stream.on('data', (text) => (output += text));
    const starts = () => output.split('Starting workers').length - 1;
    await context.expect.poll(() => output, { timeout: 180_000 }).toContain('Starting workers');
    const [exports, kubeconfigPath] = /^export KUBECONFIG="(.*?)".*/m.exec(output);

    await writeFile(join(cwd, 'src/api.ts'), (await read('src/api.ts')).replace('default(1)', 'default(3)'));
    await until(() => starts() > 1);
    const script = `kubectl get crd websites.example.com -o jsonpath='{..replicas.default}'`;
    context.expect(await shell(exports, script)).toBe('3');
    interrupt();
    await closed;
    await until(() => !existsSync(kubeconfigPath));
  });

  it('has all that a copy of the database example needs to check, test and build', async ({ expect }) => {
    const copy = join(scratch, 'database-operator');
    const filter = (path) => !/\/(node_modules|dist)$/.test(path);
    await cp(join(ROOT, 'examples/database-operator'), copy, { recursive: true, filter });
    const rangesOf = (folder) => ({
      ...readManifest(folder).dependencies,
      ...readManifest(folder).devDependencies,
    });
    for (const [name, range] of Object.entries(rangesOf(copy)))
      expect(rangesOf(cwd)[name]).toMatch(
        name.startsWith('@keelson/') && range.startsWith('>=') ? 'file:' : range,
      );
    await symlink(join(cwd, 'node_modules'), join(copy, 'node_modules'));
    // The explorer's own tests run its scenario.
    const script = `node_modules/.bin/tsc && node --test test/reconcile.test.ts
      npm run build && node dist/operator.mjs manifests --image db:1`;
    expect(await run('sh', ['-ec', script], { cwd: copy })).toMatch(/ pass 4\n.*^kind: Deployment$/ms);
  });
});
