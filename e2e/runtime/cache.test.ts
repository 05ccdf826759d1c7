import { apply, createOrUpdate } from '@keelson/apiclient';
import { ConfigMaps, editObject, isNotFound, Jobs, metadataOf, Namespaces, Pods } from '@keelson/core';
import { CacheSyncError, Informer, InformerCache } from '@keelson/runtime';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { putValue, recordingLogger, start } from './fixtures.ts';

const env = useTestEnv();
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

describe.concurrent('Informer', () => {
  it('lists in pages, then reports adds, updates with both objects, and deletes', async (context) => {
    const namespace = await createNamespace(env.client);
    for (const name of 'abc') await putValue(env.client, namespace, name);
    const proxy = await proxyFor(env, context);
    const informer = new Informer(proxy.client, ConfigMaps, { namespace, pageSize: 2 });
    const running = start(informer, context);
    await informer.synced();
    expect(proxy.requests.filter(({ watch }) => !watch)).toHaveLength(2);

    const seen: string[] = [];
    const unsubscribe = informer.subscribe({
      onAdd: (object) => seen.push(`add ${object.metadata.name}`),
      onUpdate: (before, after) => seen.push(`${before.data.value} to ${after.data.value}`),
      onDelete: (object) => seen.push(`delete ${object.metadata.name}`),
    });
    await putValue(env.client, namespace, 'a', '2');
    await env.client.delete(ConfigMaps, { namespace, name: 'b' });
    await context.expect.poll(() => seen).toEqual(['add a', 'add b', 'add c', '1 to 2', 'delete b']);

    unsubscribe();
    await putValue(env.client, namespace, 'd');
    await context.expect.poll(() => namesOf(informer.list())).toEqual(['a', 'c', 'd']);
    expect(seen).toHaveLength(5);
    await running.stop();
    await context.expect.poll(() => proxy.openWatches).toEqual([]);
  });

  it('keeps its indexes up to date', async (context) => {
    const namespace = await createNamespace(env.client);
    const { metadata } = await putValue(env.client, namespace, 'owner', 'x');
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: metadata.uid }];
    await env.client.create(ConfigMaps, { metadata: { namespace, name: 'child', ownerReferences } });
    const informer = new Informer(env.client, ConfigMaps, {
      indexes: { value: (object) => object.data?.value },
    });
    start(informer, context);
    await informer.synced();
    expect(namesOf(informer.byIndex('namespace', namespace))).toEqual(['child', 'owner']);
    expect(namesOf(informer.byIndex('ownerUid', metadata.uid))).toEqual(['child']);
    expect(namesOf(informer.byIndex('value', 'x'))).toEqual(['owner']);
    await putValue(env.client, namespace, 'owner', 'y');
    await context.expect.poll(() => namesOf(informer.byIndex('value', 'y'))).toEqual(['owner']);
    expect(informer.byIndex('value', 'x')).toEqual([]);
    expect(['x', 'y'].map((value) => informer.countByIndex('value', value))).toEqual([0, 1]);
  });

  it('freezes objects, drops managedFields, and keeps identity through a transform', async (context) => {
    const namespace = await createNamespace(env.client);
    const live = await putValue(env.client, namespace, 'a');
    const [plain, whole, slim] = await Promise.all(
      [{}, { keepManagedFields: true }, { transform: () => ({}) }].map(async (options) => {
        const informer = new Informer(env.client, ConfigMaps, { namespace, ...options });
        start(informer, context);
        await informer.synced();
        return informer.get({ namespace, name: 'a' });
      }),
    );
    const { managedFields, creationTimestamp, ...identity } = live.metadata;
    expect(managedFields).toHaveLength(1);
    expect(whole).toEqual(live);
    expect(plain).toEqual({ ...live, metadata: { ...identity, creationTimestamp } });
    expect(slim).toEqual({ metadata: { ...identity, 'keelson.dev/trimmed': true } });
    expect(() => (plain.data.value = '2')).toThrow(TypeError);
    expect(() => whole.metadata.managedFields.pop()).toThrow(TypeError);
  });

  it.for([
    ['a transform', ConfigMaps, { transform: ({ metadata }) => ({ metadata }) }],
    ['metadataOf', metadataOf(ConfigMaps), {}],
  ])('lets no write erase what %s left out', async ([, resource, options], context) => {
    const key = { namespace: await createNamespace(env.client), name: 'a' };
    await createOrUpdate(env.client, ConfigMaps, { metadata: key, data: { value: '1' } });
    const cache = new InformerCache(env.client, { namespace: key.namespace });
    const informer = cache.informerFor(resource, options);
    start(cache, context);
    const cached = await cache.get(resource, key);
    for (const copy of [cached, structuredClone(informer.get(key))]) {
      const edited = { ...copy, metadata: { ...copy.metadata, labels: { a: 'b' } } };
      for (const write of [
        () => env.client.update(ConfigMaps, edited),
        () => env.client.updateStatus(ConfigMaps, edited),
        () => createOrUpdate(env.client, ConfigMaps, edited),
        () => apply(env.client, ConfigMaps, edited, { fieldManager: 'a' }),
      ])
        await expect(write()).rejects.toThrow(/would erase.*editObject/);
    }
    await editObject(env.client, ConfigMaps, cached, ({ metadata }) => (metadata.labels = { a: 'b' }));
    const body = await cache.get(resource, key);
    const patched = await env.client.patch(ConfigMaps, key, { type: 'merge', body });
    expect(patched).toMatchObject({ metadata: { labels: { a: 'b' } }, data: { value: '1' } });
    await env.client.create(ConfigMaps, { metadata: { ...cached.metadata, name: 'copy' } });
  });

  it('gives objects whose update keeps the managedFields that it dropped', async (context) => {
    const key = { namespace: await createNamespace(env.client), name: 'a' };
    const theirs = await apply(
      env.client,
      ConfigMaps,
      { metadata: key, data: { a: '1' } },
      { fieldManager: 'a' },
    );
    const cache = new InformerCache(env.client, { namespace: key.namespace });
    start(cache, context);
    const cached = await cache.get(ConfigMaps, key);
    const { metadata } = await env.client.update(ConfigMaps, { ...cached, data: { a: '1', b: '2' } });
    expect(metadata.managedFields).toContainEqual(theirs.object.metadata.managedFields[0]);
  });

  it('outlives handlers, indexes and transforms that fail', async (context) => {
    const namespace = await createNamespace(env.client);
    const logger = recordingLogger();
    const fail = () => {
      throw new Error('broken');
    };
    const informer = new Informer(env.client, ConfigMaps, {
      namespace,
      logger,
      transform: fail,
      indexes: { bad: fail },
    });
    const added = [];
    for (const onAdd of [fail, async () => fail(), (object) => added.push(object)])
      informer.subscribe({ onAdd });
    start(informer, context);
    for (const name of 'ab') await putValue(env.client, namespace, name);
    await context.expect.poll(() => namesOf(added)).toEqual(['a', 'b']);
    const logged = logger.lines.filter(({ key }) => key === `${namespace}/a`).map(({ message }) => message);
    expect(logged).toEqual([
      'The transform failed',
      'The index bad failed',
      'A handler failed',
      'A handler failed',
    ]);
  });

  it('names a missing CRD, and syncs once that is installed', async (context) => {
    const informer = new Informer(env.client, Widgets, { backoff: { maxMs: 300 } });
    start(informer, context);
    await expect(informer.synced()).rejects.toThrow(
      /widgets.example.com.*Install its CustomResourceDefinition/,
    );
    await env.installCrds(buildCrd());
    await context.expect.poll(() => informer.hasSynced).toBe(true);
    await informer.synced();
  });

  it('ends the wait for a sync on a timeout, an abort and a stop', async (context) => {
    const proxy = await proxyFor(env, context);
    proxy.freeze();
    const informer = new Informer(proxy.client, ConfigMaps);
    const running = start(informer, context);
    await expect(informer.synced({ timeoutMs: 50 })).rejects.toThrow(CacheSyncError);
    await expect(informer.synced({ signal: AbortSignal.abort('enough') })).rejects.toBe('enough');
    await Promise.all([
      expect(informer.synced()).rejects.toThrow('stopped before it had synced'),
      running.stop(),
    ]);
  });
});

