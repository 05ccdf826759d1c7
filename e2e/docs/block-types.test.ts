import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { codeBlocks, ROOT } from './pages.ts';
import { fileFor, useSavedBlocks } from './saved-blocks.ts';

const exec = promisify(execFile);
const saved = useSavedBlocks();

it('every TypeScript block type-checks', async () => {
  const { folder } = saved;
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
