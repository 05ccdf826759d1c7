import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { CustomResourceDefinitions, isInvalid, keyOf, mapConcurrently } from '@keelson/core';
import {
  crdFor,
  defineCustomResource,
  immutable,
  installCrd,
  listKeys,
  podTemplate,
  resourceRequirements,
  rule,
} from '@keelson/crd';
import { setCondition } from '@keelson/runtime';
import { ApiextensionsV1Api } from '@kubernetes/client-node';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import * as fc from 'fast-check';
import * as v from 'valibot';
import { beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { useTestEnv } from '../support/test-env.ts';
import { anyField, schemas } from './agreement.ts';
import { decorated, numberFields, patternFields } from './hard-fields.ts';

const env = useTestEnv();
const metadata = { namespace: 'default', generateName: 'test-' };
const kubectl = async (...args) =>
  (
    await promisify(execFile)(env.binaries.kubectl, [
      '--kubeconfig',
      env.kubeconfigPath,
      '--cache-dir',
      env.folder,
      ...args,
    ])
  ).stdout;
const merge = (resource, object, body, options) =>
  env.client.patch(resource, keyOf(object), { type: 'merge', body }, options);

const spec = z.object({
  engine: z.enum(['postgres', 'mysql']).meta(immutable()).describe('Which server runs.'),
  replicas: z.int().min(0).default(1),
  storage: z.object({ 'class-name': z.string().meta(immutable()).optional() }).optional(),
  pool: z
    .object({ min: z.int(), max: z.int() })
    .meta(rule('self.min <= self.max', 'min is above max'))
    .optional(),
  users: z
    .array(z.object({ name: z.string().max(63), admin: z.boolean().default(false).meta(immutable()) }))
    .max(20)
    .meta(listKeys('name'))
    .optional(),
  zones: z.array(z.string()).meta(listKeys()).optional(),
  backup: z
    .discriminatedUnion('type', [
      z.object({ type: z.literal('s3'), bucket: z.string() }),
      z
        .object({ type: z.literal('volume'), days: z.int() })
        .meta(rule('!has(self.days) || self.days < 30', 'too long')),
    ])
    .optional(),
  template: z.custom().meta(podTemplate()).optional(),
  resources: z.custom().meta(resourceRequirements()).optional(),
});
const status = z.object({ replicas: z.int().optional(), id: z.string().meta(immutable()).optional() });
const define = (group) =>
  defineCustomResource({
    group,
    kind: 'Database',
    plural: 'databases',
    storage: 'v1',
    versions: {
      v1alpha1: { spec, status, conditions: true, deprecated: 'Use v1.' },
      v1: {
        spec,
        status,
        conditions: true,
        columns: [
          { name: 'Replicas', jsonPath: '.spec.replicas' },
          { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
        ],
        scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' },
        rules: [{ rule: 'self.metadata.name.size() <= 20', message: 'the name is too long' }],
      },
    },
  });

describe('an installed CRD', () => {
  const Databases = define('example.com');
  const create = (fields = {}) =>
    env.client.create(Databases, { metadata, spec: { engine: 'mysql', ...fields } });
  beforeAll(() => installCrd(env.client, Databases));

  it('fills in defaults, and serves every version', async () => {
    const created = await create();
    expect(created.spec).toEqual({ engine: 'mysql', replicas: 1 });
    expect(await env.client.get(Databases.versions.v1alpha1, keyOf(created))).toMatchObject({
      apiVersion: 'example.com/v1alpha1',
      spec: created.spec,
    });
  });

  it('gives a spec to an object that has none, if every field has a default', async () => {
    const versions = { v1: { spec: z.object({ size: z.int().default(2) }) } };
    const Pools = defineCustomResource({
      group: 'example.com',
      kind: 'Pool',
      plural: 'pools',
      namespaced: false,
      versions,
    });
    await installCrd(env.client, Pools);
    expect((await env.client.create(Pools, { metadata: { name: 'a' } })).spec).toEqual({ size: 2 });
    await expect(env.client.create(Databases, { metadata })).rejects.toThrow('spec: Required');
  });

  it('selects by its selectableFields, from Kubernetes 1.31', async () => {
    const versions = { v1: { spec, selectableFields: ['.spec.engine'] } };
    const Shards = defineCustomResource({ group: 'example.com', kind: 'Shard', plural: 'shards', versions });
    await installCrd(env.client, Shards);
    for (const engine of ['mysql', 'postgres'])
      await env.client.create(Shards, { metadata, spec: { engine } });
    const { serverVersion } = JSON.parse(await kubectl('version', '-o', 'json'));
    const listed = env.client.list(Shards, { fieldSelector: { 'spec.engine': 'mysql' } });
    expect(
      await listed.then(
        ({ items }) => items.map((shard) => shard.spec.engine),
        ({ code }) => code,
      ),
    ).toEqual(serverVersion.minor === '30' ? 400 : ['mysql']);
  });

  it('enforces rules and list keys', async () => {
    await expect(create({ pool: { min: 2, max: 1 } })).rejects.toThrow('min is above max');
    await expect(create({ users: [{ name: 'a' }, { name: 'a' }] })).rejects.toThrow('Duplicate');
    await expect(create({ zones: ['a', 'a'] })).rejects.toThrow('Duplicate');
    const long = { metadata: { namespace: 'default', name: 'a'.repeat(21) }, spec: { engine: 'mysql' } };
    await expect(env.client.create(Databases, long)).rejects.toThrow('the name is too long');
  });

  it('ties the fields of a union to its tag', async () => {
    await create({ backup: { type: 's3', bucket: 'a' } });
    await expect(create({ backup: { type: 's3' } })).rejects.toThrow('bucket is required when type is "s3"');
    await expect(create({ backup: { type: 's3', bucket: 'a', days: 1 } })).rejects.toThrow(
      'days is allowed only when',
    );
    await expect(create({ backup: { type: 'volume', days: 30 } })).rejects.toThrow('too long');
  });

  it('keeps a whole pod template, and checks its quantities', async () => {
    const resources = { requests: { cpu: '250m', memory: 1024 }, claims: [{ name: 'gpu' }] };
    const containers = [{ name: 'a', resources, livenessProbe: { httpGet: { port: 'web' } } }];
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers, future: true } };
    expect((await create({ template, resources })).spec).toMatchObject({ template, resources });
    await expect(create({ resources: { limits: { memory: '1GB' } } })).rejects.toThrow('limits.memory');
    await expect(create({ template: { spec: { containers: [{}] } } })).rejects.toThrow('name: Required');
  });

  const fast = { storage: { 'class-name': 'fast' } };
  it.for([
    ['changed', {}, { engine: 'postgres' }],
    ['added', {}, fast],
    ['removed', fast, { storage: { 'class-name': null } }],
    ['removed with its parent', fast, { storage: null }],
    ['changed inside a keyed list', { users: [{ name: 'a' }] }, { users: [{ name: 'a', admin: true }] }],
  ])('refuses an immutable field being %s', async ([, fields, change]) => {
    const created = await create(fields);
    await expect(merge(Databases, created, { spec: change })).rejects.toThrow('is immutable');
    await expect(merge(Databases, created, { spec: { replicas: 2 } })).resolves.toBeDefined();
  });

  it('lets an immutable status field be set once', async () => {
    const created = await create();
    const setId = (id) => merge(Databases, created, { status: { id } }, { subresource: 'status' });
    await setId('a');
    await expect(setId('b')).rejects.toThrow('is immutable');
    await expect(setId(null)).rejects.toThrow('is immutable');
  });

  it('works with conditions, kubectl scale, get and explain', async () => {
    const created = await create();
    const { name } = keyOf(created);
    setCondition(created, { type: 'Ready', status: true, reason: 'Running' });
    await env.client.updateStatus(Databases, created);
    await kubectl('scale', 'databases.example.com', name, '--replicas=3');
    expect(await kubectl('get', 'databases.example.com', name)).toMatch(
      /REPLICAS +READY +AGE\n\S+ +3 +True +\d/,
    );
    await expect
      .poll(() => kubectl('explain', 'databases.spec.engine', '--api-version=example.com/v1'))
      .toContain('Which server runs.');
  });
});

