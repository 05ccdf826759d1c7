import {
  ConfigMaps,
  CustomResourceDefinitions,
  defineResource,
  editObject,
  getIfExists,
  isNotFound,
  Jobs,
  keyOf,
  metadataOf,
  Nodes,
  Pods,
  Secrets,
} from '@keelson/core';
import { LiveSet, parseFieldSelector } from '@keelson/core/toolkit';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';

const Dials = { ...Widgets, kind: 'Dial', plural: 'dials' };
const dialCrd = buildCrd('Dial');
const fields = (properties) => ({ type: 'object', properties });
const level = { type: 'integer', nullable: true, default: 7 };
dialCrd.spec.versions[0].schema.openAPIV3Schema = fields({
  spec: fields({ level, 'a/b': level, steps: { type: 'array', items: fields({ level }) } }),
  status: fields({ level }),
});

const env = useTestEnv({ crds: [buildCrd(), buildCrd('Gizmo'), dialCrd] });
const GATEWAY_404 = { status: 404, body: '404 page not found\n' };

async function create(resource, fields = {}) {
  const namespace = await createNamespace(env.client);
  return env.client.create(resource, { ...fields, metadata: { namespace, name: 'a' } });
}
const label =
  (key) =>
  ({ metadata }) =>
    void (metadata.labels = { ...metadata.labels, [key]: 'yes' });
const methodsOf = (proxy) => proxy.requests.map(({ method }) => method);

describe.concurrent('editObject', () => {
  it.for([Widgets, ConfigMaps])(
    'loses nothing among ten writers of a $kind',
    async (resource, { expect }) => {
      const stale = await create(resource);
      const names = Array.from({ length: 10 }, (_, index) => `example.com/f${index}`);
      const append = (name) => (object) => void (object.metadata.finalizers ??= []).push(name);
      await Promise.all(names.map((name) => editObject(env.client, resource, stale, append(name))));
      expect((await env.client.get(resource, keyOf(stale))).metadata.finalizers.toSorted()).toEqual(names);
    },
  );

  it('needs only get and patch, removes fields, and saves the first read', async (context) => {
    const map = await create(ConfigMaps, { data: { a: '1', b: '2' } });
    const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'patch'] }];
    const proxy = await proxyFor(await env.createUser({ rules }), context);
    const { object, changed } = await editObject(proxy.client, ConfigMaps, map, ({ data }) => delete data.a);
    context.expect([object.data, changed, methodsOf(proxy)]).toEqual([{ b: '2' }, true, ['PATCH']]);
  });

  it('erases nothing that its copy lacks of a list', async ({ expect }) => {
    const widget = await create(Widgets, { spec: { parts: [{ name: 'a', detail: 'kept' }] } });
    const trimmed = { ...widget, spec: { parts: [{ name: 'a' }] } };
    const { object } = await editObject(
      env.client,
      Widgets,
      trimmed,
      ({ spec }) => (spec.parts[0].name = 'b'),
    );
    expect(object.spec.parts).toEqual([{ name: 'b', detail: 'kept' }]);
  });

  it('does not believe a stale object that needs no change', async ({ expect }) => {
    const stale = await create(ConfigMaps, { data: { a: '1' } });
    const set = (a) => editObject(env.client, ConfigMaps, stale, (map) => void (map.data = { a }));
    await set('2');
    expect(await set('1')).toMatchObject({ changed: true, object: { data: { a: '1' } } });
    expect(await set('1')).toMatchObject({ changed: false });
  });

  it('tells a change after a lost reply, and none where the server undoes it', async (context) => {
    const proxy = await proxyFor(env, context);
    proxy.loseReply({ method: 'PATCH', times: 1 });
    const key = keyOf(await create(ConfigMaps));
    context.expect((await editObject(proxy.client, ConfigMaps, key, label('a'))).changed).toBe(true);
    const empty = (map) => void (map.data = {});
    context.expect((await editObject(proxy.client, ConfigMaps, key, empty)).changed).toBe(false);
  });

  it('spares an object that has taken the name', async ({ expect }) => {
    const old = await create(ConfigMaps);
    await env.client.delete(ConfigMaps, keyOf(old));
    const successor = await env.client.create(ConfigMaps, { metadata: keyOf(old) });
    await expect(editObject(env.client, ConfigMaps, old, label('a'))).rejects.toSatisfy(isNotFound);
    expect(await env.client.get(ConfigMaps, keyOf(old))).toEqual(successor);
  });

  it('drops no edit in silence', async ({ expect }) => {
    const widget = await create(Widgets);
    const edit = (mutator, options) => editObject(env.client, Widgets, widget, mutator, options);
    const setStatus = (draft) => void (draft.status = { done: true });
    await expect(edit((draft) => ({ ...draft, spec: {} }))).rejects.toThrow('returned a changed copy');
    await expect(edit(setStatus)).rejects.toThrow("subresource: 'status'");
    await expect(edit(label('a'), { subresource: 'status' })).rejects.toThrow('"metadata"');
    expect((await edit(setStatus, { subresource: 'status' })).object.status).toEqual({ done: true });
  });

  it('stores a null, also from a stale object and in a list', async ({ expect }) => {
    const stale = await create(Dials, { spec: { level: 1, steps: [] } });
    await env.client.patch(Dials, keyOf(stale), { type: 'merge', body: { spec: null } });
    const spec = { level: null, 'a/b': null, steps: [{ level: null }] };
    const edited = await editObject(env.client, Dials, stale, (dial) => void (dial.spec = spec));
    expect([edited.outcome, edited.object.spec]).toEqual(['updated', spec]);
    const { object } = await editObject(env.client, Dials, edited.object, (dial) => {
      delete dial.spec.level;
      dial.spec.steps.push({});
    });
    expect(object.spec).toEqual({ ...spec, level: 7, steps: [{ level: null }, { level: 7 }] });
  });

  it('names the last error at its deadline', async (context) => {
    const map = await create(ConfigMaps);
    const proxy = await proxyFor(env, context);
    proxy.fail({}, { status: 503, headers: { 'retry-after': 600 } });
    await context
      .expect(editObject(proxy.client, ConfigMaps, map, label('a'), { timeoutMs: 5000 }))
      .rejects.toMatchObject({ code: 'ETIMEDOUT', cause: { code: 503 } });
  });
});

