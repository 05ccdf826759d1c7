import { join } from 'node:path';
import { entryPointOf, ROOT } from '../../scripts/workspace.ts';
import { findApiBreaks } from './api-breaks.ts';
import { frozenPath, RELEASES } from './releases.ts';

// The quick form of the release test: it reads the source, so it needs no build.
function sourceOf(name: string): string {
  const { folder, file } = entryPointOf(name);
  return join(ROOT, 'packages', folder, 'src', `${file}.ts`);
}

for (const release of RELEASES) {
  const breaks = findApiBreaks(frozenPath(release, 'api'), [sourceOf]).flat();
  console.log(`Release ${release}: ${breaks.length} breaking changes`);
  for (const line of breaks) console.log(`  ${line}`);
  if (breaks.length > 0) process.exitCode = 1;
}
