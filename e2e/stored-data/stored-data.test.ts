import { isRunningAndReady } from '@keelson/cloneset-utils';
import {
  Deployments,
  findCondition,
  getControllerOf,
  getIfExists,
  HorizontalPodAutoscalers,
  keyOf,
  Leases,
  Nodes,
  Pods,
} from '@keelson/core';
import { drainNode, uncordonNode } from '@keelson/drain';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers } from '@keelson/hvpa';
import { LeaderElector } from '@keelson/runtime';
import { describe, it } from 'vitest';
import { CRDS } from '../hvpa/support/crds.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { RELEASES } from './releases.ts';
import { restore } from './restore.ts';

// No scheduler or kubelet runs, so the restored objects change only as a test says.
const env = useTestEnv({ controllerManager: true, crds: CRDS });
const timeoutMs = 90_000;
const patchStatus = (resource, object, status) =>
  env.client.patch(resource, keyOf(object), { type: 'merge', body: { status } }, { subresource: 'status' });

async function restoreSurge(release) {
  const namespace = await restore(env.client, release, 'surge');
  const node = `${namespace}-node`;
  const listPods = async () =>
    (await env.client.list(Pods, { namespace })).items.filter(({ metadata }) => !metadata.deletionTimestamp);
  const pods = await until(async () => [await listPods()].find(({ length }) => length === 2));
  const original = pods.find(({ spec }) => spec.nodeName === node);
  return {
    node,
    original,
    replacement: pods.find((pod) => pod !== original),
    listPods,
    getNode: () => env.client.get(Nodes, { name: node }),
    /** Plays the kubelet, once the pod has been told to go. */
    stopOriginal: async () => {
      const key = keyOf(original);
      await until(async () => (await getIfExists(env.client, Pods, key))?.metadata.deletionTimestamp);
      await env.client.delete(Pods, key, { gracePeriodSeconds: 0 });
    },
  };
}

function marksOf({ metadata, spec, status }) {
  return [
    ...Object.keys({ ...metadata.annotations, ...metadata.labels }).filter((key) =>
      /keelson|load-balancers/.test(key),
    ),
    ...status.conditions.map(({ type }) => type).filter((type) => type.startsWith('Drain')),
    ...(spec.unschedulable ? ['unschedulable'] : []),
  ];
}

describe.concurrent.each(RELEASES)('what release %s stored', (release) => {
  it.for([true, false])(
    'a drain with surge: %s finishes its surge, and an uncordon clears the node',
    async (surge, { expect }) => {
      const { node, original, replacement, listPods, getNode, stopOriginal } = await restoreSurge(release);
      const states = [];
      const onProgress = ({ pod }) => states.push(pod?.state);
      const draining = drainNode(env.client, node, { surge, conditions: true, timeoutMs, onProgress });
      await Promise.race([draining, until(() => states.includes('replacing'))]);
      expect(await listPods()).toHaveLength(2);

      await patchStatus(Pods, replacement, {
        phase: 'Running',
        conditions: [{ type: 'Ready', status: 'True' }],
      });
      const [report] = await Promise.all([draining, stopOriginal()]);
      expect(report).toMatchObject({
        drained: true,
        pods: [{ name: original.metadata.name, state: 'evicted', surged: true }],
      });
      expect((await listPods()).map(keyOf)).toEqual([keyOf(replacement)]);
      expect(findCondition(await getNode(), 'Drained').status).toBe('True');

      await uncordonNode(env.client, node);
      expect(marksOf(await getNode())).toEqual([]);
    },
  );

  it('an uncordon undoes its surge, and removes every mark', async ({ expect }) => {
    const { node, original, replacement, listPods, getNode } = await restoreSurge(release);
    expect(marksOf(await getNode())).toHaveLength(7);
    expect((await uncordonNode(env.client, node)).changed).toBe(true);
    expect(marksOf(await getNode())).toEqual([]);

    await expect.poll(async () => (await listPods()).map(keyOf)).toEqual([keyOf(original)]);
    await expect
      .poll(async () => getControllerOf((await listPods())[0]))
      .toEqual(getControllerOf(replacement));
    const [pod] = await listPods();
    expect([pod.metadata.labels, pod.metadata.ownerReferences.length]).toEqual([
      replacement.metadata.labels,
      1,
    ]);
    expect([pod.metadata.annotations, isRunningAndReady(pod)]).toEqual([undefined, true]);
  });

  it('deleteAfterMs counts from the start of its drain', async ({ expect }) => {
    const { node, stopOriginal } = await restoreSurge(release);
    const draining = drainNode(env.client, node, { surge: true, deleteAfterMs: 600_000, timeoutMs });
    const [report] = await Promise.all([draining, stopOriginal()]);
    expect(report).toMatchObject({ drained: true, pods: [{ state: 'deleted' }] });
  });

  it.for([
    ['held', 3000],
    ['released', 0],
  ])('its %s Lease is taken over, after at least %i ms', async ([name, waitMs], { expect }) => {
    const key = { namespace: await restore(env.client, release, 'lease'), name };
    const before = await env.client.get(Leases, key);
    const startedAt = performance.now();
    let lease;
    // Its own duration is far beyond the test's timeout, so the stored one is what counts.
    const options = { ...key, identity: 'new', leaseDurationMs: 600_000, retryPeriodMs: 200 };
    await new LeaderElector(env.client, options).run(async () => (lease = await env.client.get(Leases, key)));
    expect(performance.now() - startedAt).toBeGreaterThanOrEqual(waitMs);
    expect(lease).toMatchObject({
      metadata: { uid: before.metadata.uid },
      spec: { holderIdentity: 'new', leaseTransitions: 1 },
    });
  });

  it('its Hvpa keeps its children and the time of its last scaling', async ({ expect }) => {
    const { client } = env;
    const key = { namespace: await restore(client, release, 'hvpa'), name: 'web' };
    const listChildren = async () => [
      ...(await client.list(HorizontalPodAutoscalers, { namespace: key.namespace })).items,
      ...(await client.list(VerticalPodAutoscalers, { namespace: key.namespace })).items,
    ];
    const summarize = ({ metadata, spec }) => [metadata.uid, metadata.ownerReferences, spec];
    const memory = async () =>
      (await client.get(Deployments, key)).spec.template.spec.containers[0].resources.requests.memory;
    const [children, { status }] = [await listChildren(), await client.get(Hvpas, key)];
    const reconciler = new HvpaReconciler({ client });

    // It scaled an hour ago, and its stabilization takes two.
    const containerRecommendations = [{ containerName: 'app', target: { memory: '2G' } }];
    await client.patch(VerticalPodAutoscalers, keyOf(children[1]), {
      type: 'merge',
      body: { status: { recommendation: { containerRecommendations } } },
    });
    await reconciler.reconcile(key);
    expect(await memory()).toBe('900M');
    expect((await client.get(Hvpas, key)).status.lastScaling).toEqual(status.lastScaling);

    const body = { spec: { vpa: { scaleUp: { stabilizationDuration: '30m' } } } };
    await client.patch(Hvpas, key, { type: 'merge', body });
    await reconciler.reconcile(key);
    expect(await memory()).toBe('2G');
    expect((await listChildren()).map(summarize)).toEqual(children.map(summarize));
  });
});
