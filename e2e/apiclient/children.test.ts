import { AlreadyOwnedError, childrenOf, createOrRetain, NotOwnedError } from '@keelson/apiclient';
import { setControllerReference } from '@keelson/controller-ref';
import {
  ClusterRoles,
  ConfigMaps,
  Deployments,
  getControllerOf,
  getIfExists,
  Jobs,
  keyOf,
  PersistentVolumeClaims,
  Secrets,
  Services,
} from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { describe, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';

const env = useTestEnv({ crds: [buildCrd()] });

const fieldManager = 'gadgets';
const named = (name, data = { a: '1' }) => ({ metadata: { name }, data });
const namesOf = (objects) => objects.map((object) => keyOf(object).name);
const merge = (resource, key, body) =>
  env.client.patch(resource, key, { type: 'merge', body }, { fieldManager: 'someone' });

async function setUp() {
  const namespace = await createNamespace(env.client);
  const [owner, rival] = await Promise.all(
    ['owner', 'rival'].map((name) => env.client.create(Gadgets, { metadata: { namespace, name } })),
  );
  return {
    namespace,
    owner,
    rival,
    key: (name) => ({ namespace, name }),
    pass: (options = {}, client = env.client) =>
      childrenOf(client, Gadgets, owner, { fieldManager, ...options }),
    create: (name, controller?) => {
      const object = { metadata: { namespace, name }, data: { a: 'theirs' } };
      if (controller) setControllerReference(controller, object, Gadgets);
      return env.client.create(ConfigMaps, object);
    },
  };
}

describe.concurrent('children.apply', () => {
  test("creates a child in the owner's namespace, and keeps its other owners", async ({ expect }) => {
    const { owner, rival, key, pass } = await setUp();
    const desired = named('a');
    const { outcome, object } = await pass().apply(ConfigMaps, desired);
    expect([outcome, getControllerOf(object)?.uid]).toEqual(['created', owner.metadata.uid]);
    expect(desired).toEqual(named('a'));

    const other = { apiVersion: Gadgets.apiVersion, kind: 'Gadget', name: 'rival', uid: rival.metadata.uid };
    await merge(ConfigMaps, key('a'), { metadata: { ownerReferences: [getControllerOf(object), other] } });
    expect((await pass().apply(ConfigMaps, desired)).outcome).toBe('unchanged');
    const changed = await pass().apply(ConfigMaps, named('a', { b: '2' }));
    expect([changed.outcome, changed.object.data]).toEqual(['updated', { b: '2' }]);
    expect(changed.object.metadata.ownerReferences).toHaveLength(2);
  });

  const STRANGERS = [
    { whose: "another owner's", isOwned: true, error: AlreadyOwnedError },
    { whose: "nobody's", isOwned: false, error: NotOwnedError },
  ];

  test.for(STRANGERS)('refuses $whose object', async ({ isOwned, error }, { expect }) => {
    const { rival, key, pass, create } = await setUp();
    const theirs = await create('a', isOwned && rival);
    await expect(pass({ adopt: isOwned }).apply(ConfigMaps, named('a'))).rejects.toThrow(error);
    expect(await env.client.get(ConfigMaps, key('a'))).toEqual(theirs);
  });

  describe.for(STRANGERS)('refuses an object that becomes $whose', ({ isOwned, error }) => {
    test.for(['created', 'replaced', 'handed over'])('by being %s before the write', async (how, context) => {
      const [{ rival, key, pass, create }, proxy] = [await setUp(), await proxyFor(env, context)];
      if (how !== 'created') await pass().apply(ConfigMaps, named('a', { a: 'old' }));
      const held = proxy.hold({ method: 'PATCH', times: 1 });
      const result = pass({}, proxy.client).apply(ConfigMaps, named('a'));
      await held.arrived;
      if (how === 'replaced') await env.client.delete(ConfigMaps, key('a'));
      const { ownerReferences = null } = (await create('model', isOwned && rival)).metadata;
      const theirs =
        how === 'handed over'
          ? await merge(ConfigMaps, key('a'), { metadata: { ownerReferences } })
          : await create('a', isOwned && rival);
      held.release();
      await context.expect(result).rejects.toThrow(error);
      context.expect(await env.client.get(ConfigMaps, key('a'))).toEqual(theirs);
    });
  });

  test('adopts only what it is told to, and only for an owner that still exists', async ({ expect }) => {
    const { owner, key, pass, create } = await setUp();
    for (const name of ['yes', 'no']) await create(name);
    const adopt = async (object) => object.metadata.name === 'yes';
    const { object } = await pass({ adopt }).apply(ConfigMaps, named('yes'));
    expect([getControllerOf(object)?.uid, object.data]).toEqual([owner.metadata.uid, { a: '1' }]);
    await expect(pass({ adopt }).apply(ConfigMaps, named('no'))).rejects.toThrow(NotOwnedError);

    await env.client.delete(Gadgets, key('owner'));
    await env.client.create(Gadgets, { metadata: key('owner') });
    await expect(pass({ adopt: true }).apply(ConfigMaps, named('no'))).rejects.toThrow('recreated');
  });

  test('keeps a password that the same manager generated before its first apply', async ({ expect }) => {
    const { owner, key, pass } = await setUp();
    const generated = { metadata: key('db'), stringData: { password: 'p' } };
    setControllerReference(owner, generated, Gadgets);
    await createOrRetain(env.client, Secrets, generated, { fieldManager });
    for (const stringData of [{ host: 'h' }, { port: '1' }]) {
      const { object } = await pass().apply(Secrets, { metadata: key('db'), stringData });
      expect(Object.keys(object.data).toSorted()).toEqual(
        ['password', ...Object.keys(stringData)].toSorted(),
      );
    }
  });

  test('refuses a child that the garbage collector would not tie to the owner', async ({ expect }) => {
    const { pass } = await setUp();
    const elsewhere = { metadata: { namespace: 'default', name: 'a' } };
    await expect(pass().apply(ConfigMaps, elsewhere)).rejects.toThrow(
      /cannot own ConfigMap .*same metadata.namespace/,
    );
    await expect(pass().apply(ClusterRoles, { metadata: { name: 'a' } })).rejects.toThrow(
      /cannot own ClusterRole a: .*cluster-scoped.*finalizer/,
    );
  });
});

describe.concurrent('children.prune', () => {
  test("deletes only this owner's children that its manager applied before this pass", async ({ expect }) => {
    const { namespace, owner, rival, key, pass, create } = await setUp();
    await Promise.all([
      pass().apply(ConfigMaps, named('old')),
      pass().apply(ConfigMaps, named('kept')),
      pass({ fieldManager: 'sibling' }).apply(ConfigMaps, named('siblings')),
      create('generated', owner),
      create('rivals', rival),
      create('users'),
    ]);
    const template = { spec: buildPodSpec({ restartPolicy: 'Never' }) };
    await pass().apply(Jobs, { metadata: { name: 'kept' }, spec: { template } });

    const children = pass();
    const underWay = children.apply(ConfigMaps, named('kept'));
    const pruned = await children.prune([ConfigMaps, Jobs, ClusterRoles]);
    await underWay;
    expect(pruned.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      'ConfigMap old',
      'Job kept',
    ]);
    const { items } = await env.client.list(ConfigMaps, { namespace });
    expect(namesOf(items)).toEqual(['generated', 'kept', 'rivals', 'siblings', 'users']);
    // With the server's default for a Job, an `orphan` finalizer would hold it.
    expect(await getIfExists(env.client, Jobs, key('kept'))).toBeUndefined();
  });

  test.for([{}, { fieldManager }, { fieldManager: 'passwords' }])(
    'leaves what createOrRetain made with %j, even if it was applied too',
    async (options, { expect }) => {
      const { owner, key, pass } = await setUp();
      const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      for (const [resource, name, retained, applied] of [
        [Secrets, 'beside', { stringData: { password: 'p' } }, { stringData: { host: 'h' } }],
        [
          Secrets,
          'same',
          { stringData: { password: 'p' } },
          { type: 'Opaque', stringData: { password: 'p' } },
        ],
        [PersistentVolumeClaims, 'data', { spec }, { spec }],
      ]) {
        const object = { metadata: key(name), ...retained };
        setControllerReference(owner, object, Gadgets);
        await createOrRetain(env.client, resource, object, options);
        // The second apply takes over the fields that both name.
        for (const _ of [1, 2]) await pass().apply(resource, { metadata: key(name), ...applied });
      }
      expect(namesOf(await pass().prune([Secrets, PersistentVolumeClaims]))).toEqual([]);
    },
  );

  test('leaves a Secret with a key that its program did not apply, but not one that another filled in', async ({
    expect,
  }) => {
    const { key, pass } = await setUp();
    for (const [name, manager] of [
      ['client', undefined],
      ['manager', fieldManager],
      ['other', 'issuer'],
    ]) {
      await pass().apply(Secrets, { metadata: key(name), stringData: { host: 'h' } });
      const body = { data: { password: btoa('p') } };
      await env.client.patch(Secrets, key(name), { type: 'merge', body }, { fieldManager: manager });
    }
    expect(namesOf(await pass().prune([Secrets]))).toEqual(['other']);
  });

  test.for([named('not valid'), { metadata: {} }])(
    'rejects after a failed apply, and deletes nothing',
    async (bad, { expect }) => {
      const { key, pass } = await setUp();
      await pass().apply(ConfigMaps, named('old'));
      const children = pass();
      const failure = children.apply(ConfigMaps, bad).catch((error) => error);
      const { cause } = await children.prune([ConfigMaps]).catch((error) => error);
      expect(cause).toBe(await failure);
      expect(cause.message).toContain('name');
      expect(await getIfExists(env.client, ConfigMaps, key('old'))).toBeDefined();
    },
  );

  test.for([
    { change: 'replaced', pruned: [] },
    { change: 'released', pruned: [] },
    { change: 'edited', pruned: ['old'] },
  ])('a child that is $change before the delete', async ({ change, pruned }, context) => {
    const [{ key, pass, create }, proxy] = [await setUp(), await proxyFor(env, context)];
    await pass().apply(ConfigMaps, named('old'));
    const held = proxy.hold({ method: 'DELETE', times: 1 });
    const result = pass({}, proxy.client).prune([ConfigMaps]);
    await held.arrived;
    if (change === 'replaced') await env.client.delete(ConfigMaps, key('old')).then(() => create('old'));
    else {
      const metadata = change === 'released' ? { ownerReferences: null } : { labels: { a: 'b' } };
      await merge(ConfigMaps, key('old'), { metadata });
    }
    held.release();
    context.expect(namesOf(await result)).toEqual(pruned);
    context.expect(!(await getIfExists(env.client, ConfigMaps, key('old')))).toBe(pruned.length > 0);
  });
});

