import { defineResource, Jobs, PodDisruptionBudgets, Pods, ReplicaSets, StatefulSets } from '@keelson/core';
import { DrainError, planDrain, planDrains, safeToEvictFilter } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { buildPodSpec } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { AS_KUBECTL, isReady, useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages();

describe.concurrent('planDrain', () => {
  it('counts a budget cumulatively, lists pods in order, and writes nothing', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 3);
    await stage.addBudget('web', { maxUnavailable: 1 }, 3);
    await stage.addNode('b');
    await stage.addPod('a-last', {
      labels: { last: 'true' },
      spec: { volumes: [{ name: 'cache', emptyDir: {} }] },
    });
    const rules = [
      {
        spec: {
          drain: { behavior: 'Drain', order: 1 },
          pods: [{ selector: { matchLabels: { last: 'true' } } }],
        },
      },
    ];
    const proxy = await proxyFor(env, context);
    const plan = await planDrain(proxy.client, stage.node, { rules, force: true, deleteEmptyDirData: true });
    context.expect(plan).toMatchObject({ verdict: 'slow', placementChecked: true, blockers: [] });
    context.expect(plan.pods).toMatchObject([
      ...['ready', 'slow', 'slow'].map((verdict) => ({
        action: 'evict',
        verdict,
        budgets: [`${stage.namespace}/web`],
      })),
      { name: 'a-last', order: 1, warnings: ['its emptyDir data will be lost, nothing will recreate it'] },
    ]);
    context.expect(JSON.parse(JSON.stringify(plan))).toEqual(plan);
    context.expect(writesThrough(proxy)).toEqual([]);
  });

  it('names the pods, the budgets and a remedy for each kind of blocker', async ({ expect }) => {
    const stage = await createStage();
    const ownerReferences = [
      { apiVersion: 'example.com/v1', kind: 'Unknown', name: 'x', uid: 'x', controller: true },
    ];
    await stage.addBlockedPod('a-never');
    await stage.addBlockedPod('b-twice');
    await stage.addBudget('second', { minAvailable: 0, selector: { matchLabels: { app: 'b-twice' } } });
    await stage.addPod('c-unsynced', { labels: { app: 'c-unsynced' }, ownerReferences });
    await stage.addBudget('c-unsynced', { maxUnavailable: 1 });
    await stage.addPod('d-shy', {
      annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' },
    });
    const named = (...names) => names.map((name) => `${stage.namespace}/${name}`);
    const remedy = expect.stringMatching(/\w.*\.$/);

    const plan = await planDrain(env.client, stage.node, { force: true, filters: [safeToEvictFilter()] });
    expect(plan.verdict).toBe('blocked');
    expect(plan.blockers).toMatchObject([
      { kind: 'budget-never-opens', pods: named('a-never'), budgets: named('a-never'), remedy },
      { kind: 'several-budgets', pods: named('b-twice'), budgets: named('b-twice', 'second'), remedy },
      { kind: 'budget-cannot-sync', pods: named('c-unsynced'), budgets: named('c-unsynced'), remedy },
      { kind: 'refused', pods: named('d-shy'), budgets: [], remedy },
    ]);
    const escalating = await planDrain(env.client, stage.node, { force: true, deleteAfterMs: 1000 });
    expect([escalating.verdict, ...escalating.pods.map(({ action }) => action)]).toEqual([
      'slow',
      'delete',
      'delete',
      'delete',
      'evict',
    ]);
  });

  it('calls an unreachable node blocked, unless it is to be abandoned', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.addNode('b');
    await stage.sim.setReady(stage.node, 'unknown');
    expect((await planDrain(env.client, stage.node)).blockers).toMatchObject([{ kind: 'node-unreachable' }]);
    expect((await planDrain(env.client, stage.node, { ...AS_KUBECTL, unreachable: 'abandon' })).verdict).toBe(
      'ready',
    );
  });
});

