import { join } from 'node:path';
import {
  connect,
  Deployments,
  Events,
  keyOf,
  Leases,
  listWatch,
  Namespaces,
  Pods,
  Services,
  StatefulSets,
} from '@keelson/core';
import { cordonNode } from '@keelson/drain';
import { exploreFaults, getFreePort } from '@keelson/testenv';
import { afterAll, beforeAll, describe, it, vi } from 'vitest';
import { editMove, readMove } from '../../examples/eviction-guard/src/move.ts';
import { operator } from '../../examples/eviction-guard/src/operator.ts';
import { OPT_OUT_LABEL } from '../../examples/eviction-guard/src/webhook.ts';
import { AS_KUBECTL, isReady, LINGERS, useStages } from '../drain/stage.ts';
import { installOperator } from '../support/install-operator.ts';
import { startOperator } from '../support/operator-process.ts';
import { run } from '../support/run.ts';
import { until } from '../support/until.ts';
import { GUARD } from './subject.ts';

const MAIN = join(import.meta.dirname, '../../examples/eviction-guard/src/main.ts');
const ACCOUNT = { namespace: operator.name, name: operator.name };

vi.setConfig({ maxConcurrency: 16, testTimeout: 240_000 });
const { env, createStage } = useStages({
  args: {
    apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' },
  },
});
const replicas = [];
let user;

async function startReplica() {
  const [port, webhookPort] = [await getFreePort(), await getFreePort()];
  const flags = ['--installed', `--port=${port}`, `--webhook-port=${webhookPort}`];
  const replica = startOperator(MAIN, user.kubeconfigPath, ...flags);
  replicas.push(replica);
  await until(async () => (await fetch(`http://127.0.0.1:${port}/readyz`).catch(() => undefined))?.ok);
  return replica;
}

beforeAll(async () => {
  user = await installOperator(env, operator);
  // No container runs here, so the Service is pointed at the processes that stand in for its pods.
  const body = { spec: { type: 'ExternalName', externalName: '127.0.0.1' } };
  await env.client.patch(Services, ACCOUNT, { type: 'merge', body });
  await (await startReplica()).logged('Starting workers');
  // The last replica to start registers its own port. So the standby answers, and the leader moves.
  await startReplica();
});
afterAll(() => replicas.forEach(({ child }) => child.kill('SIGKILL')));

const kubectlDrain = ({ node }, ...flags) =>
  run(env.binaries.kubectl, [
    `--kubeconfig=${env.kubeconfigPath}`,
    `--cache-dir=${env.folder}`,
    'drain',
    node,
    '--timeout=200s',
    ...flags,
  ]);
const evict = (pod, options) =>
  env.client.evict(keyOf(pod), { maxRetries: 0, ...options }).then(
    () => 'evicted',
    (error) => (error.code === 429 && /eviction-guard/.test(error.message) ? 'held' : error.message),
  );
const reread = (pod) => env.client.get(Pods, keyOf(pod));
const isSurged = ({ metadata }) => !metadata.labels['pod-template-hash'];
const podsOn = async (stage, node) => (await stage.listPods()).filter(({ spec }) => spec.nodeName === node);
const label = (resource, key, labels) =>
  env.client.patch(resource, key, { type: 'merge', body: { metadata: { labels } } });
const expire = (pod, agoMs = 0) =>
  editMove(env.client, pod, (move) => ({ ...move, deadline: new Date(Date.now() - agoMs) }), {});
const eventOf = ({ metadata }, reason) =>
  until(async () => {
    const fieldSelector = { reason, 'involvedObject.name': metadata.name };
    return (await env.client.list(Events, { namespace: metadata.namespace, fieldSelector })).items[0];
  });

/** The guard's cache may be a moment behind. The warning of a dry run shows what it would answer now. */
async function untilGuardWould(answer, pod) {
  let warnings;
  const client = await connect({ path: env.kubeconfigPath, onWarning: (warning) => warnings.push(warning) });
  await until(async () => {
    warnings = [];
    await client.evict(keyOf(pod), { dryRun: true, maxRetries: 0 }).catch(() => {});
    return JSON.stringify(warnings).includes('would first start a replacement') === (answer === 'hold');
  });
}

/** Follows every pod event, and collects the workloads that had no Ready pod after one. */
async function watchGaps({ namespace }, { onTestFinished }) {
  const [pods, gaps, stop] = [new Map(), new Set(), new AbortController()];
  let isSynced = false;
  onTestFinished(() => stop.abort());
  void (async () => {
    for await (const event of listWatch(env.client, Pods, { namespace, signal: stop.signal })) {
      isSynced ||= event.type === 'synced';
      if (!event.object) continue;
      const { name, labels } = event.object.metadata;
      if (event.type === 'deleted') pods.delete(name);
      else pods.set(name, event.object);
      if (![...pods.values()].some((pod) => pod.metadata.labels.app === labels.app && isReady(pod)))
        gaps.add(labels.app);
    }
  })().catch((error) => stop.signal.aborted || gaps.add(error));
  await until(() => isSynced);
  /** Resolves to the gaps, once the watch has seen the node empty. */
  return async (node) => {
    await until(() => ![...pods.values()].some(({ spec }) => spec.nodeName === node));
    return [...gaps];
  };
}

