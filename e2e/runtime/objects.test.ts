import { ConfigMaps, Events, isInvalid, isNotFound, keyOf, ClusterRoles } from '@keelson/core';
import {
  addFinalizer,
  EventRecorder,
  hasFinalizer,
  Informer,
  InformerCache,
  mutateStatus,
  removeFinalizer,
  setCondition,
  withFinalizer,
} from '@keelson/runtime';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { recordingLogger, start } from './fixtures.ts';

const Gadgets = { ...Widgets, kind: 'Gadget', plural: 'gadgets' };
const withoutStatus = buildCrd('Gadget');
delete withoutStatus.spec.versions[0].subresources;
const env = useTestEnv({ crds: [buildCrd(), withoutStatus] });
const OURS = 'example.com/ours';

async function create(resource = Widgets, metadata = {}) {
  return env.client.create(resource, {
    metadata: { namespace: await createNamespace(env.client), name: 'a', ...metadata },
  });
}

async function recreate(object, metadata = {}) {
  await env.client.delete(Widgets, keyOf(object));
  return env.client.create(Widgets, { metadata: { ...keyOf(object), ...metadata } });
}

describe.concurrent('finalizers', () => {
  it.for([Widgets, ConfigMaps])('lose no entry among ten writers of a $kind', async (resource) => {
    const stale = await create(resource);
    const names = Array.from({ length: 10 }, (_, index) => `example.com/f${index}`);
    const read = () => env.client.get(resource, keyOf(stale));
    await Promise.all(names.map((name) => addFinalizer(env.client, resource, stale, name)));
    const held = await read();
    expect(held.metadata.finalizers.toSorted()).toEqual(names);

    await env.client.delete(resource, keyOf(stale));
    await expect(addFinalizer(env.client, resource, held, OURS)).rejects.toSatisfy(isInvalid);
    await Promise.all(names.slice(1).map((name) => removeFinalizer(env.client, resource, held, name)));
    expect((await read()).metadata.finalizers).toEqual([names[0]]);
    for (let time = 0; time < 2; time++) await removeFinalizer(env.client, resource, held, names[0]);
    await expect(read()).rejects.toSatisfy(isNotFound);
  });

  it('leave a new object of the same name alone', async () => {
    const old = await create();
    const successor = await recreate(old, { finalizers: [OURS] });
    await expect(addFinalizer(env.client, Widgets, old, 'example.com/other')).rejects.toSatisfy(isNotFound);
    await removeFinalizer(env.client, Widgets, { metadata: { ...old.metadata, finalizers: [OURS] } }, OURS);
    expect(await env.client.get(Widgets, keyOf(old))).toEqual(successor);
  });

  it("keep others' entries on a cached object whose transform dropped them", async (context) => {
    const key = keyOf(await create(Widgets, { finalizers: ['example.com/other'] }));
    const informer = new Informer(env.client, Widgets, { namespace: key.namespace, transform: () => ({}) });
    start(informer, context);
    const held = await addFinalizer(env.client, Widgets, await informer.find(key), OURS);
    expect(held.metadata.finalizers).toEqual(['example.com/other', OURS]);
  });

  it('follow the last call, also on a stale copy', async () => {
    const stale = await create();
    const finalizers = async () => (await env.client.get(Widgets, keyOf(stale))).metadata.finalizers;
    const held = await addFinalizer(env.client, Widgets, stale, OURS);
    await removeFinalizer(env.client, Widgets, structuredClone(stale), OURS);
    expect(await finalizers()).toBeUndefined();
    await removeFinalizer(env.client, Widgets, held, OURS);
    await addFinalizer(env.client, Widgets, held, OURS);
    expect(await finalizers()).toEqual([OURS]);
  });

  it('reject under a role without get, when only a read could tell', async () => {
    const rules = [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['patch'] }];
    const { client } = await env.createUser({ rules });
    const widget = await create();
    const held = await addFinalizer(client, Widgets, widget, OURS);
    await expect(removeFinalizer(client, Widgets, structuredClone(widget), OURS)).rejects.toThrow('403');
    await removeFinalizer(client, Widgets, held, OURS);
    expect((await env.client.get(Widgets, keyOf(widget))).metadata.finalizers).toBeUndefined();
  });

  it('survive a lost reply, and send nothing needless or invalid', async (context) => {
    const proxy = await proxyFor(env, context);
    proxy.loseReply({ method: 'PATCH', times: 1 });
    const widget = await addFinalizer(proxy.client, Widgets, await create(), OURS);
    expect([widget.metadata.finalizers, hasFinalizer(widget, OURS)]).toEqual([[OURS], true]);
    await addFinalizer(proxy.client, Widgets, widget, OURS);
    await expect(addFinalizer(proxy.client, Widgets, widget, 'not a name')).rejects.toThrow('must look like');
    expect(proxy.requests.map(({ method }) => method)).toEqual(['PATCH', 'GET']);
  });
});

