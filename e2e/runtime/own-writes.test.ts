import { once } from 'node:events';
import { createServer } from 'node:net';
import {
  ConfigMaps,
  Deployments,
  HorizontalPodAutoscalers,
  keyOf,
  metadataOf,
  Pods,
  Secrets,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { Hvpas } from '@keelson/hvpa';
import { InformerCache, Manager } from '@keelson/runtime';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CRDS } from '../hvpa/support/crds.ts';
import { operate as operateHvpa } from '../hvpa/support/operate.ts';
import { Shop } from '../hvpa/support/shop.ts';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { putValue, start } from './fixtures.ts';

const env = useTestEnv({ crds: [buildCrd(), ...CRDS] });
const merge = (body) => ({ type: 'merge', body }) as const;
const statesOf = ({ items }) =>
  items.map(({ metadata: m }) => `${m.name} ${m.uid} ${m.resourceVersion}`).sort();

/** A synced cache whose watches show nothing until `watches.release()`. */
async function lateCache(context, resources, options?) {
  const namespace = await createNamespace(env.client);
  const proxy = await proxyFor(env, context);
  const watches = proxy.hold({ watch: true });
  const cache = new InformerCache(proxy.client, { namespace });
  for (const resource of resources) cache.informerFor(resource, options);
  start(cache, context);
  await cache.synced();
  proxy.clearRequests();
  const lists = () => proxy.requests.filter(({ method, watch }) => method === 'GET' && !watch);
  return { namespace, proxy, client: proxy.client, watches, cache, lists, key: { namespace, name: 'a' } };
}

