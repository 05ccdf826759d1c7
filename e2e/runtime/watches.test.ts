import {
  ConfigMaps,
  CustomResourceDefinitions,
  defineResource,
  keyOf,
  metadataOf,
  Namespaces,
  RoleBindings,
  Roles,
  Secrets,
} from '@keelson/core';
import { CacheSyncError, Informer, labelsChanged, Manager } from '@keelson/runtime';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { putValue, recordingLogger, start } from './fixtures.ts';

const env = useTestEnv();
const READ = { apiGroups: [''], verbs: ['list', 'watch'] };
const ownedBy = (name) => [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid: name, controller: true }];
const setLabels = (resource, key, labels) =>
  env.client.patch(resource, key, { type: 'merge', body: { metadata: { labels } } });

/** Adds a controller for ConfigMaps, and returns the names that it has reconciled. */
function observe(manager, options = {}) {
  const names: string[] = [];
  manager.addController({
    name: 'observer',
    for: ConfigMaps,
    reconcile: ({ name }) => void names.push(name),
    ...options,
  });
  return names;
}

async function namespaceWith(name) {
  const namespace = await createNamespace(env.client);
  await putValue(env.client, namespace, name);
  return namespace;
}

async function grantReads(user, namespace) {
  const metadata = { namespace, name: 'reader' };
  const apiGroup = 'rbac.authorization.k8s.io';
  await env.client.create(Roles, { metadata, rules: [{ ...READ, resources: ['configmaps', 'secrets'] }] });
  const roleRef = { apiGroup, kind: 'Role', name: 'reader' };
  await env.client.create(RoleBindings, {
    metadata,
    roleRef,
    subjects: [{ apiGroup, kind: 'User', name: user }],
  });
}

describe.concurrent('namespaces', () => {
  it('as a list needs only a Role in each', async (context) => {
    const [a, b, other] = await Promise.all(['a', 'b', 'other'].map(namespaceWith));
    for (const namespace of [a, b]) await grantReads('lister', namespace);
    const { client } = await env.createUser({ name: 'lister' });
    const manager = new Manager({ client, namespaces: [a, b, a] });
    const names = observe(manager, { owns: [Secrets] });
    start(manager, context);
    await context.expect.poll(() => names.toSorted()).toEqual(['a', 'b']);
    await env.client.create(Secrets, {
      metadata: { namespace: b, name: 's', ownerReferences: ownedBy('owner') },
    });
    await context.expect.poll(() => names.at(-1)).toBe('owner');
    expect((await manager.cache.list(ConfigMaps)).items).toHaveLength(2);
    await expect(manager.cache.find(ConfigMaps, { namespace: other, name: 'other' })).rejects.toThrow(
      RangeError,
    );
  });

  it('as a selector are followed, and one that leaves is not taken for deleted', async (context) => {
    const [a, b] = await Promise.all(['a', 'b'].map(namespaceWith));
    await setLabels(Namespaces, { name: a }, { followed: 'yes' });
    const proxy = await proxyFor(env, context);
    const manager = new Manager({ client: proxy.client, namespaces: { labelSelector: 'followed=yes' } });
    const names = observe(manager, { owns: [Secrets] });
    start(manager, context);
    await context.expect.poll(() => names).toEqual(['a']);

    const secrets = proxy.hold({ path: `${b}/secrets` });
    await setLabels(Namespaces, { name: b }, { followed: 'yes' });
    await context.expect.poll(() => manager.informerFor(ConfigMaps).list()).toHaveLength(2);
    await putValue(env.client, a, 'meanwhile');
    await context.expect.poll(() => names).toEqual(['a', 'meanwhile']);
    secrets.release();
    await context.expect.poll(() => names).toEqual(['a', 'meanwhile', 'b']);

    await setLabels(Namespaces, { name: a }, { followed: null });
    await context.expect.poll(() => proxy.openWatches.filter(({ path }) => path.includes(a))).toEqual([]);
    await putValue(env.client, b, 'last');
    await context.expect.poll(() => names).toEqual(['a', 'meanwhile', 'b', 'last']);
    expect((await manager.cache.list(ConfigMaps)).items).toHaveLength(2);
    await expect(manager.cache.find(ConfigMaps, { namespace: a, name: 'a' })).rejects.toThrow(
      'watched namespaces',
    );
  });

  it('that are selected but grant no Role hold up no other', async (context) => {
    const [a, b] = await Promise.all(['a', 'b'].map(namespaceWith));
    for (const name of [a, b]) await setLabels(Namespaces, { name }, { tenant: 'yes' });
    await grantReads('tenants', a);
    const { client } = await env.createUser({
      name: 'tenants',
      rules: [{ ...READ, resources: ['namespaces'] }],
    });
    const manager = new Manager({
      client,
      namespaces: { labelSelector: { matchLabels: { tenant: 'yes' } } },
    });
    manager.informerFor(ConfigMaps, { backoff: { maxMs: 300 } });
    const names = observe(manager);
    start(manager, context);
    await context.expect.poll(() => names).toEqual(['a']);
    await expect(manager.cache.find(ConfigMaps, { namespace: b, name: 'b' })).rejects.toThrow('Grant "list"');
    await expect(manager.cache.list(ConfigMaps)).rejects.toThrow('Grant "list"');
    await grantReads('tenants', b);
    await context.expect.poll(() => names).toEqual(['a', 'b']);
  });

  it.for([
    [{ namespace: 'a,b' }, "pass namespaces: ['a', 'b']"],
    [{ namespace: 'Shop' }, 'not a valid namespace name'],
    [{ namespaces: 'a,b' }, 'must be an array'],
    [{ namespaces: [] }, 'is empty'],
    [{ namespaces: ['a', ' b'] }, 'namespaces[1]'],
    [{ namespaces: { matchLabels: {} } }, '{ labelSelector }'],
    [{ namespace: 'a', namespaces: ['b'] }, 'not both'],
  ])('%j is refused', ([options, message]) => {
    expect(() => new Manager({ client: env.client, ...options })).toThrow(message);
  });
});

