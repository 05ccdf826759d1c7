import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { simulateNodes } from '@keelson/testenv';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { codeBlocks, ROOT } from './pages.ts';

const exec = promisify(execFile);
const fileFor = ({ place, savedAs }) => savedAs ?? `${place.replace(/\W/g, '_')}.ts`;
let folder;

beforeAll(() => {
  // Inside the examples' package, where the blocks' imports resolve as they do for a user.
  const parent = join(ROOT, 'examples/.scratch');
  mkdirSync(parent, { recursive: true });
  folder = mkdtempSync(join(parent, 'docs-'));
  for (const block of codeBlocks) writeFileSync(join(folder, fileFor(block)), `${block.code}\nexport {};\n`);
});
afterAll(() => rmSync(folder, { recursive: true }));

it('every TypeScript block type-checks', async () => {
  expect(codeBlocks.length).toBeGreaterThan(10);
  expect(new Set(codeBlocks.map(fileFor)).size).toBe(codeBlocks.length);
  const globals =
    "declare const client: import('@keelson/core').KubeClient;\ndeclare const signal: AbortSignal;\n";
  const compilerOptions = { isolatedDeclarations: false, declaration: false };
  writeFileSync(join(folder, 'globals.d.ts'), globals);
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ extends: join(ROOT, 'tsconfig.json'), compilerOptions, include: ['*.ts'], exclude: [] }),
  );
  const { stdout, code = 0 } = await exec(join(ROOT, 'node_modules/.bin/tsc'), ['-p', '.'], {
    cwd: folder,
  }).catch((error) => error);
  expect({ stdout, code }).toEqual({ stdout: '', code: 0 });
});

describe('in plain Node, on a cluster', () => {
  const env = useTestEnv({ controllerManager: true, scheduler: true });
  let sim;
  beforeAll(async () => {
    sim = await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2', 'worker-3'] });
  });
  afterAll(() => sim?.stop());

  it.for(codeBlocks.filter(({ runs }) => runs).map((block) => [block.place, block]))(
    '%s runs',
    async ([, block]) => {
      const options = {
        cwd: folder,
        env: { ...process.env, KUBECONFIG: env.kubeconfigPath },
        timeout: 100_000,
        killSignal: 'SIGKILL',
      };
      await expect(exec(process.execPath, [fileFor(block)], options)).resolves.toBeDefined();
    },
  );
});
