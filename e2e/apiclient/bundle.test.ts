import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const PROGRAM = `
  import { createDryRunClient, createOrUpdateConfigMap } from '@keelson/apiclient';
  const dry = createDryRunClient({ writer: process.stdout });
  await createOrUpdateConfigMap(dry, { metadata: { namespace: 'default', name: 'a' }, data: { on: 'yes' } });
  const headers = { 'content-type': 'application/apply-patch+yaml' };
  await dry.request({ method: 'PATCH', path: '/api/v1/nodes/a?fieldManager=a', headers, body: 'spec: {}' });`;

test('the dry run reads and prints YAML from a plain ESM bundle', async ({ onTestFinished }) => {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-bundle-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const outfile = join(folder, 'main.mjs');
  const stdin = { contents: PROGRAM, resolveDir: import.meta.dirname };
  await build({ stdin, outfile, bundle: true, format: 'esm', platform: 'node' });

  const { stdout } = await promisify(execFile)(process.execPath, [outfile], { cwd: folder });
  expect(stdout).toContain('"on": "yes"');
  expect(stdout).toContain('{"spec":{}}');
});
