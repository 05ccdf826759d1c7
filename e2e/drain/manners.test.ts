import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findCondition, Nodes } from '@keelson/core';
import { cordonNode, drainRbacRules, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { evictionsThrough, LINGERS, useStages } from './stage.ts';

const { env, createStage } = useStages();
const EXCLUDED = 'node.kubernetes.io/exclude-from-external-load-balancers';
const HOUR_MS = 3_600_000;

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
      await expect(cordonNode(env.client, 'no-such-node')).rejects.toThrow('was not found');
      expect(await cordonNode(env.client, 'no-such-node', { ignoreMissing: true })).toEqual({
        node: undefined,
        changed: false,
      });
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

  it('runs and undoes every feature with the rights that drainRbacRules gives', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.addBlockedPod('db');
    await stage.addNode('b');
    const options = {
      surge: { otherwise: 'evict' },
      waitForVolumeDetach: true,
      waitForReplacements: true,
      reportReplacements: true,
      leaveLoadBalancers: { delayMs: 0 },
      conditions: true,
      rollback: true,
    };
    const { client } = await env.createUser({ rules: drainRbacRules({ ...options, deleteAfterMs: 0 }) });
    const first = stage.drain({ ...options, via: client });
    await expect
      .poll(() => first.events.some(({ pod }) => pod?.state === 'evicted' && pod.surged))
      .toBe(true);
    expect(await first.cancel()).toMatchObject({
      rolledBack: true,
      replacements: [{ pods: [{ state: 'ready' }] }],
      warnings: [],
    });
    expect(await stage.drain({ ...options, via: client, deleteAfterMs: 0 }).done).toMatchObject({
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
