import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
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
import { cordonNode, DrainError, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { buildPod } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { evictionsThrough, failureOf, LINGERS, statesOf, useStages } from './stage.ts';

const { env, createStage } = useStages();
const STARTED_AT = 'drain.keelson.dev/started-at';
const EXCLUDED = 'node.kubernetes.io/exclude-from-external-load-balancers';
const HOUR_MS = 3_600_000;
const waitingFor = (drain) => drain.events.findLast(({ type }) => type === 'waiting');

describe.concurrent('deleteAfterMs', () => {
  it('records the bypass even if the reply to the delete is lost', async (context) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const proxy = await proxyFor(env, context);
    // With the watch held, only the repeated delete can tell that the pod is gone.
    proxy.hold({ path: /\/pods$/, watch: true });
    proxy.loseReply({ method: 'DELETE', times: 1 });
    const report = await stage.drain({ via: proxy.client, deleteAfterMs: 0, gracePeriodSeconds: 0 }).done;
    context
      .expect(report.pods)
      .toMatchObject([{ state: 'deleted', bypassedBudgets: [`${stage.namespace}/db`] }]);
  });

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

  it('says so when it cannot tell which budgets it bypassed', async (context) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const proxy = await proxyFor(env, context);
    proxy.fail({ path: '/poddisruptionbudgets' }, { status: 403 });
    context.expect(await stage.drain({ via: proxy.client, deleteAfterMs: 0 }).done).toMatchObject({
      pods: [{ state: 'deleted' }],
      warnings: [
        context.expect.stringContaining(`could not list the budgets of namespace ${stage.namespace}`),
      ],
    });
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
      if (isCordoned) await stage.cordonByHand();
      const drain = stage.drain({ deleteAfterMs: HOUR_MS });
      await drain.reaches('db', 'blocked');
      expect(statesOf(await drain.cancel())).toEqual({ db: 'blocked' });
    },
  );
});

describe.concurrent("deleteAfterMs under the caller's own cordon", () => {
  /** managedFields times are whole seconds, so this writes until the cordon's entry is later than the start. */
  async function startThenAnnotate(stage) {
    await stage.addBlockedPod('db');
    await stage.cordonByHand();
    const startedAt = await startTimeOfDrain(stage);
    await until(async () => {
      const { metadata } = await stage.patchNode({ metadata: { annotations: { note: String(Date.now()) } } });
      return metadata.managedFields.some(
        ({ fieldsV1, time }) => fieldsV1['f:spec']?.['f:unschedulable'] && time > new Date(startedAt),
      );
    });
    return startedAt;
  }

  async function startTimeOfDrain(stage) {
    const drain = stage.drain({ deleteAfterMs: HOUR_MS });
    await drain.reaches('db', 'blocked');
    await drain.cancel();
    return (await stage.getNode()).metadata.annotations[STARTED_AT];
  }

  it('keeps its start although the caller writes to the node, and leaves the cordon theirs', async ({
    expect,
  }) => {
    const stage = await createStage();
    const startedAt = await startThenAnnotate(stage);
    expect(await startTimeOfDrain(stage)).toBe(startedAt);
    const { node } = await uncordonNode(env.client, stage.node);
    expect([node.spec.unschedulable, node.metadata.annotations[STARTED_AT]]).toEqual([true, undefined]);
  });

  it('starts again after an uncordon and a new cordon', async ({ expect }) => {
    const stage = await createStage();
    const startedAt = await startThenAnnotate(stage);
    await stage.patchNode({ spec: { unschedulable: null } });
    await stage.cordonByHand();
    expect((await startTimeOfDrain(stage)) > startedAt).toBe(true);
  });
});

