import { CustomResourceDefinitions, keyOf } from '@keelson/core';
import { crdFor, defineCustomResource, installCrd, listKeys } from '@keelson/crd';
import { describe, it } from 'vitest';
import { z } from 'zod';
import { useTestEnv } from '../support/test-env.ts';
import { converters, createStage } from './stage.ts';

const env = useTestEnv();
const merge = (resource, object, body, options) =>
  env.client.patch(resource, keyOf(object), { type: 'merge', body }, options);

describe.concurrent('conversion', () => {
  it('serves every version through the stored one, and admission sees only that', async (context) => {
    const { expect } = context;
    const { start, create, Databases, unlucky, namespace } = await createStage(env, context);
    const { v1alpha1, v1beta1 } = Databases.versions;
    await start((server) => {
      unlucky(server);
      server.convert(Databases, converters);
    });
    await expect(create({ size: 13 }, {}, v1alpha1)).rejects.toThrow('unlucky');
    const created = await create({ size: 3 }, {}, v1alpha1);
    await merge(v1alpha1, created, { status: { phase: 'Up' } }, { subresource: 'status' });
    expect((await env.client.get(Databases, keyOf(created))).spec).toEqual({ replicas: 3 });
    expect((await env.client.list(v1beta1, { namespace })).items).toMatchObject([
      { metadata: { uid: created.metadata.uid }, spec: { instances: { count: 3 } }, status: { phase: 'Up' } },
    ]);
  });

  it('lets managers apply one object in different versions', async (context) => {
    const { expect } = context;
    const { start, Databases, namespace } = await createStage(env, context);
    await start((server) => server.convert(Databases, converters));
    const key = { namespace, name: 'shared' };
    const apply = (resource, fieldManager, body, options) =>
      env.client.patch(resource, key, { type: 'apply', body }, { fieldManager, maxRetries: 0, ...options });
    for (const count of [1, 2]) {
      await apply(Databases.versions.v1beta1, 'user', { spec: { instances: { count } } });
      await apply(Databases, 'operator', { status: { phase: `Up ${count}` } }, { subresource: 'status' });
      await apply(Databases.versions.v1alpha1, 'labeller', {
        metadata: { labels: { count: String(count) } },
      });
    }
    expect(await env.client.get(Databases, key)).toMatchObject({
      spec: { replicas: 2 },
      status: { phase: 'Up 2' },
    });
  });

  it('lets a manager move its apply to another version', async (context) => {
    const { start, Databases, namespace } = await createStage(env, context);
    await start((server) => server.convert(Databases, converters));
    const { v1, v1alpha1, v1beta1 } = Databases.versions;
    const key = { namespace, name: 'moved' };
    const apply = (resource, fieldManager, body) =>
      env.client.patch(resource, key, { type: 'apply', body }, { fieldManager, maxRetries: 0, force: true });
    await apply(v1beta1, 'user', { spec: { instances: { count: 1 } } });
    await apply(v1beta1, 'labeller', { metadata: { labels: { a: 'b' } } });
    await apply(v1, 'user', { spec: { replicas: 2 } });
    await apply(v1beta1, 'user', { spec: { instances: { count: 3 } } });
    await apply(v1alpha1, 'user', { spec: { size: 4 } });
    await apply(v1beta1, 'user', { spec: { instances: { count: 5 } } });
    await apply(v1beta1, 'user', { spec: { instances: { count: 6 } } });
    context
      .expect(await env.client.get(v1, key))
      .toMatchObject({ metadata: { labels: { a: 'b' } }, spec: { replicas: 6 } });
  });

  it('does not start without the right to read the schemas', async (context) => {
    const { start, Databases } = await createStage(env, context);
    const { client } = await env.createUser({ rules: [] });
    const options = { client, register: 'none', certificate: { folder: env.folder } };
    await context
      .expect(start((server) => server.convert(Databases, converters), options))
      .rejects.toThrow('cannot get resource "customresourcedefinitions"');
  });

  it('says why a converter failed', async (context) => {
    const { start, create, Databases } = await createStage(env, context);
    const v1alpha1 = { ...converters.v1alpha1, toStorage: () => Promise.reject(new Error('no such size')) };
    await start((server) => server.convert(Databases, { ...converters, v1alpha1 }));
    await context
      .expect(create({ size: 1 }, {}, Databases.versions.v1alpha1))
      .rejects.toThrow('no such size');
  });

  it('keeps its caBundle when the CRD is installed again, and restores it after a replace', async (context) => {
    const { expect } = context;
    const { start, Databases, reachedAt, crdKey } = await createStage(env, context);
    await installCrd(env.client, Databases, { conversion: reachedAt });
    await start((server) => server.convert(Databases, converters));
    const read = () => env.client.get(CustomResourceDefinitions, crdKey);
    const { conversion } = (await read()).spec;
    expect(conversion.webhook.clientConfig.caBundle).toBeTruthy();
    expect((await installCrd(env.client, Databases, { conversion: reachedAt })).spec.conversion).toEqual(
      conversion,
    );
    await env.client.update(CustomResourceDefinitions, { ...(await read()), spec: crdFor(Databases).spec });
    await expect.poll(async () => (await read()).spec.conversion).toEqual(conversion);
    expect((await installCrd(env.client, Databases)).spec.conversion).toEqual(conversion);
  });
});

