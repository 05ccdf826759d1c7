import { readdirSync } from 'node:fs';
import { defineConfig } from 'tsup';
import shared from '../../tsup.config.ts';

const folders = readdirSync('packages').filter((name) => !name.startsWith('.'));

const libraries = {
  ...Object.fromEntries(
    folders.filter((name) => name !== 'cli').map((name) => [name, `packages/${name}/src/index.ts`]),
  ),
  toolkit: 'packages/core/src/toolkit.ts',
};

// One entry per package. They share chunks, so that there is one copy of core.
export default defineConfig({
  ...shared,
  entry: { ...libraries, cli: 'packages/cli/src/index.ts', bin: 'packages/cli/src/bin.ts' },
  esbuildOptions(options, { format }) {
    // The command is ESM only.
    if (format === 'cjs') options.entryPoints = libraries;
  },
  tsconfig: 'scripts/umbrella/tsconfig.build.json',
});
