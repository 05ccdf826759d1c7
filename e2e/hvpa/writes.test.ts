import { AdoptionRefusedError } from '@keelson/controller-ref';
import {
  Deployments,
  getControllerOf,
  HorizontalPodAutoscalers as Hpas,
  isConflict,
  isNotFound,
  keyOf,
} from '@keelson/core';
import {
  HorizontalPodAutoscalersV2beta1 as OldHpas,
  HvpaControllerRefManager,
  HvpaReconciler,
  Hvpas,
  updateHpaV2WithRetries,
  updateHpaWithRetries,
  updateVpaWithRetries,
  VerticalPodAutoscalers as Vpas,
} from '@keelson/hvpa';
import { beforeAll, describe, expect, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { useTestEnv } from '../support/test-env.ts';
import { CRDS } from './support/crds.ts';
import { startOldApiServer } from './support/old-api-server.ts';
import { operate } from './support/operate.ts';
import { names, ownedBy, Shop } from './support/shop.ts';

const env = useTestEnv({ crds: CRDS });
let old;
beforeAll(async () => {
  old = await startOldApiServer(env);
  return () => old.stop();
});

describe('HvpaControllerRefManager', () => {
  const managerOf = (controller, options = {}) =>
    new HvpaControllerRefManager({ client: env.client, controller, selector: 'hvpa=shop', ...options });

  test('reads the Hvpa live even if a given canAdopt agrees', async () => {
    const shop = await Shop.open(env.client);
    const manager = managerOf(await shop.createHvpa(), { canAdopt: () => true });
    await env.client.delete(Hvpas, shop.key);
    await expect(manager.adoptHpa(await shop.createChild(Hpas, 'orphan'))).rejects.toThrow(
      'has been deleted',
    );
    await expect(manager.canAdopt()).rejects.toBeInstanceOf(AdoptionRefusedError);
  });

  test('patches only the owners, guarded by UID and resourceVersion', async (context) => {
    const shop = await Shop.open(env.client);
    const hvpa = await shop.createHvpa();
    const proxy = await proxyFor(env, context);
    const manager = managerOf(hvpa, { client: proxy.client });
    const bystander = { apiVersion: 'v1', kind: 'ConfigMap', name: 'other', uid: 'other' };
    for (const [kind, adopt, release] of [
      [Hpas, 'adoptHpa', 'releaseHpa'],
      [Vpas, 'adoptVpa', 'releaseVpa'],
    ]) {
      const orphan = await shop.createChild(kind, 'orphan', { ownerReferences: [bystander] });
      const adopted = await manager[adopt](orphan);
      const { uid, resourceVersion } = orphan.metadata;
      expect(JSON.parse(proxy.requests.at(-1).body)).toEqual({
        metadata: { uid, resourceVersion, ownerReferences: [bystander, ...ownedBy(hvpa).ownerReferences] },
      });
      const refusal = proxy.fail({ method: 'PATCH' }, { status: 403 });
      await expect(manager[release](adopted)).rejects.toMatchObject({ code: 403 });
      refusal.remove();
      expect(await manager[release](adopted)).toMatchObject({
        metadata: { ownerReferences: [bystander] },
        spec: orphan.spec,
      });
    }
  });

  test('reads the Hvpa live, and adopts nothing for one that was recreated', async () => {
    const shop = await Shop.open(env.client);
    const hvpa = await shop.createHvpa();
    const orphan = await shop.createChild(Hpas, 'orphan');
    await env.client.delete(Hvpas, shop.key);
    await shop.createHvpa();
    await expect(managerOf(hvpa).adoptHpa(orphan)).rejects.toBeInstanceOf(AdoptionRefusedError);
  });

  test('claims what passes the selector and the filters, after one canAdopt', async () => {
    const shop = await Shop.open(env.client);
    const hvpa = await shop.createHvpa();
    for (const kind of [Hpas, Vpas]) for (const name of ['a', 'b', 'c']) await shop.createChild(kind, name);
    let checks = 0;
    const manager = managerOf(hvpa, { canAdopt: () => ++checks > 0 });
    const filters = [(child) => child.metadata.name !== 'b'];
    expect(names(await manager.claimHpas(await shop.list(Hpas), { filters }))).toEqual(['a', 'c']);
    expect(names(await manager.claimVpas(await shop.list(Vpas)))).toEqual(['a', 'b', 'c']);
    expect(checks).toBe(1);
  });
});

describe.each([
  ['updateHpaWithRetries', updateHpaWithRetries, OldHpas],
  ['updateHpaV2WithRetries', updateHpaV2WithRetries, Hpas],
  ['updateVpaWithRetries', updateVpaWithRetries, Vpas],
])('%s', (_, update, kind) => {
  const client = () => (kind === OldHpas ? old : env).client;
  async function contend(conflicts) {
    const key = keyOf(await (await Shop.open(client())).createChild(kind, 'child'));
    let tries = 0;
    const outcome = await update(client(), key, async (child) => {
      const body = { metadata: { labels: { rival: String(++tries) } } };
      if (tries <= conflicts) await client().patch(kind, key, { type: 'merge', body });
      child.metadata.labels.mine = 'yes';
    }).catch((error) => error);
    return { tries, outcome };
  }

  test('reads live after each conflict', async () => {
    expect(await contend(3)).toMatchObject({
      tries: 4,
      outcome: { metadata: { labels: { rival: '3', mine: 'yes' } } },
    });
  });

  test('gives up after four tries', async () => {
    const { tries, outcome } = await contend(Infinity);
    expect([tries, isConflict(outcome)]).toEqual([4, true]);
  });

  test('reports a missing object', async () => {
    await expect(update(client(), { namespace: 'default', name: 'none' }, () => {})).rejects.toSatisfy(
      isNotFound,
    );
  });
});

describe('on a cluster without autoscaling/v2', () => {
  const metrics = [{ type: 'Resource', resource: { name: 'memory', targetAverageValue: '1Gi' } }];
  const hpa = { template: { metadata: { labels: { hvpa: 'shop' } }, spec: { maxReplicas: 10, metrics } } };

  test('discovery picks v2beta1, and the HPA is created, synced, heeded and deleted there', async (context) => {
    const shop = await Shop.open(old.client);
    await shop.createTarget();
    await shop.createHvpa({ weight: 0, hpa, annotations: { 'hpa-controller': 'hvpa' } });
    await operate(shop, context);
    expect(await shop.only(OldHpas)).toMatchObject({ apiVersion: 'autoscaling/v2beta1', spec: { metrics } });
    await shop.edit({ spec: { hpa: { template: { spec: { maxReplicas: 7 } } } } });
    await expect.poll(() => shop.only(OldHpas)).toMatchObject({ spec: { maxReplicas: 7, metrics } });
    const body = { status: { currentReplicas: 2, desiredReplicas: 4 } };
    await old.client.patch(OldHpas, keyOf(await shop.only(OldHpas)), { type: 'merge', body });
    await expect.poll(shop.target).toMatchObject({ spec: { replicas: 4 } });
    await shop.edit({ spec: { hpa: { deploy: false } } });
    await expect.poll(() => shop.list(OldHpas)).toEqual([]);
  });

  test('isAutoscalingV2Enabled overrules discovery', async () => {
    const shop = await Shop.open(old.client);
    await shop.createTarget();
    await shop.createHvpa();
    const reconciler = new HvpaReconciler({ client: old.client, isAutoscalingV2Enabled: true });
    await expect(reconciler.reconcile(shop.key)).rejects.toSatisfy(isNotFound);
  });

  test('HvpaControllerRefManager adopts and releases v2beta1 HPAs', async () => {
    const shop = await Shop.open(old.client);
    const controller = await shop.createHvpa();
    const options = { client: old.client, controller, selector: 'hvpa=shop', isAutoscalingV2Enabled: false };
    const manager = new HvpaControllerRefManager(options);
    const [adopted] = await manager.claimHpas([await shop.createChild(OldHpas, 'orphan')]);
    expect(getControllerOf(await shop.only(OldHpas)).uid).toBe(controller.metadata.uid);
    await manager.releaseHpa(adopted);
    expect(getControllerOf(await shop.only(OldHpas))).toBeUndefined();
  });
});

describe('a half step inside a stabilization window is taken once', () => {
  async function openPatientShop() {
    const shop = await Shop.open(env.client);
    await shop.createTarget();
    await shop.createHvpa({
      weight: 50,
      hpa: { deploy: false },
      vpa: { scaleUp: { stabilizationDuration: '1h' } },
    });
    return shop;
  }
  async function prepare(context) {
    const shop = await openPatientShop();
    const proxy = await proxyFor(env, context);
    const reconciler = new HvpaReconciler({ client: proxy.client });
    await reconciler.reconcile(shop.key);
    await shop.recommend({ memory: '3G' });
    return { shop, proxy, pass: () => reconciler.reconcile(shop.key) };
  }
  async function expectOneStep(shop) {
    await expect.poll(shop.blockedReasons).toEqual(['StabilizationWindow']);
    expect(await shop.memory()).toBe('2G');
  }

  test('although the cache never sees the first', async (context) => {
    const shop = await openPatientShop();
    const proxy = await proxyFor(env, context);
    proxy.hold({ watch: true, path: '/hvpas' });
    await operate({ ...shop, client: proxy.client }, context);
    await shop.recommend({ memory: '3G' });
    await expect.poll(shop.memory).toBe('2G');
    await shop.recommend({ memory: '4G' });
    await expectOneStep(shop);
  });

  test('although the status write meets a conflict', async (context) => {
    const { shop, proxy, pass } = await prepare(context);
    const hold = proxy.hold({ method: 'PUT', path: '/status' });
    const first = pass();
    await hold.arrived;
    await shop.edit({ metadata: { labels: { edited: 'meanwhile' } } });
    hold.release();
    await first;
    expect(proxy.requests.filter(({ status }) => status === 409)).toHaveLength(1);
    expect(await shop.status()).toHaveProperty('lastScaling.lastScaleTime');
    await pass();
    await expectOneStep(shop);
  });

  const faults = [
    [
      'the status write is refused',
      (proxy) => proxy.fail({ method: 'PUT', path: '/status' }, { status: 403 }),
    ],
    [
      "the reply to the target's write is lost",
      (proxy) => proxy.loseReply({ method: 'PUT', path: '/deployments' }),
    ],
    [
      "the target's write never arrives",
      (proxy) => proxy.fail({ method: 'PUT', path: '/deployments' }, { status: 503 }),
    ],
    [
      "the target's write meets a conflict",
      (proxy) => proxy.fail({ method: 'PUT', path: '/deployments' }, { status: 409 }),
    ],
  ];

  test.for(faults)('although %s', async ([, injectFault], context) => {
    const { shop, proxy, pass } = await prepare(context);
    const fault = injectFault(proxy);
    await expect(pass()).rejects.toThrow(/./);
    fault.remove();
    await pass();
    await pass();
    await expectOneStep(shop);
  });

  test.for(faults)('although %s, and the operator restarts', async ([, injectFault], context) => {
    const { shop, proxy, pass } = await prepare(context);
    injectFault(proxy);
    await expect(pass()).rejects.toThrow(/./);
    const restarted = new HvpaReconciler({ client: env.client });
    await restarted.reconcile(shop.key);
    await restarted.reconcile(shop.key);
    await expectOneStep(shop);
  });

  test("although the target's annotation holds a record that the server rejects", async (context) => {
    const { shop, pass } = await prepare(context);
    const hvpaUid = (await env.client.get(Hvpas, shop.key)).metadata.uid;
    const record = { hvpaUid, time: '2025-01-01T12:00:00Z', vpaWeight: 50, appliedScaling: { hpaStatus: 1 } };
    const metadata = { annotations: { 'hvpa.keelson.dev/last-scaling': JSON.stringify(record) } };
    await env.client.patch(Deployments, shop.key, { type: 'merge', body: { metadata } });
    await pass();
    await pass();
    await expectOneStep(shop);
  });
});