test('with a cache, a pass that changes nothing sends no request, and drift is repaired', async (context) => {
  const { expect, onTestFinished } = context;
  const [{ namespace, owner, key, pass }, proxy] = [await setUp(), await proxyFor(env, context)];
  const manager = new Manager({ client: proxy.client, namespace });
  const stop = new AbortController();
  const running = manager.run({ signal: stop.signal });
  onTestFinished(() => (stop.abort(), running.catch(() => {})));

  const container = {
    name: 'app',
    image: 'app:1',
    env: [
      { name: 'A', value: '' },
      { name: 'B', value: '$(A)' },
    ],
    ports: [{ containerPort: 80 }],
    resources: { requests: { cpu: '0.5', memory: '1024Mi' } },
  };
  const tolerations = [{ key: 'spot', operator: 'Exists', effect: 'NoExecute' }];
  const manifests = new Map([
    [Deployments, buildDeployment(namespace, { containers: [container], tolerations, hostNetwork: false })],
    [Services, { metadata: { name: 'web' }, spec: { selector: { app: 'web' }, ports: [{ port: 80 }] } }],
    [Secrets, { metadata: { name: 'web' }, stringData: { password: 'one' } }],
    [Gadgets, { metadata: { name: 'web' }, spec: { size: 1 } }],
  ]);
  async function reconcile() {
    for (const resource of manifests.keys()) {
      const versionIn = async (reader) =>
        (await getIfExists(reader, resource, key('web')))?.metadata.resourceVersion;
      await expect.poll(() => versionIn(manager.cache)).toBe(await versionIn(env.client));
    }
    proxy.clearRequests();
    const children = pass({ reader: manager.cache }, proxy.client);
    const outcomes = [];
    for (const [resource, manifest] of manifests)
      outcomes.push((await children.apply(resource, manifest)).outcome);
    await children.prune([...manifests.keys()]);
    return {
      changes: outcomes.filter((outcome) => outcome !== 'unchanged'),
      requests: proxy.requests.filter(({ watch }) => !watch).length,
    };
  }
  const quiet = { changes: [], requests: 0 };
  const edit = (resource, ...body) => env.client.patch(resource, key('web'), { type: 'json', body });
  const pod = '/spec/template/spec';

  // A cache does not show who wrote this one, so the first prune has to ask.
  const generated = { metadata: key('generated') };
  setControllerReference(owner, generated, Gadgets);
  await createOrRetain(env.client, Secrets, generated);
  await expect.poll(() => getIfExists(manager.cache, Secrets, key('generated'))).toBeDefined();

  expect((await reconcile()).changes).toEqual(['created', 'created', 'created', 'created']);
  expect(await reconcile()).toEqual(quiet);

  await merge(Deployments, key('web'), {
    metadata: { annotations: { revision: '1' } },
    spec: { replicas: 5 },
  });
  await edit(Deployments, {
    op: 'add',
    path: `${pod}/containers/0`,
    value: { name: 'sidecar', image: 'proxy' },
  });
  await env.client.patch(
    Gadgets,
    key('web'),
    { type: 'merge', body: { status: { a: 1 } } },
    { subresource: 'status' },
  );
  expect(await reconcile()).toEqual(quiet);

  for (const drift of [
    () => edit(Deployments, { op: 'replace', path: `${pod}/containers/1/image`, value: 'app:2' }),
    () => edit(Deployments, { op: 'add', path: `${pod}/containers/1/env/0/value`, value: 'set' }),
    () =>
      edit(Deployments, { op: 'move', from: `${pod}/containers/1/env/1`, path: `${pod}/containers/1/env/0` }),
    () => edit(Deployments, { op: 'add', path: `${pod}/tolerations/0/tolerationSeconds`, value: 5 }),
    () => edit(Deployments, { op: 'remove', path: `${pod}/containers/1/resources/requests/cpu` }),
    () => edit(Services, { op: 'add', path: '/spec/selector/extra', value: 'x' }),
    () => edit(Secrets, { op: 'replace', path: '/data/password', value: 'dHdv' }),
    async () => (manifests.get(Gadgets).spec = {}),
  ]) {
    await drift();
    expect(await reconcile(), String(drift)).toEqual({ changes: ['updated'], requests: 2 });
    expect(await reconcile()).toEqual(quiet);
  }

  await env.client.delete(Secrets, key('web'));
  expect((await reconcile()).changes).toEqual(['created']);
  await edit(Secrets, { op: 'remove', path: '/metadata/ownerReferences' });
  await expect(reconcile()).rejects.toThrow(NotOwnedError);
  expect(await getIfExists(env.client, Secrets, key('generated'))).toBeDefined();
});
