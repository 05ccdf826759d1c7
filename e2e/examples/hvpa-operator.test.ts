import { fileURLToPath } from 'node:url';
import {
  DaemonSets,
  Deployments,
  getControllerOf,
  HorizontalPodAutoscalers as Hpas,
  Nodes,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from '@keelson/core';
import { Hvpas, VerticalPodAutoscalers as Vpas } from '@keelson/hvpa';
import { getFreePort } from '@keelson/testenv';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { operator } from '../../examples/hvpa-operator/src/operator.ts';
import { CRDS } from '../hvpa/support/crds.ts';
import { EVICTED, names, Shop } from '../hvpa/support/shop.ts';
import { installOperator } from '../support/install-operator.ts';
import { startOperator } from '../support/operator-process.ts';
import { useTestEnv } from '../support/test-env.ts';

const EXAMPLE = new URL('../../examples/hvpa-operator/', import.meta.url);

const env = useTestEnv({
  crds: CRDS,
  controllerManager: true,
  args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
});
let address, running;
const metrics = async () => (await fetch(`http://${address}/metrics`)).text();

beforeAll(async () => {
  const { kubeconfigPath } = await installOperator(env, operator);
  // The manifests hold our Hvpa CRD, which need not be the one under test.
  await env.installCrds(CRDS);
  await env.apply(new URL('test-cluster/sample.yaml', EXAMPLE));
  address = `127.0.0.1:${await getFreePort()}`;
  const flags = ['--leader-elect', '--enable-detailed-metrics=true', `--metrics-bind-address=${address}`];
  running = startOperator(fileURLToPath(new URL('src/main.ts', EXAMPLE)), kubeconfigPath, ...flags);
  await running.logged('Starting workers');
});
afterAll(() => running?.stop());

test("the README's sample is scaled, and shows in the metrics", async () => {
  const shop = new Shop(env.client, 'default');
  await shop.recommend({ memory: '2G' });
  await expect.poll(shop.memory).toBe('2G');
  await expect.poll(metrics).toMatch(/^hvpa_status_applied_vpa_recommendation{.*"memory".*} 2000000000$/m);
  expect(await metrics()).toContain('\nhvpa_aggregate_applied_scaling_total 1\n');
});

test.for([Deployments, StatefulSets, ReplicaSets, DaemonSets, ReplicationControllers])(
  'its role lets it scale a $kind',
  async (kind) => {
    const shop = await Shop.open(env.client);
    await shop.createTarget(undefined, kind);
    await shop.createHvpa();
    await shop.recommend({ memory: '500M' });
    await expect.poll(shop.memory).toBe('500M');
  },
);

test('its role lets it adopt, sync and delete children', async () => {
  const shop = await Shop.open(env.client);
  await shop.createTarget();
  for (const kind of [Hpas, Vpas]) for (const name of ['a', 'b']) await shop.createChild(kind, name);
  await shop.createHvpa();
  await expect.poll(shop.status).toHaveProperty('targetSelector');
  const children = [await shop.only(Hpas), await shop.only(Vpas)];
  expect(names(children)).toEqual(['a', 'a']);
  expect(children.map((child) => getControllerOf(child).name)).toEqual(['shop', 'shop']);
  expect(children).toMatchObject([{ spec: { maxReplicas: 10 } }, { spec: { targetRef: { name: 'shop' } } }]);
});

test("its role lets it read an evicted pod's node", async () => {
  const shop = await Shop.open(env.client);
  await shop.createTarget();
  await shop.createHvpa();
  const conditions = [{ type: 'MemoryPressure', status: 'True', reason: 'KubeletHasInsufficientMemory' }];
  await env.client.create(Nodes, { metadata: { name: 'node' }, status: { conditions } });
  await shop.runPod('victim', '1G', EVICTED);
  await expect.poll(shop.status).toHaveProperty('overrideScaleUpStabilization', true);
});

test("it holds Gardener's lease, and was refused nothing", async () => {
  expect(await metrics()).toContain('leader_election_master_status{name="hvpa-controller"} 1');
  expect(running.log).not.toMatch(/forbidden/i);
});

// Last, since the collector takes up to 30 s to learn of new CRDs.
test('the garbage collector takes the children with their Hvpa', async () => {
  const shop = await Shop.open(env.client);
  await shop.createTarget();
  await shop.createHvpa();
  await shop.only(Vpas);
  await env.client.delete(Hvpas, shop.key, { propagationPolicy: 'Foreground' });
  for (const kind of [Hvpas, Hpas, Vpas])
    await expect.poll(() => shop.list(kind), { timeout: 90_000 }).toEqual([]);
});
