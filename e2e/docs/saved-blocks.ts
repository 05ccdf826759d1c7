import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { codeBlocks, ROOT } from './pages.ts';

export const fileFor = ({ place, savedAs }) => savedAs ?? `${place.replace(/\W/g, '_')}.ts`;

/** Saves each block as a file inside the examples' package, where its imports resolve as they do for a user. */
export function useSavedBlocks() {
  const saved = { folder: '' };
  beforeAll(() => {
    const parent = join(ROOT, 'examples/.scratch');
    mkdirSync(parent, { recursive: true });
    saved.folder = mkdtempSync(join(parent, 'docs-'));
    for (const block of codeBlocks)
      writeFileSync(join(saved.folder, fileFor(block)), `${block.code}\nexport {};\n`);
  });
  afterAll(() => rmSync(saved.folder, { recursive: true }));
  return saved;
}
