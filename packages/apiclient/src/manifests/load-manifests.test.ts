import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { loadManifests } from './load-manifests.ts';

const object = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { a: 'ü\nx\n' } });
const yaml = (name) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  a: |\n    ü\n    x\n`;
const BOTH = [object('a'), object('b')];
const TWO = `${yaml('a')}---\n${yaml('b')}`;
let folder;

beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'manifests-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function save(content, name = 'file.yaml') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

it.each([
  ['several documents', TWO],
  [
    'comments and empty documents',
    `# Source: x\n---\n---\n${yaml('a')}--- # next\n# nothing\n---\n${yaml('b')}...\n`,
  ],
  ['CRLF', TWO.replaceAll('\n', '\r\n')],
  ['CR', TWO.replaceAll('\n', '\r')],
  ['a BOM', `\uFEFF${TWO}`],
  ['two files with a BOM, joined', `\uFEFF${yaml('a')}\uFEFF---\n${yaml('b')}`],
  ['UTF-16LE', Buffer.from(`\uFEFF${TWO}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${TWO}`, 'utf16le').swap16()],
  ['a JSON List with tabs', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: BOTH }, null, '\t')],
  ['a JSON array', JSON.stringify(BOTH)],
  ['JSON objects one after another', BOTH.map((item) => JSON.stringify(item, null, 2)).join('\n')],
  ['JSON Lines', BOTH.map((item) => JSON.stringify(item)).join('\n')],
  [
    'a typed list',
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMapList',
      items: BOTH.map(({ metadata, data }) => ({ metadata, data })),
    }),
  ],
  [
    'anchors and merge keys',
    `apiVersion: v1\nkind: List\nitems:\n- &a ${JSON.stringify(BOTH[0])}\n- <<: *a\n  metadata: { name: b }`,
  ],
])('reads %s', async (_, content) => {
  expect(await loadManifests(save(content))).toEqual(BOTH);
});

it('reads the manifests of a folder by name, and mixes in URLs and objects', async () => {
  save(JSON.stringify(object('b')), 'b.JSON');
  save(yaml('a'), 'a.yml');
  for (const name of ['README.md', 'kustomization.yaml', '._a.yml']) save('not: a manifest', name);
  mkdirSync(join(folder, 'patches.yaml'));
  const loaded = await loadManifests([folder, object('c'), pathToFileURL(join(folder, 'a.yml'))]);
  expect(loaded.map(({ metadata }) => metadata.name)).toEqual(['a', 'b', 'c', 'a']);
});

it('reads a file mode as octal, like kubectl, and leaves a date as text', async () => {
  const [loaded] = await loadManifests(save(`${yaml('a')}mode: 0644\nquoted: '0644'\nday: 2024-01-02`));
  expect(loaded).toMatchObject({ mode: 420, quoted: '0644', day: '2024-01-02' });
});

it("reads a list or a quoted string that closes at its key's indentation, like kubectl", async () => {
  const text = `${yaml('a')}spec:\n  args: [\n    "a",\n  ]\n  script: "one\n  two\n  "\n`;
  expect(await loadManifests(save(text))).toMatchObject([{ spec: { args: ['a'], script: 'one two ' } }]);
});

it('keeps a kind that only happens to end in List', async () => {
  const allowList = { apiVersion: 'example.com/v1', kind: 'AllowList', spec: {} };
  expect(await loadManifests(allowList)).toEqual([allowList]);
});

const BOMB = Array.from(
  { length: 12 },
  (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`).join()}]`,
).join('\n');

it.each([
  ['bad YAML', `${yaml('a')}  password: "hunter2\n`, /file\.yaml, line \d+: /],
  ['text after JSON', '{}\nhunter2', /file\.yaml, line 2: not valid YAML or JSON/],
  ['a repeated key', `${yaml('a')}kind: hunter2`, /file\.yaml, line 9: .*duplicated/],
  [
    'a document without a kind',
    `${yaml('a')}---\npassword: hunter2`,
    /file\.yaml, line 10: expected a Kubernetes object/,
  ],
  ['an alias without an anchor', `${yaml('a')}password: *hunter2`, /file\.yaml, line 9: /],
  ['an unknown tag', `${yaml('a')}password: !hunter2 x`, /file\.yaml, line 9: /],
  ['a tab', `${yaml('a')}\tpassword: hunter2`, /file\.yaml, line 9: .*tab/],
  ['a tab before a nested key', 'metadata:\n\tname: hunter2', /file\.yaml, line 2: .*tab/],
  ['an alias inside its anchor', 'a: &a [*a]', /file\.yaml, line 1: .*alias/],
  ['Latin-1', Buffer.from(yaml('a'), 'latin1'), /file\.yaml, not UTF-8/],
  ['aliases that multiply', `k0: &k0 x\n${BOMB}`, /file\.yaml, line 1: .*alias/],
])('names the place of %s, and quotes no value', async (_, content, message) => {
  const error = await loadManifests(save(content)).catch((caught) => caught);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('hunter2');
});

it('refuses a missing path, an empty folder, a huge file and a number', async () => {
  await expect(loadManifests(join(folder, 'nope'))).rejects.toThrow(/Could not read manifests from ".*nope"/);
  await expect(loadManifests(folder)).rejects.toThrow('contains no .yaml');
  truncateSync(save(''), 65 * 2 ** 20);
  await expect(loadManifests(folder)).rejects.toThrow('over 64 MiB');
  await expect(loadManifests(3)).rejects.toThrow('Expected a path');
});
