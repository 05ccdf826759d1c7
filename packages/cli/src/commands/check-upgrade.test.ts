import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { runCli } from '../run-cli.ts';

const folder = await mkdtemp(join(tmpdir(), 'keelson-upgrade-'));
afterAll(() => rm(folder, { recursive: true }));

async function save(name, size) {
  const yaml = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: things.a.test }
spec:
  group: a.test
  scope: Namespaced
  names: { kind: Thing, plural: things }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, properties: { size: ${size} } } } }
`;
  await writeFile(join(folder, name), `\ufeff${yaml.replaceAll('\n', '\r\n')}`);
  return join(folder, name);
}

it.for([
  ['{ type: number }', [], 0, 'things.a.test: compatible'],
  ['{ type: string }', ['--allow-breaking'], 3, 'loses data: v1 .size changes from integer to string.'],
  ['{ type: integer, maximum: 3 }', [], 3, 'breaks clients: v1 .size gains maximum 3.'],
  ['{ type: integer, maximum: 3 }', ['--allow-breaking'], 0, 'breaks clients'],
  ['{ type: integer }', ['--context', 'a'], 2, 'not both'],
])('judges an integer that becomes %s, with %j', async ([size, flags, code, text]) => {
  let output = '';
  const stdout = { write: (chunk) => (output += chunk) };
  const args = [
    'check-upgrade',
    await save('new.yaml', size),
    '--from',
    await save('old.yaml', '{ type: integer }'),
    ...flags,
  ];
  expect([await runCli(args, { stdout, stderr: stdout }), output]).toEqual([
    code,
    expect.stringContaining(text),
  ]);
});
