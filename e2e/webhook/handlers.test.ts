import { Deployments, keyOf, NetworkPolicies, Pods, Secrets, ServiceAccounts } from '@keelson/core';
import { defineCustomResource, installCrd } from '@keelson/crd';
import { describe, it } from 'vitest';
import { z } from 'zod';
import { useTestEnv } from '../support/test-env.ts';
import { createStage } from './stage.ts';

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

describe.concurrent('on workloads', () => {
  const spec = { containers: [{ name: 'a', image: 'a' }] };
  async function createPod(namespace, name) {
    await env.client.create(ServiceAccounts, { metadata: { namespace, name: 'default' } }).catch(() => {});
    return env.client.create(Pods, { metadata: { namespace, name }, spec });
  }
  function createDeployment(metadata) {
    const labels = { app: metadata.name };
    const template = { metadata: { labels }, spec };
    return env.client.create(Deployments, {
      metadata,
      spec: { selector: { matchLabels: labels }, template },
    });
  }

  it('a validator can delay an eviction with a 429, and sees both kinds of dry run', async (context) => {
    const { expect } = context;
    const { start, namespace, here } = await createStage(env, context);
    const key = keyOf(await createPod(namespace, 'a'));
    const seen = [];
    await start((server) =>
      server.validate(
        Pods,
        ({ metadata, deleteOptions }, { dryRun }) => {
          seen.push([metadata.namespace, metadata.name, deleteOptions?.gracePeriodSeconds, dryRun]);
          return seen.length < 4 ? { retryLater: 'its replacement is starting' } : [];
        },
        { ...here, subresource: 'eviction' },
      ),
    );
    const evict = (query, deleteOptions) =>
      env.client.request({
        method: 'POST',
        path: `/api/v1/namespaces/${namespace}/pods/a/eviction`,
        query,
        body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: 'a' }, deleteOptions },
        maxRetries: 0,
      });
    const delayed = { code: 429, message: expect.stringContaining('its replacement is starting') };
    await expect(env.client.evict(key, { gracePeriodSeconds: 7, maxRetries: 0 })).rejects.toMatchObject(
      delayed,
    );
    await expect(evict({ dryRun: 'All' })).rejects.toMatchObject(delayed);
    await expect(evict({}, { dryRun: ['All'] })).rejects.toMatchObject(delayed);
    await env.client.evict(key);
    expect(seen).toEqual([
      [namespace, 'a', 7, false],
      [namespace, 'a', undefined, true],
      [namespace, 'a', undefined, true],
      [namespace, 'a', undefined, false],
    ]);
  });

  it('a validator and a mutator can cover scaling', async (context) => {
    const { start, namespace, here } = await createStage(env, context);
    const web = await createDeployment({ namespace, name: 'web' });
    const options = { ...here, subresource: 'scale' };
    await start((server) => {
      server.mutate(Deployments, ({ spec }) => void (spec.replicas |= 1), options);
      server.validate(
        Deployments,
        ({ spec }, { oldObject }) => (spec.replicas > 5 ? [`too many after ${oldObject.spec.replicas}`] : []),
        options,
      );
    });
    const scale = (replicas) => merge(Deployments, web, { spec: { replicas } }, { subresource: 'scale' });
    await scale(2);
    await context.expect(scale(9)).rejects.toThrow('too many after 3');
  });

  it('a mutator that adds a sidecar leaves older pods editable', async (context) => {
    const { start, namespace, here } = await createStage(env, context);
    const older = await createPod(namespace, 'older');
    await start((server) =>
      server.mutate(Pods, ({ spec }) => spec.containers.push({ name: 'b', image: 'b' }), here),
    );
    const pods = [
      await merge(Pods, older, { metadata: { labels: { a: 'b' } } }),
      await createPod(namespace, 'newer'),
    ];
    context.expect(pods.map((pod) => pod.spec.containers.length)).toEqual([1, 2]);
  });

  it('an object that is older than a rule can lose its finalizers, unless the rule is about them', async (context) => {
    const { expect } = context;
    const { start, namespace, here } = await createStage(env, context);
    const finalizers = ['a.test/first', 'a.test/second', 'a.test/guarded'];
    const older = await createDeployment({ namespace, name: 'older', finalizers });
    await env.client.delete(Deployments, keyOf(older));
    await start((server) => {
      server.mutate(Deployments, ({ spec }) => void (spec.minReadySeconds ||= 5), here);
      server.validate(
        Deployments,
        ({ metadata }) => (metadata.labels?.team ? [] : ['add a team label']),
        here,
      );
      server.validate(Deployments, ({ metadata }) => metadata.annotations.missing, {
        ...here,
        name: 'throws',
      });
      server.validate(Deployments, ({ metadata }) => (metadata.finalizers ? [] : ['keep one']), {
        ...here,
        name: 'guard',
      });
    });
    const keep = (count, rest) =>
      merge(Deployments, older, { metadata: { finalizers: finalizers.slice(3 - count) }, ...rest });
    await expect(keep(2, { spec: { replicas: 2 } })).rejects.toThrow('denied the request');
    await keep(1);
    await expect(keep(0)).rejects.toThrow('keep one');
  });

  it('a mutator that moves list items keeps their 64-bit integers', async (context) => {
    const { start, namespace, Databases } = await createStage(env, context);
    await start((server) => server.mutate(Databases, ({ spec }) => spec.ids.unshift(1)));
    const ids = '1234567890123456789,1234567890123456790';
    const { text } = await env.client.request({
      method: 'POST',
      path: `/apis/${Databases.apiVersion}/namespaces/${namespace}/databases`,
      headers: { 'content-type': 'application/json' },
      body: `{"apiVersion":"${Databases.apiVersion}","kind":"Database","metadata":{"name":"a"},"spec":{"ids":[${ids}]}}`,
    });
    context.expect(text).toContain(`"ids":[1,${ids}]`);
  });
});
