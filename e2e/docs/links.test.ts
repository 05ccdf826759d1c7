import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { pages, ROOT, withoutCode } from './pages.ts';

/** As GitHub makes them. */
const anchorsOf = (text) =>
  [...withoutCode(text).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function isBroken(page, link) {
  const [file, anchor] = link.split('#');
  const path = file ? join(dirname(page.path), file) : page.path;
  if (!existsSync(join(ROOT, path))) return true;
  const target = pages.find((candidate) => candidate.path === path);
  return anchor !== undefined && !anchorsOf(target?.text ?? '').includes(anchor);
}

it('every link within the repository leads to a file, and to its heading', () => {
  const links = pages.flatMap((page) =>
    [...withoutCode(page.text).matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => ({ page, link })),
  );
  expect(links.length).toBeGreaterThan(20);
  expect(
    links.filter(({ page, link }) => isBroken(page, link)).map(({ page, link }) => `${page.path}: ${link}`),
  ).toEqual([]);
});
