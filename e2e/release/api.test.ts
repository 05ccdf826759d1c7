import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'tsup';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { ENTRY_POINTS, entryPointOf, ROOT } from '../../scripts/workspace.ts';
import { useUnpackedProject } from './unpacked.ts';

const RELATIVE_IMPORT = / from ['"]\.\//;

const project = useUnpackedProject();

async function packedDeclarations(name) {
  const { folder, file } = entryPointOf(name);
  const dist = join(project.folder, 'node_modules/@keelson', folder, 'dist');
  const text = await readFile(join(dist, `${file}.d.ts`), 'utf8');
  if (!RELATIVE_IMPORT.test(text)) return text;
  // Entry points of one package share a file with a generated name. A snapshot must stand alone.
  // The bundler inlines nothing from under node_modules, so it gets a copy.
  const copy = join(project.folder, 'declarations', name);
  await cp(dist, copy, { recursive: true });
  const outDir = join(project.folder, 'snapshots');
  const tsconfig = join(ROOT, 'tsconfig.json');
  const options = { config: false, silent: true, external: [/^[^./]/], outDir, tsconfig };
  await build({
    ...options,
    entry: { [name]: join(copy, `${file}.d.ts`) },
    format: 'esm',
    dts: { only: true },
  });
  return readFile(join(outDir, `${name}.d.ts`), 'utf8');
}

it.each(ENTRY_POINTS)(
  'the public API of %s is the one in api/ (if the change is meant, run ./dev api)',
  async (name) => {
    const source = ts.createSourceFile('index.d.ts', await packedDeclarations(name), ts.ScriptTarget.Latest);
    const text = ts.createPrinter({ removeComments: true }).printFile(source);
    // One export a line, so that a diff shows which one came or went.
    const snapshot = text.replace(
      /^(export(?: type)?) \{ (.*) \};$/gm,
      (_, keyword, names) => `${keyword} {\n    ${names.replaceAll(', ', ',\n    ')}\n};`,
    );
    expect(snapshot).not.toMatch(RELATIVE_IMPORT);
    await expect(snapshot).toMatchFileSnapshot(join(ROOT, 'api', `${name}.d.ts`));
  },
);
