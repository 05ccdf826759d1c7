import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { runCli } from './run-cli.ts';

const folder = await mkdtemp(join(tmpdir(), 'keelson-cli-'));
afterAll(() => rm(folder, { recursive: true }));

const NAMESPACE = 'apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n';
const crd = (kind) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Namespaced
  names: { kind: ${kind}, plural: ${kind.toLowerCase()}s }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
`;

async function run(...args) {
  const output = { stdout: '', stderr: '' };
  const writer = (name) => ({ write: (text) => (output[name] += text) });
  const code = await runCli(args, { stdout: writer('stdout'), stderr: writer('stderr') });
  return { code, ...output };
}

async function save(name, content) {
  await writeFile(join(folder, name), content);
  return join(folder, name);
}

it.each([
  [[]],
  [['plan']],
  [['drain']],
  [['roll']],
  [['cordon']],
  [['uncordon']],
  [['status']],
  [['types']],
  [['check-upgrade']],
])('prints the help of %j within 80 columns', async (command) => {
  const { code, stdout } = await run(...command, '--help');
  expect([code, stdout]).toEqual([0, expect.stringContaining(['Usage: keelson', ...command].join(' '))]);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

it('prints the version of its package', async () => {
  const { version } = JSON.parse(await readFile(new URL('../package.json', import.meta.url), 'utf8'));
  expect(await run('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

it('lists the commands when it is given none', async () => {
  expect(await run()).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('uncordon') });
});

it.each([
  [['drain', 'a', '--froce', '-o', 'json'], 2, 'usage', '--froce'],
  [['status', '--kubeconfig', join(folder, 'missing'), '--output=json'], 1, 'failed', 'missing'],
])('prints JSON even if %j never reaches a cluster', async (args, code, reason, text) => {
  const result = await run(...args);
  expect([result.code, JSON.parse(result.stdout)]).toEqual([
    code,
    { reason, message: expect.stringContaining(text) },
  ]);
  expect(result.stderr).toContain(text);
});

it('prints one module for the CRDs of several files, however they were saved', async () => {
  const bundle = await save('bundle.yaml', `${NAMESPACE}---\n${crd('Website')}`);
  const windows = await save(
    'windows.yaml',
    Buffer.from(`\uFEFF${crd('Backup').replaceAll('\n', '\r\n')}`, 'utf16le'),
  );
  const { code, stdout } = await run('types', bundle, windows, '--import-from', 'keelson/core');
  expect(code).toBe(0);
  expect(stdout).toMatch(/keelson\/core[^]*export const Websites[^]*export const Backups/);
  expect(stdout).not.toContain('@keelson/core');
});

it.each([
  ['no-crd.yaml', NAMESPACE, 'no CustomResourceDefinition in'],
  ['broken.yaml', 'a: [', 'broken.yaml, line'],
])('prints no types for %s, and says why', async (name, content, text) => {
  expect(await run('types', await save(name, content))).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(text),
  });
});
