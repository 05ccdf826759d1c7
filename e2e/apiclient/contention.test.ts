import {
  apply,
  createOrMutate,
  createOrMutateConfigMap,
  createOrRetain,
  createOrUpdate,
  getConfigMapWithShortRetry,
  patchNode,
  patchNodeOnce,
  WaitTimeoutError,
} from '@keelson/apiclient';
import { ConfigMaps, Deployments, isConflict, type KubeClient, Nodes, Services } from '@keelson/core';
import type { FaultProxy } from '@keelson/testenv';
import type { V1ConfigMap, V1Node } from '@kubernetes/client-node';
import { describe, expect, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';

const env = useTestEnv({ crds: [buildCrd()] });

const newKey = async () => ({ namespace: await createNamespace(env.client), name: 'subject' });
const methodsOf = (proxy: FaultProxy) => proxy.requests.map(({ method }) => method);
const times = <T>(count: number, call: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(index)));
const setKey = (key: string) => (configMap: V1ConfigMap) =>
  (configMap.data = { ...configMap.data, [key]: 'x' });

const WRITES = {
  createOrUpdate: (client: KubeClient, object: V1ConfigMap) => createOrUpdate(client, ConfigMaps, object),
  createOrMutate: (client: KubeClient, object: V1ConfigMap) =>
    createOrMutate(client, ConfigMaps, object, (live) => (live.data = object.data!)),
  apply: (client: KubeClient, object: V1ConfigMap) =>
    apply(client, ConfigMaps, object, { fieldManager: 'test' }),
};

describe.concurrent('many writers', () => {
  test('20 callers each add a key to one absent ConfigMap', async () => {
    const metadata = await newKey();
    const results = await times(20, (index) =>
      createOrMutateConfigMap(env.client, { metadata, data: { [`k${index}`]: 'x' } }, setKey(`k${index}`)),
    );
    expect(results.filter(({ outcome }) => outcome === 'created')).toHaveLength(1);
    expect(Object.keys((await env.client.get(ConfigMaps, metadata)).data ?? {})).toHaveLength(20);
  });

  test('50 mutators of one custom resource lose nothing', async () => {
    const metadata = await newKey();
    await env.client.create(Gadgets, { metadata, spec: { size: 0 } });
    await times(50, () =>
      createOrMutate(env.client, Gadgets, { metadata }, async (live) => live.spec!.size!++),
    );
    expect((await env.client.get(Gadgets, metadata)).spec?.size).toBe(50);
  });

  test.for([ConfigMaps, Gadgets])(
    'an apply that loses the race to create a $kind is not told "created"',
    async (resource, context) => {
      const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
      const held = proxy.hold({ method: 'PATCH', times: 1 });
      const slow = apply(proxy.client, resource, { metadata }, { fieldManager: 'test' });
      await held.arrived;
      expect((await apply(env.client, resource, { metadata }, { fieldManager: 'test' })).outcome).toBe(
        'created',
      );
      held.release();
      expect((await slow).outcome).toBe('unchanged');
    },
  );
});

describe.concurrent.for(Object.entries(WRITES))('%s', ([, write]) => {
  const anyWrite = { when: ({ method }: { method: string }) => method !== 'GET', times: 1 };

  test('ends well after a lost reply to a create and to an update', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    for (const value of ['1', '2']) {
      const lost = proxy.loseReply(anyWrite);
      const result = await write(proxy.client, { metadata, data: { value } });
      expect(result).toMatchObject({
        outcome: value === '1' ? 'created' : 'updated',
        object: { data: { value } },
      });
      expect(lost.hits).toBe(1);
    }
  });

  test('creates the object if it is deleted between read and write', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    await write(env.client, { metadata, data: { value: '1' } });
    const held = proxy.hold(anyWrite);
    const writing = write(proxy.client, { metadata, data: { value: '2' } });
    await held.arrived;
    await env.client.delete(ConfigMaps, metadata);
    held.release();
    expect(await writing).toMatchObject({ outcome: 'created', object: { data: { value: '2' } } });
  });

  test('waits for a terminating object to go, and then creates it', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    const old = await env.client.create(ConfigMaps, {
      metadata: { ...metadata, finalizers: ['example.com/hold'] },
    });
    await env.client.delete(ConfigMaps, metadata);
    const writing = write(proxy.client, { metadata, data: { value: 'new' } });
    await context.expect.poll(() => proxy.requests.length).toBeGreaterThan(1);
    await env.client.patch(ConfigMaps, metadata, { type: 'merge', body: { metadata: { finalizers: null } } });
    const { outcome, object } = await writing;
    expect(outcome).toBe('created');
    expect(object.metadata?.uid).not.toBe(old.metadata?.uid);
  });

  test('outlasts server errors', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    proxy.fail({ method: 'GET', times: 1 }, { status: 503 });
    proxy.fail(anyWrite, { status: 500 });
    expect((await write(proxy.client, { metadata })).outcome).toBe('created');
  });

  test('fails at once if the namespace is missing', async (context) => {
    const proxy = await proxyFor(env, context);
    await expect(write(proxy.client, { metadata: { namespace: 'absent', name: 'a' } })).rejects.toThrow(
      'namespaces "absent" not found',
    );
    expect(proxy.requests).toHaveLength(2);
  });
});