describe.concurrent('however late the watch is, the cache shows', () => {
  it('a create, update, patch and delete, with no further request', async (context) => {
    const { client, cache, key, lists, watches } = await lateCache(context, [
      ConfigMaps,
      metadataOf(ConfigMaps),
    ]);
    const seen: string[] = [];
    cache.informerFor(ConfigMaps).subscribe({
      onAdd: ({ data }) => seen.push(`add ${data.value}`),
      onUpdate: (before, after) => seen.push(`${before.data.value} to ${after.data.value}`),
      onDelete: () => seen.push('delete'),
    });
    const created = await client.create(ConfigMaps, { metadata: key, data: { value: '1' } });
    created.data.value = '2';
    expect((await cache.get(ConfigMaps, key)).data).toEqual({ value: '1' });
    await client.update(ConfigMaps, created);
    expect((await cache.get(ConfigMaps, key)).data).toEqual({ value: '2' });
    const path = `/api/v1/namespaces/${key.namespace}/configmaps/a`;
    const headers = { 'content-type': 'application/merge-patch+json' };
    await client.request({ method: 'PATCH', path, headers, body: { data: { value: '3' } } });
    const { metadata, data } = await cache.get(ConfigMaps, key);
    expect(data).toEqual({ value: '3' });
    expect(await cache.get(metadataOf(ConfigMaps), key)).toEqual({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...metadata, 'keelson.dev/trimmed': true },
    });
    await client.delete(ConfigMaps, key);
    expect(await cache.find(ConfigMaps, key)).toBeUndefined();
    expect(lists()).toEqual([]);

    expect(seen).toEqual([]);
    watches.release();
    await context.expect.poll(() => seen).toEqual(['add 1', '1 to 2', '2 to 3', 'delete']);
  });

  it('nothing of a dry run or of a rejected write', async (context) => {
    const { client, cache, key, lists, namespace } = await lateCache(context, [Pods]);
    const pod = await client.create(Pods, buildPod(key));
    await client.create(Pods, buildPod({ namespace, name: 'b' }), { dryRun: true });
    await client.delete(Pods, key, { dryRun: true });
    await client.evict(key, { dryRun: true });
    await expect(client.delete(Pods, key, { preconditions: { uid: 'other' } })).rejects.toThrow('409');
    expect(statesOf(await cache.list(Pods))).toEqual(statesOf({ items: [pod] }));
    expect(lists()).toEqual([]);
  });

  it('a deletion that a finalizer or a grace period holds, and its end', async (context) => {
    const { client, cache, key } = await lateCache(context, [Widgets, Pods]);
    await client.create(Widgets, { metadata: { ...key, finalizers: ['example.com/keep'] } });
    await client.delete(Widgets, key);
    expect((await cache.get(Widgets, key)).metadata.deletionTimestamp).toBeInstanceOf(Date);
    await client.patch(Widgets, key, merge({ metadata: { finalizers: [] } }));
    expect(await cache.find(Widgets, key)).toBeUndefined();

    await client.create(Pods, buildPod({ ...key, nodeName: 'n1' }));
    await client.delete(Pods, key);
    expect((await cache.get(Pods, key)).metadata.deletionTimestamp).toBeInstanceOf(Date);
    await client.delete(Pods, key, { gracePeriodSeconds: 0 });
    expect(await cache.find(Pods, key)).toBeUndefined();
  });

  it('a write of metadata alone; and a scale and an eviction, by asking once for that name', async (context) => {
    const { client, cache, key, lists } = await lateCache(context, [Deployments, Pods, Secrets]);
    const labels = { app: 'a' };
    const spec = {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: buildPodSpec() },
    };
    await client.create(Deployments, { metadata: key, spec });
    await client.patch(Deployments, key, merge({ spec: { replicas: 7 } }), { subresource: 'scale' });
    const reads = await Promise.all([1, 2, 3].map(() => cache.get(Deployments, key)));
    expect(reads.map((read) => read.spec.replicas)).toEqual([7, 7, 7]);

    await client.create(Pods, buildPod(key));
    await client.evict(key);
    expect((await cache.list(Pods)).items).toEqual([]);

    await client.create(Secrets, { metadata: key, stringData: { a: 'b' } });
    await client.patch(metadataOf(Secrets), key, merge({ metadata: { labels } }));
    expect(await cache.get(Secrets, key)).toMatchObject({ metadata: { labels }, data: { a: 'Yg==' } });

    await cache.get(Deployments, key);
    expect(lists().map(({ query }) => query.fieldSelector)).toEqual(Array(2).fill('metadata.name=a'));
  });

  it('an eviction with no request, once the watch has shown that very pod going', async (context) => {
    const { client, cache, key, lists, watches } = await lateCache(context, [Pods]);
    const { uid } = (await client.create(Pods, buildPod(key))).metadata;
    await client.evict(key, { preconditions: { uid } });
    await new Promise((onDelete) => {
      cache.informerFor(Pods).subscribe({ onDelete });
      watches.release();
    });
    expect([await cache.find(Pods, key), lists()]).toEqual([undefined, []]);
  });

  it('a write whose reply was lost, or else rejects', async (context) => {
    const { client, cache, namespace, proxy } = await lateCache(context, [ConfigMaps]);
    proxy.loseReply({ method: 'POST', times: 1 });
    await expect(client.create(ConfigMaps, { metadata: { namespace, generateName: 'a-' } })).rejects.toThrow(
      'no response',
    );
    proxy.fail({ method: 'GET', watch: false, times: 1 }, { status: 403 });
    await expect(cache.list(ConfigMaps)).rejects.toThrow('403');
    expect((await cache.list(ConfigMaps)).items).toHaveLength(1);
  });

  it('a create whose reply was lost, by asking for its labels', async (context) => {
    const { client, cache, namespace, proxy, lists } = await lateCache(context, [ConfigMaps]);
    proxy.loseReply({ method: 'POST', times: 1 });
    const metadata = { namespace, generateName: 'a-', labels: { set: 'a' } };
    await expect(client.create(ConfigMaps, { metadata })).rejects.toThrow('no response');
    expect((await cache.list(ConfigMaps)).items).toHaveLength(1);
    expect(lists().map(({ query }) => query.labelSelector)).toEqual(['set=a']);
  });

  it('nothing of a create that met a webhook that is down, with no request', async (context) => {
    const { client, cache, namespace, lists } = await lateCache(context, [ConfigMaps]);
    const down = createServer((socket) => socket.destroy());
    await once(down.listen(0, '127.0.0.1'), 'listening');
    context.onTestFinished(() => void down.close());
    const webhook = {
      name: 'down.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: `https://127.0.0.1:${down.address().port}` },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
    };
    await env.client.create(ValidatingWebhookConfigurations, {
      metadata: { name: namespace },
      webhooks: [webhook],
    });
    const create = (options) =>
      client
        .create(ConfigMaps, { metadata: { namespace, generateName: 'a-' } }, options)
        .catch(({ code }) => code);
    await context.expect.poll(() => create({ dryRun: true })).toBe(500);
    expect(await create({})).toBe(500);
    expect([(await cache.list(ConfigMaps)).items, lists()]).toEqual([[], []]);
    expect((await env.client.list(ConfigMaps, { namespace })).items).toEqual([]);
  });

  it('a write in another API version, and the deletion of a collection', async (context) => {
    const { client, cache, key, namespace } = await lateCache(context, [HorizontalPodAutoscalers]);
    const path = `/apis/autoscaling/v1/namespaces/${namespace}/horizontalpodautoscalers`;
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' };
    const spec = { scaleTargetRef, maxReplicas: 3, targetCPUUtilizationPercentage: 70 };
    await client.request({ method: 'POST', path, body: { metadata: key, spec } });
    expect((await cache.get(HorizontalPodAutoscalers, key)).spec.metrics).toMatchObject([
      { resource: { target: { averageUtilization: 70 } } },
    ]);
    await client.request({ method: 'DELETE', path });
    expect((await cache.list(HorizontalPodAutoscalers)).items).toEqual([]);
  });

  it('a write that was stored although it was aborted or got a 5xx', async (context) => {
    const { client, cache, key, namespace, proxy } = await lateCache(context, [ConfigMaps]);
    const stop = new AbortController();
    proxy.hold({ method: 'POST', times: 1 }, { stage: 'reply' });
    const aborted = client.create(ConfigMaps, { metadata: key }, stop).catch((reason) => reason);
    await context.expect.poll(() => env.client.get(ConfigMaps, key)).toBeDefined();
    stop.abort('enough');
    expect(await aborted).toBe('enough');
    expect(await cache.find(ConfigMaps, key)).toBeDefined();

    // To the client, this is a write that the server stored before it failed.
    await putValue(env.client, namespace, 'a', '2');
    proxy.fail({ method: 'PATCH' }, { status: 500 });
    await expect(putValue(client, namespace, 'a', '2')).rejects.toThrow('500');
    expect((await cache.get(ConfigMaps, key)).data).toEqual({ value: '2' });
  });

  it('that an object left or entered its selector', async (context) => {
    const { client, cache, key } = await lateCache(context, [ConfigMaps], { labelSelector: 'app=a' });
    await client.create(ConfigMaps, { metadata: key });
    expect(await cache.find(ConfigMaps, key)).toBeUndefined();
    for (const app of ['a', 'b', 'a']) {
      await client.patch(ConfigMaps, key, merge({ metadata: { labels: { app } } }));
      expect((await cache.list(ConfigMaps)).items).toHaveLength(app === 'a' ? 1 : 0);
    }
  });

  it('what the server holds after any series of its own writes', async (context) => {
    const step = fc.record({
      verb: fc.constantFrom('apply', 'apply', 'delete', 'finalize'),
      name: fc.constantFrom('a', 'b'),
      app: fc.constantFrom('in', 'in', 'out'),
      finalizers: fc.constantFrom([], [], ['example.com/keep']),
      isLost: fc.constantFrom(false, false, false, true),
    });
    const labelSelector = 'app=in';
    const { client, cache, namespace, proxy, watches } = await lateCache(context, [ConfigMaps], {
      labelSelector,
    });
    const steps = Array.from(await fc.sample(step, { seed: 1, numRuns: 80 }));
    for (const [index, { verb, name, app, finalizers, isLost }] of steps.entries()) {
      // The second half races with a watch that starts 40 writes behind.
      if (index === 40) watches.release();
      const key = { namespace, name };
      const loss = isLost ? proxy.loseReply({ when: ({ method }) => method !== 'GET' }) : undefined;
      const body = { metadata: { labels: { app }, finalizers }, data: { index: String(index) } };
      const writes = {
        apply: () =>
          client.patch(ConfigMaps, key, { type: 'apply', body }, { fieldManager: 'test', force: true }),
        delete: () => client.delete(ConfigMaps, key),
        finalize: () => client.patch(ConfigMaps, key, merge({ metadata: { finalizers: [] } })),
      };
      await writes[verb]().catch(() => {});
      loss?.remove();
      const cached = statesOf(await cache.list(ConfigMaps));
      expect(cached, `step ${index}`).toEqual(
        statesOf(await env.client.list(ConfigMaps, { namespace, labelSelector })),
      );
    }
  });
});