/** Runs `drain` on a node with 20 single replicas, half of them under a budget that is shut. */
async function expectNoGap(context, drain, { sluggish = false } = {}) {
  const stage = await createStage();
  const names = Array.from({ length: 20 }, (_, index) => `app-${index}`);
  await Promise.all(names.map((name) => stage.addWorkload(name, 1)));
  await Promise.all(names.slice(10).map((name) => stage.addBudget(name, { minAvailable: 1 }, 1)));
  const elsewhere = await stage.addNode('b', { sluggish });
  // A write shows in the generation, or as a field manager.
  const deployments = async () =>
    (await env.client.list(Deployments, { namespace: stage.namespace })).items.map(({ metadata }) => ({
      generation: metadata.generation,
      writers: metadata.managedFields.filter(({ subresource }) => !subresource),
    }));
  const before = await deployments();
  const gapsAfter = await watchGaps(stage, context);
  await drain(stage, elsewhere);
  context.expect(await gapsAfter(stage.node)).toEqual([]);
  context.expect((await stage.listPods()).map(isReady)).toEqual(names.map(() => true));
  context.expect(await deployments()).toEqual(before);
}

/** A single replica on a cordoned node. */
async function singleReplica(options) {
  const stage = await createStage();
  const [pod] = await stage.addWorkload('web', 1, options);
  await stage.cordonByHand();
  await untilGuardWould('hold', pod);
  return { stage, pod };
}

describe.concurrent('the eviction guard', () => {
  it('leaves no gap under kubectl drain', (context) => expectNoGap(context, (stage) => kubectlDrain(stage)));

  it('leaves no gap for a requester that taints, and gives up after one try', (context) =>
    expectNoGap(context, async (stage) => {
      await stage.patchNode({ spec: { taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] } });
      const answers = await Promise.all((await stage.listPods()).map((pod) => evict(pod)));
      context.expect(new Set(answers)).toEqual(new Set(['held']));
    }));

  it('leaves no gap if all replicas share the node', async (context) => {
    const stage = await createStage();
    const pods = await stage.addWorkload('web', 3);
    const gapsAfter = await watchGaps(stage, context);
    await stage.cordonByHand();
    for (const pod of pods) await untilGuardWould('hold', pod);
    context.expect(await Promise.all(pods.map((pod) => evict(pod)))).toEqual(['held', 'held', 'held']);
    await stage.addNode('b');
    context.expect(await gapsAfter(stage.node)).toEqual([]);
  });

  it('passes every eviction that a surge cannot help, or need not', async ({ expect }) => {
    const stage = await createStage();
    const [[spread], [stateful], [recreated], bare] = await Promise.all([
      stage.addWorkload('spread', 1),
      stage.addWorkload('db', 1, { resource: StatefulSets }),
      stage.addWorkload('lock', 1, { spec: { strategy: { type: 'Recreate' } } }),
      stage.addPod('bare'),
    ]);
    await stage.cordonByHand();
    await stage.addNode('b');
    await stage.scale('spread', 2);
    await untilGuardWould('pass', spread);
    for (const pod of [spread, stateful, recreated, bare]) expect(await evict(pod)).toBe('evicted');
    expect(await evict({ metadata: stage.key('missing') })).toContain('not found');
  });

  it('moves nothing for a dry run, or for another pod of the same name', async ({ expect }) => {
    const { stage, pod } = await singleReplica();
    await kubectlDrain(stage, '--dry-run=server');
    expect(await evict(pod, { dryRun: true })).toBe('evicted');
    expect(await evict(pod, { preconditions: { uid: 'another' } })).toContain('UID');
    expect(await stage.listPods()).toEqual([pod]);
  });

  it("keeps the requester's grace period", async ({ expect }) => {
    const { stage, pod } = await singleReplica({ annotations: LINGERS });
    await stage.addNode('b');
    expect(await evict(pod, { gracePeriodSeconds: 77 })).toBe('held');
    expect((await eventOf(pod, 'Moved')).message).toContain('was replaced, and then evicted');
    expect((await reread(pod)).metadata.deletionGracePeriodSeconds).toBe(77);
  });

  it.for([
    ['namespace', (stage) => [Namespaces, { name: stage.namespace }]],
    ['Deployment', (stage) => [Deployments, stage.key('web')]],
    ['pod', (_stage, pod) => [Pods, keyOf(pod)]],
  ])('lets a %s opt out, and the gap shows', async ([, target], context) => {
    const { stage, pod } = await singleReplica();
    await label(...target(stage, pod), { [OPT_OUT_LABEL]: 'true' });
    const gapsAfter = await watchGaps(stage, context);
    await untilGuardWould('pass', pod);
    context.expect(await evict(pod)).toBe('evicted');
    context.expect(await gapsAfter(stage.node)).toContain('web');
  });

  it('undoes a surge that finds no room, says why, and stands aside', async ({ expect }) => {
    const { stage, pod } = await singleReplica();
    expect(await evict(pod)).toBe('held');
    await until(async () =>
      (await stage.listPods()).some(({ status }) => status.conditions?.[0]?.reason === 'Unschedulable'),
    );
    expect(await evict(pod)).toBe('held');
    await expire(pod);
    expect(await eventOf(pod, 'MoveFailed')).toMatchObject({
      type: 'Warning',
      message: expect.stringContaining('nodes are available'),
    });
    await expect
      .poll(async () => (await stage.listPods()).map(({ metadata }) => [metadata.uid, metadata.labels]))
      .toEqual([[pod.metadata.uid, pod.metadata.labels]]);
    await until(async () => readMove(await reread(pod)).gaveUp);
    await expect.poll(() => evict(pod)).toBe('evicted');
  });

  it('yields to a budget that a replacement does not open, and later forgets the move', async ({
    expect,
  }) => {
    const { stage, pod } = await singleReplica();
    await stage.addBudget('web', { minAvailable: 2 }, 1);
    const elsewhere = await stage.addNode('b');
    expect(await evict(pod)).toBe('held');
    await until(async () => (await podsOn(stage, elsewhere)).some(isReady));
    await expire(pod);
    expect((await eventOf(pod, 'MoveFailed')).message).toContain('disruption budget');
    await until(async () => readMove(await reread(pod)).gaveUp);
    await expect.poll(() => evict(pod)).toContain('disruption budget');
    await expire(pod, 3_600_000);
    await expect.poll(async () => readMove(await reread(pod))).toBeUndefined();
    expect((await reread(pod)).metadata.labels).toEqual(pod.metadata.labels);
  });

  it.for([
    ['surges', {}, []],
    ['is told not to surge', AS_KUBECTL, ['web']],
  ])('leaves its pods to a Keelson drain that %s', async ([, options, gaps], context) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1, { annotations: LINGERS });
    await stage.addNode('b');
    const gapsAfter = await watchGaps(stage, context);
    await untilGuardWould('hold', pod);
    await cordonNode(env.client, stage.node);
    await untilGuardWould('pass', pod);
    const drain = stage.drain(options);
    await drain.reaches(pod.metadata.name, 'terminating');
    context.expect(readMove(await reread(pod))).toBeUndefined();
    await stage.removePod(pod.metadata.name);
    await drain.done;
    context.expect(await gapsAfter(stage.node)).toEqual(gaps);
  });
});

