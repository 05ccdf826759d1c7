import { DaemonSets, Deployments, PodDisruptionBudgets, RoleBindings, Roles } from '@keelson/core';
import { planDrains, runRbacRules, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { fleetFailureOf, growFleet, outcomes } from './fleet-stage.ts';
import { evictionsThrough, isReady, useStages } from './stage.ts';

const { env, createStage } = useStages();
const createFleet = async (size) => growFleet(await createStage(), size);
const onePerNode = {
  containers: [{ name: 'app', image: 'app', ports: [{ containerPort: 80, hostPort: 80 }] }],
};
const RULES = Object.values(runRbacRules({ waitForVolumeDetach: true })).flat();
const isUnsettled = (event) => event.unsettled !== undefined;
const pendingPod = (stage) =>
  until(async () =>
    (await stage.listPods()).find(
      (pod) => pod.spec.nodeName && !isReady(pod) && !pod.metadata.deletionTimestamp,
    ),
  );

describe.concurrent('settle', () => {
  it('starts the next node only when the first replica is back, also after a resume', async ({ expect }) => {
    const { stage, names, roll, cordoned } = await createFleet(2);
    await stage.addWorkload('web', 2, { podSpec: onePerNode });
    const spare = await stage.addNode('spare', { sluggish: true });
    const first = roll();
    expect((await first.emits(isUnsettled)).unsettled).toMatchObject([
      { kind: 'Deployment', namespace: stage.namespace, name: 'web', available: 1, wanted: 2 },
    ]);
    const replacement = await pendingPod(stage);
    expect(replacement.spec.nodeName).toBe(spare);
    expect((await first.cancel()).nodes[0]).toMatchObject({
      failedIn: 'settling',
      unsettled: [{ name: 'web' }],
    });

    const second = roll();
    await second.emits(isUnsettled);
    expect(await cordoned()).toEqual([]);
    await stage.markReady(replacement.metadata.name);
    await second.done;
    expect([first.hooks, second.hooks]).toEqual([[names[0]], [names[1]]]);
  });

  it.for([1, 2])(
    'awaits a host-port pod after the uncordon, with %i out',
    async (maxUnavailable, { expect }) => {
      const { stage, roll } = await createFleet(3);
      await stage.addWorkload('ingress', 3, { podSpec: onePerNode });
      const ready = [];
      const onDrained = async () => ready.push((await stage.listPods()).filter(isReady).length);
      const surge = { otherwise: 'evict' };
      await roll({ runId: undefined, surge, maxUnavailable, onDrained }).done;
      expect(Math.min(...ready)).toBeGreaterThanOrEqual(3 - maxUnavailable);
      expect((await stage.listPods()).filter(isReady)).toHaveLength(3);
    },
  );

  it('does not wait for what was unhealthy before, or is no longer wanted', async ({ expect }) => {
    const { stage, roll } = await createFleet(1);
    const scale = (name, replicas) =>
      env.client.patch(Deployments, stage.key(name), { type: 'merge', body: { spec: { replicas } } });
    await stage.addWorkload('short', 1, { podSpec: onePerNode });
    await scale('short', 3);
    await Promise.all([stage.addWorkload('scaled', 2), stage.addWorkload('removed', 1)]);
    const onDrained = () =>
      Promise.all([scale('scaled', 1), env.client.delete(Deployments, stage.key('removed'))]);
    expect(outcomes(await roll({ onDrained }).done)).toEqual(['drained']);
  });

  it('waits for minReadySeconds', async ({ expect }) => {
    const { stage, names, roll } = await createFleet(1);
    await stage.addWorkload('web', 1, { spec: { minReadySeconds: 3 } });
    await roll({ nodes: names }).done;
    const [pod] = (await stage.listPods()).filter(isReady);
    const readySince = pod.status.conditions.find(({ type }) => type === 'Ready').lastTransitionTime;
    expect(Date.now() - readySince.getTime()).toBeGreaterThanOrEqual(3000);
  });

  it("waits for the node's own DaemonSet pod, which the hook disturbed", async ({ expect }) => {
    const { stage, roll } = await createFleet(1);
    const [{ metadata }] = await stage.addWorkload('agent', 1, { resource: DaemonSets });
    const run = roll({ onDrained: () => stage.markReady(metadata.name, false) });
    expect((await run.emits(isUnsettled)).unsettled).toMatchObject([{ kind: 'DaemonSet', name: 'agent' }]);
    await stage.markReady(metadata.name);
    await run.done;
  });

  it('stops a decommission that strands a workload, as its plan said, and quotes the scheduler', async ({
    expect,
  }) => {
    const { stage, names, roll, cordoned } = await createFleet(2);
    await stage.addWorkload('db', 2, { podSpec: onePerNode });
    const options = {
      keepCordoned: true,
      cordonFirst: true,
      rollback: true,
      allowDowntime: 'lasting',
      settle: { timeoutMs: 6000 },
    };
    const plan = await planDrains(env.client, names, options);
    expect(plan.workloads).toMatchObject([{ name: 'db', outage: true, stranded: 2 }]);
    const error = await fleetFailureOf(roll(options).done);
    expect(outcomes(error.report)).toEqual(['failed', 'not-started']);
    expect(error.report.nodes[0].unsettled).toMatchObject([{ name: 'db', available: 1, wanted: 2 }]);
    expect(error.message).toMatch(/db \(1 of 2\)[^]*nodes are available/);
    expect(await cordoned()).toEqual([stage.node]);
  });

  it('needs only the documented rights', async ({ expect }) => {
    const { stage, roll } = await createFleet(2);
    await stage.addWorkload('web', 2);
    await stage.addBudget('web', { maxUnavailable: 1 }, 2);
    const { client } = await env.createUser({ rules: RULES });
    expect(outcomes(await roll({ via: client }).done)).toEqual(['drained', 'drained']);
  });
});

describe.concurrent('the pods of a fleet', () => {
  it.for([undefined, 'retire'])('move once with cordonFirst, with runId %s', async (runId, context) => {
    const { stage, names, roll, cordoned } = await createFleet(3);
    const oldNodes = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: names }] };
    const preferredDuringSchedulingIgnoredDuringExecution = [{ weight: 100, preference: oldNodes }];
    const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution } };
    await stage.addWorkload('web', 9, { podSpec: { affinity } });
    await stage.addNode('new');
    const proxy = await proxyFor(env, context);
    await roll({ via: proxy.client, runId, keepCordoned: true, cordonFirst: true }).done;
    context.expect(evictionsThrough(proxy)).toHaveLength(9);
    context.expect(await cordoned()).toEqual(names);
  });

  it('go to finished nodes in a named run', async ({ expect }) => {
    const { stage, names, roll } = await createFleet(4);
    await stage.addWorkload('web', 8);
    const report = await roll().done;
    const moves = report.nodes.map((node) => node.report.pods.length);
    expect(moves).toHaveLength(names.length);
    // Only the first node's pods have no finished node to go to.
    expect(moves.reduce((sum, count) => sum + count)).toBe(8 + moves[0]);
  });

  it('under one budget are evicted about once each, with a few watches for all nodes', async (context) => {
    const { stage, names, roll } = await createFleet(24);
    await stage.addWorkload('web', 24, { podSpec: onePerNode });
    await stage.addBudget('web', { maxUnavailable: 4 }, 24);
    const spare = { stage: stage.namespace };
    await Promise.all(names.map((name) => stage.sim.addNode({ name: `${name}-new`, labels: spare })));
    const proxy = await proxyFor(env, context);
    const options = {
      maxUnavailable: '100%',
      keepCordoned: true,
      cordonFirst: true,
      settle: false,
      waitForVolumeDetach: false,
    };
    let mostOpen = 0;
    const onProgress = () => (mostOpen = Math.max(mostOpen, proxy.openWatches.length));
    await roll({ via: proxy.client, runId: undefined, onProgress, ...options }).done;
    context.expect(evictionsThrough(proxy).length).toBeLessThanOrEqual(36);
    // Each watch is renewed now and then, so their number over time says little.
    const watched = proxy.requests
      .filter(({ query }) => query.watch)
      .map(({ path, query }) => path + (query.fieldSelector ?? ''));
    context
      .expect(new Set(watched))
      .toEqual(new Set(['/api/v1/nodes', '/api/v1/pods', '/apis/policy/v1/poddisruptionbudgets']));
    context.expect(mostOpen).toBe(4);
  });

  it('in many namespaces wait on one watch of budgets', async (context) => {
    const { stage, roll } = await createFleet(1);
    const tenants = [stage, await createStage(), await createStage()];
    await Promise.all(tenants.map((tenant) => tenant.addBlockedPod('held', { nodeName: stage.node })));
    const proxy = await proxyFor(env, context);
    const blocked = new Set();
    const onProgress = ({ pod }) => pod?.state === 'blocked' && blocked.add(pod.namespace);
    const run = roll({ via: proxy.client, force: true, onProgress });
    await until(() => blocked.size === tenants.length);
    await Promise.all(tenants.map((tenant) => tenant.patchBudget('held', { minAvailable: 0 })));
    await run.done;
    const watched = proxy.requests.filter(({ path, query }) => query.watch && path.endsWith('budgets'));
    context.expect(watched.map(({ path }) => path)).toEqual(['/apis/policy/v1/poddisruptionbudgets']);
  });

  it("wait at their namespace's budget if they may read only that", async ({ expect }) => {
    const { stage, roll } = await createFleet(1);
    await stage.addBlockedPod('held');
    const { client } = await env.createUser({
      name: stage.namespace,
      rules: RULES.filter(({ apiGroups }) => !apiGroups.includes('policy')),
    });
    const metadata = stage.key('budgets');
    const rules = [{ apiGroups: ['policy'], resources: ['poddisruptionbudgets'], verbs: ['list', 'watch'] }];
    await env.client.create(Roles, { metadata, rules });
    await env.client.create(RoleBindings, {
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'budgets' },
      subjects: [{ kind: 'User', name: stage.namespace }],
    });
    await until(() => client.list(PodDisruptionBudgets, { namespace: stage.namespace }).catch(() => false));
    const watched = [];
    const watch = (resource, options) => (
      watched.push(`${resource.kind} ${options.namespace}`),
      client.watch(resource, options)
    );
    const run = roll({ via: { ...client, watch }, force: true });
    await until(() => watched.includes(`PodDisruptionBudget ${stage.namespace}`));
    await stage.patchBudget('held', { minAvailable: 0 });
    expect(outcomes(await run.done)).toEqual(['drained']);
  });

  it('show in the status while they are surged', async (context) => {
    const { stage, roll, status } = await createFleet(1);
    const [{ metadata }] = await stage.addWorkload('web', 1);
    await stage.addNode('spare', { sluggish: true });
    const proxy = await proxyFor(env, context);
    const run = roll({ via: proxy.client, surge: true, rollbackTimeoutMs: 1 });
    await pendingPod(stage);
    proxy.fail({}, { status: 400 });
    await run.cancel();
    const replicaSet = metadata.ownerReferences[0].name;
    context
      .expect((await status()).surges)
      .toEqual([{ node: stage.node, ...stage.key(metadata.name), replicaSet }]);
    await uncordonNode(env.client, stage.node, { runId: 'patch' });
    context.expect((await status()).surges).toEqual([]);
  });
});
