import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { PACKAGES, readManifest, ROOT } from './workspace.ts';

/** The siblings that each package may use. */
const LAYERS = {
  apiclient: ['core', 'controller-ref'],
  cli: ['apiclient', 'core', 'crd', 'drain', 'runtime'],
  'cloneset-utils': ['core'],
  'controller-ref': ['core'],
  core: [],
  crd: ['core'],
  drain: ['core', 'nodeops'],
  hvpa: ['core', 'controller-ref', 'runtime'],
  nodeops: ['core'],
  runtime: ['core'],
  testenv: ['core', 'apiclient'],
  webhook: ['core', 'apiclient'],
};

const dependenciesOf = (name) => readManifest(join(ROOT, 'packages', name)).dependencies ?? {};
/** The build embeds these: they are ESM only, refuse Node 20, or cannot run from a user's ESM bundle. */
const EMBEDDED = ['p-retry', 'commander', '@prometheus-io/client'];
const embeddedIn = (name) =>
  Object.entries(readManifest(join(ROOT, 'packages', name)).devDependencies).filter(([library]) =>
    EMBEDDED.includes(library),
  );
const siblingIn = (specifier) => /^@keelson\/(.*)/.exec(specifier)?.[1] ?? [];

function importsOf(name) {
  const folder = join(ROOT, 'packages', name, 'src');
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.ts') && !/\.test(-types)?\.ts$/.test(file))
    .flatMap((file) =>
      ts
        .preProcessFile(readFileSync(join(folder, file), 'utf8'))
        .importedFiles.map(({ fileName: specifier }) => ({
          file,
          specifier,
          leavesPackage:
            specifier.startsWith('.') &&
            /^\.\.(?!\/package\.json$)/.test(relative(folder, join(folder, dirname(file), specifier))),
        })),
    );
}

describe.each(PACKAGES)('%s', (name) => {
  it('depends only on the layers below it', () => {
    expect(LAYERS[name]).toEqual(
      expect.arrayContaining(Object.keys(dependenciesOf(name)).flatMap(siblingIn)),
    );
  });

  it('imports only its own files and what it depends on', () => {
    const allowed = [
      ...Object.keys(dependenciesOf(name)),
      ...embeddedIn(name).map(([library]) => library),
      '@kubernetes/client-node',
      '@keelson/core/toolkit',
    ];
    const strays = importsOf(name).filter(
      ({ specifier, leavesPackage }) =>
        leavesPackage || !(/^(\.|node:)/.test(specifier) || allowed.includes(specifier)),
    );
    expect(strays).toEqual([]);
  });
});

describe('the umbrella', () => {
  const umbrella = readManifest(ROOT);

  it('exports every package', () => {
    const dual = (file) => ({
      module: `./dist/${file}.js`,
      import: `./dist/${file}.js`,
      default: `./dist/${file}.cjs`,
    });
    expect(umbrella.exports).toEqual({
      ...Object.fromEntries(PACKAGES.map((name) => [`./${name}`, dual(name)])),
      './cli': './dist/cli.js',
      './core/toolkit': dual('toolkit'),
      './package.json': './package.json',
    });
  });

  it('depends on exactly what the packages do', () => {
    const { catalog, catalogs } = parse(readFileSync(join(ROOT, 'pnpm-workspace.yaml'), 'utf8'));
    const ranges = (entries) =>
      Object.fromEntries(
        entries
          .filter(([dependency]) => !dependency.startsWith('@keelson/'))
          .map(([dependency, range]) => [dependency, range === 'catalog:' ? catalog[dependency] : range]),
      );
    expect(umbrella.dependencies).toEqual(
      ranges(PACKAGES.flatMap((name) => Object.entries(dependenciesOf(name)))),
    );
    expect(umbrella.devDependencies).toMatchObject(ranges(PACKAGES.flatMap(embeddedIn)));
    expect(umbrella.peerDependencies).toEqual(catalogs.peers);
  });
});