describe.concurrent('InformerCache', () => {
  it('answers like the server from one watch, with copies', async (context) => {
    const namespace = await createNamespace(env.client);
    for (const name of 'abc') {
      await env.client.create(ConfigMaps, {
        metadata: { namespace, name, labels: { name } },
        data: { name },
      });
    }
    const proxy = await proxyFor(env, context);
    const cache = new InformerCache(proxy.client);
    start(cache, context);
    for (const selection of [
      {},
      { labelSelector: 'name in (a,b)' },
      { labelSelector: null },
      { fieldSelector: 'metadata.name!=a' },
      { fieldSelector: { 'metadata.name': 'c' } },
    ]) {
      const [cached, live] = await Promise.all(
        [cache, env.client].map((reader) => reader.list(ConfigMaps, { namespace, ...selection })),
      );
      expect(namesOf(cached.items)).toEqual(namesOf(live.items));
    }
    (await cache.get(ConfigMaps, { namespace, name: 'a' })).data.name = 'edited';
    expect((await cache.get({ ...ConfigMaps }, { namespace, name: 'a' })).data).toEqual({ name: 'a' });
    expect(await cache.find(ConfigMaps, { namespace, name: 'z' })).toBeUndefined();
    await expect(cache.get(ConfigMaps, { namespace, name: 'z' })).rejects.toSatisfy(isNotFound);
    await context.expect.poll(() => proxy.requests.map(({ watch }) => watch)).toEqual([false, true]);
  });

  it('evaluates field selectors as the server does', async (context) => {
    const namespace = await createNamespace(env.client);
    const template = { spec: buildPodSpec({ restartPolicy: 'Never' }) };
    await env.client.create(Jobs, { metadata: { namespace, name: 'a' }, spec: { template } });
    const cache = new InformerCache(env.client, { namespace });
    start(cache, context);
    expect((await cache.list(Jobs, { fieldSelector: 'status.successful=0' })).items).toHaveLength(1);
    await expect(cache.list(Pods, { fieldSelector: 'spec.nodename=' })).rejects.toMatchObject({ code: 400 });
  });

  it('never says "not found" of what it cannot know', async (context) => {
    const cache = new InformerCache(env.client, { namespace: 'default' });
    const key = { namespace: 'default', name: 'a' };
    await expect(cache.find(ConfigMaps, key)).rejects.toThrow('not running');
    start(cache, context);
    await expect(cache.find(ConfigMaps, { ...key, namespace: 'other' })).rejects.toThrow('"default" only');
    await expect(cache.find(ConfigMaps, { name: 'a' })).rejects.toThrow('and a namespace');
    await expect(cache.get(ConfigMaps, key, { subresource: 'scale' })).rejects.toThrow(
      'not hold subresources',
    );
    await expect(cache.find({ ...Widgets, plural: 'absent' }, key, { timeoutMs: 200 })).rejects.toThrow(
      CacheSyncError,
    );
    expect(await cache.find(Namespaces, { name: 'kube-system' })).toBeDefined();
    expect(() => cache.informerFor(Namespaces, { labelSelector: 'a' })).toThrow('already exists');
  });
});