describe('installing', () => {
  it('gives the same schema through kubectl, client-node and installCrd', async () => {
    const [printed, generated, installed] = ['printed', 'generated', 'installed'].map((name) =>
      define(`${name}.test`),
    );
    const file = join(env.folder, 'crd.json');
    await writeFile(file, JSON.stringify(crdFor(printed)));
    await kubectl('apply', '--filename', file);
    await env.kubeConfig
      .makeApiClient(ApiextensionsV1Api)
      .createCustomResourceDefinition({ body: crdFor(generated) });
    const { versions } = (await installCrd(env.client, installed)).spec;
    for (const name of ['databases.printed.test', 'databases.generated.test']) {
      expect((await env.client.get(CustomResourceDefinitions, { name })).spec.versions).toEqual(versions);
    }
  });

  it('says why a CRD is not established', async () => {
    const thing = (plural) =>
      defineCustomResource({ group: 'clash.test', kind: 'Thing', plural, versions: { v1: { spec } } });
    await installCrd(env.client, thing('things'));
    await expect(installCrd(env.client, thing('others'), { timeoutMs: 4000 })).rejects.toThrow(
      /already in use/,
    );
  });
});

const seed = Number(process.env.SEED ?? 1);
const runs = Number(process.env.RUNS ?? 60);
const defineSamples = (group, spec) =>
  defineCustomResource({ group, kind: 'Sample', plural: 'samples', versions: { v1: { spec } } });

