import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PACKAGES, ROOT, tarballOf } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';

const runTool = (name, ...args) => run(join(ROOT, 'node_modules/.bin', name), args);

describe.each(PACKAGES)('the tarball of %s', (name) => {
  const isEsmOnly = name === 'cli';
  const commonJs = isEsmOnly ? [] : ['dist/index.cjs', 'dist/index.d.cts'];

  it('holds the built code, its types, the README and the licence, and no source', async () => {
    const files = (await run('tar', ['-tzf', tarballOf(name)])).trim().split('\n');
    const optional =
      /^package\/(CHANGELOG\.md|crds\/.*\.yaml|dist\/(THIRD-PARTY-LICENSES|(?!index\.)[\w-]+\.(c?js|d\.c?ts)))$/;
    expect(files.filter((file) => !optional.test(file)).sort()).toEqual(
      ['LICENSE', 'README.md', 'dist/index.d.ts', 'dist/index.js', 'package.json', ...commonJs]
        .sort()
        .map((file) => `package/${file}`),
    );
  });

  it('passes publint', async () => {
    await expect(runTool('publint', 'run', tarballOf(name), '--strict')).resolves.toContain('publint');
  });

  it('passes attw', async () => {
    await expect(
      runTool(
        'attw',
        tarballOf(name),
        '--profile',
        isEsmOnly ? 'esm-only' : 'strict',
        '--no-definitely-typed',
      ),
    ).resolves.toContain(`@keelson/${name}`);
  });
});
