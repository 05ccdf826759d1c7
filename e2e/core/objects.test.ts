import { inspect } from 'node:util';
import {
  ClusterRoles,
  ConfigMaps,
  createClient,
  defineResource,
  Deployments,
  hasCause,
  isAlreadyExists,
  isConflict,
  isNotFound,
  isTransient,
  Leases,
  makeApiClient,
  Namespaces,
  parseSelector,
  PodDisruptionBudgets,
  Pods,
  retryOnConflict,
  Secrets,
} from '@keelson/core';
import * as core from '@keelson/core';
import { ApiException, CoreV1Api, KubernetesObjectApi } from '@kubernetes/client-node';
import { beforeEach, describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';

const env = useTestEnv({ crds: buildCrd() });
const caught = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const names = ({ items }) => items.map((item) => item.metadata.name);
let client, namespace, key;

beforeEach(async () => {
  ({ client } = env);
  namespace = await createNamespace(client);
  key = { namespace, name: 'a' };
});

async function expectNothingDeleted() {
  expect(names(await client.list(ConfigMaps, { namespace }))).toEqual(['a']);
  expect((await client.get(Namespaces, { name: namespace })).status.phase).toBe('Active');
}

describe('names', () => {
  it.each(['', '.', '..', '%2E%2E', 'a/status', undefined])('%j never reaches the server', async (name) => {
    await client.create(ConfigMaps, { metadata: key });
    await expect(client.delete(ConfigMaps, { namespace, name })).rejects.toThrow('not a valid name');
    await expect(client.evict({ namespace, name })).rejects.toThrow('not a valid name');
    await expectNothingDeleted();
  });

  it.each(['', '..', '%2e%2e'])('%j is refused in a raw path too', async (name) => {
    await client.create(ConfigMaps, { metadata: key });
    const path = `/api/v1/namespaces/${namespace}/configmaps/${name}`;
    await expect(client.request({ method: 'DELETE', path })).rejects.toThrow('not a safe request path');
    await expectNothingDeleted();
  });

  it('keep their case and their odd characters', async () => {
    const labels = { test: namespace };
    for (const name of ['arole', 'aRole', 'a:b', 'a:b?c#d é'])
      await client.create(ClusterRoles, { metadata: { name, labels } });
    for (const name of ['aRole', 'a:b?c#d é']) await client.delete(ClusterRoles, { name });
    expect(names(await client.list(ClusterRoles, { labelSelector: { matchLabels: labels } }))).toEqual([
      'a:b',
      'arole',
    ]);
  });
});

describe('a dry run', () => {
  it('of a delete deletes nothing, whatever else it carries', async () => {
    const { metadata } = await client.create(ConfigMaps, { metadata: key });
    await client.delete(ConfigMaps, key, { dryRun: true, preconditions: { uid: metadata.uid } });
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    await client.request({ method: 'DELETE', path: `${path}/a?dryRun=All`, body: {} });
    await client.request({ method: 'DELETE', path, query: { dryRun: 'All' }, body: '{"dryRun":[]}' });
    await expectNothingDeleted();
  });

  it('of any other write stores nothing', async () => {
    const pod = await client.create(Pods, buildPod(key));
    const dry = { dryRun: true };
    await client.create(Pods, buildPod({ namespace, name: 'b' }), dry);
    await client.update(Pods, { ...pod, metadata: { ...pod.metadata, labels: { a: 'b' } } }, dry);
    await client.updateStatus(Pods, { ...pod, status: { phase: 'Failed' } }, dry);
    await client.patch(Pods, key, { type: 'merge', body: { metadata: { labels: { a: 'b' } } } }, dry);
    await client.evict(key, dry);
    expect((await client.list(Pods, { namespace })).items).toEqual([pod]);
  });
});

describe('writes', () => {
  it('tell the three meanings of 409 apart', async () => {
    const first = await client.create(ConfigMaps, { metadata: key });
    const apply = (fieldManager, force) =>
      client.patch(
        ConfigMaps,
        key,
        { type: 'apply', body: { data: { a: fieldManager } } },
        { fieldManager, force },
      );
    await apply('one');
    const errors = await Promise.all(
      [client.create(ConfigMaps, first), client.update(ConfigMaps, first), apply('two')].map(caught),
    );
    expect(errors.map((error) => [error.code, isAlreadyExists(error), isConflict(error)])).toEqual([
      [409, true, false],
      [409, false, true],
      [409, false, false],
    ]);
    expect((await apply('two', true)).data).toEqual({ a: 'two' });
  });

  it('take an object that was read, for a create or an apply', async () => {
    const read = await client.create(ConfigMaps, { metadata: key, data: { a: 'b' } });
    await client.patch(ConfigMaps, key, { type: 'apply', body: read }, { fieldManager: 'test' });
    expect(await client.delete(ConfigMaps, key)).toBeUndefined();
    expect((await client.create(ConfigMaps, read)).data).toEqual({ a: 'b' });
  });

  it('do not bring a deleted Lease back', async () => {
    const lease = await client.create(Leases, { metadata: key });
    await client.delete(Leases, key);
    await expect(client.update(Leases, lease)).rejects.toMatchObject({ code: 409 });
  });

  it('all land when 30 writers use retryOnConflict', async () => {
    await client.create(ConfigMaps, { metadata: key });
    const add = async (index) => {
      const current = await client.get(ConfigMaps, key);
      await client.update(ConfigMaps, { ...current, data: { ...current.data, [index]: '' } });
    };
    await Promise.all(Array.from({ length: 30 }, (_, index) => retryOnConflict(() => add(index))));
    expect(Object.keys((await client.get(ConfigMaps, key)).data)).toHaveLength(30);
  });

  it('reach the scale of built-in and custom kinds alike', async () => {
    const labels = { app: 'a' };
    const spec = {
      replicas: 1,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: buildPodSpec() },
    };
    const options = { subresource: 'scale' };
    for (const resource of [Deployments, Widgets]) {
      await client.create(resource, { metadata: key, spec });
      await client.update(
        resource,
        { ...(await client.get(resource, key, options)), spec: { replicas: 2 } },
        options,
      );
      expect((await client.get(resource, key)).spec.replicas).toBe(2);
      expect(
        await client.patch(resource, key, { type: 'merge', body: { spec: { replicas: 3 } } }, options),
      ).toMatchObject({ kind: 'Scale', spec: { replicas: 3 } });
    }
  });

  it('of an object too large for etcd are not called transient', async () => {
    const error = await caught(
      client.create(Widgets, { metadata: key, spec: { text: 'x'.repeat(1.7 * 2 ** 20) } }),
    );
    expect([error.code, isTransient(error)]).toEqual([500, false]);
  });

  it.each(['delete', 'evict'])(
    "%s spares a replacement, and reads -1 as the pod's own grace period",
    async (verb) => {
      const { metadata } = await client.create(Pods, buildPod({ ...key, nodeName: 'n' }));
      await client.patch(
        Pods,
        key,
        { type: 'merge', body: { status: { phase: 'Running' } } },
        { subresource: 'status' },
      );
      const remove = (options) =>
        verb === 'evict' ? client.evict(key, options) : client.delete(Pods, key, options);
      expect(isConflict(await caught(remove({ preconditions: { uid: 'other' } })))).toBe(true);
      await remove({ preconditions: { uid: metadata.uid }, gracePeriodSeconds: -1 });
      expect((await client.get(Pods, key)).metadata.deletionGracePeriodSeconds).toBe(30);
    },
  );

  it("hand a budget's refusal straight to the caller", async (context) => {
    const proxy = await proxyFor(env, context);
    const addBudget = (name) =>
      client.create(PodDisruptionBudgets, {
        metadata: { namespace, name },
        spec: { minAvailable: 1, selector: {} },
      });
    await client.create(Pods, buildPod({ ...key, nodeName: 'n' }));
    await client.patch(
      Pods,
      key,
      { type: 'merge', body: { status: { phase: 'Running' } } },
      { subresource: 'status' },
    );
    await addBudget('one');
    const refusal = await caught(proxy.client.evict(key));
    expect([refusal.code, refusal.retryAfterMs, hasCause(refusal, 'DisruptionBudget')]).toEqual([
      429,
      10_000,
      true,
    ]);
    await addBudget('two');
    const mistake = await caught(proxy.client.evict(key));
    expect([mistake.code, isTransient(mistake), proxy.requests.length]).toEqual([500, false, 2]);
  });
});