describe('the eviction guard, as its replicas fail', () => {
  it('leaves no gap if the leader is killed half way', (context) =>
    expectNoGap(
      context,
      async (stage, elsewhere) => {
        const draining = kubectlDrain(stage);
        draining.catch(() => {});
        // kubectl could finish its surged pods by itself. Only the new leader can finish this one.
        const other = await singleReplica();
        const otherNode = await other.stage.addNode('b', { sluggish: true });
        context.expect(await evict(other.pod)).toBe('held');
        const late = await until(async () => (await podsOn(other.stage, otherNode))[0]);
        const replacements = await until(async () =>
          [await podsOn(stage, elsewhere)].find(({ length }) => length === 20),
        );
        const makeReady = (pods) => Promise.all(pods.map(({ metadata }) => stage.markReady(metadata.name)));
        await makeReady(replacements.filter((_, index) => index % 2 === 0));
        await until(async () => (await podsOn(stage, stage.node)).filter(isSurged).length === 10);
        replicas[0].child.kill('SIGKILL');
        await replicas[0].exitCode;
        context.expect(await evict(other.pod)).toBe('held');
        await other.stage.markReady(late.metadata.name);
        // This saves the wait for the Lease to expire.
        await env.client.patch(Leases, ACCOUNT, { type: 'merge', body: { spec: { holderIdentity: '' } } });
        await replicas[1].logged('Starting workers');
        await makeReady(replacements.filter((_, index) => index % 2 === 1));
        await Promise.all([draining, eventOf(other.pod, 'Moved')]);
      },
      { sluggish: true },
    ));

  it('lets evictions pass when it is down', async ({ expect }) => {
    const { pod } = await singleReplica();
    expect(await replicas[1].stop()).toBe(0);
    for (const { log } of replicas) expect(log).not.toMatch(/forbidden/i);
    expect(await evict(pod)).toBe('evicted');
  });

  // `./dev explore eviction-guard` tries every fault.
  it('passes the start of an exploration, under its generated roles', async ({ expect }) => {
    const report = await exploreFaults(env, {
      ...GUARD,
      user,
      faults: ['crash'],
      maxRuns: 3,
      quietMs: 100,
      patienceMs: 1500,
    });
    expect(report).toMatchObject({ failures: [], forbidden: [], runs: 3 });
  });
});