describe.concurrent('waits', () => {
  it('names the Pending pod behind a budget, and behind a wait for replacements', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 2);
    await stage.addBudget('web', { maxUnavailable: 1 }, 2);
    const drain = stage.drain({ waitForReplacements: true, reportReplacements: true });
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

  it('sets a load balancer label that is "false", and restores it', async ({ expect }) => {
    const stage = await createStage();
    await stage.patchNode({ metadata: { labels: { [EXCLUDED]: 'false' } } });
    await stage.drain({ leaveLoadBalancers: { delayMs: 0 } }).done;
    expect((await stage.getNode()).metadata.labels[EXCLUDED]).toBe('true');
    const { metadata } = (await uncordonNode(env.client, stage.node)).node;
    expect(metadata.labels[EXCLUDED]).toBe('false');
    expect(JSON.stringify(metadata.annotations ?? {})).not.toContain('keelson');
  });

  it.for([false, true])(
    'cordonNode marks only its own cordon (cordoned before: %s)',
    async (byOthers, { expect }) => {
      const stage = await createStage();
      if (byOthers) await stage.cordonByHand();
      expect(await cordonNode(env.client, stage.node)).toMatchObject({
        changed: !byOthers,
        node: { spec: { unschedulable: true } },
      });
      expect((await cordonNode(env.client, stage.node)).changed).toBe(false);
      expect((await uncordonNode(env.client, stage.node)).node.spec.unschedulable).toBe(
        byOthers || undefined,
      );
      expect(await cordonNode(env.client, 'no-such-node')).toEqual({ node: undefined, changed: false });
    },
  );

  it('leaves no timer or watch that keeps a process alive, with every feature on', async ({
    expect,
    signal,
  }) => {
    const stage = await createStage();
    await Promise.all([stage.addWorkload('web', 1), stage.addBlockedPod('db', { annotations: LINGERS })]);
    await stage.addNode('b');
    const options = {
      force: true,
      timeoutMs: HOUR_MS,
      skipWaitForDeleteTimeoutSeconds: 3600,
      surge: { readyTimeoutMs: HOUR_MS },
      deleteAfterMs: HOUR_MS,
      waitForVolumeDetach: true,
      waitForReplacements: true,
      leaveLoadBalancers: { delayMs: 1 },
      conditions: true,
      maxUnavailable: 1,
    };
    const program = `
      import { createClient } from '@keelson/core';
      import { drainNodes } from '@keelson/drain';
      import { KubeConfig } from '@kubernetes/client-node';
      const [path, node, options] = JSON.parse(process.argv[1]);
      const kubeConfig = new KubeConfig();
      kubeConfig.loadFromFile(path);
      const onProgress = ({ pod }) => pod && console.log(pod.name, pod.state);
      await drainNodes(createClient(kubeConfig), [node], { ...options, onProgress });`;
    const running = promisify(execFile)(
      process.execPath,
      ['--input-type=module', '-e', program, JSON.stringify([env.kubeconfigPath, stage.node, options])],
      { cwd: import.meta.dirname, signal },
    );
    let output = '';
    running.child.stdout.on('data', (text) => (output += text));
    await until(() => output.includes('db blocked'));
    await stage.patchBudget('db', { minAvailable: 0 });
    await until(() => output.includes('db terminating'));
    await stage.removePod('db');
    expect((await running).stdout).toContain('db evicted');
  });

  it('runs and undoes every feature with the rights that the README lists', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.addBlockedPod('db');
    await stage.addNode('b');
    const allow = (group, resources, verbs) => ({ apiGroups: [group], resources, verbs });
    const { client } = await env.createUser({
      rules: [
        allow('', ['nodes'], ['get', 'patch']),
        allow('', ['nodes/status'], ['patch']),
        allow('', ['pods'], ['get', 'list', 'watch', 'patch', 'delete']),
        allow('', ['pods/eviction'], ['create']),
        allow('', ['services'], ['list']),
        allow('policy', ['poddisruptionbudgets'], ['list']),
        allow('apps', ['replicasets'], ['get', 'list', 'watch']),
        allow('apps', ['deployments'], ['get']),
        allow('storage.k8s.io', ['volumeattachments'], ['list', 'watch']),
      ],
    });
    const options = {
      via: client,
      surge: { otherwise: 'evict' },
      waitForVolumeDetach: true,
      waitForReplacements: true,
      reportReplacements: true,
      leaveLoadBalancers: { delayMs: 0 },
      conditions: true,
      rollback: true,
    };
    const first = stage.drain(options);
    await expect
      .poll(() => first.events.some(({ pod }) => pod?.state === 'evicted' && pod.surged))
      .toBe(true);
    expect(await first.cancel()).toMatchObject({
      rolledBack: true,
      replacements: [{ pods: [{ state: 'ready' }] }],
      warnings: [],
    });
    expect(await stage.drain({ ...options, deleteAfterMs: 0 }).done).toMatchObject({
      pods: [{ state: 'deleted', bypassedBudgets: [`${stage.namespace}/db`] }],
      warnings: [],
    });
    expect((await uncordonNode(client, stage.node)).node.spec.unschedulable).toBeUndefined();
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
      });
      await drain.reaches('db', 'blocked');
      expect((await drain.cancel()).rolledBack).toBe(true);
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
    await stage.cordonByHand();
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
