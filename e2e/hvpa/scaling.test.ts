import {
  DaemonSets,
  Deployments,
  HorizontalPodAutoscalers as Hpas,
  isNotFound,
  keyOf,
  Nodes,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from '@keelson/core';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers as Vpas } from '@keelson/hvpa';
import { Registry } from '@prometheus-io/client';
import { describe, expect, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { useTestEnv } from '../support/test-env.ts';
import { CRDS } from './support/crds.ts';
import { operate } from './support/operate.ts';
import { EVICTED, minutesFromNow, oomKilled, Shop } from './support/shop.ts';

const env = useTestEnv({ crds: CRDS });
const NO_HPA = { deploy: false };
const PATIENT = { scaleUp: { stabilizationDuration: '1h' } };

async function openShop(parts = {}, ...target) {
  const shop = await Shop.open(env.client);
  await shop.createTarget(...target);
  await shop.createHvpa({ hpa: NO_HPA, ...parts });
  return shop;
}

describe('scaling', () => {
  test.for([Deployments, StatefulSets, ReplicaSets, DaemonSets, ReplicationControllers])(
    'a recommendation changes the requests and limits of a $kind',
    async (kind, context) => {
      const shop = await openShop(
        {},
        { requests: { cpu: '1', memory: '1G' }, limits: { memory: '2G' } },
        kind,
      );
      await operate(shop, context);
      await shop.recommend({ cpu: '250m', memory: '3G' });
      await expect
        .poll(shop.resources)
        .toEqual({ requests: { cpu: '250m', memory: '3G' }, limits: { memory: '6G' } });
      const containerRecommendations = [{ containerName: 'app', target: { cpu: '250m', memory: '3G' } }];
      await expect.poll(shop.status).toEqual({
        targetSelector: 'app=shop',
        vpaWeight: 100,
        lastScaling: {
          lastScaleTime: expect.any(String),
          vpaStatus: { recommendation: { containerRecommendations } },
        },
        hpaScaleUpUpdatePolicy: {},
        hpaScaleDownUpdatePolicy: {},
        vpaScaleUpUpdatePolicy: {},
        vpaScaleDownUpdatePolicy: {},
      });
    },
  );

  test('both axes move by their weights, in one write', async () => {
    const shop = await openShop({ weight: 25, hpa: {}, annotations: { 'hpa-controller': 'hvpa' } });
    const reconciler = new HvpaReconciler({ client: env.client });
    await reconciler.reconcile(shop.key);
    await shop.desire(6);
    await shop.recommend({ memory: '200M' });
    await reconciler.reconcile(shop.key);
    expect(await shop.target()).toMatchObject({ metadata: { generation: 2 }, spec: { replicas: 5 } });
    expect(await shop.memory()).toBe('800M');
    expect(await shop.status()).toMatchObject({
      hpaWeight: 75,
      vpaWeight: 25,
      lastScaling: { hpaStatus: { currentReplicas: 2, desiredReplicas: 5 } },
    });
  });

  test('a pair of recommendations is followed once, and a new one at once', async () => {
    const shop = await openShop({ weight: 50, hpa: {}, annotations: { 'hpa-controller': 'hvpa' } });
    async function sizeAfterPasses() {
      for (let pass = 0; pass < 3; pass++)
        await new HvpaReconciler({ client: env.client }).reconcile(shop.key);
      return [(await shop.target()).spec.replicas, await shop.memory()];
    }
    await sizeAfterPasses();
    await shop.desire(10);
    await shop.recommend({ memory: '100M' });
    expect(await sizeAfterPasses()).toEqual([6, '550M']);
    await shop.desire(8);
    expect(await sizeAfterPasses()).toEqual([7, '550M']);
    await shop.recommend({ memory: '50M' });
    expect(await sizeAfterPasses()).toEqual([7, '300M']);
  });

  test('with RequestsOnly the request stops at the limit', async (context) => {
    const resourcePolicy = {
      containerPolicies: [{ containerName: 'app', controlledValues: 'RequestsOnly' }],
    };
    const template = { metadata: { labels: { hvpa: 'shop' } }, spec: { resourcePolicy } };
    const shop = await openShop(
      { vpa: { template } },
      { requests: { memory: '512Mi' }, limits: { memory: '1Gi' } },
    );
    await operate(shop, context);
    await shop.recommend({ memory: '2Gi' });
    await expect.poll(shop.resources).toEqual({ requests: { memory: '1Gi' }, limits: { memory: '1Gi' } });
  });

  test('a converged Hvpa costs one read of its target and no write, also while blocked', async (context) => {
    const shop = await openShop({ hpa: {} });
    const proxy = await proxyFor(env, context);
    const { manager, reconciler } = await operate({ ...shop, client: proxy.client }, context);
    await shop.recommend({ memory: '2G' });
    await expect
      .poll(async () => (await manager.cache.get(Hvpas, shop.key)).status)
      .toHaveProperty('lastBlockedScaling');
    // Requests of the passes that are still under way may be counted too, so this waits for a quiet one.
    const requestsOfOnePass = async () => {
      proxy.clearRequests();
      await reconciler.reconcile(shop.key);
      return proxy.requests.map(({ method, path }) => `${method} ${path}`);
    };
    await expect
      .poll(requestsOfOnePass)
      .toEqual([`GET /apis/apps/v1/namespaces/${shop.namespace}/deployments/shop`]);
  });

  test('a missing target is an error until it appears', async (context) => {
    const shop = await Shop.open(env.client);
    await shop.createHvpa();
    const { reconciler } = await operate(shop, context);
    await expect(reconciler.reconcile(shop.key)).rejects.toSatisfy(isNotFound);
    await shop.createTarget();
    await expect.poll(shop.status).toHaveProperty('targetSelector');
  });

  test('an invalid Hvpa says why, once, and does not disturb its neighbour', async (context) => {
    const shop = await openShop({ vpa: { scaleUp: { stabilizationDuration: '5 minutes' } } });
    await shop.createHvpa({ name: 'valid', vpa: { deploy: false } });
    const { reconciler } = await operate(shop, context);
    expect(keyOf(await shop.only(Hpas)).name).toMatch(/^valid-/);
    await expect
      .poll(async () => (await shop.status()).lastError)
      .toEqual({
        description:
          'spec.vpa.scaleUp.stabilizationDuration: must be a duration such as "90s" or "1h30m", but is "5 minutes"',
        lastOperation: 'Validate',
        lastUpdateTime: expect.any(String),
      });
    const reported = await env.client.get(Hvpas, shop.key);
    await expect.poll(Date.now).toBeGreaterThan(Date.parse(reported.status.lastError.lastUpdateTime) + 1000);
    expect(await reconciler.reconcile(shop.key)).toEqual({});
    expect(await env.client.get(Hvpas, shop.key)).toEqual(reported);
    expect(await shop.list(Vpas)).toEqual([]);
    await shop.edit({ spec: { vpa: { scaleUp: { stabilizationDuration: '5m' } } } });
    await expect.poll(shop.status).not.toHaveProperty('lastError');
    await shop.only(Vpas);
  });
});

describe('running out of memory', () => {
  /** A step from 1Gi to 1.1Gi is both too soon and too small. */
  async function openBlockedShop({ scaledAt = minutesFromNow(-1), kind = Deployments } = {}) {
    const scaleUp = { stabilizationDuration: '1h', minChange: { memory: { value: '500Mi' } } };
    const shop = await openShop({ vpa: { scaleUp } }, { requests: { memory: '1Gi' } }, kind);
    await shop.scaledAt(scaledAt);
    await new HvpaReconciler({ client: env.client }).reconcile(shop.key);
    await shop.recommend({ memory: '1.1Gi' });
    return shop;
  }
  async function createNode(shop, reason) {
    const conditions = [
      { type: 'MemoryPressure', status: reason.includes('Insufficient') ? 'True' : 'False', reason },
    ];
    await env.client.create(Nodes, { metadata: { name: shop.namespace }, status: { conditions } });
    return { nodeName: shop.namespace };
  }
  const expectScaledUp = (shop) => expect.poll(shop.memory).toBe('1181117k');

  test('an OOM kill overrides stabilization and the minimum change, once', async (context) => {
    const shop = await openBlockedShop();
    await operate(shop, context);
    await expect.poll(shop.blockedReasons).toEqual(['StabilizationWindow']);
    expect(await shop.memory()).toBe('1Gi');
    await shop.runPod('victim', '1024Mi', oomKilled());
    await expectScaledUp(shop);
    await expect.poll(shop.status).not.toHaveProperty('overrideScaleUpStabilization');
  });

  test('other controllers of the manager still read whole pods', async (context) => {
    const shop = await openShop();
    const pod = await shop.runPod('healthy', '1G', {});
    const { manager } = await operate(shop, context);
    expect((await manager.cache.get(Pods, keyOf(pod))).spec).toEqual(pod.spec);
  });

  test('so does one that happened while the operator was down', async (context) => {
    const shop = await openBlockedShop();
    await shop.runPod('victim', '1Gi', oomKilled());
    await operate(shop, context);
    await expectScaledUp(shop);
  });

  test('so does one of a pod whose request comes from its limit', async (context) => {
    const shop = await openShop({ vpa: PATIENT }, { limits: { memory: '4G' } });
    await shop.scaledAt(minutesFromNow(-1));
    await operate(shop, context);
    await shop.recommend({ memory: '5G' });
    await shop.runPod('victim', '4G', oomKilled());
    await expect.poll(shop.resources).toEqual({ requests: { memory: '5G' }, limits: { memory: '5G' } });
  });

  test('so does an eviction that names memory, whatever its node says by now', async (context) => {
    const shop = await openBlockedShop();
    const message = 'The node was low on resource: memory. Threshold quantity: 100Mi, available: 90Mi. ';
    await shop.runPod('victim', '1Gi', { ...EVICTED, message });
    await operate(shop, context);
    await expectScaledUp(shop);
  });

  test('so does an eviction from a node that lacks memory', async (context) => {
    const shop = await openBlockedShop();
    await operate(shop, context);
    await expect.poll(shop.blockedReasons).toBeDefined();
    await shop.runPod('victim', '1Gi', EVICTED, await createNode(shop, 'KubeletHasInsufficientMemory'));
    await expectScaledUp(shop);
  });

  test.for([
    ['a pod of an older rollout', {}, (shop) => shop.runPod('old', '512Mi', oomKilled())],
    [
      'a kill before the last scaling',
      {},
      (shop) => shop.runPod('old', '1Gi', oomKilled(minutesFromNow(-2))),
    ],
    [
      'an eviction from a node that has memory',
      {},
      async (shop) =>
        shop.runPod('evicted', '1Gi', EVICTED, await createNode(shop, 'KubeletHasSufficientMemory')),
    ],
    ['an eviction from a node that is gone', {}, (shop) => shop.runPod('evicted', '1Gi', EVICTED)],
    [
      'an eviction before the last scaling, found after a restart',
      { scaledAt: minutesFromNow(30) },
      async (shop) =>
        shop.runPod('evicted', '1Gi', EVICTED, await createNode(shop, 'KubeletHasInsufficientMemory')),
    ],
    [
      "a pod outside a ReplicationController's flat selector",
      { kind: ReplicationControllers },
      (shop) => shop.runPod('stranger', '1Gi', oomKilled(), { labels: { app: 'other' } }),
    ],
  ])('no override follows from %s', async ([, options, befall], context) => {
    const shop = await openBlockedShop(options);
    await befall(shop);
    // The first pass examines every pod that there is before it decides.
    await operate(shop, context);
    await expect.poll(shop.blockedReasons).toEqual(['StabilizationWindow']);
    expect(await shop.status()).not.toHaveProperty('overrideScaleUpStabilization');
    expect(await shop.memory()).toBe('1Gi');
  });

  test('a role that cannot read nodes misses an eviction that names no cause, but goes on', async (context) => {
    const shop = await openBlockedShop();
    await shop.runPod('victim', '1Gi', EVICTED, await createNode(shop, 'KubeletHasInsufficientMemory'));
    const proxy = await proxyFor(env, context);
    const refusal = proxy.fail({ path: '/nodes/' }, { status: 403 });
    await operate({ ...shop, client: proxy.client }, context);
    await expect.poll(shop.blockedReasons).toEqual(['StabilizationWindow']);
    expect(refusal.hits).toBe(1);
  });

  test('manageCache makes an Hvpa the first to hear of its pods, until it is dropped', async (context) => {
    const shop = await openShop();
    const first = await shop.createHvpa({ name: 'first', hpa: NO_HPA });
    const reconciler = new HvpaReconciler({ client: env.client });
    await reconciler.manageCache(first, keyOf(first), true);
    await reconciler.manageCache(await env.client.get(Hvpas, shop.key), shop.key, true);
    await reconciler.manageCache(undefined, keyOf(first), false);
    const unreadable = { ...first, spec: { targetRef: { kind: 'Deployment', name: 'none' } } };
    await reconciler.manageCache(unreadable, shop.key, true);
    await operate(shop, context, reconciler);
    await expect.poll(async () => (await env.client.get(Hvpas, keyOf(first))).status).toBeDefined();
    await shop.runPod('victim', '1G', oomKilled());
    await expect.poll(shop.status).toHaveProperty('overrideScaleUpStabilization', true);
    expect((await env.client.get(Hvpas, keyOf(first))).status).not.toHaveProperty(
      'overrideScaleUpStabilization',
    );
  });
});

describe('metrics', () => {
  async function prepare(enableDetailedMetrics) {
    const shop = await openShop({ vpa: PATIENT });
    const registry = new Registry();
    const reconciler = new HvpaReconciler({ client: env.client, enableDetailedMetrics });
    reconciler.addMetrics(registry);
    const pass = () => reconciler.reconcile(shop.key);
    await pass();
    return { shop, registry, reconciler, pass };
  }

  test('the totals are counters, and count only what each pass did', async () => {
    const { shop, registry, reconciler, pass } = await prepare(false);
    for (const memory of ['2G', '3G', '2G']) {
      await shop.recommend({ memory });
      await pass();
    }
    expect(await shop.blockedReasons()).toEqual(['StabilizationWindow']);
    const lines = (await registry.metrics()).split('\n').filter((line) => /^(hvpa|# TYPE)/.test(line));
    expect(lines).toEqual([
      '# TYPE hvpa_aggregate_applied_scaling_total counter',
      'hvpa_aggregate_applied_scaling_total 1',
      '# TYPE hvpa_aggregate_blocked_scalings_total counter',
      'hvpa_aggregate_blocked_scalings_total{reason="Weight"} 0',
      'hvpa_aggregate_blocked_scalings_total{reason="UpdatePolicy"} 0',
      'hvpa_aggregate_blocked_scalings_total{reason="StabilizationWindow"} 1',
      'hvpa_aggregate_blocked_scalings_total{reason="MaintenanceWindow"} 0',
      'hvpa_aggregate_blocked_scalings_total{reason="MinChange"} 0',
    ]);
    expect(() => reconciler.addMetrics(registry)).toThrow('already');
    expect(() => new HvpaReconciler({ client: env.client }).addMetrics(registry)).toThrow('already');
  });

  test('detailed series outlive neither a changed label nor their Hvpa', async () => {
    const { shop, registry, pass } = await prepare(true);
    expect(await registry.metrics()).toContain('vpaScaleDownUpdatePolicy="Auto"');
    await shop.edit({ spec: { vpa: { scaleDown: { updatePolicy: { updateMode: 'Off' } } } } });
    await pass();
    expect(await registry.metrics()).toContain('vpaScaleDownUpdatePolicy="Off"');
    expect(await registry.metrics()).not.toContain('vpaScaleDownUpdatePolicy="Auto"');
    await env.client.delete(Hvpas, shop.key);
    expect(await pass()).toEqual({});
    expect(await registry.metrics()).not.toContain(shop.namespace);
  });

  test('an Hvpa that is being deleted loses its series, and gets no new children', async () => {
    const { shop, registry, pass } = await prepare(true);
    await shop.edit({ metadata: { finalizers: ['example.com/hold'] } });
    await env.client.delete(Hvpas, shop.key);
    await env.client.delete(Vpas, keyOf(await shop.only(Vpas)));
    await pass();
    expect(await registry.metrics()).not.toContain(shop.namespace);
    expect(await shop.list(Vpas)).toEqual([]);
  });
});
