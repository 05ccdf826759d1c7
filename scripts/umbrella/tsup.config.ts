import { readdirSync } from 'node:fs';
import { defineConfig } from 'tsup';
import shared from '../../tsup.config.ts';

const folders = readdirSync('packages').filter((name) => !name.startsWith('.'));

// One entry per package. They share chunks, so that there is one copy of core.
export default defineConfig({
  ...shared,
  entry: {
    ...Object.fromEntries(folders.map((name) => [name, `packages/${name}/src/index.ts`])),
    bin: 'packages/cli/src/bin.ts',
    toolkit: 'packages/core/src/toolkit.ts',
  },
  splitting: true,
  tsconfig: 'scripts/umbrella/tsconfig.build.json',
});
