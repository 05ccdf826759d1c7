import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { pages, ROOT } from './pages.ts';

it('every message that the troubleshooting page quotes is in the source', () => {
  const source = globSync(join(ROOT, 'packages/*/src/**/*.ts'))
    .filter((path) => !/\.test[.-]/.test(path))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');
  const { text } = pages.find(({ path }) => path === 'docs/troubleshooting.md');
  const quoted = [...text.matchAll(/^\| `([^`]+)`/gm)].map(([, message]) => message);
  expect(quoted.length).toBeGreaterThan(20);
  expect(quoted.filter((message) => !source.includes(message))).toEqual([]);
});
