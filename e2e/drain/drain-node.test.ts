import { DaemonSets, isForbidden, Namespaces, Nodes, PodDisruptionBudgets, Pods } from '@keelson/core';
import { drainNode, makePodDeleteStatusOkayWithOrder, podSelectorFilter } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import {
  AS_KUBECTL,
  evictionsThrough,
  failureOf,
  isReady,
  LINGERS,
  statesOf,
  useStages,
  writesThrough,
} from './stage.ts';

const { env, createStage } = useStages();
const byOrderLabel = (pod) => makePodDeleteStatusOkayWithOrder(Number(pod.metadata.labels?.order ?? 0));
const emptyDir = { volumes: [{ name: 'cache', emptyDir: {} }] };

describe.concurrent('which pods leave', () => {
  it('moves a Deployment within its budget, and leaves DaemonSet and static pods', async ({ expect }) => {
    const stage = await createStage();
    const web = await stage.addWorkload('web', 3);
    const [agent] = await stage.addWorkload('agent', 1, { resource: DaemonSets });
    await stage.addPod('static', { annotations: { 'kubernetes.io/config.mirror': 'x' } });
    await stage.addBudget('web', { maxUnavailable: 1 }, 3);
    await stage.addNode('b');

    const drain = stage.drain({ force: false });
    const report = await drain.done;

    expect(statesOf(report)).toEqual({
      ...Object.fromEntries(web.map((pod) => [pod.metadata.name, 'evicted'])),
      [agent.metadata.name]: 'skipped',
      static: 'skipped',
    });
    expect(JSON.parse(JSON.stringify(report))).toEqual(report);
    expect((await stage.getNode()).spec.unschedulable).toBe(true);
    const left = (await stage.listPods()).filter((pod) => pod.spec.nodeName === stage.node);
    expect(left.map((pod) => pod.metadata.name)).toEqual([agent.metadata.name, 'static']);
    expect(drain.events.slice(0, 2).map(({ type }) => type)).toEqual(['started', 'cordoned']);
    expect(drain.events.at(-1)).toEqual({ type: 'finished', node: stage.node, report });
  });

  it('refuses to lose data before any write, until each loss is allowed', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addPod('bare');
    const [cache] = await stage.addWorkload('cache', 1, { podSpec: emptyDir });
    const proxy = await proxyFor(env, context);

    const error = await failureOf(drainNode(proxy.client, stage.node));
    expect(error.reason).toBe('refused');
    expect(error.message).toMatch(/bare: refused: nothing will recreate it \(allow with force\)/);
    expect(error.message).toContain(`${cache.metadata.name}: refused: its emptyDir data would be lost`);
    const forced = await failureOf(drainNode(proxy.client, stage.node, { force: true }));
    expect(statesOf(forced.report)).toEqual({ bare: 'pending', [cache.metadata.name]: 'refused' });
    expect(writesThrough(proxy)).toEqual([]);

    const report = await drainNode(env.client, stage.node, {
      ...AS_KUBECTL,
      force: true,
      deleteEmptyDirData: true,
    });
    expect(report.pods.map(({ warning }) => warning)).toEqual([
      'nothing will recreate it',
      'its emptyDir data will be lost',
    ]);
  });

  it('does not refuse a pod that is finished, or that a later filter skips', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('done', { spec: emptyDir, labels: { tier: 'web' } });
    await stage.setPodStatus('done', { phase: 'Succeeded' });
    await stage.addPod('other', { spec: emptyDir });
    const report = await stage.drain({ force: false, filters: [podSelectorFilter('tier=web')] }).done;
    expect(statesOf(report)).toEqual({ done: 'evicted', other: 'skipped' });
  });

  it('skips its own pod, with a reason', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('drainer');
    const report = await stage.drain({ force: false, self: stage.key('drainer') }).done;
    expect(report.pods).toMatchObject([{ name: 'drainer', state: 'skipped', message: 'it runs this drain' }]);
    expect(isReady(await stage.getPod('drainer'))).toBe(true);
  });

  it('evicts no pod of a higher order while one of a lower order is terminating', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    await stage.addPod('agent', { labels: { order: '10' } });
    const proxy = await proxyFor(env, context);
    const drain = stage.drain({ via: proxy.client, filters: [byOrderLabel] });
    await drain.reaches('app', 'terminating');
    // Once this pod has come and gone, the loop has had every chance to start on the agent.
    await env.client.create(Pods, { metadata: stage.key('late'), spec: (await stage.getPod('agent')).spec });
    await drain.reaches('late', 'evicted');
    expect(evictionsThrough(proxy).map(({ path }) => path.split('/').at(-2))).toEqual(['app', 'late']);
    await stage.removePod('app');
    expect(statesOf(await drain.done)).toEqual({ app: 'evicted', late: 'evicted', agent: 'evicted' });
  });

  it('waits for a wait-completed pod to finish, and for an opt-out to be dropped', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('job', { labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } });
    await stage.addPod('shy', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } });
    const drain = stage.drain();
    await drain.reaches('shy', 'waiting');
    await env.client.patch(Pods, stage.key('shy'), {
      type: 'merge',
      body: { metadata: { annotations: null } },
    });
    await drain.reaches('shy', 'evicted');
    expect(drain.latest('job').state).toBe('waiting');
    await stage.setPodStatus('job', { phase: 'Succeeded' });
    expect(statesOf(await drain.done)).toEqual({ job: 'completed', shy: 'evicted' });
  });

  it('finds by a live list a late pod that the watch has not shown', async (context) => {
    const stage = await createStage();
    const proxy = await proxyFor(env, context);
    proxy.hold({ path: '/pods', watch: true });
    const cordon = proxy.hold({ method: 'PATCH' });
    const drain = stage.drain({ via: proxy.client });
    await cordon.arrived;
    await stage.addPod('late');
    cordon.release();
    await drain.reaches('late', 'terminating');
    await proxy.clear();
    context.expect(statesOf(await drain.done)).toEqual({ late: 'evicted' });
  });

  it('fails on a late pod that it may not evict', async (context) => {
    const stage = await createStage();
    const proxy = await proxyFor(env, context);
    const cordon = proxy.hold({ method: 'PATCH' });
    const drain = stage.drain({ via: proxy.client, force: false });
    await cordon.arrived;
    await stage.addPod('late');
    cordon.release();
    context.expect(await failureOf(drain.done)).toMatchObject({ reason: 'refused' });
    context.expect(isReady(await stage.getPod('late'))).toBe(true);
  });

  it('gives up on a pod that returns each time, and says why', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('clingy', 1, { podSpec: { tolerations: [{ operator: 'Exists' }] } });
    // Its end is held back, so that however slow the scheduler is, a successor lands while the drain still runs.
    await stage.addPod('anchor', { annotations: LINGERS });
    const drain = stage.drain(AS_KUBECTL);
    await until(() => drain.events.some(({ pod }) => pod?.state === 'failed'));
    await stage.removePod('anchor');
    const error = await failureOf(drain.done);
    expect(error.reason).toBe('returning');
    expect(error.message).toContain(
      'came back after each of 3 evictions; remove its toleration of the cordon',
    );
    expect(error.report.pods).toHaveLength(5);
  });

  it('waits for the pods of a terminating namespace', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    await env.client.delete(Namespaces, { name: stage.namespace });
    // The server's admission cache learns of the namespace a moment later.
    await until(() => env.client.evict(stage.key('app'), { dryRun: true }).then(() => false, isForbidden));
    const drain = stage.drain();
    await drain.reaches('app', 'terminating');
    await stage.removePod('app');
    expect(statesOf(await drain.done)).toEqual({ app: 'gone' });
  });
});