/** The CRD, unless `crdFor` says that it cannot express the schema. */
function expressed(spec) {
  try {
    return crdFor(defineSamples('installs.test', spec));
  } catch (error) {
    if (error.message.startsWith('A CRD cannot express')) return undefined;
    throw error;
  }
}

it('every CRD that crdFor returns installs, and has the rules of its schema', async () => {
  const fields = await fc.sample(decorated(anyField), { seed, numRuns: runs * 4 });
  const crds = fields.flatMap((field) => expressed(z.object({ field })) ?? []);
  const install = (crd) =>
    env.client.create(CustomResourceDefinitions, crd, { dryRun: true }).then(
      () => [],
      ({ message }) =>
        `${message} ${JSON.stringify(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec)}`,
    );
  expect((await mapConcurrently(crds, install, { concurrency: 4 })).flat()).toEqual([]);
  const extended = crds.map((crd) => JSON.stringify(crd)).filter((text) => text.includes('"more"'));
  expect(extended.filter((text) => !text.includes('"rule":"true"'))).toEqual([]);
  expect(crds.length / fields.length).toBeGreaterThan(0.3);
});

describe.concurrent.for([
  ['zod', (fields) => z.object(fields), (schema, value) => schema.safeParse(value).data],
  [
    'valibot',
    (fields) => toStandardJsonSchema(v.object(fields)),
    (schema, value) => (v.is(schema, value) ? v.parse(schema, value) : undefined),
  ],
])('random %s schemas', ([library, combine, parse]) => {
  it('accept the same values as the API server, and give the same defaults', async ({ expect }) => {
    const random = await fc.sample(schemas, { seed, numRuns: runs });
    const patterns = await fc.sample(patternFields, { seed, numRuns: runs });
    const cases = [...random, ...numberFields, ...patterns.filter(({ zod }) => expressed(z.object({ zod })))];
    // A map of values for each case lets one request judge many, since an error names each value that it refuses.
    const mapOf =
      library === 'zod'
        ? (field) => z.record(z.string(), field).optional()
        : (field) => v.optional(v.record(v.string(), field));
    const isPlain = (index) => index >= random.length;
    const optional = library === 'zod' ? z.optional : v.optional;
    const fields = cases.map((field, index) => [
      `case${index}`,
      (isPlain(index) ? mapOf : optional)(field[library]),
    ]);
    const Samples = defineSamples(`${String(library)}.test`, combine(Object.fromEntries(fields)));
    await installCrd(env.client, Samples);
    const { properties } = crdFor(Samples).spec.versions[0].schema.openAPIV3Schema.properties.spec;
    const create = (spec) =>
      env.client.create(Samples, { metadata, spec }, { dryRun: true, fieldValidation: 'Ignore' });

    async function judgeEach(name, values) {
      const judge = (value) =>
        create({ [name]: value }).then(
          ({ spec }) => spec[name],
          (error) => (isInvalid(error) ? undefined : Promise.reject(error)),
        );
      return Promise.all(values.map(judge));
    }
    async function judgeTogether(name, values) {
      const causes = await create({
        [name]: Object.fromEntries(values.map((value, index) => [`v${index}x`, value])),
      }).then(
        () => [],
        (error) => (isInvalid(error) ? error.causes : Promise.reject(error)),
      );
      const blamed = causes.map(({ field, message }) => `${field} ${message}`).join();
      return values.map((value, index) => (blamed.includes(`${name}.v${index}x`) ? undefined : value));
    }

    const accepted = [];
    const disagreements = [];
    for (const [index, field] of cases.entries()) {
      const name = `case${index}`;
      const values = [
        ...new Set(await fc.sample(field.values, { seed: seed + index, numRuns: isPlain(index) ? 60 : 10 })),
      ];
      const verdicts = await (isPlain(index) ? judgeTogether : judgeEach)(name, values);
      for (const [place, value] of values.entries()) {
        const [server, local] = [verdicts[place], parse(field[library], value)];
        accepted.push(server !== undefined);
        if (!isDeepStrictEqual(server, local))
          disagreements.push(JSON.stringify({ value, server, local, schema: properties[name] }));
      }
    }
    expect(disagreements.slice(0, 20)).toEqual([]);
    const share = accepted.filter(Boolean).length / accepted.length;
    expect(share).toBeGreaterThan(0.25);
    expect(share).toBeLessThan(0.75);
  });
});
