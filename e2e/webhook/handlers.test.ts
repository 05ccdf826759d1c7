import { CustomResourceDefinitions, keyOf, NetworkPolicies, Secrets } from '@keelson/core';
import { crdFor, defineCustomResource, installCrd } from '@keelson/crd';
import { describe, it } from 'vitest';
import { z } from 'zod';
import { useTestEnv } from '../support/test-env.ts';
import { converters, createStage } from './stage.ts';

const env = useTestEnv();
const merge = (resource, object, body, options) =>
  env.client.patch(resource, keyOf(object), { type: 'merge', body }, options);
const never = () => new Promise(() => {});

describe.concurrent('a validator', () => {
  it('sees each operation, and denies with its problems', async (context) => {
    const { expect } = context;
    const { start, create, Databases, namespace } = await createStage(env, context);
    const seen = [];
    await start((server) =>
      server.validate(
        Databases,
        ({ spec }, { operation, oldObject, dryRun, userInfo, warn, namespace }) => {
          seen.push([operation, spec.replicas, oldObject?.spec.replicas, dryRun, namespace, userInfo.groups]);
          warn('mind\nthe gap');
          return spec.replicas > 5 ? ['too many', 'really'] : undefined;
        },
        { operations: ['CREATE', 'UPDATE', 'DELETE'] },
      ),
    );
    await expect(create({ replicas: 6 }, { dryRun: true })).rejects.toMatchObject({
      code: 403,
      message: expect.stringContaining('denied the request: too many; really'),
    });
    const created = await create();
    await merge(Databases, created, { spec: { replicas: 2 } });
    await merge(Databases, created, { status: { phase: 'Up' } }, { subresource: 'status' });
    const path = `/apis/${Databases.apiVersion}/namespaces/${namespace}/databases/${created.metadata.name}`;
    expect(String((await env.client.request({ method: 'DELETE', path })).headers.warning)).toContain(
      'the gap',
    );
    const caller = [namespace, expect.arrayContaining(['system:authenticated'])];
    expect(seen).toEqual([
      ['CREATE', 6, undefined, true, ...caller],
      ['CREATE', 1, undefined, false, ...caller],
      ['UPDATE', 2, 1, false, ...caller],
      ['DELETE', 2, 2, false, ...caller],
    ]);
  });

  it('denies if it throws, overruns or returns nonsense, whatever the failure policy and logger do', async (context) => {
    const { expect } = context;
    const { start, create, Databases } = await createStage(env, context);
    let kept;
    const handlers = {
      throws: () => JSON.parse('{'),
      rejects: () => Promise.reject(Object.create(null)),
      overruns: ({ signal }) => ((kept = signal), never()),
      nonsense: () => false,
    };
    const fail = () => Promise.reject(new Error('the log is full'));
    await start(
      (server) =>
        server.validate(Databases, ({ spec }, call) => handlers[spec.tier](call), {
          timeoutMs: 1100,
          failurePolicy: 'Ignore',
        }),
      { logger: { debug: fail, info: fail, warn: fail, error: fail } },
    );
    await expect(create({ tier: 'throws' })).rejects.toThrow(
      /denied the request: The handler failed: .*JSON/,
    );
    await expect(create({ tier: 'rejects' })).rejects.toThrow('The handler failed');
    await expect(create({ tier: 'nonsense' })).rejects.toThrow('must return an array of strings');
    await expect(create({ tier: 'overruns' })).rejects.toThrow('The handler did not finish in 1100 ms');
    expect(kept.aborted).toBe(true);
  });

  it('sees only its subresource, and only what meets its conditions', async (context) => {
    const { start, create, Databases } = await createStage(env, context);
    const matchConditions = [{ name: 'large', expression: 'object.spec.replicas > 1' }];
    await start((server) =>
      server.validate(Databases, () => ['frozen'], {
        subresource: 'status',
        operations: ['UPDATE'],
        matchConditions,
      }),
    );
    const setPhase = (object) =>
      merge(Databases, object, { status: { phase: 'Up' } }, { subresource: 'status' });
    const [small, large] = [await create(), await create({ replicas: 2 })];
    await merge(Databases, large, { spec: { replicas: 3 } });
    await setPhase(small);
    await context.expect(setPhase(large)).rejects.toThrow('frozen');
  });

  it("keeps a Secret's values out of logs and errors", async (context) => {
    const { expect } = context;
    const { start, namespace, here, lines } = await createStage(env, context);
    await start((server) => server.validate(Secrets, ({ data }) => JSON.parse(atob(data.config)), here));
    const secret = { metadata: { namespace, name: 'a' }, stringData: { config: 'hunter2' } };
    await expect(env.client.create(Secrets, secret, { maxRetries: 0 })).rejects.toMatchObject({ code: 500 });
    expect(lines.join()).toContain('withheld');
    expect(lines.join()).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}|PRIVATE KEY`));
  });
});

describe.concurrent('a mutator', () => {
  it("denies with the schema's problems if it trips over an invalid object", async (context) => {
    const { expect } = context;
    const { start, namespace, name, lines } = await createStage(env, context);
    const Queues = defineCustomResource({
      group: `${name}.example.com`,
      kind: 'Queue',
      plural: 'queues',
      versions: { v1: { spec: z.object({ secretName: z.string(), tier: z.string().optional() }) } },
    });
    await installCrd(env.client, Queues);
    await start((server) =>
      server.mutate(Queues, ({ spec }) => {
        if (spec.tier === 'buggy') spec.no.such = 'field';
        if (spec.tier === 'remote') throw new Error('The vault is down');
        spec.secretName ??= 'default';
      }),
    );
    const create = (spec) =>
      env.client.create(Queues, { metadata: { namespace, generateName: 'q-' }, spec }, { maxRetries: 0 });
    await expect(create(undefined)).rejects.toMatchObject({
      code: 422,
      message: expect.stringContaining('The Queue is invalid: spec.secretName:'),
    });
    expect(lines.join()).toContain('Cannot read properties of undefined');
    expect((await create({})).spec.secretName).toBe('default');
    await expect(create({ secretName: 'a', tier: 'buggy' })).rejects.toThrow('The handler failed');
    await expect(create({ tier: 'remote' })).rejects.toThrow('The handler failed: The vault is down');
  });

  it('edits a custom resource before validation, and loses nothing else', async (context) => {
    const { expect } = context;
    const { start, create, Databases, unlucky } = await createStage(env, context);
    await start((server) => {
      unlucky(server);
      server.mutate(Databases, async ({ spec, metadata }) => {
        spec.replicas += 1;
        spec.list?.unshift({ first: true });
        delete spec.dropped;
        metadata.labels = { 'example.com/a': 'b' };
        metadata.annotations = { note: 'ünï ~/' };
      });
      server.mutate(Databases, (draft) => (draft.spec.tier === 'copy' ? { ...draft } : undefined), {
        name: 'second',
      });
    });
    const extra = { nothing: null, deep: { 'a/b~c': [1, { constructor: 2 }] } };
    const created = await create({ ...extra, dropped: null, list: [{ a: 1 }, { b: null }] });
    expect(created.spec).toEqual({ ...extra, replicas: 2, list: [{ first: true }, { a: 1 }, { b: null }] });
    expect(created.metadata).toMatchObject({
      labels: { 'example.com/a': 'b' },
      annotations: { note: 'ünï ~/' },
    });
    await expect(create({ replicas: 12 })).rejects.toThrow('unlucky');
    await expect(create({ tier: 'copy' })).rejects.toThrow('Edit the draft itself');
  });

  it('is called again after a later mutator, on request', async (context) => {
    const { start, create, Databases } = await createStage(env, context);
    await start((server) => {
      const copyTierTo =
        (field) =>
        ({ spec }) =>
          void (spec[field] = spec.tier ?? 'none');
      server.mutate(Databases, copyTierTo('once'), { name: 'a' });
      server.mutate(Databases, copyTierTo('again'), { name: 'b', reinvocationPolicy: 'IfNeeded' });
      server.mutate(Databases, ({ spec }) => void (spec.tier = 'gold'), { name: 'c' });
    });
    context.expect((await create()).spec).toMatchObject({ once: 'none', again: 'gold' });
  });

  it("gets a built-in kind in client-node's shape", async (context) => {
    const { expect } = context;
    const { start, namespace, here } = await createStage(env, context);
    await start((server) =>
      server.mutate(
        NetworkPolicies,
        ({ spec, metadata }) => {
          spec.ingress[0]._from.push({ podSelector: {} });
          metadata.labels = { year: String(metadata.creationTimestamp?.getUTCFullYear()) };
        },
        { ...here, operations: ['UPDATE'] },
      ),
    );
    const block = { ipBlock: { cidr: '192.0.2.0/24' } };
    const created = await env.client.create(NetworkPolicies, {
      metadata: { namespace, name: 'a' },
      spec: { podSelector: {}, ingress: [{ _from: [block] }] },
    });
    const updated = await merge(NetworkPolicies, created, { metadata: { annotations: { a: 'b' } } });
    expect(updated.spec.ingress).toEqual([{ _from: [block, { podSelector: {} }] }]);
    expect(updated.metadata.labels.year).toMatch(/^\d{4}$/);
  });
});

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
