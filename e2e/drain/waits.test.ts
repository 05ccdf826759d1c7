import {
  DaemonSets,
  findCondition,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  StatefulSets,
  VolumeAttachments,
} from '@keelson/core';
import { DrainError } from '@keelson/drain';
import { describe, it } from 'vitest';
import { buildPod } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { AS_KUBECTL, failureOf, useStages } from './stage.ts';

const { env, createStage } = useStages();
const waitingFor = (drain) => drain.events.findLast(({ type }) => type === 'waiting');

describe.concurrent('waits', () => {
  it('names the Pending pod behind a budget, and behind a wait for replacements', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 2);
    await stage.addBudget('web', { maxUnavailable: 1 }, 2);
    const drain = stage.drain({ ...AS_KUBECTL, waitForReplacements: true, reportReplacements: true });
    const quote = /pod \S+\/web-\S+ is Pending: 0\/\d+ nodes are available/;
    const { pod } = await until(() => drain.events.find((event) => event.pod?.pendingPod));
    expect(pod).toMatchObject({
      state: 'blocked',
      message: expect.stringMatching(quote),
      pendingPod: { reason: 'Unschedulable' },
    });
    await stage.patchBudget('web', { maxUnavailable: 2 });
    await expect.poll(() => waitingFor(drain)?.message).toMatch(quote);
    const pending = { state: 'pending' };
    await until(
      async () => (await stage.listPods()).filter((one) => findCondition(one, 'PodScheduled')).length === 2,
    );
    const report = await drain.cancel();
    expect(report.replacements).toMatchObject([{ kind: 'ReplicaSet', missing: 0, pods: [pending, pending] }]);
    expect(report.replacements[0].pods[0].message).toContain('nodes are available');
    expect(new DrainError('timeout', '', report).message).toMatch(quote);
  });

  it("waits for an evicted pod's volume in both places, but not for a DaemonSet's", async ({ expect }) => {
    const stage = await createStage();
    const { client, namespace, node } = stage;
    const attach = async (name) => {
      const [id, accessModes, storage] = [`${namespace}-${name}`, ['ReadWriteOnce'], { storage: '1Gi' }];
      await client.create(PersistentVolumes, {
        metadata: { name: id },
        spec: { accessModes, capacity: storage, csi: { driver: 'disk.example.com', volumeHandle: id } },
      });
      await client.create(PersistentVolumeClaims, {
        metadata: stage.key(name),
        spec: { accessModes, resources: { requests: storage }, volumeName: id },
      });
      await client.create(VolumeAttachments, {
        metadata: { name: id },
        spec: { attacher: 'disk.example.com', nodeName: node, source: { persistentVolumeName: id } },
      });
      return {
        id,
        uniqueName: `kubernetes.io/csi/disk.example.com^${id}`,
        podSpec: { volumes: [{ name, persistentVolumeClaim: { claimName: name } }] },
      };
    };
    const [logs, data] = await Promise.all([attach('logs'), attach('data')]);
    const showAttached = (...volumes) => {
      const volumesAttached = volumes.map(({ uniqueName }) => ({ name: uniqueName, devicePath: '' }));
      return client.patch(
        Nodes,
        { name: node },
        { type: 'merge', body: { status: { volumesAttached } } },
        { subresource: 'status' },
      );
    };
    await stage.addWorkload('agent', 1, { resource: DaemonSets, podSpec: logs.podSpec });
    await stage.addPod('app', { spec: data.podSpec });
    await showAttached(logs, data);

    const drain = stage.drain({ waitForVolumeDetach: true });
    await expect.poll(() => waitingFor(drain)?.names).toEqual([data.uniqueName, data.id]);
    await showAttached(logs);
    await expect.poll(() => waitingFor(drain).names).toEqual([data.id]);
    await client.delete(VolumeAttachments, { name: data.id });
    expect(await drain.done).not.toHaveProperty('waiting');
  });

  it('still evicts a late pod, and notices an uncordon, while it waits', async ({ expect }) => {
    const stage = await createStage();
    const body = { status: { volumesAttached: [{ name: 'kubernetes.io/csi/disk^stuck', devicePath: '' }] } };
    await env.client.patch(Nodes, { name: stage.node }, { type: 'merge', body }, { subresource: 'status' });
    const drain = stage.drain({ waitForVolumeDetach: true });
    await until(() => waitingFor(drain));
    await env.client.create(Pods, buildPod({ ...stage.key('late'), nodeName: stage.node }));
    await expect.poll(() => drain.latest('late')?.state).toBe('evicted');
    await expect.poll(() => drain.events.at(-1).type).toBe('waiting');
    await stage.patchNode({ spec: { unschedulable: null } });
    expect((await failureOf(drain.done)).reason).toBe('uncordoned');
  });

  it('waits for replacements to be Ready, and names the workloads that it waits for', async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([stage.addWorkload('web', 1), stage.addWorkload('db', 1, { resource: StatefulSets })]);
    const elsewhere = await stage.addNode('b', { sluggish: true });
    const drain = stage.drain({ force: false, surge: false, waitForReplacements: true });
    expect((await until(() => waitingFor(drain))).names.toSorted()).toEqual([
      expect.stringMatching(/^ReplicaSet \S+\/web-/),
      `StatefulSet ${stage.namespace}/db`,
    ]);
    const replacements = await until(async () => {
      const moved = (await stage.listPods()).filter((pod) => pod.spec.nodeName === elsewhere);
      return moved.length === 2 && moved;
    });
    expect(drain.events.at(-1).type).not.toBe('finished');
    for (const pod of replacements) await stage.markReady(pod.metadata.name);
    expect(await drain.done).toMatchObject({ drained: true, outages: [{ isOver: true }, { isOver: true }] });
  });
});
