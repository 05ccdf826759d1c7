import { cp, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { PACKAGES, readManifest, ROOT } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';
import { findTool } from './tools.ts';

it.each([
  ['patch', ['packages/drain']],
  ['major', ['packages/cli', 'packages/drain']],
])('a %s changeset versions one package, and those whose range of it no longer fits', async (bump, moved) => {
  const copy = await mkdtemp(join(tmpdir(), 'keelson-changesets-'));
  onTestFinished(() => rm(copy, { recursive: true }));
  const folders = ['.', ...PACKAGES.map((name) => `packages/${name}`)];
  const files = [
    'pnpm-workspace.yaml',
    '.changeset/config.json',
    ...folders.map((folder) => `${folder}/package.json`),
  ];
  for (const file of files) await cp(join(ROOT, file), join(copy, file));
  await symlink(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  await writeFile(join(copy, '.changeset/change.md'), `---\n'@keelson/drain': ${bump}\n---\n\nA change.\n`);
  await run('git', ['init', '--quiet'], { cwd: copy });
  await run(join(ROOT, 'node_modules/.bin/changeset'), ['version'], { cwd: copy });
  const versionIn = (root, folder) => readManifest(join(root, folder)).version;
  expect(folders.filter((folder) => versionIn(copy, folder) !== versionIn(ROOT, folder))).toEqual(moved);
});

it('the GitHub workflows pass actionlint', async () => {
  const folder = join(ROOT, '.github/workflows');
  const actionlint = await findTool('actionlint', /\d/, 'actionlint');
  expect(await run(actionlint, await readdir(folder), { cwd: folder })).toBe('');
});
