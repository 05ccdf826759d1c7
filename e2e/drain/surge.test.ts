import {
  Deployments,
  EndpointSlices,
  findCondition,
  getControllerOf,
  listWatch,
  PersistentVolumeClaims,
  ResourceQuotas,
  Services,
  StatefulSets,
} from '@keelson/core';
import {
  drainNodes,
  drainStep,
  makePodDeleteStatusOkay,
  makePodDeleteStatusSkip,
  planDrain,
  podSelectorFilter,
  uncordonNode,
} from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { failureOf, isReady, statesOf, useStages } from './stage.ts';

const { env, createStage } = useStages();
const SURGE = 'drain.keelson.dev/surge';
const uids = (pods) => pods.map((pod) => pod.metadata.uid).toSorted();

/** Adds a Service for the app, and records the fewest ready endpoints that it has from then on. */
async function watchService(stage, name, replicas, { onTestFinished }) {
  await env.client.create(Services, {
    metadata: stage.key(name),
    spec: { selector: { app: name }, ports: [{ port: 80 }] },
  });
  const stop = new AbortController();
  const seen = { fewest: undefined };
  const watching = (async () => {
    for await (const { object } of listWatch(env.client, EndpointSlices, {
      namespace: stage.namespace,
      signal: stop.signal,
    })) {
      const ready = object && (object.endpoints ?? []).filter(({ conditions }) => conditions.ready).length;
      if (ready === replicas || (object && seen.fewest !== undefined))
        seen.fewest = Math.min(ready, seen.fewest ?? ready);
    }
  })().catch(() => {});
  onTestFinished(() => (stop.abort(), watching));
  await until(() => seen.fewest === replicas);
  return seen;
}

const replacementOn = (stage, node) =>
  until(async () => (await stage.listPods()).find((pod) => pod.spec.nodeName === node));

const untilReadyPods = (stage, count) =>
  until(async () => {
    const ready = (await stage.listPods()).filter(isReady);
    return ready.length === count && ready;
  });

/** Leaves a surge as a killed drainer would: nothing that it sends arrives any more. */
async function killMidSurge(stage, name, context) {
  const proxy = await proxyFor(env, context);
  const drain = stage.drain({ via: proxy.client, force: false, surge: true, rollbackTimeoutMs: 100 });
  await drain.reaches(name, 'replacing');
  proxy.startOutage();
  return drain.cancel();
}

async function expectRestored(expect, stage, originals) {
  await expect.poll(async () => uids(await stage.listPods())).toEqual(uids(originals));
  for (const original of originals) {
    const { metadata } = await stage.getPod(original.metadata.name);
    expect([metadata.labels, metadata.annotations, metadata.ownerReferences]).toEqual([
      original.metadata.labels,
      undefined,
      original.metadata.ownerReferences,
    ]);
  }
}

