import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { renderCodecTable, TABLE_FILE } from './codec-table.ts';

it('the committed codec table matches the installed models (run ./dev generate if not)', async () => {
  expect(await readFile(TABLE_FILE, 'utf8')).toBe(await renderCodecTable());
});
