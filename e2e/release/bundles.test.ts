import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { PACKAGES, readManifest, ROOT } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';
import { useUnpackedProject } from './unpacked.ts';

const project = useUnpackedProject();

const KUBECONFIG = `
current-context: a
contexts: [{ name: a, context: { cluster: a } }]
clusters: [{ name: a, cluster: { server: 'https://127.0.0.1:1' } }]`;

/** Calls that reach a dependency which their package loads late, and what each prints. */
const USES = {
  core: [
    `console.log((await all.loadKubeConfig({ path: 'config' })).getCurrentCluster().server)`,
    '127.0.0.1:1',
  ],
  apiclient: [`console.log(all.defaultMarshal({ size: 1 }))`, 'size: 1'],
  runtime: [
    `console.log((await new all.Counter({ name: 'runs_total', help: 'Runs.' }).get()).name)`,
    'runs_total',
  ],
  testenv: [`console.log((await all.loadManifests('map.yaml'))[0].kind)`, 'ConfigMap'],
};

/** Bundles a program, and runs it in a folder that has no `node_modules`. */
async function runBundled(contents, ...args) {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-bundle-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'config'), KUBECONFIG);
  await writeFile(join(folder, 'map.yaml'), '{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }');
  const stdin = { contents, resolveDir: project.folder };
  await build({ stdin, outfile: join(folder, 'main.mjs'), bundle: true, format: 'esm', platform: 'node' });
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
    expect(await runBundled(`await import(${JSON.stringify(join(folder, file))})`, '--help')).toMatch(
      /usage/i,
    );
  },
);
