import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { PACKAGES, readManifest, ROOT, tarballOf } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';

/**
 * A project outside the checkout that has every tarball in its `node_modules`. Other dependencies are links to the
 * workspace's, so it needs no registry. Read `folder` inside tests and hooks, not before.
 */
export function useUnpackedProject(): { folder: string } {
  const project = { folder: '' };
  beforeAll(async () => {
    project.folder = await realpath(await mkdtemp(join(tmpdir(), 'keelson-unpacked-')));
    await writeFile(join(project.folder, 'package.json'), '{ "type": "module" }');
    for (const dependency of ['@kubernetes/client-node', '@types/node'])
      await link(dependency, ROOT, project.folder);
    for (const name of PACKAGES) {
      const folder = join(project.folder, 'node_modules/@keelson', name);
      await mkdir(folder, { recursive: true });
      await run('tar', ['-xzf', tarballOf(name), '-C', folder, '--strip-components=1']);
      for (const dependency of Object.keys(readManifest(folder).dependencies ?? {}))
        if (!dependency.startsWith('@keelson/')) await link(dependency, join(ROOT, 'packages', name), folder);
    }
  });
  afterAll(() => rm(project.folder, { recursive: true, force: true }));
  return project;
}

async function link(dependency: string, from: string, into: string): Promise<void> {
  const path = join(into, 'node_modules', dependency);
  await mkdir(dirname(path), { recursive: true });
  await symlink(await realpath(join(from, 'node_modules', dependency)), path);
}
