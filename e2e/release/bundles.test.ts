import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { PACKAGES, readManifest, ROOT, tarballOf } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';
import { useUnpackedProject } from './unpacked.ts';

const project = useUnpackedProject();

const KUBECONFIG = `
current-context: a
contexts: [{ name: a, context: { cluster: a } }]
clusters: [{ name: a, cluster: { server: 'https://127.0.0.1:1' } }]`;

/** Calls that reach a dependency which their package loads late, and what each prints. */
const USES = {
  core: [`console.log((await all.connect({ path: 'config' })).context.server)`, '127.0.0.1:1'],
  apiclient: [
    `const dry = all.createDryRunClient({ writer: process.stdout });
    const headers = { 'content-type': 'application/apply-patch+yaml' };
    await dry.request({ method: 'PATCH', path: '/api/v1/nodes/a?fieldManager=a', headers, body: 'spec: {}' });
    await all.createOrUpdateConfigMap(dry, (await all.loadManifests('map.yaml'))[0]);`,
    '"on": "yes"',
  ],
  runtime: [
    `const { createDryRunClient } = await import('@keelson/apiclient');
    const manager = new all.Manager({ client: createDryRunClient() });
    new all.Counter({ name: 'my_total', help: 'Mine.', registers: [manager.registry] }).inc(7);
    await manager.run({ signal: AbortSignal.abort() });
    console.log(await manager.registry.metrics());`,
    'my_total 7',
  ],
};

/** Bundles a program, and runs it in a folder that has no `node_modules`. */
async function runBundled(contents, { args = [], banner = '' } = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-bundle-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'config'), KUBECONFIG);
  await writeFile(
    join(folder, 'map.yaml'),
    '{ apiVersion: v1, kind: ConfigMap, metadata: { namespace: default, name: a }, data: { on: yes } }',
  );
  const stdin = { contents, resolveDir: project.folder };
  await build({
    stdin,
    outfile: join(folder, 'main.mjs'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: banner },
  });
  return run(process.execPath, ['main.mjs', ...args], { cwd: folder });
}

const manifests = PACKAGES.map((name) => ({ ...readManifest(join(ROOT, 'packages', name)), name }));

it.for(manifests.filter(({ exports }) => exports?.['.']))(
  '$name runs from a plain ESM bundle',
  async ({ name }) => {
    const [use = '', printed = ''] = USES[name] ?? [];
    const output = await runBundled(
      `import * as all from '@keelson/${name}'; console.log(Object.keys(all).sort().join()); ${use}`,
    );
    const exported = Object.keys(await import(`../../packages/${name}/src/index.ts`)).sort();
    expect(output.split('\n')[0]).toBe(exported.join());
    expect(output.slice(output.indexOf('\n'))).toContain(printed);
  },
);

it.for(manifests.filter(({ bin }) => bin))(
  'the command of $name runs from a plain ESM bundle',
  async ({ name }) => {
    const folder = join(project.folder, 'node_modules/@keelson', name);
    const [file] = Object.values(readManifest(folder).bin);
    expect(
      await runBundled(`await import(${JSON.stringify(join(folder, file))})`, { args: ['--help'] }),
    ).toMatch(/usage/i);
  },
);

it('loadKubeConfig in an ESM bundle asks for the banner, and works with it', async () => {
  const program = `import { loadKubeConfig } from '@keelson/core';
    console.log((await loadKubeConfig({ path: 'config' })).getCurrentContext());`;
  const banner = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);";
  await expect(runBundled(program)).rejects.toThrow('needs a banner');
  expect(await runBundled(program, { banner })).toBe('a\n');
});

it('cloneset-utils installs, runs and bundles without client-node', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-alone-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'package.json'), '{}');
  await writeFile(join(folder, 'config'), KUBECONFIG);
  const tarballs = ['core', 'cloneset-utils'].map(tarballOf);
  await run('npm', ['install', '--prefer-offline', '--no-audit', ...tarballs], { cwd: folder });
  expect(await readdir(join(folder, 'node_modules'))).not.toContain('@kubernetes');
  const contents = `import { sortActivePods } from '@keelson/cloneset-utils';
    import { loadKubeConfig } from '@keelson/core';
    console.log(sortActivePods({ pods: [] }), await loadKubeConfig({ path: 'config' }).catch(String));`;
  const stdin = { contents, resolveDir: folder };
  await build({ stdin, outfile: join(folder, 'main.mjs'), bundle: true, format: 'esm', platform: 'node' });
  expect(await run(process.execPath, ['main.mjs'], { cwd: folder })).toMatch(
    /^\[\] .*client-node. Install it/,
  );
});
