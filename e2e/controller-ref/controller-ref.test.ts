import {
  AdoptionRefusedError,
  AlreadyOwnedError,
  ClaimError,
  ControllerRefManager,
  getControllerOf,
} from '@keelson/controller-ref';
import { ClusterRoles, ConfigMaps, keyOf, mapConcurrently, Namespaces, Secrets } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';

const env = useTestEnv({
  args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
  crds: buildCrd(),
});

const WEB = { app: 'web' };
const BYSTANDER = { apiVersion: 'v1', kind: 'Secret', name: 'bystander', uid: 'bystander' };
const namesOf = (objects) => objects.map((object) => object.metadata.name);
const failureOf = (promise) => promise.catch((error) => error);

/** A namespace with a Widget as the owner, and its manager behind a proxy. */
async function setUp(context, resource = ConfigMaps) {
  const namespace = await createNamespace(env.client);
  const proxy = await proxyFor(env, context);
  const createOwner = (name, more) => env.client.create(Widgets, { metadata: { namespace, name, ...more } });
  const owner = await createOwner('owner', { finalizers: ['example.com/hold'] });
  const edit = (kind, object, metadata) =>
    env.client.patch(kind, keyOf(object), { type: 'merge', body: { metadata } });
  const managerWith = (options) =>
    new ControllerRefManager({
      client: proxy.client,
      resource,
      controller: owner,
      controllerResource: Widgets,
      selector: { matchLabels: WEB },
      ...options,
    });
  return {
    namespace,
    proxy,
    owner,
    createOwner,
    managerWith,
    manager: managerWith(),
    createChild: (name, more) =>
      env.client.create(resource, { metadata: { namespace, name, labels: WEB, ...more } }),
    editChild: (child, metadata) => edit(resource, child, metadata),
    letOwnerGo: () => edit(Widgets, owner, { finalizers: null }),
    ownersOf: async (child) => (await env.client.get(resource, keyOf(child))).metadata.ownerReferences ?? [],
    writes: () => proxy.requests.filter(({ method }) => method !== 'GET'),
  };
}

describe.concurrent.each([ConfigMaps, Widgets])('children of kind $kind', (resource) => {
  it('are adopted, kept without a request, and released when relabelled', async (context) => {
    const { owner, manager, proxy, createChild, editChild, ownersOf } = await setUp(context, resource);
    const orphan = await createChild('child', { ownerReferences: [BYSTANDER] });
    const stranger = await createChild('stranger', { labels: { app: 'db' } });
    const claimed = await manager.claim([stranger, orphan]);
    const { name, uid } = owner.metadata;
    const reference = { apiVersion: 'example.com/v1', kind: 'Widget', name, uid };
    expect(namesOf(claimed)).toEqual(['child']);
    expect(await ownersOf(orphan)).toEqual([
      BYSTANDER,
      { ...reference, controller: true, blockOwnerDeletion: true },
    ]);
    expect(orphan.metadata.ownerReferences).toEqual([BYSTANDER]);

    proxy.clearRequests();
    expect(await manager.claim([stranger, ...claimed])).toEqual(claimed);
    expect(await manager.adopt(claimed[0])).toBe(claimed[0]);
    expect(await manager.release(stranger)).toBe(stranger);
    expect(proxy.requests).toEqual([]);

    expect(await manager.claim([await editChild(orphan, { labels: { app: 'db' } })])).toEqual([]);
    expect(await ownersOf(orphan)).toEqual([BYSTANDER]);
  });

  it('end with one controller among ten rivals, and only that one counts them', async (context) => {
    const { proxy, managerWith, createOwner, createChild, ownersOf, writes } = await setUp(context, resource);
    const numbers = [...Array(10).keys()];
    const rivals = await Promise.all(numbers.map((index) => createOwner(`rival-${index}`)));
    const orphans = await Promise.all(numbers.map((index) => createChild(`child-${index}`)));
    const hold = proxy.hold({ method: 'PATCH' });
    const claiming = Promise.all(rivals.map((controller) => managerWith({ controller }).claim(orphans)));
    await context.expect.poll(() => hold.hits).toBeGreaterThan(10);
    hold.release();
    const counted = (await claiming).map(namesOf);
    for (const orphan of orphans) {
      const claimants = rivals.filter((_, index) => counted[index].includes(orphan.metadata.name));
      expect(claimants).toHaveLength(1);
      expect(await ownersOf(orphan)).toMatchObject([{ uid: claimants[0].metadata.uid }]);
    }
    expect(writes().filter(({ status }) => status === 409)).toHaveLength(90);
  });

  it('are judged anew if they changed since they were read', async (context) => {
    const { manager, createChild, editChild, ownersOf } = await setUp(context, resource);
    const stale = await Promise.all(
      ['shared', 'strayed', 'replaced', 'gone'].map((name) => createChild(name)),
    );
    const [shared, strayed, replaced, gone] = stale;
    await editChild(shared, { ownerReferences: [BYSTANDER] });
    await editChild(strayed, { labels: { app: 'db' } });
    for (const child of [replaced, gone]) await env.client.delete(resource, keyOf(child));
    await createChild('replaced');
    const returned = await manager.adopt(await createChild('returned', { labels: { app: 'db' } }));
    await editChild(returned, { labels: WEB });

    expect(namesOf(await manager.claim([...stale, returned]))).toEqual(['shared', 'returned']);
    const owners = await Promise.all([shared, strayed, replaced, returned].map(ownersOf));
    expect(owners.map((list) => list.map(({ name }) => name))).toEqual([
      ['bystander', 'owner'],
      [],
      [],
      ['owner'],
    ]);
    expect(await manager.adopt(gone)).toBeUndefined();
  });

  it('are adopted and released once each, though every reply is lost', async (context) => {
    const { manager, proxy, createChild, ownersOf, writes } = await setUp(context, resource);
    proxy.loseReply({ method: 'PATCH' });
    const [child] = await manager.claim([await createChild('child')]);
    expect(getControllerOf(child).name).toBe('owner');
    expect(getControllerOf(await manager.release(child))).toBeUndefined();
    expect([await ownersOf(child), writes().length]).toEqual([[], 2]);
  });
});

