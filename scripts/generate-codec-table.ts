import { writeFile } from 'node:fs/promises';
import { renderCodecTable, TABLE_FILE } from './codec-table.ts';

await writeFile(TABLE_FILE, await renderCodecTable());