describe.concurrent('by default', () => {
  it('an unknown field is refused by name, however large the object', async ({ expect }) => {
    const large = { data: { a: btoa('hunter2'.repeat(1000)) } };
    for (const resource of [ConfigMaps, Secrets]) {
      const object = await create(resource, large);
      for (const write of [
        () => env.client.update(resource, { ...object, date: {} }),
        () => editObject(env.client, resource, object, (draft) => void (draft.date = {})),
      ]) {
        const { message } = await write().catch((error) => error);
        expect(message).toContain('unknown field "date"');
        expect(message.length).toBeLessThan(400);
      }
    }
    const setPhase = (dial) => void (dial.status = { phase: 'Up' });
    await expect(
      editObject(env.client, Dials, await create(Dials), setPhase, { subresource: 'status' }),
    ).rejects.toThrow('unknown field "status.phase"');
  });

  it("a delete does not orphan a Job's pods", async ({ expect }) => {
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] } };
    const key = keyOf(await create(Jobs, { spec: { template } }));
    await env.client.delete(Jobs, key);
    // With no garbage collector here, the finalizer `orphan` would hold the Job.
    expect(await getIfExists(env.client, Jobs, key)).toBeUndefined();
  });
});

describe.concurrent('an integer beyond 2^53', () => {
  async function store(spec) {
    const key = { namespace: await createNamespace(env.client), name: 'a' };
    const path = `/apis/example.com/v1/namespaces/${key.namespace}/widgets`;
    const body = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"a"},"spec":${spec}}`;
    await env.client.request({ method: 'POST', path, body });
    const text = async () => (await env.client.request({ method: 'GET', path: `${path}/a` })).text;
    return { widget: await env.client.get(Widgets, key), text };
  }

  it('keeps its digits through an update, and in a list that a patch replaces', async ({ expect }) => {
    const { widget, text } = await store('{"id":1234567890123456789,"ids":[-9223372036854775807]}');
    await env.client.update(Widgets, { ...widget, spec: { ...widget.spec, note: ':1234567890123456800,' } });
    await editObject(env.client, Widgets, widget, ({ spec }) => spec.ids.unshift(1e18));
    expect(await text()).toContain(
      '{"id":1234567890123456789,"ids":[1000000000000000000,-9223372036854775807],"note":":1234567890123456800,"}',
    );
  });

  it('is refused by field name where its digits cannot be known', async ({ expect }) => {
    const twins = await store('{"a":1234567890123456789,"b":1234567890123456788}');
    await expect(env.client.update(Widgets, twins.widget)).rejects.toThrow('"spec.a"');
    const rules = [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['update'] }];
    const { client } = await env.createUser({ rules });
    const { widget } = await store('{"ids":[1234567890123456789]}');
    await expect(client.update(Widgets, widget)).rejects.toThrow('"spec.ids.0"');
  });
});

describe.concurrent('a missing object or kind', () => {
  it("is told from a gateway's 404", async (context) => {
    const map = await create(ConfigMaps);
    const proxy = await proxyFor(env, context);
    proxy.fail({ times: 1 }, GATEWAY_404);
    context.expect(await getIfExists(proxy.client, ConfigMaps, keyOf(map))).toEqual(map);
    for (const resource of [
      Widgets,
      { ...Widgets, plural: 'others' },
      { ...Widgets, apiVersion: 'no.such/v1' },
    ])
      context
        .expect(await getIfExists(proxy.client, resource, keyOf(map), { maxRetries: 0 }))
        .toBeUndefined();
  });

  it('is not found by resourceFor once its CRD is deleted', async ({ expect }) => {
    const find = () => env.client.resourceFor({ apiVersion: 'example.com/v1', kind: 'Gizmo' });
    expect((await find()).plural).toBe('gizmos');
    await env.client.delete(CustomResourceDefinitions, { name: 'gizmos.example.com' });
    await expect.poll(() => find().catch(isNotFound)).toBe(true);
  });
});

describe.concurrent('metadataOf', () => {
  it('gets, lists, watches and patches without the body', async ({ expect }) => {
    const { client } = env;
    const Slim = metadataOf(Secrets);
    const { metadata } = await create(Secrets, { stringData: { password: 'hunter2' } });
    const expected = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { ...metadata, 'keelson.dev/trimmed': true },
    };
    const { namespace } = metadata;
    expect(await client.get(Slim, keyOf(expected))).toEqual(expected);
    const { items, resourceVersion } = await client.list(Slim, { namespace });
    expect(items).toEqual([expected]);

    const { object } = await editObject(client, Slim, items[0], label('a'));
    expect(Object.keys(object)).toEqual(Object.keys(expected));
    const events = client.watch(Slim, { namespace, resourceVersion })[Symbol.asyncIterator]();
    expect((await events.next()).value.object).toEqual(object);
    await events.return();
    for (const resource of [Slim, Secrets])
      await expect(client.update(resource, object)).rejects.toThrow('would erase');
    expect((await client.get(Secrets, keyOf(object))).data).toEqual({ password: btoa('hunter2') });
  });
});

describe.concurrent('LiveSet', () => {
  function follow(client, namespace, context, options = {}) {
    const stop = new AbortController();
    context.onTestFinished(() => stop.abort());
    return new LiveSet(client, ConfigMaps, {
      namespace,
      fieldSelector: 'metadata.name=a',
      signal: stop.signal,
      ...options,
    });
  }

  it('is not current from a fault until it has caught up', async (context) => {
    const key = keyOf(await create(ConfigMaps));
    const proxy = await proxyFor(env, context);
    const set = follow(proxy.client, key.namespace, context);
    await set.until();
    context.expect([set.isCurrent, set.objects.size]).toEqual([true, 1]);
    const overload = proxy.fail({}, { status: 429 });
    proxy.cut();
    await context.expect.poll(() => set.lastError?.code).toBe(429);
    await env.client.delete(ConfigMaps, key);
    context.expect(set.isCurrent).toBe(false);
    overload.remove();
    await set.until();
    context.expect([set.get(key), set.lastError, set.syncs > 1]).toEqual([undefined, undefined, true]);
  });

  it('fails for a role that may list but not watch', async (context) => {
    const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }];
    const set = follow((await env.createUser({ rules })).client, 'default', context);
    await context.expect(set.until(() => false)).rejects.toMatchObject({ code: 403 });
    context.expect(set.isCurrent).toBe(false);
  });
});

describe.concurrent('parseFieldSelector', () => {
  const FIELDS =
    `metadata.name metadata.namespace metadata.uid spec.nodeName spec.nodename spec.host spec.hostNetwork
    spec.restartPolicy spec.schedulerName spec.serviceAccountName status.phase status.podIP status.podIPs
    status.nominatedNodeName status.replicas status.successful status.succeeded spec.unschedulable type reason source
    spec.type spec.clusterIP spec.signerName spec.driver reportingComponent reportingController
    involvedObject.name involvedObject.fieldPath regarding.name`.split(/\s+/);
  const metadata = { namespace: 'default', name: 'selected' };
  const containers = [{ name: 'a', image: 'a' }];

  async function servedKinds() {
    const read = async (path) => (await env.client.request({ method: 'GET', path })).json();
    const groups = (await read('/apis')).groups.map(({ preferredVersion }) => preferredVersion.groupVersion);
    const kinds = [];
    for (const apiVersion of ['v1', ...groups.filter((group) => !group.startsWith('example.com'))]) {
      const { resources } = await read(apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);
      for (const { name, kind, namespaced, verbs } of resources)
        if (verbs.includes('watch'))
          kinds.push(defineResource({ apiVersion, kind, plural: name, namespaced }));
    }
    return kinds;
  }

  it('agrees with the server on every built-in kind', async ({ expect }) => {
    const kinds = await servedKinds();
    const template = { spec: { containers, restartPolicy: 'Never' } };
    await env.client.create(Nodes, { metadata });
    await env.client.create(Pods, { metadata, spec: { containers, nodeName: 'selected' } });
    await env.client.create(
      kinds.find(({ kind }) => kind === 'Job'),
      { metadata, spec: { template, suspend: true } },
    );
    const outcome = (list) =>
      list().then(
        ({ length }) => length,
        ({ code }) => code,
      );
    const differences = [];
    for (const resource of kinds) {
      const named = 'metadata.name=selected';
      const { items } = await env.client.list(resource, { fieldSelector: named });
      const terms = FIELDS.flatMap((field) =>
        items.length > 0 ? ['=', '=0', '==false', '!=selected'].map((test) => field + test) : `${field}=`,
      );
      for (const term of terms) {
        const fieldSelector = `${named},${term}`;
        const server = await outcome(async () => (await env.client.list(resource, { fieldSelector })).items);
        const ours = await outcome(async () =>
          items.filter(parseFieldSelector(resource, fieldSelector).matches),
        );
        if (ours !== server) differences.push(`${resource.kind} ${term}: ${ours}, not ${server}`);
      }
    }
    expect(kinds.length).toBeGreaterThan(40);
    const { minor } = (await env.client.request({ method: 'GET', path: '/version' })).json();
    const since31 = ['Service spec.type=: 0, not 400', 'Service spec.clusterIP=: 0, not 400'];
    expect(differences).toEqual(minor === '30' ? since31 : []);
  });
});