describe.concurrent('surge', () => {
  it.for([{ minAvailable: 1 }, { minAvailable: '100%' }, { maxUnavailable: 0 }])(
    'moves a single replica under %j with no gap',
    async (budget, context) => {
      const { expect } = context;
      const stage = await createStage();
      const [pod] = await stage.addWorkload('web', 1);
      await stage.addBudget('web', budget, 1);
      const service = await watchService(stage, 'web', 1, context);
      const elsewhere = await stage.addNode('b');
      expect((await planDrain(env.client, stage.node, { surge: false })).verdict).toBe('blocked');
      expect(await planDrain(env.client, stage.node, { surge: true })).toMatchObject({
        verdict: 'slow',
        pods: [{ action: 'surge' }],
      });

      const report = await stage.drain({ force: false, surge: true }).done;

      expect(report.pods).toMatchObject([{ name: pod.metadata.name, state: 'evicted', surged: true }]);
      expect((await stage.listPods()).map((moved) => [moved.spec.nodeName, isReady(moved)])).toEqual([
        [elsewhere, true],
      ]);
      expect(service.fewest).toBe(1);
      expect((await env.client.get(Deployments, stage.key('web'))).metadata.generation).toBe(1);
    },
  );

  it.for([1, 2])(
    'replaces %i of a workload at a time, also without a budget',
    async (maxPerWorkload, context) => {
      const stage = await createStage();
      await stage.addWorkload('web', 5);
      const service = await watchService(stage, 'web', 5, context);
      await stage.addNode('b');
      const drain = stage.drain({ force: false, surge: { when: 'always', maxPerWorkload } });
      context.expect((await drain.done).pods.map(({ surged }) => surged)).toEqual(Array(5).fill(true));
      const replacing = new Set();
      const sizes = drain.events.map(({ pod }) => {
        if (pod) replacing[pod.state === 'replacing' ? 'add' : 'delete'](pod.name);
        return replacing.size;
      });
      context.expect(Math.max(...sizes)).toBe(maxPerWorkload);
      context.expect(service.fewest).toBe(5);
    },
  );

  it('rolls back when the replacement never gets Ready', async (context) => {
    const stage = await createStage();
    const originals = await stage.addWorkload('web', 3);
    const service = await watchService(stage, 'web', 3, context);
    await stage.addNode('b', { sluggish: true });
    const error = await failureOf(
      stage.drain({ force: false, surge: { when: 'always', readyTimeoutMs: 2000 } }).done,
    );
    context.expect(error.reason).toBe('replacement-not-ready');
    context.expect(Object.values(statesOf(error.report))).toEqual(['pending', 'pending', 'pending']);
    await expectRestored(context.expect, stage, originals);
    context.expect(service.fewest).toBe(3);
  });

  it('rolls back on cancel by removing the Ready replacement, not the original or a sibling', async (context) => {
    const stage = await createStage();
    const originals = await stage.addWorkload('web', 3);
    await stage.addNode('b');
    const proxy = await proxyFor(env, context);
    const eviction = proxy.hold({ path: '/eviction' });
    const drain = stage.drain({ via: proxy.client, force: false, surge: true });
    await eviction.arrived;
    await drain.cancel();
    await expectRestored(context.expect, stage, originals);
  });

  it('rolls back several pods that went out one after another, and keeps each original', async (context) => {
    const stage = await createStage();
    const originals = await stage.addWorkload('web', 4);
    await Promise.all(['b', 'c', 'd'].map((suffix) => stage.addNode(suffix)));
    const proxy = await proxyFor(env, context);
    proxy.hold({ path: '/eviction' });
    // Creation times are whole seconds, so this gives each replacement a time of its own.
    // The first is the dry run that checks the right.
    for (const delayMs of [0, 1100, 2200])
      proxy.delay({ method: 'PATCH', path: '/pods/', times: 1 }, delayMs);
    const drain = stage.drain({
      via: proxy.client,
      force: false,
      surge: { when: 'always', maxPerWorkload: 3 },
    });
    await untilReadyPods(stage, 7);
    await drain.cancel();
    await expectRestored(context.expect, stage, originals);
  });

  it('does not take a pod that another drain puts back for a replacement', async (context) => {
    const stage = await createStage();
    const [first] = await stage.addWorkload('web', 1);
    await stage.cordonByHand();
    const node = await stage.addNode('b');
    const originals = await stage.scale('web', 2);
    await stage.cordonByHand(node);
    const service = await watchService(stage, 'web', 2, context);

    const one = stage.drain({ force: false, surge: true });
    await one.reaches(first.metadata.name, 'replacing');
    const other = stage.drain({ node, force: false, surge: { when: 'always', readyTimeoutMs: 4000 } });
    await until(() => other.events.some(({ pod }) => pod?.state === 'replacing'));
    await one.cancel();

    context.expect((await failureOf(other.done)).reason).toBe('replacement-not-ready');
    await expectRestored(context.expect, stage, originals);
    context.expect(service.fewest).toBe(2);
  });

  it('keeps every replica serving while two nodes of one workload drain at once', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 2);
    await stage.cordonByHand();
    const names = [stage.node, await stage.addNode('b')];
    await stage.scale('web', 4);
    const service = await watchService(stage, 'web', 4, context);
    const elsewhere = await stage.addNode('c');
    await drainNodes(env.client, names, { maxUnavailable: 2, keepCordoned: true, surge: true });
    const pods = await untilReadyPods(stage, 4);
    context.expect(pods.map((pod) => pod.spec.nodeName)).toEqual(Array(4).fill(elsewhere));
    context.expect(service.fewest).toBe(4);
  });

  it('does not report a rollback that left a pod out', async (context) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    const proxy = await proxyFor(env, context);
    const drain = stage.drain({ via: proxy.client, force: false, surge: true, rollback: true });
    await drain.reaches(pod.metadata.name, 'replacing');
    proxy.fail({ method: 'PATCH', path: '/pods/' }, { status: 400 });
    context.expect(await drain.cancel()).toMatchObject({
      rolledBack: false,
      warnings: [context.expect.stringContaining('could not roll back the surges')],
    });
    context.expect((await stage.getNode()).spec.unschedulable).toBeUndefined();
  });

  it('counts a sibling that landed just before the cordon', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    const proxy = await proxyFor(env, context);
    const cordon = proxy.hold({ method: 'PATCH', path: '/nodes/' });
    const drain = stage.drain({
      via: proxy.client,
      force: false,
      surge: { when: 'always', readyTimeoutMs: 30_000 },
    });
    await cordon.arrived;
    await stage.scale('web', 2);
    await stage.addNode('b');
    cordon.release();
    context.expect((await drain.done).pods.filter(({ surged }) => surged)).toHaveLength(2);
  });

  it('replaces a pod that gets Ready while its budget holds it', async ({ expect }) => {
    const stage = await createStage();
    const [{ metadata }] = await stage.addWorkload('web', 1);
    await stage.markReady(metadata.name, false);
    await stage.addBudget('web', { minAvailable: 1 }, 0);
    await stage.addNode('b');
    const drain = stage.drain({ force: false, surge: true, timeoutMs: 40_000 });
    await drain.reaches(metadata.name, 'blocked');
    await stage.markReady(metadata.name);
    expect((await drain.done).pods).toMatchObject([{ state: 'evicted', surged: true }]);
  });

  it('is finished by a later drain, which waits for the replacement though it was not told to surge', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    const [{ metadata }] = await stage.addWorkload('web', 1);
    const elsewhere = await stage.addNode('b', { sluggish: true });
    const killed = await killMidSurge(stage, metadata.name, context);
    expect(killed.warnings).toEqual([expect.stringContaining('could not roll back the surges')]);

    const released = await until(async () =>
      [await stage.getPod(metadata.name)].find((pod) => !getControllerOf(pod)),
    );
    expect(released.metadata.ownerReferences).toEqual([
      { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: expect.any(String) },
    ]);
    expect(JSON.parse(released.metadata.annotations[SURGE])).toEqual({
      podTemplateHash: metadata.labels['pod-template-hash'],
      replicaSet: metadata.ownerReferences[0].name,
      replicaSetUid: metadata.ownerReferences[0].uid,
      startedAt: expect.any(String),
      readyPods: 1,
      newest: { createdAt: metadata.creationTimestamp.toISOString(), names: [metadata.name] },
    });
    expect(await planDrain(env.client, stage.node)).toMatchObject({
      verdict: 'slow',
      pods: [{ action: 'surge', warnings: [] }],
    });

    const drain = stage.drain({ force: false, surge: false });
    await drain.reaches(metadata.name, 'replacing');
    await stage.markReady((await replacementOn(stage, elsewhere)).metadata.name);
    expect((await drain.done).pods).toMatchObject([{ state: 'evicted', surged: true }]);
  });

  it('is undone by uncordonNode', async (context) => {
    const stage = await createStage();
    const originals = await stage.addWorkload('web', 1);
    const elsewhere = await stage.addNode('b', { sluggish: true });
    await killMidSurge(stage, originals[0].metadata.name, context);
    await stage.markReady((await replacementOn(stage, elsewhere)).metadata.name);
    context.expect((await uncordonNode(env.client, stage.node)).changed).toBe(true);
    await expectRestored(context.expect, stage, originals);
  });

  it('leaves no pod behind when the Deployment is deleted', async (context) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    await killMidSurge(stage, pod.metadata.name, context);
    await env.client.delete(Deployments, stage.key('web'));
    await context.expect.poll(() => stage.listPods(), { timeout: 90_000 }).toEqual([]);
  });

  it('ties the pod to its Deployment for as long as its ReplicaSet does not own it', async ({ expect }) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    const owners = [];
    const patch = async (...call) => {
      const stored = await env.client.patch(...call);
      if (stored.metadata.uid === pod.metadata.uid && !call[3].dryRun)
        owners.push(stored.metadata.ownerReferences?.map(({ kind }) => kind));
      return stored;
    };
    const drain = stage.drain({ via: { ...env.client, patch }, force: false, surge: true });
    await drain.reaches(pod.metadata.name, 'replacing');
    await drain.cancel();
    // With both owners, or none, a Deployment that is deleted just then would leave the pod behind.
    expect(owners).toEqual([['Deployment'], ['Deployment'], ['ReplicaSet']]);
  });

  it('evicts the pod when its Deployment is scaled to zero meanwhile', async ({ expect }) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    const drain = stage.drain({ force: false, surge: true });
    await drain.reaches(pod.metadata.name, 'replacing');
    await env.client.patch(Deployments, stage.key('web'), { type: 'merge', body: { spec: { replicas: 0 } } });
    expect((await drain.done).pods).toMatchObject([{ state: 'evicted', surged: false }]);
  });

  it('is left out where two copies are unsafe or it cannot work, and the plan says so', async (context) => {
    const stage = await createStage();
    const hashOf = async (name) => (await stage.addWorkload(name, 1))[0].metadata.labels;
    const podAffinity = {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'c-with-itself' } } },
      ],
    };
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await env.apply([
      {
        apiVersion: 'v1',
        kind: 'PersistentVolume',
        metadata: { name: stage.namespace },
        spec: { ...claim, resources: undefined, capacity: { storage: '1Gi' }, hostPath: { path: '/data' } },
      },
    ]);
    await env.client.create(PersistentVolumeClaims, { metadata: stage.key('data'), spec: claim });
    await Promise.all([
      stage.addWorkload('a-stateful', 1, { resource: StatefulSets }),
      stage.addWorkload('b-recreate', 1, { spec: { strategy: { type: 'Recreate' } } }),
      stage.addWorkload('b-strict', 1, {
        spec: { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } },
      }),
      stage.addWorkload('c-volume', 1, {
        podSpec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
      }),
      stage.addWorkload('c-with-itself', 1, { podSpec: { affinity: { podAffinity } } }),
      hashOf('d-service').then((selector) =>
        env.client.create(Services, {
          metadata: stage.key('canary'),
          spec: { selector, ports: [{ port: 80 }] },
        }),
      ),
      hashOf('e-budget').then((matchLabels) =>
        stage.addBudget('canary', { maxUnavailable: 1, selector: { matchLabels } }, 1),
      ),
    ]);
    const options = { surge: true, allowDowntime: 'lasting' };
    context
      .expect(
        (await planDrain(env.client, stage.node, options)).pods.map(({ action, warnings }) => [
          action,
          ...warnings,
        ]),
      )
      .toEqual([
        ['evict', 'no surge: a StatefulSet never runs two copies of a pod'],
        [
          'evict',
          'no surge: its Deployment uses the Recreate strategy',
          context.expect.stringContaining('two copies'),
        ],
        ['evict', 'no surge: its Deployment has maxSurge 0'],
        ['evict', 'no surge: its volume data is ReadWriteOnce'],
        ['evict', 'no surge: its pod affinity allows a second copy only on this node'],
        ['evict', 'no surge: Service canary selects on pod-template-hash'],
        ['evict', `no surge: budget ${stage.namespace}/canary selects on pod-template-hash`],
      ]);
    const proxy = await proxyFor(env, context);
    const report = await stage.drain({ via: proxy.client, force: false, ...options }).done;
    context.expect(report.pods.map(({ state }) => state)).toEqual(Array(7).fill('evicted'));
    context
      .expect(proxy.requests.filter(({ method, path }) => method === 'PATCH' && path.includes('/pods/')))
      .toEqual([]);
  });
});

