import {
  DaemonSets,
  findCondition,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  StatefulSets,
  VolumeAttachments,
} from '@keelson/core';
import { DrainNodesError, drainNodes, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { evictionsThrough, failureOf, isReady, statesOf, useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages();
const STARTED_AT = 'drain.keelson.dev/started-at';
const EXCLUDED = 'node.kubernetes.io/exclude-from-external-load-balancers';
const HOUR_MS = 3_600_000;
const cordonByHand = (stage, name) => stage.patchNode({ spec: { unschedulable: true } }, name);
const waitingFor = (drain) => drain.events.findLast(({ type }) => type === 'waiting');

describe.concurrent('deleteAfterMs', () => {
  it('deletes an unready pod on an unreachable node only when asked, and records the bypass', async ({
    expect,
  }) => {
    const stage = await createStage();
    await stage.addPod('db', { labels: { app: 'db' } });
    await stage.markReady('db', false);
    await stage.sim.setReady(stage.node, 'unknown');
    await stage.addBudget('db', { minAvailable: 1 }, 0);
    const budgets = [`${stage.namespace}/db`];
    const polite = stage.drain({ unreachable: 'abandon' });
    expect(await polite.reaches('db', 'blocked')).toMatchObject({ budgets });
    await polite.cancel();
    const report = await stage.drain({ unreachable: 'abandon', deleteAfterMs: 0 }).done;
    expect(report.pods).toMatchObject([{ state: 'unconfirmed', bypassedBudgets: budgets }]);
    expect((await stage.getPod('db')).metadata.deletionTimestamp).toBeInstanceOf(Date);
  });

  it('counts from the first start, across a restart', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const first = stage.drain({ deleteAfterMs: HOUR_MS });
    await first.reaches('db', 'blocked');
    await first.cancel();
    const startedAt = (await stage.getNode()).metadata.annotations[STARTED_AT];
    const second = stage.drain({ deleteAfterMs: HOUR_MS });
    await second.reaches('db', 'blocked');
    await second.cancel();
    expect((await stage.getNode()).metadata.annotations[STARTED_AT]).toBe(startedAt);

    // As if the first start had been all but three seconds of the hour ago. A reset clock would outlast the test.
    const dueAt = Date.now() + 3000;
    await stage.patchNode({
      metadata: { annotations: { [STARTED_AT]: new Date(dueAt - HOUR_MS).toISOString() } },
    });
    let deletedAt;
    const via = {
      ...env.client,
      delete: (...call) => ((deletedAt = Date.now()), env.client.delete(...call)),
    };
    const report = await stage.drain({ via, deleteAfterMs: HOUR_MS }).done;
    expect(deletedAt).toBeGreaterThanOrEqual(dueAt - 20);
    expect(report.pods).toMatchObject([{ state: 'deleted', bypassedBudgets: [`${stage.namespace}/db`] }]);
    expect((await stage.getNode()).metadata.annotations).not.toHaveProperty([STARTED_AT]);
  });

  it.for([false, true])(
    'ignores a start time left from an earlier drain (cordoned since: %s)',
    async (isCordoned, { expect }) => {
      const stage = await createStage();
      await stage.addBlockedPod('db');
      await stage.patchNode({ metadata: { annotations: { [STARTED_AT]: '2020-01-01T00:00:00Z' } } });
      if (isCordoned) await cordonByHand(stage);
      const drain = stage.drain({ deleteAfterMs: HOUR_MS });
      await drain.reaches('db', 'blocked');
      expect(statesOf(await drain.cancel())).toEqual({ db: 'blocked' });
    },
  );
});

describe.concurrent('waits', () => {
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

  it('waits for replacements to be Ready, and names the workloads that it waits for', async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([stage.addWorkload('web', 1), stage.addWorkload('db', 1, { resource: StatefulSets })]);
    const elsewhere = await stage.addNode('b', { sluggish: true });
    const drain = stage.drain({ force: false, waitForReplacements: true });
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
    expect((await drain.done).drained).toBe(true);
  });
});

