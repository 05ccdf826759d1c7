import { Jobs, listWatch, Namespaces, Pods, StatefulSets } from '@keelson/core';
import { checkMove, drainNode, drainNodes, drainRbacRules, moveStep, planDrain } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { buildPodSpec } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { AS_KUBECTL, failureOf, isReady, statesOf, useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages();
const STATEFUL = { resource: StatefulSets };
const asking = (cpu) => ({ containers: [{ name: 'app', image: 'app', resources: { requests: { cpu } } }] });

/** An observer of its own, which records the fewest Ready pods that an app has from now on. */
async function observe(stage, app, { onTestFinished }) {
  const stop = new AbortController();
  const [ready, seen] = [new Set(), { fewest: undefined }];
  const selection = { namespace: stage.namespace, labelSelector: `app=${app}`, signal: stop.signal };
  const watching = (async () => {
    for await (const { type, object } of listWatch(env.client, Pods, selection)) {
      if (object) ready[type !== 'deleted' && isReady(object) ? 'add' : 'delete'](object.metadata.uid);
      if (type === 'synced' || seen.fewest !== undefined)
        seen.fewest = Math.min(ready.size, seen.fewest ?? Infinity);
    }
  })().catch(() => {});
  onTestFinished(() => (stop.abort(), watching));
  await until(() => seen.fewest !== undefined);
  return seen;
}

const podOn = (stage, node) =>
  until(async () => (await stage.listPods()).find(({ spec }) => spec.nodeName === node));

describe.concurrent('with no options', () => {
  it('a single replica moves with no gap, on the rights that are exported', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    const seen = await observe(stage, 'web', context);
    await stage.addNode('b');
    const { client } = await env.createUser({ rules: drainRbacRules() });
    context.expect(await drainNode(client, stage.node)).toMatchObject({
      pods: [
        { state: 'evicted', surged: true, downtime: 'none', workload: { kind: 'Deployment', name: 'web' } },
      ],
      outages: [],
      warnings: [],
    });
    context.expect(seen.fewest).toBe(1);
  });

  it('a drain that takes no last Ready pod lists nothing for placement', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.cordonByHand();
    await stage.addNode('b');
    await stage.scale('web', 2);
    const proxy = await proxyFor(env, context);
    const report = await drainNode(proxy.client, stage.node);
    context.expect(report.pods).toMatchObject([{ surged: false, downtime: 'none' }]);
    const isWide = ({ path, query }) =>
      /^\/apis?\/(\S+\/)?v1\/[a-z]+$/.test(path) && !path.includes('/namespaces/') && !query.fieldSelector;
    context.expect(proxy.requests.filter(isWide)).toEqual([]);
  });

  it('the pods of a StatefulSet take turns, on one node or on two', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('db', 2, STATEFUL);
    await stage.addWorkload('queue', 1, STATEFUL);
    await stage.cordonByHand();
    const second = await stage.addNode('b');
    await stage.scale('queue', 2, StatefulSets);
    await stage.cordonByHand(second);
    const seen = [await observe(stage, 'db', context), await observe(stage, 'queue', context)];
    await stage.addNode('c');
    const { nodes } = await drainNodes(env.client, [stage.node, second], {
      maxUnavailable: 2,
      keepCordoned: true,
    });
    context.expect(nodes.flatMap(({ report }) => report.outages)).toEqual([]);
    context.expect(seen.map(({ fewest }) => fewest)).toEqual([1, 1]);
  });

  it('a sibling on a node that kubectl has cordoned does not count as one that stays', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.cordonByHand();
    const second = await stage.addNode('b');
    await stage.scale('web', 2);
    await stage.cordonByHand(second);
    await stage.addNode('c');
    const plan = await planDrain(env.client, stage.node);
    const { pods } = await drainNode(env.client, stage.node);
    context.expect([plan.pods, pods]).toMatchObject([[{ action: 'surge' }], [{ surged: true }]]);
  });

  it.for([
    ['drainNode', (client, { spec }) => drainNode(client, spec.nodeName)],
    ['moveStep', (client, pod) => until(async () => (await moveStep(client, pod)).done)],
  ])('two processes with %s do not take the last two pods together', async ([, move], context) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, STATEFUL);
    await stage.cordonByHand();
    const second = await stage.addNode('b');
    const pods = await stage.scale('db', 2, StatefulSets);
    await stage.cordonByHand(second);
    await stage.addNode('c');
    const seen = await observe(stage, 'db', context);
    const proxy = await proxyFor(env, context);
    const evictions = proxy.hold({ path: '/eviction', times: 2 });
    const moves = Promise.all(pods.map((pod) => move(proxy.client, pod)));
    await until(() => evictions.hits === 2);
    evictions.release();
    await moves;
    context.expect(seen.fewest).toBe(1);
  });

  it('a pod that cannot be surged is down briefly, and the report says for how long', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, STATEFUL);
    const elsewhere = await stage.addNode('b', { sluggish: true });
    const allowDowntime = async ({ name }) => (name === 'db' ? 'none' : 'brief');
    const error = await failureOf(drainNode(env.client, stage.node, { allowDowntime }));
    expect(error.message).toContain(
      `StatefulSet ${stage.namespace}/db would be down until its replacement is Ready: a StatefulSet never runs two copies of a pod (allow with allowDowntime: 'brief')`,
    );
    const drain = stage.drain({ waitForReplacements: true });
    const { metadata } = await podOn(stage, elsewhere);
    const downAt = Date.now();
    await until(() => Date.now() > downAt + 300);
    await stage.markReady(metadata.name);
    const { pods, outages } = await drain.done;
    expect(pods).toMatchObject([{ downtime: 'brief', downtimeCause: 'no-surge' }]);
    expect(outages).toMatchObject([{ kind: 'StatefulSet', name: 'db', isOver: true }]);
    expect(outages[0].durationMs).toBeGreaterThan(300);
  });

  it.for([
    ['own-node', STATEFUL, async () => {}, 'can run only on this node'],
    [
      'no-room',
      STATEFUL,
      async (stage) => stage.cordonByHand(await stage.addNode('b')),
      'fits no other node',
    ],
    [
      'not-created',
      {},
      async (stage) => {
        await stage.addNode('b');
        const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
        await env.client.patch(
          Namespaces,
          { name: stage.namespace },
          { type: 'merge', body: { metadata: { labels } } },
        );
        const probe = { metadata: stage.key('probe'), spec: buildPodSpec() };
        await until(() =>
          env.client.create(Pods, probe, { dryRun: true }).then(
            () => false,
            () => true,
          ),
        );
      },
      'violates PodSecurity',
    ],
  ])('lasting downtime (%s) is refused before any write', async ([cause, parts, prepare, quote], context) => {
    const stage = await createStage();
    await stage.addWorkload('shop', 1, parts);
    await prepare(stage);
    const proxy = await proxyFor(env, context);
    const error = await failureOf(drainNode(proxy.client, stage.node));
    context.expect(error).toMatchObject({
      reason: 'refused',
      report: {
        pods: [{ state: 'refused', refusals: ['downtime'], downtime: 'lasting', downtimeCause: cause }],
      },
    });
    context.expect(error.message).toMatch(/\/shop would be down.*allowDowntime: 'lasting'/);
    context.expect(error.message).toContain(quote);
    context.expect(writesThrough(proxy)).toEqual([]);
    const { outages } = await drainNode(env.client, stage.node, { allowDowntime: 'lasting' });
    context.expect(outages).toMatchObject([{ name: 'shop', isOver: false }]);
  });

  it('a surge that lacks only room is tried, and goes on when a node joins', async (context) => {
    const stage = await createStage();
    const [{ metadata }] = await stage.addWorkload('web', 1);
    const seen = await observe(stage, 'web', context);
    const error = await failureOf(stage.drain({ surge: { readyTimeoutMs: 500 } }).done);
    context.expect(error.report.pods).toMatchObject([{ state: 'refused', refusals: ['downtime'] }]);
    const drain = stage.drain();
    await until(() => drain.latest(metadata.name)?.pendingPod);
    await stage.addNode('b');
    context.expect((await drain.done).pods).toMatchObject([{ state: 'evicted', surged: true }]);
    context.expect(seen.fewest).toBe(1);
  });

  it('a last pod stays if its room is taken while an earlier order leaves', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, STATEFUL);
    await stage.addBlockedPod('first');
    const elsewhere = await stage.addNode('b');
    const rules = [
      {
        spec: {
          drain: { behavior: 'Drain', order: 1 },
          pods: [{ selector: { matchLabels: { app: 'db' } } }],
        },
      },
    ];
    const drain = stage.drain({ rules });
    await drain.reaches('first', 'blocked');
    await stage.cordonByHand(elsewhere);
    const takenAt = Date.now();
    // Evidence counts as live for a second.
    await until(() => Date.now() > takenAt + 1000);
    await stage.patchBudget('first', { minAvailable: 0 });
    expect(statesOf((await failureOf(drain.done)).report)).toEqual({ first: 'evicted', 'db-0': 'refused' });
  });

  it('the only room goes to a last pod, and not to one whose workload stays up', async ({ expect }) => {
    const stage = await createStage();
    const withCpu = (suffix, cpu) =>
      stage.sim.addNode({
        name: `${stage.namespace}-${suffix}`,
        labels: { stage: stage.namespace },
        allocatable: { cpu },
      });
    await stage.addWorkload('db', 1, { ...STATEFUL, podSpec: asking('1') });
    await stage.addWorkload('api', 1, { podSpec: asking('1') });
    await stage.cordonByHand();
    await withCpu('b', '2');
    await stage.scale('api', 2);
    const { outages } = await drainNode(env.client, stage.node);
    expect(outages).toMatchObject([{ name: 'db' }]);
    expect((await stage.getPod('db-0')).spec.nodeName).toBe(`${stage.namespace}-b`);
  });

  it('a missing right is named before any write, unless the caller asks for no checks', async (context) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    const { client } = await env.createUser({ rules: drainRbacRules(AS_KUBECTL) });
    const error = await failureOf(drainNode(client, stage.node));
    context.expect(error.message).toContain('cannot get resource "deployments"');
    context.expect((await stage.getNode()).spec.unschedulable).toBeUndefined();
    const report = await drainNode(client, stage.node, AS_KUBECTL);
    context.expect(report.pods).toMatchObject([{ state: 'evicted', downtime: 'unknown' }]);
  });

  it('a Job that cannot take another failure is left to finish', async ({ expect }) => {
    const stage = await createStage();
    const template = {
      spec: buildPodSpec({ nodeSelector: { stage: stage.namespace }, restartPolicy: 'Never' }),
    };
    const ignore = {
      rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }],
    };
    const specs = {
      last: { backoffLimit: 0 },
      retries: { backoffLimit: 1 },
      ignores: { backoffLimit: 0, podFailurePolicy: ignore },
    };
    for (const [name, spec] of Object.entries(specs))
      await env.client.create(Jobs, { metadata: stage.key(name), spec: { ...spec, template } });
    const podOf = async (name) =>
      (await until(async () => (await stage.listPods(`job-name=${name}`)).find(isReady))).metadata.name;
    const [last, retries, ignores] = await Promise.all(Object.keys(specs).map(podOf));
    await stage.addNode('b');
    const drain = stage.drain({ force: false });
    await Promise.all([drain.reaches(retries, 'evicted'), drain.reaches(ignores, 'evicted')]);
    expect(drain.latest(last)).toMatchObject({
      state: 'waiting',
      message: expect.stringContaining('backoffLimit is 0'),
    });
    // The controller agrees: it runs both again.
    for (const [name, old] of [
      ['retries', retries],
      ['ignores', ignores],
    ])
      await until(async () =>
        (await stage.listPods(`job-name=${name}`)).some(({ metadata }) => metadata.name !== old),
      );
    await stage.setPodStatus(last, { phase: 'Succeeded' });
    expect((await drain.done).drained).toBe(true);
    await expect
      .poll(async () => (await env.client.get(Jobs, stage.key('last'))).status)
      .toMatchObject({ succeeded: 1 });
  });
});