describe.concurrent('a reconciler that lists its children and creates one by generateName', () => {
  async function operate(context, prepare) {
    const namespace = await createNamespace(env.client);
    const proxy = await proxyFor(env, context);
    const watches = proxy.hold({ watch: true, path: '/secrets' });
    prepare(proxy);
    const manager = new Manager({ client: proxy.client, namespace });
    const progress = { passes: 0 };
    manager.addController({
      name: 'parents',
      for: ConfigMaps,
      owns: [Secrets],
      async reconcile(key, { signal }) {
        const { name, uid } = (await manager.cache.get(ConfigMaps, key)).metadata;
        const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid, controller: true }];
        if ((await manager.cache.list(Secrets, { namespace, ownerUid: uid })).items.length === 0) {
          const metadata = { namespace, generateName: 'child-', ownerReferences };
          await proxy.client.create(Secrets, { metadata }, { signal });
        }
        return ++progress.passes < 5 ? { requeueAfterMs: 1 } : {};
      },
    });
    await putValue(env.client, namespace, 'parent');
    start(manager, context);
    await context.expect.poll(() => progress.passes).toBe(5);
    return { proxy, watches, children: async () => (await env.client.list(Secrets, { namespace })).items };
  }

  it('makes exactly one, also if the reply is lost', async (context) => {
    for (const prepare of [() => {}, (proxy) => proxy.loseReply({ method: 'POST', times: 1 })]) {
      expect(await (await operate(context, prepare)).children()).toHaveLength(1);
    }
  });

  it('replaces one that was deleted before any watch showed it', async (context) => {
    const { proxy, watches, children } = await operate(context, () => {});
    const [first] = await children();
    await env.client.delete(Secrets, keyOf(first));
    proxy.failWatch({ path: '/secrets', times: 1 }, { status: 410, reason: 'Expired' });
    proxy.cut();
    watches.release();
    await context.expect.poll(children).toHaveLength(1);
  });
});

it('Hvpa sends one create per child, though it runs again before any watch shows them', async (context) => {
  const shop = await Shop.open(env.client);
  await shop.createTarget();
  const names = ['a', 'b', 'c', 'd', 'e'];
  for (const name of names) await shop.createHvpa({ name });
  const proxy = await proxyFor(env, context);
  proxy.hold({ watch: true, path: 'podautoscalers' });
  const { manager } = await operateHvpa({ client: proxy.client, namespace: shop.namespace }, context);
  const passes = async () =>
    Number(/result="requeue_after"} (\d+)/.exec(await manager.registry.metrics())[1]);
  await context.expect.poll(passes).toBeGreaterThanOrEqual(names.length);
  const touch = { type: 'merge', body: { metadata: { labels: { again: 'true' } } } };
  for (const name of names) await env.client.patch(Hvpas, { namespace: shop.namespace, name }, touch);
  await context.expect.poll(passes).toBeGreaterThanOrEqual(2 * names.length);
  expect(
    manager
      .informerFor(Hvpas)
      .list()
      .every(({ status }) => status),
  ).toBe(true);
  expect(proxy.requests.filter(({ method }) => method === 'POST')).toHaveLength(2 * names.length);
});
