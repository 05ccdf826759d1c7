import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CustomResourceDefinitions, fromWire } from '@keelson/core';
import { typesFor } from '@keelson/crd';
import { expect, it } from 'vitest';
import { ROOT } from '../../scripts/workspace.ts';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const text = { type: 'string' };
const crd = (kind, plural, spec, { group = 'example.com', versions = [] } = {}) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural },
    versions: [
      ...versions,
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: object({ spec }, { required: ['spec'] }) },
      },
    ],
  },
});

const policies = crd(
  'BackupPolicy',
  'backuppolicies',
  object(
    {
      mode: { type: 'string', enum: ['Full', 'Delta'] },
      keep: { type: 'integer', default: 3 },
      port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] },
      tags: { type: 'array', items: { ...text, nullable: true } },
      targets: { type: 'object', additionalProperties: object({ url: text }, { required: ['url'] }) },
      extra: object({ known: text }, { 'x-kubernetes-preserve-unknown-fields': true }),
      template: {
        type: 'object',
        'x-kubernetes-embedded-resource': true,
        'x-kubernetes-preserve-unknown-fields': true,
      },
    },
    { required: ['mode', 'keep'] },
  ),
  {
    versions: [
      { name: 'v1beta1', served: true },
      { name: 'v1alpha1', served: false },
    ],
  },
);

const ODD = [
  '*/ throw 1; /*',
  '"; throw 1; "',
  '`${1}`',
  'a\u2028b\nc\\',
  '\u001b[2J',
  '',
  '1st',
  '__proto__',
  'a-b',
  'aB',
  'new',
];
const odd = crd(
  'Record',
  'records',
  object(
    Object.fromEntries(
      ODD.map((name) => [
        name,
        object(
          { value: { ...text, enum: ODD, default: name } },
          { description: `${name}\n@ts-expect-error` },
        ),
      ]),
    ),
  ),
);

const USAGE = `
  import * as generated from './generated.ts';
  export const policy: generated.BackupPolicy = {
    metadata: { name: 'a' },
    spec: {
      mode: 'Full', port: '80%', tags: ['a', null], targets: { a: { url: 'b' } }, extra: { other: 1 },
      template: { apiVersion: 'v1', kind: 'Pod', spec: {} },
    },
  };
  // @ts-expect-error
  export const wrongEnum: generated.BackupPolicySpec = { mode: 'None' };
  // @ts-expect-error
  export const wrongValue: generated.BackupPolicySpec = { mode: 'Full', targets: { a: {} } };
  // @ts-expect-error
  export const noSpec: generated.BackupPolicy = {};
  export const odd: generated.Record_2['spec'] = { ${ODD.map((name) => `[${JSON.stringify(name)}]: { value: ${JSON.stringify(name)} }`).join()} };
  console.log(JSON.stringify(Object.entries(generated).map(([name, { apiVersion, plural }]) => [name, apiVersion, plural])));`;

it('writes a module that compiles and runs, whatever the names and descriptions are', async ({
  onTestFinished,
}) => {
  // Inside the examples' package, where imports resolve as they do for a user.
  const parent = join(ROOT, 'examples/.scratch');
  await mkdir(parent, { recursive: true });
  const cwd = await mkdtemp(join(parent, 'types-'));
  onTestFinished(() => rm(cwd, { recursive: true }));
  const source = typesFor([
    policies,
    odd,
    crd('BackupPolicy', 'backuppolicies', text, { group: 'other.test' }),
    crd('Sheep', 'sheep', text),
  ]);
  expect(source.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u2028]/u);
  await writeFile(join(cwd, 'generated.ts'), source);
  await writeFile(join(cwd, 'usage.ts'), USAGE);
  await writeFile(
    join(cwd, 'tsconfig.json'),
    JSON.stringify({ extends: join(ROOT, 'tsconfig.json'), include: ['*.ts'], exclude: [] }),
  );
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd }).catch((error) => error);

  expect(await run(join(ROOT, 'node_modules/.bin/tsc'), '-p', '.')).toEqual({ stdout: '', stderr: '' });
  expect(JSON.parse((await run(process.execPath, 'usage.ts')).stdout)).toEqual([
    ['BackupPolicies', 'example.com/v1', 'backuppolicies'],
    ['BackupPoliciesV1beta1', 'example.com/v1beta1', 'backuppolicies'],
    ['BackupPolicies_2', 'other.test/v1', 'backuppolicies'],
    ['Records', 'example.com/v1', 'records'],
    ['SheepResource', 'example.com/v1', 'sheep'],
  ]);
});

it('gives the same for a CRD from a client as for one from a file', () => {
  expect(typesFor(fromWire(CustomResourceDefinitions, policies))).toBe(typesFor(policies));
});

const nested = (depth) => (depth === 0 ? text : object({ a: nested(depth - 1) }));

it.for([
  ['nothing', [], 'at least one'],
  ['text', 'kind: CustomResourceDefinition', 'Expected a CustomResourceDefinition'],
  ['another kind', { kind: 'Pod' }, 'but got "Pod"'],
  ['an old CRD', { ...policies, apiVersion: 'apiextensions.k8s.io/v1beta1' }, 'Convert it'],
  ['a patch', { ...policies, spec: { conversion: {} } }, 'not a patch'],
  ['code as a kind', crd('A{};//', 'things', text), 'kind must look like'],
  ['a field with no schema', crd('Thing', 'things', object({ a: null })), 'spec.a must be an object'],
  ['deep nesting', crd('Thing', 'things', nested(101)), 'more than 100 levels'],
])('refuses %s', ([, given, message]) => {
  expect(() => typesFor(given)).toThrow(message);
});