describe.concurrent('withFinalizer', () => {
  const never = () => expect.unreachable();
  const run = (object, steps) =>
    withFinalizer(env.client, Widgets, object, OURS, { apply: never, cleanUp: never, ...steps });

  it('stores the finalizer before apply, and keeps it until cleanUp has finished', async () => {
    const widget = await create();
    const read = () => env.client.get(Widgets, keyOf(widget));
    const apply = async (given) => {
      expect([given, given.metadata.finalizers]).toEqual([await read(), [OURS]]);
      return { requeueAfterMs: 1 };
    };
    expect(await run(widget, { apply })).toEqual({ requeueAfterMs: 1 });

    await env.client.delete(Widgets, keyOf(widget));
    await expect(run(await read(), { cleanUp: () => Promise.reject(new Error('busy')) })).rejects.toThrow(
      'busy',
    );
    expect(await run(await read(), { cleanUp: () => ({ requeueAfterMs: 2 }) })).toEqual({
      requeueAfterMs: 2,
    });
    // A copy from before the deletion leads to cleanUp too.
    await run(widget, { cleanUp() {} });
    await expect(read()).rejects.toSatisfy(isNotFound);
  });

  it('leaves other finalizers, and a new object of the same name, alone', async () => {
    const widget = await create(Widgets, { finalizers: [OURS, 'example.com/other'] });
    const key = keyOf(widget);
    await env.client.delete(Widgets, key);
    const deleting = await env.client.get(Widgets, key);
    await run(deleting, { cleanUp() {} });
    const cleaned = await env.client.get(Widgets, key);
    expect(cleaned.metadata.finalizers).toEqual(['example.com/other']);

    await removeFinalizer(env.client, Widgets, cleaned, 'example.com/other');
    const successor = await env.client.create(Widgets, { metadata: { ...key, finalizers: [OURS] } });
    await run(deleting, { cleanUp() {} });
    expect(await env.client.get(Widgets, key)).toEqual(successor);
  });

  it.for([[], ['example.com/other']].map((finalizers) => ({ finalizers })))(
    'runs no step for an object with $finalizers that was deleted first',
    async (metadata) => {
      const stale = await create(Widgets, metadata);
      await env.client.delete(Widgets, keyOf(stale));
      expect(await run(stale)).toEqual({});
    },
  );
});

describe.concurrent('mutateStatus', () => {
  const mark = (client, widget, type, resource = Widgets) =>
    mutateStatus(client, resource, widget, (draft) =>
      setCondition(draft, { type, status: true, reason: 'Done' }),
    );

  it('keeps the conditions of all writers, and does not write a repeat', async (context) => {
    const widget = await create();
    await Promise.all([...'ABCDE'].map((type) => mark(env.client, widget, type)));
    const proxy = await proxyFor(env, context);
    const { status } = await mark(proxy.client, widget, 'A');
    expect(status.conditions.map(({ type }) => type).sort()).toEqual([...'ABCDE']);
    expect(proxy.requests.map(({ method }) => method)).toEqual(['GET']);
  });

  it('reports the generation that was reconciled, not a newer one', async () => {
    const widget = await create();
    await env.client.update(Widgets, { ...widget, spec: { size: 2 } });
    expect(await mark(env.client, widget, 'Ready')).toMatchObject({
      metadata: { generation: 2 },
      status: { conditions: [{ observedGeneration: 1 }] },
    });
  });

  it('refuses a mutator that returns a copy', async () => {
    const copy = (draft) => ({ ...draft, status: { done: true } });
    await expect(mutateStatus(env.client, Widgets, await create(), copy)).rejects.toThrow('a changed copy');
  });

  it('refuses an edit outside the status, and writes nothing', async () => {
    const widget = await create();
    const annotate = (draft) => {
      draft.metadata.annotations = { seen: 'yes' };
      draft.status.phase = 'Up';
    };
    await expect(mutateStatus(env.client, Widgets, widget, annotate)).rejects.toThrow('changed "metadata"');
    expect(await env.client.get(Widgets, keyOf(widget))).toEqual(widget);
  });

  it('spares a successor, and names a missing subresource', async () => {
    const old = await create();
    const successor = await recreate(old);
    expect(await mark(env.client, old, 'Ready')).toBeUndefined();
    expect(await env.client.get(Widgets, keyOf(old))).toEqual(successor);
    await expect(mark(env.client, await create(Gadgets), 'Ready', Gadgets)).rejects.toThrow(
      'no status subresource',
    );
  });
});