describe.concurrent('good manners', () => {
  const statuses = (node) => ['DrainInProgress', 'Drained'].map((type) => findCondition(node, type)?.status);

  it('leaves load balancers first, and waits before the first eviction', async (context) => {
    const stage = await createStage();
    await stage.addPod('app');
    const proxy = await proxyFor(env, context);
    await stage.drain({ via: proxy.client, leaveLoadBalancers: { delayMs: 1500 } }).done;
    const { labels, annotations } = (await stage.getNode()).metadata;
    const evictedAt = performance.timeOrigin + evictionsThrough(proxy)[0].receivedAtMs;
    context.expect(labels[EXCLUDED]).toBe('true');
    context
      .expect(evictedAt - Date.parse(annotations['drain.keelson.dev/left-load-balancers-at']))
      .toBeGreaterThan(1400);
  });

  it('keeps the conditions, and uncordonNode removes every mark', async ({ expect }) => {
    const stage = await createStage();
    const before = await stage.getNode();
    await stage.addBlockedPod('db');
    const options = { conditions: true, leaveLoadBalancers: { delayMs: 0 }, deleteAfterMs: HOUR_MS };
    const first = stage.drain(options);
    await first.reaches('db', 'blocked');
    expect(statuses(await stage.getNode())).toEqual(['True', 'False']);
    await first.cancel();
    expect(statuses(await stage.getNode())).toEqual(['False', 'False']);
    await stage.patchBudget('db', { minAvailable: 0 });
    await stage.drain(options).done;
    expect(statuses(await stage.getNode())).toEqual(['False', 'True']);

    const { node, changed } = await uncordonNode(env.client, stage.node);
    expect([changed, node.spec, node.metadata.labels, node.status.conditions]).toEqual([
      true,
      before.spec,
      before.metadata.labels,
      before.status.conditions,
    ]);
    expect(JSON.stringify(node.metadata.annotations ?? {})).not.toContain('keelson');
    expect((await uncordonNode(env.client, stage.node)).changed).toBe(false);
  });

  it.for([false, true])(
    'rolls back only what it did (cordoned and excluded by someone else: %s)',
    async (byOthers, { expect }) => {
      const stage = await createStage();
      await stage.addBlockedPod('db');
      if (byOthers)
        await stage.patchNode({ metadata: { labels: { [EXCLUDED]: '' } }, spec: { unschedulable: true } });
      const drain = stage.drain({
        rollback: true,
        conditions: true,
        leaveLoadBalancers: { delayMs: 0 },
        timeoutMs: 8000,
      });
      expect((await failureOf(drain.done)).report.rolledBack).toBe(true);
      const node = await stage.getNode();
      expect([node.spec.unschedulable, node.metadata.labels[EXCLUDED]]).toEqual(
        byOthers ? [true, ''] : [undefined, undefined],
      );
      expect(statuses(node)).toEqual([undefined, undefined]);
      expect(drain.events.slice(-2).map(({ type }) => type)).toEqual(['rolled-back', 'finished']);
    },
  );

  it("does not take a later cordon by someone else for its own, nor another tool's condition", async ({
    expect,
  }) => {
    const stage = await createStage();
    await stage.drain().done;
    await stage.patchNode({ spec: { unschedulable: null } });
    await cordonByHand(stage);
    const body = { status: { conditions: [{ type: 'Drained', status: 'True', reason: 'OtherTool' }] } };
    await env.client.patch(
      Nodes,
      { name: stage.node },
      { type: 'strategic', body },
      { subresource: 'status' },
    );
    const { node } = await uncordonNode(env.client, stage.node);
    expect([node.spec.unschedulable, ...statuses(node)]).toEqual([true, undefined, 'True']);
  });
});

