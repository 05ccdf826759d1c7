import { findCondition, Namespaces, Pods, ResourceQuotas, StatefulSets } from '@keelson/core';
import { drainNodes, planDrain, planDrains } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { buildPod } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { AS_KUBECTL, failureOf, isReady, useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages({ nodeLifecycle: true });

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const asking = (cpu) => ({
  podSpec: { containers: [{ name: 'app', image: 'app', resources: { requests: { cpu } } }] },
});
const resultsOf = (plan) => plan.nodes.flatMap(({ pods }) => pods).map(({ placement }) => placement.result);
const isUnschedulable = (pod) => findCondition(pod, 'PodScheduled')?.reason === 'Unschedulable';

async function addNode(stage, suffix, { cpu = '4', labels } = {}) {
  const name = `${stage.namespace}-${suffix}`;
  await stage.sim.addNode({ name, labels: { stage: stage.namespace, ...labels }, allocatable: { cpu } });
  return name;
}

/** Puts a workload's pods on the one node that is not cordoned, and leaves its template free of that. */
async function addOn(stage, node, others, ...workload) {
  for (const name of others) await stage.cordonByHand(name);
  const pods = await stage.addWorkload(...workload);
  for (const name of others) await stage.patchNode({ spec: { unschedulable: null } }, name);
  await until(async () =>
    (await Promise.all(others.map((name) => stage.getNode(name)))).every(({ spec }) => !spec.taints),
  );
  return pods.filter(({ spec }) => spec.nodeName === node);
}

describe.concurrent('a plan of one node is blocked where the drain refuses', () => {
  async function enforceRestricted(stage) {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await env.client.patch(
      Namespaces,
      { name: stage.namespace },
      { type: 'merge', body: { metadata: { labels } } },
    );
    await until(() =>
      env.client.create(Pods, buildPod(stage.key('probe')), { dryRun: true }).then(
        () => false,
        () => true,
      ),
    );
  }
  const stateful = { resource: StatefulSets };

  it.for([
    { name: 'a single replica', downtime: 'none' },
    { name: 'a StatefulSet', parts: stateful, downtime: 'brief' },
    {
      name: 'the same, if none is allowed',
      parts: stateful,
      allowDowntime: 'none',
      downtime: 'brief',
      why: 'stops before',
    },
    {
      name: 'two pods that take turns',
      parts: stateful,
      replicas: 2,
      allowDowntime: 'none',
      downtime: 'none',
    },
    { name: 'no room', cpu: '500m', downtime: 'lasting', why: 'insufficient cpu' },
    {
      name: 'no room for a StatefulSet',
      parts: stateful,
      cpu: '500m',
      downtime: 'lasting',
      why: 'insufficient cpu',
    },
    { name: 'no room, if that is allowed', cpu: '500m', allowDowntime: 'lasting', downtime: 'lasting' },
    {
      name: 'a policy against the replacement',
      prepare: enforceRestricted,
      downtime: 'lasting',
      why: 'violates PodSecurity',
    },
    {
      name: 'the same, for a StatefulSet',
      parts: stateful,
      prepare: enforceRestricted,
      downtime: 'lasting',
      why: 'violates PodSecurity',
    },
  ])('$name', async ({ parts, replicas = 1, cpu, prepare, allowDowntime, downtime, why }, { expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', replicas, { ...asking('1'), ...parts });
    await addNode(stage, 'b', { cpu });
    await prepare?.(stage);
    const options = { allowDowntime, surge: { readyTimeoutMs: why ? 1000 : 60_000 } };
    const plan = await planDrain(env.client, stage.node, options);
    expect(plan.workloads).toMatchObject([{ downtime }]);
    expect(plan.blockers).toMatchObject(why ? [{ message: expect.stringContaining(why) }] : []);

    const { done } = stage.drain(options);
    if (!why) return expect((await done).outages).toHaveLength(downtime === 'none' ? 0 : 1);
    await failureOf(done);
    expect((await stage.listPods()).filter(isReady)).toMatchObject([{ spec: { nodeName: stage.node } }]);
  });
});

describe.concurrent('planDrains', () => {
  it('foresees what retiring nodes strands and takes down, and the drain then reports it', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addWorkload('db', 1, {
      resource: StatefulSets,
      podSpec: { nodeSelector: { [HOST]: stage.node } },
    });
    await stage.addWorkload('web', 2, asking('2'));
    const second = await addNode(stage, 'b');
    await addOn(stage, second, [stage.node], 'huge', 1, asking('4'));
    await addNode(stage, 'c', { cpu: '3' });
    const options = { ...AS_KUBECTL, keepCordoned: true, maxUnavailable: 2 };
    const proxy = await proxyFor(env, context);

    const plan = await planDrains(proxy.client, [stage.node, second], options);
    expect(plan).toMatchObject({ verdict: 'ready', warnings: [], nodes: [{ placementChecked: true }, {}] });
    expect(resultsOf(plan)).toEqual(['pinned', 'fits', 'nowhere', 'nowhere']);
    expect(plan.nodes[1].pods[0].placement.reasons).toContain('1 node: insufficient cpu');
    const podsOf = (name, count = 1) =>
      Array(count).fill(expect.stringContaining(`${stage.namespace}/${name}-`));
    const down = { outage: true, stranded: 1, strandedAfter: 1, downtime: 'lasting' };
    expect(plan.workloads).toMatchObject([
      { kind: 'StatefulSet', ...stage.key('db'), pods: podsOf('db'), ...down, cause: 'own-node' },
      { kind: 'Deployment', ...stage.key('huge'), pods: podsOf('huge'), ...down, cause: 'no-room' },
      { kind: 'Deployment', ...stage.key('web'), pods: podsOf('web', 2), ...down, downtime: 'brief' },
    ]);
    expect(JSON.parse(JSON.stringify(plan))).toEqual(plan);
    expect(writesThrough(proxy)).toEqual([]);

    await drainNodes(env.client, [stage.node, second], { ...options, cordonFirst: true, settle: false });
    await expect
      .poll(async () =>
        (await stage.listPods()).filter(isUnschedulable).map(({ metadata }) => metadata.labels.app),
      )
      .toEqual(['db', 'huge', 'web']);
  });

  it('tells a roll from a retirement, and one node at a time from two', async ({ expect }) => {
    const stage = await createStage();
    const names = [stage.node, await addNode(stage, 'b', { labels: { [ZONE]: 'b' } })];
    const ports = [{ containerPort: 80, hostPort: 80 }];
    await stage.addWorkload('ingress', 2, {
      podSpec: { containers: [{ name: 'app', image: 'app', ports }] },
    });
    const outcome = async (options) => {
      const [{ downtime, stranded, strandedAfter }] = (await planDrains(env.client, names, options))
        .workloads;
      return [downtime, stranded, strandedAfter];
    };
    const all = { ...AS_KUBECTL, maxUnavailable: '100%' };
    expect(await outcome({})).toEqual(['none', 1, 0]);
    expect(await outcome(all)).toEqual(['lasting', 2, 0]);
    expect(await outcome({ ...all, groupBy: ZONE })).toEqual(['none', 1, 0]);
    expect(await outcome({ keepCordoned: true })).toEqual(['lasting', 2, 2]);
  });

  it('shares a budget between nodes, also those of later waves', async ({ expect }) => {
    const stage = await createStage();
    const names = [stage.node, await addNode(stage, 'b')];
    for (const nodeName of names) await stage.addPod(nodeName, { nodeName, labels: { app: 'bare' } });
    await stage.addBudget('bare', { minAvailable: 1 }, 2);
    for (const keepCordoned of [true, false]) {
      const { nodes, workloads } = await planDrains(env.client, names, { force: true, keepCordoned });
      expect(nodes.map(({ verdict }) => verdict)).toEqual(['ready', 'blocked']);
      expect(workloads[0]).toMatchObject({
        kind: 'Pod',
        ...stage.key(stage.node),
        pods: [`${stage.namespace}/${stage.node}`],
        outage: true,
        stranded: 0,
      });
    }
  });

  it('is blocked by a lack of room only where a budget would wait on it', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 3, asking('2'));
    await stage.addBudget('web', { maxUnavailable: 1 }, 3);
    await addNode(stage, 'b', { cpu: '2' });
    const plan = await planDrains(env.client, [stage.node]);
    expect(plan.workloads).toMatchObject([{ outage: false }]);
    expect(plan.nodes[0].blockers).toMatchObject([
      {
        kind: 'replacement-pending',
        pods: [expect.any(String)],
        message: expect.stringContaining('insufficient cpu'),
      },
    ]);

    const drain = stage.drain();
    await until(async () => {
      const pods = await stage.listPods();
      return (
        pods.some(isUnschedulable) && pods.filter(({ spec }) => spec.nodeName === stage.node).length === 1
      );
    });
    await addNode(stage, 'c', { cpu: '2' });
    expect((await drain.done).drained).toBe(true);
  });

  it('lets the last pod under a budget go although it will stay Pending', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 2, asking('2'));
    await stage.addBudget('web', { maxUnavailable: 1 }, 2);
    await addNode(stage, 'b', { cpu: '2' });
    expect(await planDrains(env.client, [stage.node])).toMatchObject({
      verdict: 'slow',
      workloads: [{ stranded: 1 }],
    });
    expect((await stage.drain().done).drained).toBe(true);
  });

  const labelSelector = { matchLabels: { app: 'web' } };
  const apart = { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: ZONE, labelSelector }] };
  it.for([
    { cause: 'anti-affinity', podSpec: { affinity: { podAntiAffinity: apart } } },
    { cause: 'exceeded quota', hard: { pods: '1' } },
  ])(
    'foresees a surge that $cause stops, and the drain does not try it',
    async ({ cause, podSpec, hard }, context) => {
      const { expect } = context;
      const stage = await createStage();
      const labels = { [ZONE]: stage.namespace };
      await stage.patchNode({ metadata: { labels } });
      await stage.addWorkload('web', 1, { podSpec });
      await addNode(stage, 'b', { labels });
      if (hard) {
        await env.client.create(ResourceQuotas, { metadata: stage.key('team'), spec: { hard } });
        await until(
          async () => (await env.client.get(ResourceQuotas, stage.key('team'))).status?.used?.pods === '1',
        );
      }
      const message = expect.stringContaining(cause);
      expect(await planDrains(env.client, [stage.node], { surge: true })).toMatchObject({
        verdict: 'blocked',
        nodes: [{ blockers: [{ kind: 'surge-cannot-start', message }] }],
        workloads: [{ downtime: 'brief' }],
      });
      expect(
        (await failureOf(stage.drain({ surge: { when: 'always', readyTimeoutMs: 1000 } }).done)).reason,
      ).toBe('replacement-not-ready');
      await until(
        async () =>
          (await stage.listPods('pod-template-hash')).length === 1 && (await stage.listPods()).length === 1,
      );

      const noSurge = { code: 'no-room', message };
      expect(await planDrain(env.client, stage.node)).toMatchObject({
        verdict: 'ready',
        pods: [{ action: 'evict', noSurge, placement: { result: 'fits' } }],
        workloads: [{ downtime: 'brief', stranded: 0 }],
      });
      const proxy = await proxyFor(env, context);
      expect((await stage.drain({ via: proxy.client }).done).pods).toMatchObject([
        { state: 'evicted', noSurge },
      ]);
      expect(
        writesThrough(proxy).filter(({ method, path }) => method === 'PATCH' && path.includes('/pods/')),
      ).toEqual([]);
    },
  );

  it("counts the quota that another node's surge is about to free", async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    const other = await addNode(stage, 'b');
    const newest = { createdAt: new Date(0).toISOString(), names: [] };
    const record = { podTemplateHash: 'v1', replicaSet: 'api-v1', readyPods: 1, newest };
    await stage.addPod('api', {
      nodeName: other,
      annotations: { 'drain.keelson.dev/surge': JSON.stringify(record) },
    });
    await env.client.create(ResourceQuotas, { metadata: stage.key('team'), spec: { hard: { pods: '2' } } });
    await until(
      async () => (await env.client.get(ResourceQuotas, stage.key('team'))).status?.used?.pods === '2',
    );
    const plan = await planDrains(env.client, [stage.node], { surge: { otherwise: 'evict' } });
    expect(plan.nodes[0].pods).toMatchObject([{ action: 'surge' }]);
  });

  it('surges where there is room, also without the rights to foresee that', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await addNode(stage, 'b');
    const surge = { when: 'needed', otherwise: 'evict' };
    context.expect(await planDrains(env.client, [stage.node], { surge })).toMatchObject({
      nodes: [{ pods: [{ action: 'surge', placement: { result: 'fits', reasons: [] } }] }],
      workloads: [{ outage: false }],
    });
    const proxy = await proxyFor(env, context);
    const refusal = proxy.fail(
      { method: 'GET', path: /\/resourcequotas|\/v1\/replicasets/ },
      { status: 403, reason: 'Forbidden' },
    );
    context
      .expect((await stage.drain({ surge, via: proxy.client }).done).pods)
      .toMatchObject([{ surged: true }]);
    context.expect(refusal.hits).toBeGreaterThan(0);
  });

  it('answers unknown, and names the right, for what it may not list', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await addNode(stage, 'b');
    const all = ['nodes', 'pods', 'replicasets', 'resourcequotas', 'poddisruptionbudgets'];
    const planWithout = async (missing) => {
      const rules = [
        { apiGroups: [''], resources: ['nodes'], verbs: ['get'] },
        { apiGroups: ['*'], resources: all.filter((name) => name !== missing), verbs: ['list'] },
        ...(missing === 'create' ? [] : [{ apiGroups: [''], resources: ['pods'], verbs: ['create'] }]),
      ];
      const { client } = await env.createUser({ name: `${stage.namespace}-${missing}`, rules });
      const plan = await planDrain(client, stage.node, { surge: false });
      return [plan.verdict, plan.pods[0].placement.result, plan.workloads[0].downtime, ...plan.warnings];
    };
    const naming = (right) => expect.stringContaining(`permission to list ${right},`);
    expect(
      await Promise.all(
        ['nothing', 'nodes', 'replicasets', 'poddisruptionbudgets', 'create'].map(planWithout),
      ),
    ).toEqual([
      ['ready', 'fits', 'brief'],
      ['ready', 'unknown', 'unknown', naming('nodes')],
      ['ready', 'unknown', 'unknown', naming('replicasets.apps')],
      ['slow', 'fits', 'brief', naming('poddisruptionbudgets.policy')],
      ['ready', 'fits', 'brief', expect.stringContaining('without permission to create pods')],
    ]);
  });

  it('lists each kind once, however many nodes it plans', async (context) => {
    const stage = await createStage();
    const names = [stage.node, await addNode(stage, 'b'), await addNode(stage, 'c')];
    await stage.addWorkload('web', 3);
    await stage.addBudget('web', { maxUnavailable: 1 }, 3);
    const proxy = await proxyFor(env, context);
    await planDrains(proxy.client, names, { surge: true });
    const paths = proxy.requests
      .filter(({ query }) => !JSON.stringify(query).includes('continue'))
      .map(({ path }) => path);
    context.expect(paths).toEqual([...new Set(paths)]);
    await context.expect(planDrains(env.client, [...names, 'no-such-node'])).rejects.toThrow('no-such-node');
    await context
      .expect(planDrains(env.client, names, { maxUnavailable: 0 }))
      .rejects.toThrow('maxUnavailable must be');
  });

  it.for(['hook', 'reboot'])(
    'counts on the node that a resumed run brings back from its %s',
    async (phase, { expect }) => {
      const stage = await createStage();
      await stage.addWorkload('web', 1);
      const second = await addNode(stage, 'b');
      const names = [second, stage.node];
      const options = {
        maxUnavailable: 1,
        runId: 'kernel',
        surge: { otherwise: 'evict' },
        awaitReboot: true,
      };
      const onDrained = () => (phase === 'hook' ? Promise.reject(new Error('The hook failed.')) : undefined);
      const stop = new AbortController();
      const onFleetProgress = (event) => event.phase === 'recovering' && stop.abort(new Error('Stopped.'));
      await expect(
        drainNodes(env.client, names.toReversed(), {
          ...options,
          awaitReboot: false,
          onDrained,
          onFleetProgress,
          signal: stop.signal,
        }),
      ).rejects.toThrow(phase === 'hook' ? `Failed: ${stage.node}` : 'Stopped.');
      expect((await stage.getNode()).spec.unschedulable).toBe(true);

      const plan = await planDrains(env.client, names, { ...options, onDrained });
      expect(resultsOf(plan)).toEqual(['fits']);
      expect(plan.workloads).toMatchObject([{ name: 'web', outage: false, stranded: 0 }]);
    },
  );

  it('calls a pod blocked whose template names the node', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('bound', 1, { podSpec: { nodeName: stage.node } });
    expect((await planDrains(env.client, [stage.node])).nodes[0].blockers).toMatchObject([
      { kind: 'pod-returns' },
    ]);
  });
});