describe.concurrent('an optional kind', () => {
  it('may come and go, and each time every owner is reconciled', async (context) => {
    const namespace = await namespaceWith('a');
    const manager = new Manager({ client: env.client, namespace });
    const widgets = manager.informerFor(Widgets, { optional: true, backoff: { maxMs: 300 } });
    const names = observe(manager, { owns: [{ resource: Widgets, optional: true }] });
    start(manager, context);
    await context.expect.poll(() => names).toEqual(['a']);
    expect(widgets.isServed).toBe(false);
    expect((await manager.cache.list(Widgets)).items).toEqual([]);

    for (const round of [1, 2]) {
      names.length = 0;
      await env.installCrds(buildCrd());
      await context.expect.poll(() => [widgets.isServed, names]).toEqual([true, ['a']]);
      await env.client.create(Widgets, {
        metadata: { namespace, name: 'w', ownerReferences: ownedBy(`o${round}`) },
      });
      await context.expect.poll(() => names).toEqual(['a', `o${round}`]);
      await env.client.delete(CustomResourceDefinitions, { name: 'widgets.example.com' });
      await context.expect
        .poll(() => [widgets.isServed, widgets.list(), names.at(-1)])
        .toEqual([false, [], 'a']);
    }
    expect(manager.isReady).toBe(true);
  });

  it("may be the controller's own", async (context) => {
    const namespace = await createNamespace(env.client);
    const Gizmos = { ...Widgets, kind: 'Gizmo', plural: 'gizmos' };
    const manager = new Manager({ client: env.client, namespace });
    manager.informerFor(Gizmos, { optional: true, backoff: { maxMs: 300 } });
    const names = observe(manager, { for: Gizmos });
    start(manager, context);
    await context.expect.poll(() => manager.isReady).toBe(true);
    await env.installCrds(buildCrd('Gizmo'));
    await env.client.create(Gizmos, { metadata: { namespace, name: 'g' } });
    await context.expect.poll(() => names).toContain('g');
  });

  it('is absent if its group lacks it, but not because a proxy says 404', async (context) => {
    const namespace = await namespaceWith('a');
    const proxy = await proxyFor(env, context);
    const gateway = proxy.fail({ path: '/configmaps' }, { status: 404, body: '404 page not found' });
    const Gadgets = defineResource({
      apiVersion: 'apps/v1',
      kind: 'Gadget',
      plural: 'gadgets',
      namespaced: true,
    });
    const [present, absent] = [ConfigMaps, Gadgets].map(
      (resource) => new Informer(proxy.client, resource, { namespace, optional: true }),
    );
    for (const informer of [present, absent]) start(informer, context);
    await absent.synced();
    await context.expect.poll(() => gateway.hits).toBeGreaterThan(1);
    expect(present.hasSynced).toBe(false);
    gateway.remove();
    expect(await present.select()).toHaveLength(1);
  });
});

