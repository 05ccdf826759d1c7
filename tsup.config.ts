import { defineConfig } from 'tsup';
import { embedDevDependencies, requireForImport } from './scripts/build-plugins.ts';

export default defineConfig({
  entry: ['src/index.ts'],
  format: ['esm', 'cjs'],
  target: 'node20',
  dts: { resolve: ['@prometheus-io/client'] },
  clean: true,
  removeNodeProtocol: false,
  // Entry points share chunks in both formats. With `treeshake`, Rollup makes the CommonJS; without it, Sucrase
  // would, and it reorders class fields.
  splitting: true,
  treeshake: true,
  plugins: [requireForImport],
  esbuildPlugins: [embedDevDependencies],
});
