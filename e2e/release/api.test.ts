import { join } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { PACKAGES, ROOT, tarballOf } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';

it.each(PACKAGES)(
  'the public API of %s is the one in api/ (if the change is meant, run ./dev api)',
  async (name) => {
    const declarations = await run('tar', ['-xzOf', tarballOf(name), 'package/dist/index.d.ts']);
    const source = ts.createSourceFile('index.d.ts', declarations, ts.ScriptTarget.Latest);
    const text = ts.createPrinter({ removeComments: true }).printFile(source);
    // One export a line, so that a diff shows which one came or went.
    const snapshot = text.replace(
      /^export \{ (.*) \};$/gm,
      (_, names) => `export {\n    ${names.replaceAll(', ', ',\n    ')}\n};`,
    );
    await expect(snapshot).toMatchFileSnapshot(join(ROOT, 'api', `${name}.d.ts`));
  },
);