describe.concurrent('a controller', () => {
  it('caches and follows only the children that its selector and predicate pass, yet finds the others', async (context) => {
    const namespace = await createNamespace(env.client);
    const logger = recordingLogger();
    const manager = new Manager({ client: env.client, namespace, logger });
    const names = observe(manager, {
      owns: [{ resource: Secrets, labelSelector: 'mine', predicate: labelsChanged }],
    });
    start(manager, context);
    const create = (name, labels) =>
      env.client.create(Secrets, { metadata: { namespace, name, labels, ownerReferences: ownedBy(name) } });
    await create('foreign', {});
    const child = await create('child', { mine: '1' });
    await context.expect.poll(() => names).toEqual(['child']);
    await env.client.update(Secrets, { ...child, stringData: { a: 'b' } });
    await create('last', { mine: '1' });
    await context.expect.poll(() => names).toEqual(['child', 'last']);
    expect(manager.informerFor(Secrets).list()).toHaveLength(2);
    expect(await manager.cache.find(Secrets, { namespace, name: 'foreign' })).toBeDefined();
    expect(await manager.cache.find(Secrets, { namespace, name: 'absent' })).toBeUndefined();
    const list = async (selection) =>
      (await manager.cache.list(Secrets, selection)).items.map(({ metadata }) => metadata.name);
    expect(await list({ labelSelector: 'mine=1' })).toEqual(['child', 'last']);
    expect(await list({ ownerUid: 'child' })).toEqual(['child']);
    const warnings = () => logger.lines.filter(({ level }) => level === 'warn');
    expect(warnings()).toEqual([]);
    expect(await list({ labelSelector: '!mine' })).toEqual(['foreign']);
    expect(await list({})).toEqual(['child', 'foreign', 'last']);
    expect(warnings()).toMatchObject([{ cached: 'mine' }]);
    expect(() => observe(manager, { name: 'wide', owns: [Secrets] })).toThrow('would miss changes');
    expect(() =>
      observe(manager, { name: 'late', owns: [{ resource: ConfigMaps, optional: true }] }),
    ).toThrow('is not optional');
  });

  it('applies its selector itself to an informer that holds more', async (context) => {
    const namespace = await createNamespace(env.client);
    const manager = new Manager({ client: env.client, namespace });
    manager.informerFor(Secrets);
    const names = observe(manager, {
      watches: [{ resource: Secrets, labelSelector: 'mine', map: (secret) => [keyOf(secret)] }],
    });
    start(manager, context);
    await env.client.create(Secrets, { metadata: { namespace, name: 'foreign' } });
    await env.client.create(Secrets, { metadata: { namespace, name: 'a', labels: { mine: '1' } } });
    await context.expect.poll(() => names).toEqual(['a']);
    await setLabels(Secrets, { namespace, name: 'a' }, { mine: null });
    await context.expect.poll(() => names).toEqual(['a', 'a']);
  });

  it('keeps no body of a kind whose metadata it watches', async (context) => {
    const namespace = await createNamespace(env.client);
    const key = { namespace, name: 's' };
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"a":"aGlkZGVu"}}' };
    await env.client.create(Secrets, { metadata: { ...key, annotations }, data: { a: 'aGlkZGVu' } });
    const manager = new Manager({ client: env.client, namespace });
    const names = observe(manager, {
      watches: [{ resource: metadataOf(Secrets), map: (secret) => [keyOf(secret)] }],
    });
    start(manager, context);
    await context.expect.poll(() => names).toEqual(['s']);
    await env.client.patch(Secrets, key, { type: 'merge', body: { data: { b: 'aGlkZGVu' } } });
    expect(JSON.stringify(manager.informerFor(metadataOf(Secrets)).list())).not.toContain('aGlkZGVu');
    await context.expect.poll(() => names).toEqual(['s', 's']);
    await expect(manager.cache.list(metadataOf(Secrets), { fieldSelector: 'type=Opaque' })).rejects.toThrow(
      'Only the metadata',
    );
    expect((await manager.cache.get(Secrets, key)).data).toEqual({ a: 'aGlkZGVu', b: 'aGlkZGVu' });
  });

  it('watches any informer, which the manager runs once', async (context) => {
    const [namespace, elsewhere] = await Promise.all(['a', 'settings'].map(namespaceWith));
    const manager = new Manager({ client: env.client, namespace });
    const informer = new Informer(env.client, ConfigMaps, { namespace: elsewhere });
    manager.add(informer);
    const names = observe(manager, {
      watches: [{ informer, map: ({ data }) => [{ namespace, name: `v${data.value}` }] }],
    });
    start(manager, context);
    await context.expect.poll(() => names.toSorted()).toEqual(['a', 'v1']);
    await putValue(env.client, elsewhere, 'settings', '2');
    await context.expect.poll(() => names).toContain('v2');
  });
});

describe.concurrent('an informer given to manager.add', () => {
  it('holds back readiness and reconciles until it has synced', async (context) => {
    const namespace = await namespaceWith('a');
    const proxy = await proxyFor(env, context);
    const list = proxy.hold({ path: '/secrets' });
    const manager = new Manager({ client: proxy.client, namespace });
    manager.add(new Informer(proxy.client, Secrets, { namespace }));
    const names = observe(manager);
    start(manager, context);
    await context.expect.poll(() => proxy.openWatches).toHaveLength(1);
    expect([manager.isReady, names]).toEqual([false, []]);
    list.release();
    await context.expect.poll(() => names).toEqual(['a']);
  });

  it('ends the manager if its list is forbidden', async (context) => {
    const { client } = await env.createUser();
    const manager = new Manager({ client });
    manager.add(new Informer(client, Secrets, { backoff: { maxMs: 300 } }));
    await expect(start(manager, context).done).rejects.toThrow(CacheSyncError);
  });
});