describe.concurrent('surge and what surrounds it', () => {
  const skipBare = (pod) => (getControllerOf(pod) ? makePodDeleteStatusOkay() : makePodDeleteStatusSkip());
  const surgesIn = ({ pods }) =>
    pods.map((pod) => (pod.surged || pod.action === 'surge' ? 'surge' : pod.noSurge.code));

  it('shows filters the pod as it was, in this step and the next', async ({ expect }) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    await stage.addBudget('web', { minAvailable: 1 }, 1);
    const elsewhere = await stage.addNode('b', { sluggish: true });
    const options = {
      forMs: 700,
      surge: true,
      conditions: true,
      filters: [skipBare, podSelectorFilter('pod-template-hash')],
    };
    const step = () => drainStep(env.client, stage.node, options);
    const untilReplacing = () =>
      until(async () => statesOf((await step()).report)[pod.metadata.name] === 'replacing');
    await untilReplacing();
    const replacement = await replacementOn(stage, elsewhere);
    await untilReplacing();
    expect(findCondition(await stage.getNode(), 'DrainInProgress').status).toBe('True');
    await stage.markReady(replacement.metadata.name);
    await until(async () => (await step()).done);
    expect(uids(await stage.listPods())).toEqual(uids([replacement]));
  });

  it('waits for minReadySeconds', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1, { spec: { minReadySeconds: 3 } });
    await stage.addNode('b');
    await stage.drain({ surge: true }).done;
    const [replacement] = await stage.listPods();
    expect(Date.now() - findCondition(replacement, 'Ready').lastTransitionTime).toBeGreaterThanOrEqual(3000);
  });

  it.for([
    [{}, 'topology-spread'],
    [{ matchLabelKeys: ['pod-template-hash'] }, 'surge'],
  ])('keeps a hard zone spread with %j', async ([extra, outcome], { expect }) => {
    const stage = await createStage();
    const addToZone = (name, zone) =>
      stage.sim.addNode({ name: `${stage.namespace}-${name}`, labels: { stage: stage.namespace, zone } });
    await stage.patchNode({ metadata: { labels: { zone: 'one' } } });
    await addToZone('b', 'two');
    const spread = {
      maxSkew: 1,
      topologyKey: 'zone',
      whenUnsatisfiable: 'DoNotSchedule',
      labelSelector: { matchLabels: { app: 'web' } },
    };
    await stage.addWorkload('web', 2, { podSpec: { topologySpreadConstraints: [{ ...spread, ...extra }] } });
    await addToZone('c', 'one');
    expect(surgesIn(await stage.drain({ surge: true }).done)).toEqual([outcome]);
    const pods = await untilReadyPods(stage, 2);
    expect(pods.map(({ spec }) => spec.nodeName.at(-1)).toSorted()).toEqual(['b', 'c']);
  });

  it('quotes the scheduler in events and in the error, when a replacement has no node', async ({
    expect,
  }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    const step = (readyTimeoutMs) =>
      drainStep(env.client, stage.node, { forMs: 700, surge: { when: 'always', readyTimeoutMs } });
    await until(async () => (await step(100_000)).report.pods[0]?.pendingPod);
    const error = await until(async () => (await step(1)).error);
    expect(error.reason).toBe('replacement-not-ready');
    expect(error.message).toMatch(/pod \S+ is Pending: 0\/\d+ nodes are available/);
  });

  it('quotes a full quota, and by default goes on without a surge', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await env.client.create(ResourceQuotas, { metadata: stage.key('pods'), spec: { hard: { pods: '1' } } });
    await until(
      async () => (await env.client.get(ResourceQuotas, stage.key('pods'))).status?.used?.pods === '1',
    );
    await stage.addNode('b');
    const report = await stage.drain().done;
    const noSurge = { code: 'no-room', message: expect.stringContaining('quota') };
    expect(report).toMatchObject({
      pods: [{ state: 'evicted', surged: false, noSurge }],
      warnings: [noSurge.message],
    });
  });

  it('by default surges what the plan says: one of siblings that are all here, and all under a shut budget', async (context) => {
    const stage = await createStage();
    await Promise.all([
      stage.addWorkload('a-here', 2),
      stage.addWorkload('b-spread', 1),
      stage.addWorkload('c-strict', 1),
    ]);
    await stage.cordonByHand();
    await stage.addNode('b');
    for (const name of ['b-spread', 'c-strict'])
      await env.client.patch(Deployments, stage.key(name), {
        type: 'merge',
        body: { spec: { replicas: 2 } },
      });
    await untilReadyPods(stage, 6);
    await stage.addBudget('b-spread', { maxUnavailable: 1 }, 2);
    await stage.addBudget('c-strict', { maxUnavailable: 0 }, 2);
    const service = await watchService(stage, 'a-here', 2, context);
    const options = {};
    const expected = ['surge', 'not-needed', 'not-needed', 'surge'];
    context.expect(surgesIn(await planDrain(env.client, stage.node, options))).toEqual(expected);
    const [first, second, ...others] = surgesIn(await stage.drain(options).done);
    context.expect([...(first === 'surge' ? [first, second] : [second, first]), ...others]).toEqual(expected);
    context.expect(service.fewest).toBeGreaterThan(0);
  });
});