describe.concurrent('budgets', () => {
  it('spares a same-name replacement on another node, and its budget', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const proxy = await proxyFor(env, context);
    // With the pod watch held, only the check before the retry can notice the replacement.
    proxy.hold({ path: /\/pods$/, watch: true });
    const recheck = proxy.hold({ method: 'GET', path: /\/pods\/db$/ });
    const drain = stage.drain({ via: proxy.client });
    await drain.reaches('db', 'blocked');
    await stage.removePod('db');
    const replacement = await stage.addPod('db', {
      nodeName: await stage.addNode('b'),
      labels: { app: 'db' },
    });
    await stage.patchBudget('db', { minAvailable: 0 });
    await until(async () => (await stage.getBudget('db')).status.disruptionsAllowed === 1);
    recheck.release();

    expect(statesOf(await drain.done)).toEqual({ db: 'gone' });
    expect(evictionsThrough(proxy)).toHaveLength(1);
    expect(await stage.getPod('db')).toEqual(replacement);
    expect((await stage.getBudget('db')).status).toMatchObject({ disruptionsAllowed: 1 });
  });

  it('binds even the first eviction to the UID', async (context) => {
    const stage = await createStage();
    await stage.addPod('db');
    const proxy = await proxyFor(env, context);
    const eviction = proxy.hold({ path: '/eviction' });
    const drain = stage.drain({ via: proxy.client });
    await eviction.arrived;
    await stage.removePod('db');
    const replacement = await stage.addPod('db', { nodeName: await stage.addNode('b') });
    eviction.release();
    context.expect(statesOf(await drain.done)).toEqual({ db: 'gone' });
    context.expect(await stage.getPod('db')).toEqual(replacement);
  });

  it('names both budgets of a pod, moves the others, and goes on when one is removed', async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([stage.addPod('a', { labels: { app: 'one' } }), stage.addPod('b')]);
    await stage.addBudget('one', { minAvailable: 0 }, 1);
    await stage.addBudget('two', { minAvailable: 0, selector: { matchLabels: { app: 'one' } } }, 1);
    const drain = stage.drain();
    await drain.reaches('b', 'evicted');
    expect((await drain.reaches('a', 'blocked')).budgets).toEqual([
      `${stage.namespace}/one`,
      `${stage.namespace}/two`,
    ]);
    await env.client.delete(PodDisruptionBudgets, stage.key('two'));
    expect(statesOf(await drain.done)).toEqual({ a: 'evicted', b: 'evicted' });
  });

  it('lets through only as many blocked pods as the budget has room for', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 10);
    await stage.addBudget('web', { maxUnavailable: 1 }, 10);
    await stage.addNode('b');
    const proxy = await proxyFor(env, context);
    await stage.drain({ via: proxy.client }).done;
    // Waking every pod at each opening would take 55.
    context.expect(evictionsThrough(proxy).length).toBeLessThan(50);
  });

  it('goes when the budget opens, although the server had said to stay away for an hour', async (context) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const proxy = await proxyFor(env, context);
    const body = { kind: 'Status', message: 'Wait.', details: { causes: [{ reason: 'DisruptionBudget' }] } };
    proxy.fail({ path: '/eviction', times: 1 }, { status: 429, body, headers: { 'retry-after': 3600 } });
    const drain = stage.drain({ via: proxy.client });
    await drain.reaches('db', 'blocked');
    await stage.patchBudget('db', { minAvailable: 0 });
    context.expect(statesOf(await drain.done)).toEqual({ db: 'evicted' });
  });

  it('works with the least rights: none on budgets, and no watch on nodes', async ({ expect }) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    await stage.addPod('stuck', { annotations: LINGERS });
    const user = await env.createUser({
      rules: [
        { apiGroups: [''], resources: ['nodes'], verbs: ['get', 'patch'] },
        { apiGroups: [''], resources: ['pods'], verbs: ['get', 'list', 'watch'] },
        { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
      ],
    });
    const drain = stage.drain({ via: user.client });
    expect((await drain.reaches('db', 'blocked')).budgets).toEqual([`${stage.namespace}/db`]);
    await stage.patchBudget('db', { minAvailable: 0 });
    await drain.reaches('db', 'evicted');
    await env.client.delete(Nodes, { name: stage.node });
    expect(await drain.done).toMatchObject({ nodeDeleted: true });
  });
});

