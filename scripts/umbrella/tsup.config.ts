import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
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
  dts: {
    resolve: ['@prometheus-io/client'],
    // For declarations, tsup reads the tsconfig's paths from the wrong folder, and leaves `@keelson/*` imports in.
    compilerOptions: {
      paths: {
        '@keelson/core/toolkit': [resolve(libraries.toolkit)],
        '@keelson/*': [resolve('packages/*/src/index.ts')],
      },
    },
  },
  tsconfig: 'scripts/umbrella/tsconfig.build.json',
});