describe.concurrent('moveStep', () => {
  it('surges a pod under a shut budget in steps, and checkMove follows it', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    await stage.addBudget('web', { minAvailable: 1 }, 1);
    const seen = await observe(stage, 'web', context);
    await stage.cordonByHand();
    const elsewhere = await stage.addNode('b', { sluggish: true });
    const { client } = await env.createUser({ rules: drainRbacRules() });
    expect(await checkMove(client, stage.key(pod.metadata.name))).toEqual({ needsSurge: true });
    expect(await moveStep(client, pod)).toMatchObject({ done: false, requeueAfterMs: 1000 });
    const replacement = await podOn(stage, elsewhere);
    expect((await moveStep(client, pod)).message).toContain('waits for its replacement');
    expect(await checkMove(client, pod)).toEqual({ needsSurge: true, movedBy: 'move' });
    await stage.markReady(replacement.metadata.name);
    expect(await checkMove(client, pod)).toEqual({ needsSurge: false, movedBy: 'move' });
    await until(async () => (await moveStep(client, pod)).done);
    expect([await checkMove(client, pod), (await moveStep(client, pod)).done]).toEqual([
      { needsSurge: false },
      true,
    ]);
    expect(seen.fewest).toBe(1);
  });

  it('starts nothing after its deadline, and refuses one that is not a date', async ({ expect }) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    expect((await moveStep(env.client, pod, { deadline: new Date(0) })).error.reason).toBe('timeout');
    await expect(moveStep(env.client, pod, { deadline: 5000 })).rejects.toThrow(
      'deadline must be a valid Date',
    );
    expect(await stage.listPods()).toEqual([pod]);
  });

  it('puts the pod back if its replacement is late, and leaves a drain its own pods', async ({ expect }) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    await stage.cordonByHand();
    const error = await until(
      async () => (await moveStep(env.client, pod, { surge: { readyTimeoutMs: 300 } })).error,
    );
    expect(error).toMatchObject({
      reason: 'refused',
      message: expect.stringContaining('/web would be down'),
    });
    expect((await stage.getPod(pod.metadata.name)).metadata.labels).toEqual(pod.metadata.labels);
    await stage.drain().reaches(pod.metadata.name, 'replacing');
    expect(await checkMove(env.client, pod)).toEqual({ needsSurge: true, movedBy: 'drain' });
    await stage.addNode('b');
    await until(async () => !(await stage.getPod(pod.metadata.name)));
  });
});
