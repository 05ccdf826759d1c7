import assert from 'node:assert/strict';
import { setControllerReference } from '@keelson/controller-ref';
import { ConfigMaps, Deployments, Events, getIfExists, HorizontalPodAutoscalers, keyOf, type Logger, Services } from '@keelson/core';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers } from '@keelson/hvpa';
import { addFinalizer, isConditionTrue, Manager, mutateStatus, removeFinalizer, type Runnable, setCondition } from '@keelson/runtime';
import { addWorkload, type Program, until } from './cluster.ts';

const FINALIZER = 'example.com/clean-up';
const logger: Logger = { debug() {}, info() {}, warn() {}, error() {} };

async function whileRunning(manager: Manager, work: () => Promise<void>): Promise<void> {
  const stop = new AbortController();
  await Promise.all([manager.run({ signal: stop.signal }), work().finally(() => stop.abort())]);
}

export const operator: Program = async ({ as, admin, namespace }) => {
  const { client } = as('operator');
  const manager = new Manager({ client, namespace, logger, leaderElection: { namespace, name: 'operator' } });
  const recorder = manager.eventRecorderFor('operator');
  let started = false;
  const runnable: Runnable = {
    run: ({ signal }) => {
      started = true;
      return new Promise((resolve) => signal.addEventListener('abort', resolve));
    },
  };
  manager.add(runnable);
  manager.addController({
    name: 'services',
    for: Services,
    owns: [ConfigMaps],
    async reconcile(key, { signal }) {
      const cached = await manager.cache.find(Services, key);
      if (!cached) return;
      if (cached.metadata?.deletionTimestamp) return removeFinalizer(client, Services, cached, FINALIZER, { signal });
      const service = await addFinalizer(client, Services, cached, FINALIZER, { signal });
      if (!(await manager.cache.find(ConfigMaps, key))) {
        const child = { metadata: { namespace, name: key.name } };
        setControllerReference(service, child, Services);
        await client.create(ConfigMaps, child, { signal });
        recorder.record(service, { reason: 'Created', message: 'Created the ConfigMap.' });
      }
      await mutateStatus(client, Services, service, (draft) => {
        setCondition(draft, { type: 'Ready', status: true, reason: 'Created' });
      });
    },
  });
  await whileRunning(manager, async () => {
    const key = { namespace, name: 'site' };
    await admin.create(Services, { metadata: key, spec: { clusterIP: 'None' } });
    await until('the condition', async () => isConditionTrue(await admin.get(Services, key), 'Ready'));
    await until('the Event', async () => (await admin.list(Events, { namespace, fieldSelector: 'reason=Created' })).items[0]);
    assert.deepEqual([manager.isLeader, started], [true, true]);
    assert.deepEqual((await admin.get(Services, key)).metadata?.finalizers, [FINALIZER]);
    await admin.delete(Services, key);
    await until('the deletion', async () => !(await getIfExists(admin, Services, key)));
  });
};

export const hvpaOperator: Program = async (cluster) => {
  const { admin, namespace } = cluster;
  await addWorkload(cluster);
  const key = { namespace, name: 'web' };
  const labels = { hvpa: 'web' };
  const child = { deploy: true, selector: { matchLabels: labels } };
  await admin.create(Hvpas, {
    metadata: key,
    spec: {
      targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      weightBasedScalingIntervals: [{ vpaWeight: 100 }],
      hpa: { ...child, template: { metadata: { labels }, spec: { maxReplicas: 1 } } },
      vpa: { ...child, template: { metadata: { labels } } },
    },
  });
  const { client } = cluster.as('hvpa');
  const manager = new Manager({ client, namespace });
  await new HvpaReconciler({ client }).setupWithManager(manager);
  await whileRunning(manager, async () => {
    const hpa = await until('the HPA', async () => (await admin.list(HorizontalPodAutoscalers, { namespace })).items[0]);
    await admin.patch(HorizontalPodAutoscalers, keyOf(hpa), { type: 'merge', body: { status: { desiredReplicas: 1, conditions: [{ type: 'ScalingLimited', status: 'True' }] } } }, { subresource: 'status' });
    const vpa = await until('the VPA', async () => (await admin.list(VerticalPodAutoscalers, { namespace })).items[0]);
    const containerRecommendations = [{ containerName: 'app', target: { memory: '900M' } }];
    await admin.patch(VerticalPodAutoscalers, keyOf(vpa), { type: 'merge', body: { status: { recommendation: { containerRecommendations } } } });
    await until('the new request', async () => {
      const { spec } = await admin.get(Deployments, key);
      return spec?.template.spec?.containers[0]?.resources?.requests?.['memory'] === '900M';
    });
  });
};