describe.concurrent('an owner', () => {
  it('adopts nothing once it is terminating, gone or recreated, though its manager lives on', async (context) => {
    const { owner, manager, createOwner, createChild, letOwnerGo, writes } = await setUp(context);
    const first = await manager.adopt(await createChild('first'));
    const orphans = [await createChild('a'), await createChild('b')];
    const expectRefusal = async (why) => {
      const error = await failureOf(manager.claim([first, ...orphans]));
      expect(error).toBeInstanceOf(ClaimError);
      expect([error.claimed, error.errors]).toEqual([[first], [expect.any(AdoptionRefusedError)]]);
      await expect(manager.adopt(orphans[0])).rejects.toThrow(why);
    };
    await env.client.delete(Widgets, keyOf(owner));
    await expectRefusal('is being deleted');
    await letOwnerGo();
    await expectRefusal('has been deleted');
    await createOwner('owner');
    await expectRefusal('recreated');
    expect(writes()).toHaveLength(1);
  });

  it('asks a given canAdopt once, across concurrent claims', async (context) => {
    const { managerWith, writes, createChild } = await setUp(context);
    let checks = 0;
    const manager = managerWith({ canAdopt: async () => ++checks > 0 });
    const orphans = await Promise.all(['a', 'b', 'c'].map((name) => createChild(name)));
    expect((await Promise.all(orphans.map((orphan) => manager.claim([orphan])))).flat()).toHaveLength(3);
    expect([checks, writes().length]).toEqual([1, 3]);
  });

  it('reads the owner live even if a given canAdopt agrees', async (context) => {
    const { owner, managerWith, createChild, writes } = await setUp(context);
    const orphan = await createChild('child');
    await env.client.delete(Widgets, keyOf(owner));
    await expect(managerWith({ canAdopt: () => true }).adopt(orphan)).rejects.toThrow('it is being deleted');
    expect(writes()).toEqual([]);
  });

  it('waits for an async filter or match', async (context) => {
    const { manager, createChild, writes } = await setUp(context);
    const orphan = await createChild('child');
    expect(await manager.claim([orphan], { filters: [async () => false] })).toEqual([]);
    const handlers = { match: async () => false, adopt: (one) => manager.adopt(one), release() {} };
    expect(await manager.claimObject(orphan, handlers)).toBe(false);
    expect(writes()).toEqual([]);
    expect(namesOf(await manager.claim([orphan], { filters: [async () => true] }))).toEqual(['child']);
  });

  it("keeps a child that a filter rejects, and never takes another's child", async (context) => {
    const { manager, managerWith, createOwner, createChild, ownersOf } = await setUp(context);
    const orphan = await createChild('child');
    const rival = managerWith({ controller: await createOwner('rival') });
    const child = await manager.adopt(orphan);
    await expect(rival.adopt(orphan)).rejects.toBeInstanceOf(AlreadyOwnedError);
    expect(await manager.claim([child], { filters: [() => true, () => false] })).toEqual([]);
    expect(await ownersOf(child)).toMatchObject([{ name: 'owner' }]);
  });

  it('reaches beyond a namespace only if it is cluster-scoped', async (context) => {
    const { namespace, manager, managerWith, createChild, writes } = await setUp(context);
    const abroad = await createChild('abroad', { namespace: await createNamespace(env.client) });
    await expect(manager.claim([abroad])).rejects.toThrow('same metadata.namespace');
    await expect(manager.adopt(abroad)).rejects.toThrow('same metadata.namespace');
    expect(() => managerWith({ resource: ClusterRoles })).toThrow('cannot own a cluster-scoped ClusterRole');
    expect(writes()).toEqual([]);

    const global = {
      controller: await env.client.get(Namespaces, { name: namespace }),
      controllerResource: Namespaces,
    };
    const role = await env.client.create(ClusterRoles, { metadata: { name: namespace, labels: WEB } });
    expect(await managerWith(global).claim([abroad])).toHaveLength(1);
    expect(await managerWith({ ...global, resource: ClusterRoles }).claim([role])).toHaveLength(1);
  });

  it('is told which permission blockOwnerDeletion needs', async (context) => {
    const { namespace, managerWith, createChild } = await setUp(context, Secrets);
    const rules = [
      { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'patch', 'delete'] },
      { apiGroups: ['example.com'], resources: ['widgets'], verbs: ['get'] },
    ];
    const finalizers = { apiGroups: ['example.com'], resources: ['widgets/finalizers'], verbs: ['update'] };
    const { client } = await env.createUser({ namespace, rules });
    const orphan = await createChild('a');
    await expect(managerWith({ client }).adopt(orphan)).rejects.toMatchObject({
      code: 403,
      message: expect.stringContaining('Grant "update" on "widgets/finalizers" in API group "example.com"'),
    });
    expect(await managerWith({ client, blockOwnerDeletion: false }).claim([orphan])).toHaveLength(1);
    const entitled = await env.createUser({ namespace, rules: [...rules, finalizers] });
    expect(await managerWith({ client: entitled.client }).claim([await createChild('b')])).toHaveLength(1);
  });

  it("stops claiming with the signal's reason", async (context) => {
    const { manager, proxy, createChild, writes } = await setUp(context);
    const orphans = [await createChild('a'), await createChild('b')];
    const controller = new AbortController();
    void proxy.hold({ method: 'PATCH' }).arrived.then(() => controller.abort('enough'));
    await expect(manager.claim(orphans, { concurrency: 1, signal: controller.signal })).rejects.toBe(
      'enough',
    );
    expect(writes()).toHaveLength(1);
  });
});

it('claims 1,000 objects 16 at a time, with one look at the owner, and past a failure', async (context) => {
  const { proxy, managerWith, createChild } = await setUp(context);
  const names = Array.from({ length: 1000 }, (_, index) => `child-${index}`);
  const orphans = await mapConcurrently(names, (name) => createChild(name), { concurrency: 20 });
  proxy.fail({ path: /child-7$/ }, { status: 403 });
  let [running, mostRunning] = [0, 0];
  const patch = (...call) => {
    mostRunning = Math.max(mostRunning, ++running);
    return proxy.client.patch(...call).finally(() => running--);
  };
  const error = await failureOf(managerWith({ client: { ...proxy.client, patch } }).claim(orphans));
  expect(error.errors).toMatchObject([{ code: 403 }]);
  expect(namesOf(error.claimed)).toEqual(names.toSpliced(7, 1));
  expect([mostRunning, proxy.requests.length]).toEqual([16, 1001]);
});
