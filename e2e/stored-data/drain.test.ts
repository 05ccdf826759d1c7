import { isRunningAndReady } from '@keelson/cloneset-utils';
import { findCondition, getControllerOf, getIfExists, keyOf, Nodes, Pods } from '@keelson/core';
import { drainNode, drainStep, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { marksOf } from './marks.ts';
import { releasesWith } from './releases.ts';
import { restore } from './restore.ts';

// No scheduler or kubelet runs, so the restored objects change only as a test says.
const env = useTestEnv({ controllerManager: true });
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

describe.concurrent.each(releasesWith('surge'))('a surge that release %s began', (release) => {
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
});

describe.concurrent.each(releasesWith('step'))('a checkpoint that release %s left', (release) => {
  it('makes the next step wait for the replacement of a pod that is gone', async ({ expect }) => {
    const namespace = await restore(env.client, release, 'step');
    const node = `${namespace}-node`;
    const step = (forMs) => drainStep(env.client, node, { waitForReplacements: true, forMs });
    const waiting = await step(3000);
    expect([waiting.done, waiting.error]).toEqual([false, undefined]);
    expect(waiting.message).toContain(`${namespace}/web`);

    const [replacement] = (await env.client.list(Pods, { namespace })).items;
    await patchStatus(Pods, replacement, {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: 'True' }],
    });
    expect(await step(timeoutMs)).toMatchObject({ done: true });
    expect(marksOf(await env.client.get(Nodes, { name: node }))).toEqual([
      'drain.keelson.dev/cordoned',
      'unschedulable',
    ]);
  });

  it('makes timeoutMs count from the first step', async ({ expect }) => {
    const node = `${await restore(env.client, release, 'step')}-node`;
    const options = { waitForReplacements: true, timeoutMs: 600_000, forMs: 2000 };
    expect((await drainStep(env.client, node, options)).error).toMatchObject({ reason: 'timeout' });
  });
});
