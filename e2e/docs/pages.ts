import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

export const pages = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', '*.md'], {
  cwd: ROOT,
  encoding: 'utf8',
})
  .split('\n')
  .filter((path) => path && existsSync(join(ROOT, path)))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), 'utf8') }));

const FENCE = /^( *)```(.*)\n([\s\S]*?)^\1```$/gm;

/** Every TypeScript block. One fenced as `ts run` is a whole program. */
export const codeBlocks = pages.flatMap(({ path, text }) =>
  [...text.matchAll(FENCE)]
    .filter(([, , info]) => /^(ts|typescript)\b/.test(info))
    .map((match) => ({
      place: `${path}:${text.slice(0, match.index).split('\n').length}`,
      runs: /\brun\b/.test(match[2]),
      code: match[3],
      // The file that the page tells the reader to save it as, which later blocks may import.
      savedAs: /^`([\w-]+\.ts)`:\n\n$(?![\s\S])/m.exec(text.slice(0, match.index))?.[1],
    })),
);

export const withoutCode = (text) => text.replace(FENCE, '');
