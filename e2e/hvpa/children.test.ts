import { getControllerOf, HorizontalPodAutoscalers as Hpas, keyOf } from '@keelson/core';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers as Vpas } from '@keelson/hvpa';
import { describe, expect, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { useTestEnv } from '../support/test-env.ts';
import { CRDS } from './support/crds.ts';
import { operate } from './support/operate.ts';
import { minutesFromNow, names, ownedBy, Shop } from './support/shop.ts';

const env = useTestEnv({ crds: CRDS });
const KINDS = [Hpas, Vpas];
const TARGET = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' };

async function openShop(parts?) {
  const shop = await Shop.open(env.client);
  await shop.createTarget();
  return { shop, hvpa: await shop.createHvpa(parts) };
}
const reconcile = (shop, client = env.client) => new HvpaReconciler({ client }).reconcile(shop.key);
const writesOf = (proxy) => proxy.requests.filter(({ method }) => method !== 'GET');
const withMetrics = (metrics) => ({
  hpa: { template: { metadata: { labels: { hvpa: 'shop' } }, spec: { maxReplicas: 10, metrics } } },
});

describe('the children of an Hvpa', () => {
  test('are created from the templates, and again when deleted', async (context) => {
    const metadata = { name: 'ignored', labels: { hvpa: 'shop' }, annotations: { note: 'kept' } };
    const resourcePolicy = { containerPolicies: [{ containerName: '*', maxAllowed: { cpu: '2' } }] };
    const { shop, hvpa } = await openShop({
      hpa: { template: { metadata, spec: { maxReplicas: 5 } } },
      vpa: { template: { metadata, spec: { resourcePolicy } } },
    });
    await operate(shop, context);
    const [hpa, vpa] = [await shop.only(Hpas), await shop.only(Vpas)];
    expect(hpa.spec).toMatchObject({ scaleTargetRef: TARGET, minReplicas: 1, maxReplicas: 5 });
    expect(vpa.spec).toEqual({ targetRef: TARGET, resourcePolicy, updatePolicy: { updateMode: 'Off' } });
    for (const child of [hpa, vpa]) {
      expect(child.metadata).toMatchObject({
        name: expect.stringMatching(/^shop-\w{5}$/),
        generateName: 'shop-',
      });
      expect([child.metadata.labels, child.metadata.annotations]).toEqual([
        metadata.labels,
        metadata.annotations,
      ]);
      expect(child.metadata.ownerReferences).toEqual([
        {
          apiVersion: Hvpas.apiVersion,
          kind: 'Hvpa',
          name: 'shop',
          uid: hvpa.metadata.uid,
          controller: true,
          blockOwnerDeletion: true,
        },
      ]);
    }
    await env.client.delete(Vpas, keyOf(vpa));
    expect((await shop.only(Vpas)).metadata.uid).not.toBe(vpa.metadata.uid);
  });

  test('cost one pass, which their own events do not repeat', async (context) => {
    const { shop } = await openShop();
    const proxy = await proxyFor(env, context);
    const { manager } = await operate({ client: proxy.client, namespace: shop.namespace }, context);
    await expect.poll(() => manager.informerFor(Hvpas).get(shop.key)?.status).toBeDefined();
    // A pass that those events caused would have begun before this one ends.
    await shop.createHvpa({ name: 'later', spec: { targetRef: { ...TARGET, name: 'later' } } });
    const readsOf = (name) => proxy.requests.filter(({ path }) => path.endsWith(`/deployments/${name}`));
    await expect.poll(() => readsOf('later').length).toBeGreaterThan(1);
    expect(readsOf('shop')).toHaveLength(1);
  });

  test('follow the spec, and go when they are no longer wanted', async (context) => {
    const { shop } = await openShop();
    await operate(shop, context);
    const { uid } = (await shop.only(Hpas)).metadata;
    await shop.only(Vpas);
    await shop.edit({ spec: { hpa: { template: { spec: { minReplicas: 2, maxReplicas: 7 } } } } });
    await expect
      .poll(() => shop.only(Hpas))
      .toMatchObject({ metadata: { uid }, spec: { minReplicas: 2, maxReplicas: 7 } });
    await shop.edit({ spec: { hpa: { deploy: false }, vpa: { deploy: false } } });
    for (const kind of KINDS) await expect.poll(() => shop.list(kind)).toEqual([]);
  });

  test('are adopted if they match, released and replaced if they stop matching', async (context) => {
    const { shop, hvpa } = await openShop();
    const rival = { apiVersion: 'v1', kind: 'ConfigMap', name: 'rival', uid: 'rival', controller: true };
    for (const kind of KINDS) {
      await shop.createChild(kind, 'orphan');
      await shop.createChild(kind, 'unrelated', { labels: { hvpa: 'other' } });
      await shop.createChild(kind, 'taken', { ownerReferences: [rival] });
    }
    await operate(shop, context);
    const owned = async (kind) =>
      (await shop.list(kind)).filter((child) => getControllerOf(child)?.uid === hvpa.metadata.uid);
    for (const kind of KINDS) {
      await expect.poll(async () => names(await owned(kind))).toEqual(['orphan']);
      expect(await shop.list(kind)).toHaveLength(3);
      // The second round releases a child that has the name which a new one would get.
      for (let round = 0; round < 2; round++) {
        const key = keyOf((await owned(kind))[0]);
        await env.client.patch(kind, key, {
          type: 'merge',
          body: { metadata: { labels: { hvpa: 'gone' } } },
        });
        await expect
          .poll(async () => names(await owned(kind)).map((name) => name === key.name))
          .toEqual([false]);
        expect(getControllerOf(await env.client.get(kind, key))).toBeUndefined();
      }
      expect(await shop.list(kind)).toHaveLength(5);
    }
  });

  test('are not adopted if they scale something else, or if none is wanted', async () => {
    const { shop } = await openShop({ vpa: { deploy: false } });
    const others = [{ name: 'other' }, { kind: 'StatefulSet' }, { apiVersion: 'example.com/v1' }];
    const before = [await shop.createChild(Vpas, 'unwanted')];
    for (const [index, other] of others.entries())
      before.push(
        await shop.createChild(Hpas, `a-${index}`, {}, { scaleTargetRef: { ...TARGET, ...other } }),
      );
    await reconcile(shop);
    const after = [...(await shop.list(Vpas)), ...(await shop.list(Hpas))];
    expect(after.map(({ metadata }) => metadata.resourceVersion)).toEqual([
      ...before.map(({ metadata }) => metadata.resourceVersion),
      expect.any(String),
    ]);
  });

  test('the HPA is disabled in just the direction that is off or waits for the window', async (context) => {
    const mode = (updateMode) => ({ updatePolicy: { updateMode } });
    const { shop } = await openShop({ hpa: { scaleDown: mode('Off') } });
    const proxy = await proxyFor(env, context);
    async function policiesAfter(spec) {
      await shop.edit({ spec });
      await reconcile(shop);
      await reconcile(shop, proxy.client);
      const { scaleUp, scaleDown } = (await shop.only(Hpas)).spec.behavior;
      return [scaleUp.selectPolicy, scaleDown.selectPolicy];
    }
    const hour = (offset) =>
      `${minutesFromNow(60 * offset)
        .toISOString()
        .slice(11, 13)}0000+0000`;
    const window = (from, to) => ({ maintenanceTimeWindow: { begin: hour(from), end: hour(to) } });
    expect(await policiesAfter({})).toEqual(['Max', 'Disabled']);
    const hpa = { scaleUp: mode('MaintenanceWindow') };
    expect(await policiesAfter({ hpa, ...window(2, 3) })).toEqual(['Disabled', 'Disabled']);
    expect(await policiesAfter(window(-1, 2))).toEqual(['Max', 'Disabled']);
    expect(await policiesAfter({ hpa: { scaleDown: mode('Auto') } })).toEqual(['Max', 'Max']);
    expect(writesOf(proxy)).toEqual([]);
  });

  test('of duplicates the oldest survives, and of equally old ones the first by name', async () => {
    const { shop, hvpa } = await openShop();
    const second = () => Math.floor(Date.now() / 1000);
    const oldest = await shop.createChild(Hpas, 'z', ownedBy(hvpa));
    await expect.poll(second).toBeGreaterThan(oldest.metadata.creationTimestamp.getTime() / 1000);
    await shop.createChild(Hpas, 'a', ownedBy(hvpa));
    for (const name of ['b', 'c', 'd']) await shop.createChild(Vpas, name);
    const reversed = async (...args) => ({ items: (await env.client.list(...args)).items.toReversed() });
    await reconcile(shop, { ...env.client, list: reversed });
    expect([names(await shop.list(Hpas)), names(await shop.list(Vpas))]).toEqual([['z'], ['b']]);
  });

  test('a duplicate that cannot be deleted does not end the pass', async (context) => {
    const { shop } = await openShop();
    for (const name of ['a', 'b']) await shop.createChild(Hpas, name);
    const proxy = await proxyFor(env, context);
    const refusal = proxy.fail({ method: 'DELETE' }, { status: 403 });
    expect(await reconcile(shop, proxy.client)).toEqual({ requeueAfterMs: 60_000 });
    expect(refusal.hits).toBe(1);
  });

  test('an adopted VPA without an update policy is turned off', async () => {
    const { shop } = await openShop();
    await shop.createChild(Vpas, 'orphan', {}, { recommenders: [{ name: 'custom' }] });
    await reconcile(shop);
    expect((await shop.only(Vpas)).spec).toEqual({
      targetRef: TARGET,
      updatePolicy: { updateMode: 'Off' },
      recommenders: [{ name: 'custom' }],
    });
  });

  test("an HPA with the server's default metric is not rewritten", async (context) => {
    const { shop } = await openShop();
    await reconcile(shop);
    const proxy = await proxyFor(env, context);
    await reconcile(shop, proxy.client);
    expect(writesOf(proxy)).toEqual([]);
  });

  test('every kind of metric reaches the HPA, a container with its name, and then stays put', async (context) => {
    const target = { apiVersion: 'v1', kind: 'Service', name: 'shop' };
    const { shop } = await openShop(
      withMetrics([
        {
          type: 'ContainerResource',
          containerResource: { name: 'cpu', container: 'app', targetAverageValue: '0.5' },
        },
        { type: 'Resource', resource: { name: 'memory', targetAverageValue: '1024Mi' } },
        {
          type: 'Pods',
          pods: { metricName: 'rps', selector: { matchLabels: {} }, targetAverageValue: 1000 },
        },
        { type: 'Object', object: { metricName: 'hits', target, targetValue: '2' } },
        { type: 'External', external: { metricName: 'queue', targetAverageValue: '30' } },
      ]),
    );
    await reconcile(shop);
    const { metrics } = (await shop.only(Hpas)).spec;
    expect(metrics).toHaveLength(5);
    expect(metrics[0].containerResource).toEqual({
      name: 'cpu',
      container: 'app',
      target: { type: 'AverageValue', averageValue: '500m' },
    });
    const proxy = await proxyFor(env, context);
    await reconcile(shop, proxy.client);
    expect(writesOf(proxy)).toEqual([]);
  });

  test('an HPA that the server refuses is reported, once', async (context) => {
    const { shop } = await openShop(withMetrics([{ type: 'Resource', resource: { name: 'cpu' } }]));
    await expect(reconcile(shop)).rejects.toMatchObject({ code: 422 });
    expect((await shop.status()).lastError.description).toContain('spec.metrics[0]');
    const proxy = await proxyFor(env, context);
    await expect(reconcile(shop, proxy.client)).rejects.toMatchObject({ code: 422 });
    expect(writesOf(proxy).map(({ method }) => method)).toEqual(['POST']);
    await shop.edit({ spec: withMetrics([]) });
    await reconcile(shop);
    expect((await shop.status()).lastError).toBeUndefined();
  });

  test('those that the Go controller made are taken over without a write', async (context) => {
    const policy = (minAllowed) => ({ containerPolicies: [{ containerName: 'app', minAllowed }] });
    const { shop, hvpa } = await openShop({
      ...withMetrics([{ type: 'Resource', resource: { name: 'cpu', targetAverageUtilization: 60 } }]),
      vpa: {
        template: {
          metadata: { creationTimestamp: null, labels: { hvpa: 'shop' } },
          spec: { resourcePolicy: policy({ cpu: '0.5', memory: 1000 }) },
        },
      },
    });
    // Go generates names, and writes quantities in their canonical form.
    const metadata = { ...ownedBy(hvpa), name: undefined, generateName: 'shop-' };
    const metrics = [
      {
        type: 'Resource',
        resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 60 } },
      },
    ];
    const before = [
      await shop.createChild(Hpas, '', metadata, {
        scaleTargetRef: TARGET,
        minReplicas: 1,
        maxReplicas: 10,
        metrics,
      }),
      await shop.createChild(Vpas, '', metadata, {
        targetRef: TARGET,
        updatePolicy: { updateMode: 'Off' },
        resourcePolicy: policy({ cpu: '500m', memory: '1k' }),
      }),
    ];
    await operate(shop, context);
    await expect.poll(shop.status).toHaveProperty('targetSelector');
    expect([...(await shop.list(Hpas)), ...(await shop.list(Vpas))]).toMatchObject(before);
  });

  test('a late watch causes no second create', async (context) => {
    const shop = await Shop.open(env.client);
    await shop.createTarget();
    const proxy = await proxyFor(env, context);
    proxy.hold({ watch: true, path: 'podautoscalers' });
    await operate({ ...shop, client: proxy.client }, context);
    await shop.createHvpa();
    await expect.poll(shop.status).toHaveProperty('targetSelector');
    await shop.edit({ spec: { vpa: { scaleUp: { updatePolicy: { updateMode: 'Off' } } } } });
    await expect.poll(shop.status).toMatchObject({ vpaScaleUpUpdatePolicy: { updateMode: 'Off' } });
    const creates = proxy.requests.filter(
      ({ method, path }) => method === 'POST' && path.includes('podautoscalers'),
    );
    expect(creates.map(({ status }) => status)).toEqual([201, 201]);
  });

  test('ten reconcilers at once create no second child', async (context) => {
    const { shop } = await openShop();
    const proxy = await proxyFor(env, context);
    const hold = proxy.hold({ method: 'POST' });
    const passes = Promise.all(Array.from({ length: 10 }, () => reconcile(shop, proxy.client)));
    await expect.poll(() => hold.hits).toBe(10);
    hold.release();
    await passes;
    expect(proxy.requests.filter(({ status }) => status === 201)).toHaveLength(2);
  });
});