describe.concurrent('the node', () => {
  it('counts as drained when it is deleted, but is not found if it never existed', async ({ expect }) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const drain = stage.drain();
    await drain.reaches('db', 'blocked');
    await env.client.delete(Nodes, { name: stage.node });
    expect(await drain.done).toMatchObject({
      drained: true,
      nodeDeleted: true,
      pods: [{ state: 'unconfirmed' }],
    });
    expect(await failureOf(drainNode(env.client, 'no-such-node'))).toMatchObject({
      reason: 'not-found',
      message: expect.stringContaining('Node no-such-node was not found'),
      report: { drained: false },
    });
    expect(await drainNode(env.client, 'no-such-node', { ignoreMissing: true })).toMatchObject({
      drained: true,
      nodeDeleted: true,
      pods: [],
    });
  });

  it('is not fought over when someone uncordons it', async ({ expect }) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const drain = stage.drain();
    await drain.reaches('db', 'blocked');
    await stage.patchNode({ spec: { unschedulable: null } });
    expect((await failureOf(drain.done)).reason).toBe('uncordoned');
  });

  it('is waited for while unreachable, unless it is abandoned', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app');
    await stage.sim.setReady(stage.node, 'unknown');
    const waiting = stage.drain();
    expect((await waiting.reaches('app', 'terminating')).message).toContain('its node is unreachable');
    expect(statesOf(await waiting.cancel())).toEqual({ app: 'terminating' });

    await env.client.create(Pods, { metadata: stage.key('other'), spec: (await stage.getPod('app')).spec });
    expect(statesOf(await stage.drain({ unreachable: 'abandon' }).done)).toEqual({
      app: 'unconfirmed',
      other: 'unconfirmed',
    });
    expect((await stage.getPod('other')).metadata.deletionGracePeriodSeconds).toBe(1);
  });

  it('is abandoned only once it is unreachable', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    const drain = stage.drain({ unreachable: 'abandon' });
    await drain.reaches('app', 'terminating');
    expect((await stage.getPod('app')).metadata.deletionGracePeriodSeconds).toBe(30);
    await stage.sim.setReady(stage.node, 'unknown');
    expect(statesOf(await drain.done)).toEqual({ app: 'unconfirmed' });
  });

  it('gives up a pod that outlasts skipWaitForDeleteTimeoutSeconds', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    const report = await stage.drain({ gracePeriodSeconds: 1, skipWaitForDeleteTimeoutSeconds: 1 }).done;
    expect(statesOf(report)).toEqual({ app: 'unconfirmed' });
  });
});