describe.concurrent('drainNodes', () => {
  async function createFleet(size) {
    const stage = await createStage();
    const others = await Promise.all(
      Array.from({ length: size - 1 }, (_, index) => stage.addNode(`n${index}`)),
    );
    const names = [stage.node, ...others];
    const cordoned = async () => {
      const { items } = await env.client.list(Nodes, { labelSelector: `stage=${stage.namespace}` });
      return items.filter((node) => node.spec.unschedulable).map((node) => node.metadata.name);
    };
    return { stage, names, cordoned };
  }
  const outcomes = ({ nodes }) => nodes.map(({ outcome }) => outcome);

  it('rolls through a fleet with at most a percentage out, and a rebooting node keeps its place', async ({
    expect,
  }) => {
    const { stage, names, cordoned } = await createFleet(5);
    await stage.addWorkload('web', 5);
    await stage.addBudget('web', { maxUnavailable: 1 }, 5);
    const rebooting = new Set();
    const visited = [];
    const onDrained = async (name, { report }) => {
      visited.push(report.node);
      rebooting.add(name);
      await stage.sim.setReady(name, false);
    };
    const done = drainNodes(env.client, names, { maxUnavailable: '50%', onDrained });
    for (const count of [2, 3, 4, 5, 5]) {
      await until(async () => visited.length >= count && (await cordoned()).length === 0);
      expect(visited).toHaveLength(count);
      const [name] = rebooting;
      rebooting.delete(name);
      await stage.sim.setReady(name, true);
    }
    expect(outcomes(await done)).toEqual(Array(5).fill('drained'));
    expect(new Set(visited)).toEqual(new Set(names));
    await expect.poll(async () => (await stage.listPods()).filter(isReady)).toHaveLength(5);
  });

  it('counts cordoned and NotReady nodes, drains them one at a time, and touches no other', async ({
    expect,
  }) => {
    const { stage, names, cordoned } = await createFleet(4);
    await cordonByHand(stage, names[2]);
    await stage.sim.setReady(names[3], false);
    const log = [];
    const onProgress = ({ type, node }) => ['started', 'finished'].includes(type) && log.push(node);
    const error = await drainNodes(env.client, names, {
      maxUnavailable: 1,
      recoveryTimeoutMs: 3000,
      onProgress,
    }).catch((caught) => caught);
    expect(error).toBeInstanceOf(DrainNodesError);
    expect(error.message).toContain(`No place is free, as these are out: ${names[2]}, ${names[3]}.`);
    expect(outcomes(error.report)).toEqual(['not-started', 'not-started', 'drained', 'drained']);
    expect(log).toEqual([names[2], names[2], names[3], names[3]]);
    expect(await cordoned()).toEqual([names[2]]);
  });

  it('decommissions with keepCordoned, and frees the place of a deleted node', async ({ expect }) => {
    const { names, cordoned } = await createFleet(4);
    await drainNodes(env.client, names.slice(0, 2), { maxUnavailable: 1, keepCordoned: true });
    const onDrained = (name) => env.client.delete(Nodes, { name });
    expect(outcomes(await drainNodes(env.client, names.slice(2), { maxUnavailable: 1, onDrained }))).toEqual([
      'drained',
      'drained',
    ]);
    expect(await cordoned()).toEqual(names.slice(0, 2));
  });

  it.for([
    [{ maxUnavailable: 1 }, ['failed', 'not-started', 'not-started']],
    [{ maxUnavailable: 1, onFailure: 'continue' }, ['failed', 'not-started', 'not-started']],
    [{ maxUnavailable: 2, onFailure: 'continue' }, ['failed', 'drained', 'drained']],
  ])('lets a failed node keep its place, with %j', async ([options, expected], { expect }) => {
    const { stage, names } = await createFleet(3);
    await stage.addPod('bare');
    const error = await drainNodes(env.client, names, options).catch((caught) => caught);
    expect(outcomes(error.report)).toEqual(expected);
    expect(error.errors).toMatchObject([{ reason: 'refused' }]);
    expect(error.message).toContain('bare: refused');
  });

  it('stops after onDrained throws, lets the running node finish, and keeps the failed one cordoned', async ({
    expect,
  }) => {
    const { names, cordoned } = await createFleet(3);
    let hasFailed = false;
    const onDrained = async (name) => {
      if (name !== names[0]) return until(() => hasFailed);
      hasFailed = true;
      throw new Error('no reboot');
    };
    const error = await drainNodes(env.client, names, { maxUnavailable: 2, onDrained }).catch(
      (caught) => caught,
    );
    expect(outcomes(error.report)).toEqual(['failed', 'drained', 'not-started']);
    expect(error.report.nodes[0]).toMatchObject({ message: 'no reboot', report: { drained: true } });
    expect(await cordoned()).toEqual([names[0]]);
  });

  it('rejects with the abort reason, and refuses bad input before any write', async (context) => {
    const { names } = await createFleet(2);
    const proxy = await proxyFor(env, context);
    await context
      .expect(drainNodes(proxy.client, names, { maxUnavailable: 0 }))
      .rejects.toThrow('maxUnavailable');
    await context
      .expect(drainNodes(proxy.client, [...names, ''], { maxUnavailable: 1 }))
      .rejects.toThrow('no node name');
    context.expect(writesThrough(proxy)).toEqual([]);
    const stop = new AbortController();
    const onDrained = () => new Promise(() => stop.abort('enough'));
    await context
      .expect(drainNodes(env.client, names, { maxUnavailable: 1, onDrained, signal: stop.signal }))
      .rejects.toBe('enough');
  });
});