describe.concurrent.for(['v1', 'v2'])('a field that v1 has no place for, with %s stored', (storage) => {
  const text = z.string().optional();
  const users = (fields) =>
    z
      .array(z.object({ name: z.string(), ...fields }))
      .meta(listKeys('name'))
      .optional();
  const shared = { id: z.number().optional(), notes: text };

  async function startStores(context) {
    const { start, name, namespace, reachedAt, lines } = await createStage(env, context);
    const Stores = defineCustomResource({
      group: `${name}.example.com`,
      kind: 'Store',
      plural: 'stores',
      storage,
      versions: {
        v1: {
          spec: z.object({ ...shared, size: z.int(), fast: z.boolean().default(false), users: users({}) }),
          status: z.object({ phase: text }),
        },
        v2: {
          spec: z.object({
            ...shared,
            replicas: z.int(),
            tier: z.enum(['basic', 'silver', 'gold']).optional(),
            backup: z.object({ bucket: text, region: text }).optional(),
            users: users({ role: text }),
          }),
          status: z.object({ phase: text, url: text }),
        },
      },
    });
    await installCrd(env.client, Stores, { conversion: reachedAt });
    // These pass on fields that only the API server drops, and leave `fast` to its default.
    const v1 = {
      toHub: ({ spec }) => ({ spec: { ...spec, replicas: spec.size, tier: spec.fast ? 'silver' : 'basic' } }),
      fromHub: ({ spec }) => ({
        spec: { ...spec, size: spec.replicas, fast: (spec.tier ?? 'basic') !== 'basic' || undefined },
      }),
    };
    await start((server) => server.convert(Stores, { v1 }, { hub: 'v2' }));
    const key = { namespace, name: 'a' };
    const apply = (resource, fieldManager, body, options) =>
      env.client.patch(resource, key, { type: 'apply', body }, { fieldManager, maxRetries: 0, ...options });
    return { ...Stores.versions, key, apply, lines, read: () => env.client.get(Stores.versions.v2, key) };
  }
  const spec = {
    replicas: 3,
    tier: 'gold',
    backup: { bucket: 'dumps', region: 'north' },
    users: [
      { name: 'ann', role: 'admin' },
      { name: 'bo', role: 'reader' },
    ],
  };

  it('survives every kind of write in v1, whose edits win', async (context) => {
    const { expect } = context;
    const { v1, v2, key, apply, read } = await startStores(context);
    const created = await env.client.create(v2, { metadata: key, spec });
    await merge(v2, created, { status: { url: 'here' } }, { subresource: 'status' });
    await merge(v1, created, { metadata: { labels: { a: 'b' } } });
    await merge(v1, created, { status: { phase: 'Up' } }, { subresource: 'status' });
    await env.client.update(v1, await env.client.get(v1, key));
    await apply(v1, 'labeller', { metadata: { labels: { c: 'd' } } });
    const untouched = await read();
    expect([untouched.spec, untouched.status, untouched.metadata.generation]).toEqual([
      spec,
      { phase: 'Up', url: 'here' },
      1,
    ]);
    expect(untouched.metadata.annotations).toBeUndefined();

    await merge(v1, created, { spec: { size: 4, fast: false, users: [{ name: 'cy' }, { name: 'bo' }] } });
    expect((await read()).spec).toEqual({
      ...spec,
      replicas: 4,
      tier: 'basic',
      users: [{ name: 'cy' }, spec.users[1]],
    });
  });

  it('goes when its manager stops applying it, also beside a manager in v1', async (context) => {
    const { v1, v2, apply, read } = await startStores(context);
    await apply(v2, 'user', { spec });
    await apply(v1, 'operator', { status: { phase: 'Up' } }, { subresource: 'status' });
    await apply(v1, 'writer', { metadata: { annotations: { a: 'b' } }, spec: { notes: 'a' } });
    await apply(v1, 'writer', { spec: { notes: 'b' } });
    context.expect((await read()).spec).toEqual({ ...spec, notes: 'b' });
    const less = { ...spec, backup: { bucket: 'dumps' } };
    await apply(v2, 'user', { spec: less });
    context.expect((await read()).spec).toEqual({ ...less, notes: 'b' });
  });

  it('is refused if it is too large to keep, and a damaged annotation is ignored', async (context) => {
    const { expect } = context;
    const { v1, v2, key, read, lines } = await startStores(context);
    const annotations = {
      'kept.keelson.dev/v2.a': '{',
      'kept.keelson.dev/v2.b': JSON.stringify({ path: ['spec', 'notes'], parents: 1, was: 7 }),
    };
    const created = await env.client.create(v1, { metadata: { ...key, annotations }, spec: { size: 1 } });
    expect((await read()).spec).toEqual({ replicas: 1, tier: 'basic' });
    expect(lines.join()).toContain('Ignoring a damaged');
    const large = { spec: { backup: { bucket: 'a'.repeat(140_000) } } };
    await expect(
      merge(v2, created, large, { maxRetries: 0 }).then(() => env.client.get(v1, key, { maxRetries: 0 })),
    ).rejects.toThrow(/bytes that v1 has no place for.*v2\.spec\.backup\.bucket/);
  });

  it('has its 64-bit integers converted digit for digit', async (context) => {
    const { v1, v2, key } = await startStores(context);
    const path = ({ apiVersion }) => `/apis/${apiVersion}/namespaces/${key.namespace}/stores`;
    const created = await env.client.request({
      method: 'POST',
      path: path(v2),
      headers: { 'content-type': 'application/json' },
      body: `{"apiVersion":"${v2.apiVersion}","kind":"Store","metadata":{"name":"a"},"spec":{"replicas":1,"id":1234567890123456789}}`,
    });
    await merge(v1, created.json(), { spec: { size: 2 } });
    for (const version of [v1, v2]) {
      const { text } = await env.client.request({ method: 'GET', path: path(version) });
      context.expect(text).toContain('"id":1234567890123456789');
    }
  });
});