describe('errors about a Secret', () => {
  const VALUE = /hunter2|aHVudGVyMg/;
  const badPatch = { type: 'merge', body: { immutable: 'yes' } };

  it('hold none of the data that the server echoes', async (context) => {
    await client.create(Secrets, { metadata: key, stringData: { password: 'hunter2' } });
    const stock = env.kubeConfig.makeApiClient(CoreV1Api);
    const body = [{ op: 'add', path: '/immutable', value: 'yes' }];
    expect((await caught(stock.patchNamespacedSecret({ ...key, body }))).message).toMatch(VALUE);

    const logged = [];
    const logger = { debug: (...args) => logged.push(args), warn: (...args) => logged.push(args) };
    const proxy = await proxyFor(env, context);
    proxy.fail({ times: 1 }, { status: 429, message: 'hunter2' });
    const errors = [
      await caught(createClient(proxy.kubeConfig, { logger }).patch(Secrets, key, badPatch)),
      await caught(client.patch(Secrets, key, { type: 'json', body })),
      await caught((await makeApiClient(client, CoreV1Api)).patchNamespacedSecret({ ...key, body })),
    ];
    expect([errors.map(({ code }) => code), logged.length]).toEqual([[422, 422, 422], 1]);
    expect(inspect([errors, logged], { depth: 9, maxStringLength: null })).not.toMatch(VALUE);
  });

  it('still say what is wrong', async () => {
    await expect(client.patch(Secrets, key, badPatch)).rejects.toThrow('secrets "a" not found');
    await client.create(Secrets, { metadata: key });
    await expect(client.patch(Secrets, key, { type: 'merge', body: { type: 'other' } })).rejects.toThrow(
      'type: field is immutable',
    );
  });
});

