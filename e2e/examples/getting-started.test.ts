import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { findBinaries } from '@keelson/testenv';
import { expect, it } from 'vitest';

it(
  'does what the getting started guide says, under the role that it gives',
  { timeout: 240_000 },
  async ({ onTestFinished }) => {
    const guide = await readFile(join(import.meta.dirname, '../../docs/getting-started.md'), 'utf8');
    const files = [...guide.matchAll(/^`([\w.]+)`:\n\n```\w+\n(.*?)^```/gms)];
    const [installCrd, ...steps] = [...guide.matchAll(/^```sh\n((?:kubectl|node) .*?)^```/gms)].map(
      ([, script]) => script,
    );
    expect(files.map(([, name]) => name)).toEqual([
      'tsconfig.json',
      'cluster.ts',
      'websites.ts',
      'crd.ts',
      'operator.ts',
      'hello.yaml',
      'role.yaml',
    ]);
    expect(steps).toHaveLength(4);

    const cwd = await mkdtemp(join(tmpdir(), 'keelson-guide-'));
    onTestFinished(() => rm(cwd, { recursive: true }));
    await symlink(join(import.meta.dirname, '../node_modules'), join(cwd, 'node_modules'));
    await writeFile(join(cwd, 'package.json'), '{ "type": "module" }');
    for (const [, name, text] of files) await writeFile(join(cwd, name), text);
    const tsc = join(import.meta.dirname, '../../node_modules/.bin/tsc');
    const typeRoots = join(import.meta.dirname, '../../node_modules/@types');
    const checked = await promisify(execFile)(tsc, ['--typeRoots', typeRoots], { cwd }).catch(
      (error) => error,
    );
    expect([checked.stdout, checked.code]).toEqual(['', undefined]);

    const run = (file: string, KUBECONFIG = '') => {
      const child = spawn(process.execPath, [file], {
        cwd,
        env: { ...process.env, KUBECONFIG },
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      let output = '';
      child.stdout.on('data', (text) => (output += text));
      return { child, output: () => output };
    };
    const cluster = run('cluster.ts');
    await expect.poll(cluster.output, { timeout: 120_000 }).toMatch(/^export KUBECONFIG=.+\n/);
    const folders = [process.execPath, (await findBinaries()).kubectl].map((program) => dirname(program));
    const PATH = [...folders, process.env.PATH].join(delimiter);
    const shell = async (script: string) =>
      (await promisify(execFile)('sh', ['-ec', cluster.output() + script], { cwd, env: { PATH, HOME: cwd } }))
        .stdout;

    await shell(installCrd);
    await shell(`
    kubectl apply -f role.yaml
    kubectl create clusterrolebinding operator --clusterrole=website-operator --user=operator
    cp "$KUBECONFIG" operator.kubeconfig
    kubectl --kubeconfig=operator.kubeconfig config set users.testenv.act-as operator
  `);
    const operator = run('operator.ts', join(cwd, 'operator.kubeconfig'));
    expect(await shell('kubectl --kubeconfig=operator.kubeconfig auth can-i get secrets || true')).toBe(
      'no\n',
    );

    const listed = await shell(steps[0]);
    expect(listed.match(/^pod\/hello-website-.* Running/gm)).toHaveLength(2);
    expect(listed).toMatch(/^website.example.com\/hello +True/m);
    expect(listed).toMatch(/^service\/hello-website /m);
    for (const step of steps.slice(1)) await shell(step);
    expect(await shell('kubectl get deployments,websites -o name')).toBe('');
    operator.child.kill('SIGINT');
    expect(await once(operator.child, 'exit')).toEqual([0, null]);
    expect(operator.output()).toContain('Applied the Deployment');
  },
);