describe.concurrent('a plan is no surer than its evidence', () => {
  const ownedBy = (kind, name) => [{ apiVersion: 'example.com/v1', kind, name, uid: name, controller: true }];
  const crash = (stage, { metadata }) =>
    stage.setPodStatus(metadata.name, {
      conditions: [{ type: 'Ready', status: 'False' }],
      containerStatuses: [{ name: 'app', image: 'app', imageID: '', ready: false, restartCount: 400 }],
    });
  const readOnly = [
    { apiGroups: [''], resources: ['nodes'], verbs: ['get'] },
    { apiGroups: ['', 'policy'], resources: ['pods', 'poddisruptionbudgets'], verbs: ['list'] },
  ];

  it('names the operator that may open a closed budget', async ({ expect }) => {
    const stage = await createStage();
    const ownerReferences = ownedBy('Database', 'orders');
    await stage.addBlockedPod('primary', { ownerReferences });
    const mayOpen = expect.stringMatching(/Database orders owns .* may open the budget/);
    expect((await planDrain(env.client, stage.node)).blockers).toMatchObject([{ message: mayOpen }]);

    const body = { metadata: { ownerReferences } };
    await env.client.patch(PodDisruptionBudgets, stage.key('primary'), { type: 'merge', body });
    expect(await planDrain(env.client, stage.node)).toMatchObject({
      verdict: 'slow',
      pods: [{ message: mayOpen }],
    });
  });

  it('does not wait for pods that keep crashing, and its cure works', async ({ expect }) => {
    const stage = await createStage();
    const pods = await stage.addWorkload('web', 2);
    await stage.addNode('b');
    await env.client.create(Pods, {
      metadata: { ...stage.key('other'), labels: { app: 'web' } },
      spec: buildPodSpec({ nodeName: `${stage.namespace}-b` }),
    });
    const other = await until(async () => [await stage.getPod('other')].find(isReady));
    for (const pod of [...pods, other]) await crash(stage, pod);
    await stage.addBudget('web', { minAvailable: 1 }, 0);
    expect((await planDrain(env.client, stage.node)).blockers).toMatchObject([
      {
        message: expect.stringContaining(`${stage.namespace}/other has restarted 400 times`),
        remedy: expect.stringContaining('unhealthyPodEvictionPolicy: AlwaysAllow'),
      },
    ]);
    await stage.patchBudget('web', { unhealthyPodEvictionPolicy: 'AlwaysAllow' });
    expect((await planDrain(env.client, stage.node)).verdict).toBe('ready');
    expect((await stage.drain().done).drained).toBe(true);
  });

  it('does not wait for a pod on a dead node', async ({ expect }) => {
    const stage = await createStage();
    const dead = await stage.addNode('b');
    await stage.addPod('here', { labels: { app: 'db' } });
    await stage.addPod('there', { labels: { app: 'db' }, nodeName: dead });
    await stage.markReady('there', false);
    await stage.addBudget('db', { minAvailable: 1 }, 1);
    expect((await planDrain(env.client, stage.node, { force: true })).verdict).toBe('slow');
    await stage.sim.setReady(dead, 'unknown');
    expect((await planDrain(env.client, stage.node, { force: true })).blockers).toMatchObject([
      {
        message: expect.stringContaining(`there is on ${dead}, which is not Ready`),
        remedies: ['repair-pods', 'relax-budget'],
      },
    ]);
  });

  it('names finalizers, a long grace period, and a pod that should long have gone', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('held', { finalizers: ['example.com/backup'] });
    await stage.addPod('patient', { spec: { terminationGracePeriodSeconds: 3600 } });
    expect((await planDrain(env.client, stage.node, { force: true })).pods).toMatchObject([
      { verdict: 'slow', message: expect.stringContaining('example.com/backup') },
      { verdict: 'ready', warnings: expect.arrayContaining([expect.stringContaining('3600 s')]) },
    ]);

    await stage.removePod('held');
    const anHourLater = {
      ...env.client,
      async list(resource, options) {
        const list = await env.client.list(resource, options);
        for (const { metadata } of list.items)
          metadata.deletionTimestamp &&= new Date(Date.now() - 3_600_000);
        return list;
      },
    };
    expect((await planDrain(anHourLater, stage.node, { force: true })).blockers).toMatchObject([
      { kind: 'stuck-terminating', message: expect.stringContaining('example.com/backup') },
    ]);
    const impatient = { force: true, skipWaitForDeleteTimeoutSeconds: 60 };
    expect((await planDrain(anHourLater, stage.node, impatient)).blockers).toEqual([]);
  });

  it('proposes only remedies that can work', async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([
      stage.addWorkload('a-web', 1),
      stage.addWorkload('b-recreated', 1, { spec: { strategy: { type: 'Recreate' } } }),
      stage.addWorkload('c-stateful', 1, { resource: StatefulSets }),
      stage.addWorkload('d-rollout', 1, { resource: ReplicaSets }),
    ]);
    const rollout = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'd', uid: 'd' };
    await env.client.patch(ReplicaSets, stage.key('d-rollout'), {
      type: 'merge',
      body: { metadata: { ownerReferences: [{ ...rollout, controller: true }] } },
    });
    await stage.addBudget('a-web', { minAvailable: 1 }, 1);
    await stage.addBudget('b-recreated', { minAvailable: 1 }, 1);
    await stage.addBudget('c-stateful', { maxUnavailable: 0 }, 1);
    await stage.addBudget('d-rollout', { minAvailable: 1 }, 1);
    await stage.addNode('b');
    expect(
      (await planDrain(env.client, stage.node, { surge: false })).blockers.map(({ remedy }) => remedy),
    ).toEqual([
      'Add a replica, relax the budget, or use surge.',
      'Add a replica, or relax the budget.',
      'Relax the budget.',
      'Add a replica, or relax the budget.',
    ]);
    const { blockers } = await planDrain(env.client, stage.node);
    expect(blockers.map(({ remedies }) => remedies)).toEqual([
      ['add-replica', 'relax-budget'],
      ['relax-budget'],
      ['add-replica', 'relax-budget'],
    ]);
  });

  it('shows on request what admission and RBAC say to each eviction, and evicts nothing', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    for (const name of ['free', 'guarded', 'migrating']) await stage.addPod(name);
    const create = (kind, plural, spec) =>
      env.client.create(
        defineResource({ apiVersion: 'admissionregistration.k8s.io/v1', kind, plural, namespaced: false }),
        { metadata: { name: stage.namespace }, spec },
      );
    const rule = {
      apiGroups: [''],
      apiVersions: ['v1'],
      operations: ['CREATE'],
      resources: ['pods/eviction'],
    };
    await create('ValidatingAdmissionPolicy', 'validatingadmissionpolicies', {
      matchConstraints: { resourceRules: [{ ...rule, resourceNames: ['guarded'] }] },
      validations: [{ expression: 'false', message: 'ask the database team' }],
    });
    await create('ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings', {
      policyName: stage.namespace,
      validationActions: ['Deny'],
    });
    await until(() =>
      env.client.evict(stage.key('guarded'), { dryRun: true }).then(
        () => false,
        () => true,
      ),
    );
    const proxy = await proxyFor(env, context);
    proxy.fail({ method: 'POST', path: /migrating/ }, { status: 429, message: 'the VM is being migrated' });

    expect((await planDrain(proxy.client, stage.node, { force: true })).verdict).toBe('ready');
    const options = { force: true, serverDryRun: true };
    const plan = await planDrain(proxy.client, stage.node, options);
    expect(plan.pods).toMatchObject([
      { verdict: 'ready' },
      { verdict: 'blocked', message: expect.stringContaining('ask the database team') },
      { verdict: 'slow', message: expect.stringContaining('the VM is being migrated') },
    ]);
    expect(plan.blockers).toMatchObject([{ kind: 'eviction-refused' }]);
    expect((await planDrains(proxy.client, [stage.node], options)).nodes[0].pods).toEqual(plan.pods);
    expect((await stage.listPods()).filter(isReady)).toHaveLength(3);

    const reader = await env.createUser({ name: stage.namespace, rules: readOnly });
    expect((await planDrain(reader.client, stage.node, options)).pods[0].message).toContain('pods/eviction');
    await expect(planDrain({ ...env.client, evict: undefined }, stage.node, options)).rejects.toThrow(
      'needs a client with an evict method',
    );
  });

  it('waits for a Job that an eviction fails permanently', async ({ expect }) => {
    const stage = await createStage();
    const template = {
      spec: buildPodSpec({ restartPolicy: 'Never', nodeSelector: { stage: stage.namespace } }),
    };
    const podFailurePolicy = {
      rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }],
    };
    const specs = {
      fragile: { backoffLimit: 0 },
      prepared: { backoffLimit: 0, podFailurePolicy },
      retried: {},
    };
    for (const [name, spec] of Object.entries(specs))
      await env.client.create(Jobs, { metadata: stage.key(name), spec: { ...spec, template } });
    await until(async () => (await stage.listPods()).filter(isReady).length === 3);
    await stage.addNode('b');
    const overlaps = [expect.stringContaining('two copies may run')];
    expect((await planDrain(env.client, stage.node)).pods).toMatchObject([
      { action: 'wait', verdict: 'slow', message: expect.stringContaining('Job fragile') },
      { action: 'evict', warnings: [] },
      { action: 'evict', warnings: overlaps },
    ]);
    const reader = await env.createUser({ name: stage.namespace, rules: readOnly });
    expect((await planDrain(reader.client, stage.node)).blockers[0]).toMatchObject({
      refusals: ['job-unchecked'],
      remedy: expect.stringContaining('Pass force,'),
    });

    await stage.drain().done;
    const failed = await until(async () => {
      const { items } = await env.client.list(Jobs, { namespace: stage.namespace });
      const names = items.filter(({ status }) => status.conditions?.some(({ type }) => type === 'Failed'));
      return names.length > 0 && (await stage.listPods()).filter(isReady).length === 2 && names;
    });
    expect(failed.map(({ metadata }) => metadata.name)).toEqual(['fragile']);
  });

  it('warns, as the drain does, that abandoned StatefulSet pods are not replaced', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, { resource: StatefulSets });
    await stage.addNode('b');
    await stage.sim.setReady(stage.node, 'unknown');
    const options = { unreachable: 'abandon' };
    const warnings = [expect.stringContaining('until the node or the pod object is deleted')];
    expect((await planDrain(env.client, stage.node, options)).pods).toMatchObject([{ warnings }]);
    expect((await planDrains(env.client, [stage.node], options)).workloads).toMatchObject([
      { name: 'db', stranded: 1 },
    ]);
    expect(await stage.drain(options).done).toMatchObject({ drained: true, warnings });
  });

  it('rejects with a DrainError past its timeout, and with the reason on abort', async (context) => {
    const proxy = await proxyFor(env, context);
    proxy.hold({ method: 'GET' });
    const reason = new Error('stop');
    for (const plan of [
      (options) => planDrain(proxy.client, 'a', options),
      (options) => planDrains(proxy.client, ['a'], options),
    ]) {
      const error = await plan({ timeoutMs: 50 }).catch((thrown) => thrown);
      context.expect(error).toBeInstanceOf(DrainError);
      context.expect(error).toMatchObject({ reason: 'timeout', report: { node: 'a', drained: false } });
      await context.expect(plan({ signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    }
  });
});