describe('lists', () => {
  beforeEach(async () => {
    for (const name of 'abcde')
      await client.create(ConfigMaps, { metadata: { namespace, name, labels: { name } } });
  });

  it('select on the server, and a selector that matches nothing lists nothing', async () => {
    const list = async (selection) =>
      names(await client.list(ConfigMaps, { namespace, ...selection })).join('');
    expect(
      await list({
        labelSelector: { matchExpressions: [{ key: 'name', operator: 'NotIn', values: ['a', 'c'] }] },
      }),
    ).toBe('bde');
    expect(await list({ fieldSelector: { 'metadata.name': 'b' } })).toBe('b');
    expect(await list({ fieldSelector: { 'metadata.name': `b,metadata.namespace=${namespace}` } })).toBe('');
    expect(await list({ labelSelector: parseSelector(null) })).toBe('');
  });

  it.for([
    ['every page', 0, 3],
    ['afresh, in pages, when a page has expired', 1, 5],
    ['in one piece when pages keep expiring', 4, 9],
  ])('read %s', async ([, expiries, requests], context) => {
    const proxy = await proxyFor(env, context);
    if (expiries) proxy.fail({ when: ({ query }) => 'continue' in query, times: expiries }, { status: 410 });
    expect(names(await proxy.client.list(ConfigMaps, { namespace, pageSize: 2 })).join('')).toBe('abcde');
    expect(proxy.requests).toHaveLength(requests);
  });
});

it.each([undefined, '0'])(
  'a watch from the version %j starts with what exists, and goes on',
  async (resourceVersion) => {
    await client.create(ConfigMaps, { metadata: key });
    const types = [];
    for await (const { type } of client.watch(ConfigMaps, { namespace, resourceVersion })) {
      if (types.push(type) === 2) break;
      await client.delete(ConfigMaps, key);
    }
    expect(types).toEqual(['ADDED', 'DELETED']);
  },
);

describe('discovery', () => {
  it('agrees with every built-in resource, in one request per group', async (context) => {
    const proxy = await proxyFor(env, context);
    const builtIn = Object.values(core).filter((value) => value.plural);
    expect(builtIn.length).toBeGreaterThan(30);
    for (let round = 0; round < 2; round++) {
      expect(await Promise.all(builtIn.map((resource) => proxy.client.resourceFor(resource)))).toEqual(
        builtIn,
      );
    }
    expect(proxy.requests).toHaveLength(new Set(builtIn.map(({ apiVersion }) => apiVersion)).size);
  });

  it('finds a kind that arrives after a miss', async () => {
    const type = { apiVersion: 'example.com/v1', kind: 'Sprocket' };
    await expect(client.resourceFor(type)).rejects.toThrow('install its CRD');
    await env.installCrds(buildCrd('Sprocket'));
    expect(await client.resourceFor(type)).toMatchObject({ plural: 'sprockets', namespaced: true });
  });

  it('reports an unknown group, which the server answers in plain text, as not found', async () => {
    const unknown = defineResource({ ...Widgets, apiVersion: 'unknown.example/v1' });
    const errors = await Promise.all([client.list(unknown), client.resourceFor(unknown)].map(caught));
    expect(errors.map(isNotFound)).toEqual([true, true]);
  });
});

describe('makeApiClient', () => {
  it('runs CoreV1Api on one connection, with its usual errors', async (context) => {
    const proxy = await proxyFor(env, context);
    const api = await makeApiClient(proxy.client, CoreV1Api);
    await api.createNamespacedConfigMap({ namespace, body: { metadata: key, data: { a: 'ü' } } });
    expect(
      (await api.listNamespacedConfigMap({ namespace, fieldSelector: 'metadata.name=a' })).items,
    ).toMatchObject([{ data: { a: 'ü' } }]);
    const error = await caught(api.readNamespacedPod(key));
    expect([error instanceof ApiException, isNotFound(error)]).toEqual([true, true]);
    expect(proxy.connections.total).toBe(1);
  });

  it('makes the deletes of CoreV1Api safe', async () => {
    const api = await makeApiClient(client, CoreV1Api);
    await client.create(ConfigMaps, { metadata: key });
    await api.deleteNamespacedConfigMap({ ...key, dryRun: 'All', body: { propagationPolicy: 'Background' } });
    for (const name of ['', '..'])
      await expect(api.deleteNamespacedConfigMap({ namespace, name })).rejects.toThrow(
        'not a safe request path',
      );
    await expectNothingDeleted();
  });

  it('runs KubernetesObjectApi, and makes its deletes safe', async () => {
    const api = await makeApiClient(client, KubernetesObjectApi);
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: key };
    await api.create(object);
    expect(await api.patch({ ...object, data: { a: 'b' } })).toMatchObject({ data: { a: 'b' } });
    await api.delete(object, undefined, 'All', undefined, undefined, undefined, {
      propagationPolicy: 'Background',
    });
    await expect(api.delete({ ...object, metadata: { namespace, name: '..' } })).rejects.toThrow(
      'not a safe request path',
    );
    await expectNothingDeleted();
  });
});
