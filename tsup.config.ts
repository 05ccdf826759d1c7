import { copyFile, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'node20',
  dts: true,
  clean: true,
  removeNodeProtocol: false,
  esbuildPlugins: [
    {
      // A .cjs source file is shipped as it is: inside ESM output, its `require` calls would fail.
      name: 'copy-commonjs',
      setup(build) {
        build.onResolve({ filter: /^\..*\.cjs$/ }, async ({ path, resolveDir }) => {
          const outdir = build.initialOptions.outdir ?? 'dist';
          await mkdir(outdir, { recursive: true });
          await copyFile(join(resolveDir, path), join(outdir, basename(path)));
          return { path: `./${basename(path)}`, external: true };
        });
      },
    },
  ],
});
