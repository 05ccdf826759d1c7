import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { entryPointOf, ROOT } from '../../scripts/workspace.ts';
import { findApiBreaks } from '../compat/api-breaks.ts';
import { frozenPath, RELEASES } from '../compat/releases.ts';
import { run } from '../support/run.ts';
import { useUnpackedProject } from './unpacked.ts';

const project = useUnpackedProject();

describe.each(RELEASES)('for users of release %s, the packed packages', (release) => {
  const copied = (path) => join(project.folder, release, path);
  beforeAll(() => cp(frozenPath(release), copied('.'), { recursive: true }));

  it('break none of its declarations', () => {
    const packed = (name) => {
      const { folder, file } = entryPointOf(name);
      return join(project.folder, 'node_modules/@keelson', folder, 'dist', `${file}.d.ts`);
    };
    expect(findApiBreaks(copied('api'), [packed])).toEqual([[]]);
  });

  it('compile its programs', async () => {
    const flags =
      '--noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --types node';
    const args = [...flags.split(' '), copied('programs/main.ts')];
    expect(await run(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd: project.folder })).toBe('');
  });

  it('run its programs, under the roles that it documented', { timeout: 300_000 }, async () => {
    const results = JSON.parse(await run(process.execPath, [copied('programs/main.ts')]));
    expect(new Set(Object.values(results))).toEqual(new Set(['passed']));
  });
});
