import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { runCli } from '../run-cli.ts';
import { findSource } from './find-source.ts';

const GIT = 'git+https://example.com/keelson.git';
let scratch;
beforeEach(() => {
  scratch = mkdtempSync(join(tmpdir(), 'keelson-init-'));
  return () => rmSync(scratch, { recursive: true });
});

async function init(folder, from = GIT) {
  let text = '';
  const writer = { write: (more) => void (text += more) };
  const code = await runCli(['init', join(scratch, folder), '--from', from], {
    stdout: writer,
    stderr: writer,
  });
  return { code, text };
}

it('names the operator after its folder, and keeps the files that are there', async () => {
  mkdirSync(join(scratch, 'My_Shop'));
  writeFileSync(join(scratch, 'My_Shop/LICENSE'), 'mine');
  expect((await init('My_Shop')).code).toBe(0);
  expect(readFileSync(join(scratch, 'My_Shop/src/operator.ts'), 'utf8')).toContain("name: 'my-shop'");
  expect(readFileSync(join(scratch, 'My_Shop/LICENSE'), 'utf8')).toBe('mine');
});

it.for([
  ['a file', (path) => writeFileSync(path, 'mine')],
  ['a broken link', (path) => symlinkSync('missing', path)],
])('writes nothing if %s is in the way', async ([, create]) => {
  mkdirSync(join(scratch, 'shop'));
  create(join(scratch, 'shop/README.md'));
  expect(await init('shop')).toEqual({ code: 1, text: expect.stringContaining('README.md') });
  expect(readdirSync(join(scratch, 'shop'))).toEqual(['README.md']);
});

it.for([["it's"], ['1shop'], ['kube-system'], ['default'], ['shop', tmpdir()], ['shop', 'missing']])(
  'refuses %s %s before it writes',
  async ([folder, from]) => {
    expect((await init(folder, from)).code).toBe(2);
    expect(readdirSync(scratch)).toEqual([]);
  },
);

it('takes the source from the project that installed the command, and never guesses a registry', () => {
  const command = join(scratch, 'node_modules/keelson/dist');
  expect(() => findSource(undefined, command)).toThrow('--from');
  writeFileSync(
    join(scratch, 'package.json'),
    `\uFEFF${JSON.stringify({ devDependencies: { keelson: GIT } })}`,
  );
  expect(findSource(undefined, command)).toEqual({ git: GIT });
});