describe.concurrent('failures', () => {
  test('a Service that is deleted between read and write is reported as created', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    await env.client.create(Services, { metadata, spec: { ports: [{ port: 80 }] } });
    const held = proxy.hold({ method: 'PUT', times: 1 });
    const writing = createOrUpdate(proxy.client, Services, { metadata, spec: { ports: [{ port: 81 }] } });
    await held.arrived;
    await env.client.delete(Services, metadata);
    held.release();
    expect((await writing).outcome).toBe('created');
  });

  test('a timeout on a terminating object names its finalizers', async () => {
    const metadata = await newKey();
    await env.client.create(ConfigMaps, { metadata: { ...metadata, finalizers: ['example.com/hold'] } });
    await env.client.delete(ConfigMaps, metadata);
    const writing = createOrRetain(env.client, ConfigMaps, { metadata }, { timeoutMs: 4000 });
    await expect(writing).rejects.toThrow(/still terminating.*example\.com\/hold/);
    await expect(writing).rejects.toBeInstanceOf(WaitTimeoutError);
  });

  test('an immutable field fails at once, is named, and nothing is deleted', async (context) => {
    const [{ namespace }, proxy] = [await newKey(), await proxyFor(env, context)];
    await env.client.create(Deployments, buildDeployment(namespace));
    await expect(
      createOrUpdate(proxy.client, Deployments, buildDeployment(namespace, {}, 'other')),
    ).rejects.toThrow(/spec\.selector.*immutable/);
    expect(methodsOf(proxy)).toEqual(['GET', 'PUT']);
  });

  test('a missing permission fails at once and names the verb, and retaining needs only get', async (context) => {
    const metadata = await newKey();
    await env.client.create(ConfigMaps, { metadata });
    const user = await env.createUser({
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
    });
    const proxy = await proxyFor(user, context);
    await expect(createOrUpdate(proxy.client, ConfigMaps, { metadata })).rejects.toThrow(
      'cannot update resource "configmaps"',
    );
    expect((await createOrRetain(proxy.client, ConfigMaps, { metadata })).outcome).toBe('unchanged');
    expect(methodsOf(proxy)).toEqual(['GET', 'PUT', 'GET']);
  });

  test('getConfigMapWithShortRetry lets a slow request finish, and otherwise gives the last error', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    const read = () => getConfigMapWithShortRetry(proxy.client, metadata.namespace, metadata.name);
    await expect(read()).rejects.toMatchObject({ code: 404 });
    await env.client.create(ConfigMaps, { metadata });
    proxy.delay({}, 600);
    expect(await read()).toMatchObject({ metadata });
  });
});

describe.concurrent('patchNode', () => {
  const createNode = (name: string, spec = {}) =>
    env.client.create(Nodes, {
      metadata: { name, labels: { 'kubernetes.io/hostname': name, old: 'x' } },
      spec,
    });
  const taint = (key: string) => ({ key, effect: 'NoSchedule' });
  const label = (node: V1Node) => (node.metadata!.labels!['example.com/role'] = 'edge');

  test('sends only the difference and its guard, and nothing for a repeat', async (context) => {
    const proxy = await proxyFor(env, context);
    const { metadata } = await createNode('small', { taints: [{ ...taint('a'), timeAdded: new Date(0) }] });
    expect((await patchNode(proxy.client, 'small', label)).changed).toBe(true);
    expect((await patchNode(proxy.client, 'small', label)).changed).toBe(false);
    expect(methodsOf(proxy)).toEqual(['GET', 'PATCH', 'GET']);
    expect(JSON.parse(proxy.requests[1]!.body)).toEqual([
      { op: 'add', path: '/metadata/labels/example.com~1role', value: 'edge' },
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata?.resourceVersion },
    ]);
  });

  test('20 writers of one list lose nothing', async () => {
    await createNode('busy');
    await times(20, (index) =>
      patchNode(
        env.client,
        'busy',
        ({ spec }) => (spec!.taints = [...(spec!.taints ?? []), taint(`t${index}`)]),
      ),
    );
    expect((await env.client.get(Nodes, { name: 'busy' })).spec?.taints).toHaveLength(20);
  });

  test('takes it for a conflict when another writer removes the same field first', async () => {
    await createNode('raced');
    const attempt = await patchNodeOnce(env.client, 'raced', async (node) => {
      delete node.metadata!.labels!['old'];
      await env.client.patch(
        Nodes,
        { name: 'raced' },
        { type: 'merge', body: { metadata: { labels: { old: null } } } },
      );
    });
    expect(attempt.done).toBe(false);
    expect(isConflict(attempt.error)).toBe(true);
  });

  test('waits for the node and its hostname label, and a timeout says which is missing', async () => {
    expect(await patchNodeOnce(env.client, 'late', label)).toMatchObject({
      done: false,
      error: { code: 404 },
    });
    const patching = patchNode(env.client, 'late', label);
    await env.client.create(Nodes, { metadata: { name: 'late' } });
    await expect(patchNode(env.client, 'late', label, { timeoutMs: 4000 })).rejects.toThrow(
      /Timed out.*no label kubernetes\.io\/hostname/,
    );
    await env.client.patch(
      Nodes,
      { name: 'late' },
      { type: 'merge', body: { metadata: { labels: { 'kubernetes.io/hostname': 'late' } } } },
    );
    expect((await patching).node.metadata?.labels).toHaveProperty(['example.com/role'], 'edge');
  });

  test('refuses an invalid edit, and an edit of the status', async () => {
    await createNode('strict');
    await expect(
      patchNode(env.client, 'strict', (node) => (node.spec = { taints: [{ key: 'a', effect: 'Never' }] })),
    ).rejects.toMatchObject({ code: 422 });
    await expect(
      patchNode(env.client, 'strict', (node) => (node.status = { phase: 'Running' })),
    ).rejects.toThrow('status subresource');
  });
});