describe.concurrent('EventRecorder', () => {
  const stuck = { type: 'Warning', reason: 'Stuck', message: 'It is stuck' } as const;
  const eventsOf = async ({ metadata }) =>
    (await env.client.list(Events, { fieldSelector: { 'involvedObject.uid': metadata.uid } })).items;

  it('folds repeats into one Event and few requests, also after a lost reply', async (context) => {
    const widget = await create();
    const rules = [{ apiGroups: [''], resources: ['events'], verbs: ['create', 'patch'] }];
    const proxy = await proxyFor(await env.createUser({ rules }), context);
    proxy.loseReply({ method: 'POST', times: 1 });
    const recorder = new EventRecorder(proxy.client, { component: 'tester' });
    for (let time = 0; time < 1000; time++) recorder.record(widget, stuck);
    recorder.record(widget, { reason: 'Long', message: 'x'.repeat(5000) });
    await recorder.close();
    expect((await eventsOf(widget)).sort((a, b) => b.count - a.count)).toMatchObject([
      {
        ...stuck,
        count: 1000,
        source: { component: 'tester' },
        involvedObject: { kind: 'Widget', name: 'a' },
      },
      { type: 'Normal', count: 1, message: 'x'.repeat(1024) },
    ]);
    expect(proxy.requests.length).toBeLessThan(7);
  });

  it('combines 500 Events that differ in a number', async () => {
    const widget = await create();
    const recorder = new EventRecorder(env.client, { component: 'tester' });
    for (let index = 0; index < 500; index++) recorder.record(widget, { ...stuck, message: `Try ${index}` });
    await recorder.close();
    const events = (await eventsOf(widget)).sort((a, b) => b.count - a.count);
    expect(events).toHaveLength(10);
    expect(events[0]).toMatchObject({ count: 491, message: '(combined from similar events): Try 499' });
  });

  it('writes an expired Event anew, for a cluster-scoped object with an odd name', async (context) => {
    const role = await env.client.create(ClusterRoles, { metadata: { name: 'system:Odd name?' } });
    const recorder = new EventRecorder(env.client, { component: 'tester' });
    recorder.record(role, stuck);
    await context.expect.poll(() => eventsOf(role)).toHaveLength(1);
    await env.client.delete(Events, keyOf((await eventsOf(role))[0]));
    recorder.record(role, stuck);
    await recorder.close();
    expect(await eventsOf(role)).toMatchObject([{ count: 2, metadata: { namespace: 'default' } }]);
  });

  it('logs and drops what it may not write, or cannot hold', async (context) => {
    const widget = await create();
    const logger = recordingLogger();
    const proxy = await proxyFor(await env.createUser(), context);
    const recorder = new EventRecorder(proxy.client, { component: 'tester', logger });
    recorder.record(widget, stuck);
    await context.expect.poll(() => logger.lines).toMatchObject([{ err: { code: 403 } }]);
    proxy.freeze();
    for (let index = 0; index < 1002; index++) recorder.record(widget, { ...stuck, message: String(index) });
    expect(logger.lines.at(-1).message).toContain('1000 are waiting');
    await recorder.close({ timeoutMs: 50 });
  });
});

it.for([600, 3000])(
  'an object nested %i deep is listed, and gets a finalizer and a status',
  async (depth, context) => {
    const { namespace } = keyOf(await create());
    const spec = { deep: JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`) };
    await env.client.create(Widgets, { metadata: { namespace, name: 'deep' }, spec });
    const cache = new InformerCache(env.client, { namespace });
    start(cache, context);
    expect((await cache.list(Widgets)).items).toHaveLength(2);
    const widget = await addFinalizer(
      env.client,
      Widgets,
      await cache.get(Widgets, { namespace, name: 'deep' }),
      OURS,
    );
    await mutateStatus(env.client, Widgets, widget, (draft) => void (draft.status.seen = true));
    expect((await cache.get(Widgets, keyOf(widget))).status).toEqual({ seen: true });
  },
);
