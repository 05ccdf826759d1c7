import { Readable } from 'node:stream';
import { getActivePods, INSTANCE_ID_LABEL, isPodActive, isRunningAndReady } from '@keelson/cloneset-utils';
import {
  ControllerRevisions,
  Events,
  getControllerOf,
  keyOf,
  Leases,
  PersistentVolumeClaims,
  Pods,
  ResourceQuotas,
  sleep,
} from '@keelson/core';
import { Informer, Manager } from '@keelson/runtime';
import { loadManifests, simulateNodes } from '@keelson/testenv';
import { beforeAll, describe, expect, it } from 'vitest';
import { CloneSets } from '../../examples/cloneset-controller/src/api.ts';
import { addCloneSetController } from '../../examples/cloneset-controller/src/controller.ts';
import { operator } from '../../examples/cloneset-controller/src/operator.ts';
import { revisionOf } from '../../examples/cloneset-controller/src/revisions.ts';
import { proxyFor } from '../support/fault-proxy.ts';
import { installOperator } from '../support/install-operator.ts';
import { createNamespace } from '../support/namespace.ts';
import { startExample } from '../support/operator-process.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';

const EXAMPLE = new URL('../../examples/cloneset-controller/', import.meta.url);
const WEB = { app: 'web' };
const POD_WRITE = { path: /\/pods(\/|$)/, when: ({ method }) => method === 'POST' || method === 'DELETE' };

const env = useTestEnv({
  args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
});
let account;
beforeAll(async () => {
  account = await installOperator(env, operator);
  const nodes = ['a1', 'a2', 'a3', 'b1'].map((name) => ({ name, labels: { zone: name[0] } }));
  const simulation = await simulateNodes(env.client, { nodes, readyAfterMs: 100 });
  return () => simulation.stop();
});

const templateOf = (spec) => ({ metadata: { labels: WEB }, spec: buildPodSpec(spec) });
const idsOf = (objects) => objects.map(({ metadata }) => metadata.labels[INSTANCE_ID_LABEL]).sort();

/** A namespace, the ways to look at it, and a proxy that acts as the example's ServiceAccount. */
async function setUp(context) {
  const namespace = await createNamespace(env.client);
  const key = { namespace, name: 'web' };
  const proxy = await proxyFor(account, context);
  const list = async (resource) => (await env.client.list(resource, { namespace })).items;
  const patch = (resource, target, body) => env.client.patch(resource, target, { type: 'merge', body });
  const status = async () => (await env.client.get(CloneSets, key)).status;
  const runUntilEnd = (runnable) => {
    const stop = new AbortController();
    const running = runnable.run({ signal: stop.signal });
    context.onTestFinished(() => (stop.abort(), running));
  };
  return {
    namespace,
    proxy,
    list,
    patch,
    runUntilEnd,
    pods: () => getActivePods(env.client, { namespace }),
    sent: (method) =>
      proxy.requests.filter((request) => request.method === method && POD_WRITE.path.test(request.path)),
    create: (spec) =>
      env.client.create(CloneSets, {
        metadata: key,
        spec: { selector: { matchLabels: WEB }, template: templateOf(), ...spec },
      }),
    edit: (spec) => patch(CloneSets, key, { spec }),
    expectStatus: (wanted) =>
      context.expect.poll(status, { timeout: 90_000, interval: 100 }).toMatchObject(wanted),
    warnings: async () =>
      (await list(Events)).filter(({ type }) => type === 'Warning').map(({ message }) => message),
    start: ({ client = proxy.client } = {}) => {
      const manager = new Manager({ client, namespace });
      addCloneSetController(manager);
      runUntilEnd(manager);
    },
  };
}

/** A client that delivers every pod event a second late. */
function withLaggingPods(client) {
  const late = (event) => sleep(1000).then(() => event);
  const watch = (resource, options) => {
    const events = client.watch(resource, options);
    return resource === Pods ? Readable.from(events).map(late, { concurrency: 10_000 }) : events;
  };
  return { ...client, watch };
}

it('goes from 0 to 500 to 50 replicas on a lagging cache, and never overshoots', async (context) => {
  const { proxy, start, create, edit, expectStatus, pods, sent } = await setUp(context);
  await create({ replicas: 0 });
  start({ client: withLaggingPods(proxy.client) });
  await expectStatus({ replicas: 0 });
  await edit({ replicas: 500 });
  await expectStatus({ replicas: 500 });
  await edit({ replicas: 50 });
  await expectStatus({ replicas: 50, observedGeneration: 3 });
  expect([sent('POST').length, sent('DELETE').length, (await pods()).length]).toEqual([500, 450, 50]);
});

describe.concurrent('the CloneSet controller', () => {
  it('counts right though the replies to its creates and deletes are lost', async (context) => {
    const { proxy, start, create, edit, expectStatus, pods, sent } = await setUp(context);
    proxy.loseReply({ ...POD_WRITE, times: 4 });
    start({ client: withLaggingPods(proxy.client) });
    await create({ replicas: 4 });
    await expectStatus({ replicas: 4 });
    proxy.loseReply({ ...POD_WRITE, times: 3 });
    await edit({ replicas: 1 });
    await expectStatus({ replicas: 1 });
    expect([sent('POST').length, (await pods()).length]).toEqual([4, 1]);
  });

  it("deletes again when a gateway's 404 swallows a delete", async (context) => {
    const { proxy, start, create, edit, expectStatus, pods, sent } = await setUp(context);
    start();
    await create({ replicas: 1 });
    await expectStatus({ replicas: 1 });
    proxy.fail({ method: 'DELETE', times: 1 }, { status: 404, body: '404 page not found' });
    await edit({ replicas: 0 });
    await expectStatus({ replicas: 0 });
    context.expect([sent('DELETE').length, await pods()]).toEqual([2, []]);
  });

  it('reports a quota without flooding it, and goes on once it is lifted', async (context) => {
    const { namespace, start, create, expectStatus, warnings } = await setUp(context);
    const hard = { pods: '5' };
    const quota = await env.client.create(ResourceQuotas, {
      metadata: { namespace, name: 'five' },
      spec: { hard },
    });
    await env.client.updateStatus(ResourceQuotas, { ...quota, status: { hard, used: { pods: '0' } } });
    await context.expect
      .poll(() => env.client.create(Pods, buildPod({ namespace, name: 'p' }), { dryRun: true }))
      .toBeDefined();
    start();
    await create({ replicas: 20 });
    await context.expect
      .poll(warnings)
      .toContainEqual(expect.stringMatching(/5 succeeded, 2 failed, 13 skipped.*quota/));
    await env.client.delete(ResourceQuotas, keyOf(quota));
    await expectStatus({ replicas: 20 });
  });

  it('adopts an orphan, and replaces a pod that is relabelled', async (context) => {
    const { namespace, start, create, edit, expectStatus, pods, patch, sent } = await setUp(context);
    start();
    await create({ replicas: 0 });
    await expectStatus({ replicas: 0 });
    await env.client.create(Pods, buildPod({ namespace, name: 'stranger', labels: { app: 'db' } }));
    await env.client.create(Pods, buildPod({ namespace, name: 'surplus', labels: WEB }));
    await context.expect.poll(pods).toMatchObject([{ metadata: { name: 'stranger' } }]);

    await edit({ replicas: 1 });
    await expectStatus({ replicas: 1, observedGeneration: 2 });
    const [, child] = await pods();
    await patch(Pods, keyOf(child), { metadata: { labels: { app: 'debug' } } });
    await context.expect.poll(async () => (await pods()).length).toBe(3);
    expect(getControllerOf(await env.client.get(Pods, keyOf(child)))).toBeUndefined();
    expect(sent('POST')).toHaveLength(2);
  });

  it.for([
    ['nodes', undefined, ['a', 'a', 'a', 'b']],
    [
      'zones',
      [{ topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' }],
      ['a', 'a', 'b', 'b'],
    ],
  ])('scales down so that pods stay spread over %s', async ([, constraints, zones], context) => {
    const { namespace, start, create, expectStatus, pods } = await setUp(context);
    const set = await create({
      replicas: 4,
      template: templateOf({ topologySpreadConstraints: constraints }),
    });
    const labels = { ...WEB, 'controller-revision-hash': revisionOf(set) };
    for (const nodeName of ['a1', 'a1', 'a1', 'a2', 'a3', 'b1', 'b1']) {
      await env.client.create(Pods, buildPod({ namespace, generateName: 'web-', labels, nodeName }));
    }
    await context.expect.poll(async () => (await pods()).every(isRunningAndReady)).toBe(true);
    start();
    await expectStatus({ replicas: 4, updatedReplicas: 4 });
    expect((await pods()).map((pod) => pod.spec.nodeName[0]).sort()).toEqual(zones);
  });

  it('replaces a terminating or failed pod on the same claim, once that pod has gone', async (context) => {
    const { start, create, edit, expectStatus, list, pods, patch } = await setUp(context);
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    start();
    await create({ replicas: 1, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] });
    await expectStatus({ replicas: 1 });
    const [first] = await pods();
    const [claim] = await list(PersistentVolumeClaims);
    expect(first.spec.volumes).toEqual([
      { name: 'data', persistentVolumeClaim: { claimName: claim.metadata.name } },
    ]);
    expect(getControllerOf(claim).name).toBe('web');

    await patch(Pods, keyOf(first), { metadata: { finalizers: ['example.com/hold'] } });
    await env.client.delete(Pods, keyOf(first));
    await expectStatus({ replicas: 0 });
    // The second of these statuses comes after a whole pass without the pod.
    await edit({ minReadySeconds: 1 });
    await expectStatus({ replicas: 0, observedGeneration: 2 });
    await patch(Pods, keyOf(first), { metadata: { finalizers: null } });
    await context.expect.poll(pods).toHaveLength(1);

    const failed = { type: 'merge', body: { status: { phase: 'Failed' } } };
    await env.client.patch(Pods, keyOf(first), failed, { subresource: 'status' });
    await context.expect.poll(pods).toHaveLength(1);
    const ids = idsOf([first]);
    expect([idsOf(await list(Pods)), idsOf(await list(PersistentVolumeClaims))]).toEqual([ids, ids]);
  });

  it('rolls forward and back within maxUnavailable, and keeps a short history', async (context) => {
    const { namespace, start, create, edit, expectStatus, list, pods, runUntilEnd } = await setUp(context);
    const running = (image) =>
      templateOf({ nodeName: 'a1', containers: [{ name: 'app', image, args: ['a && b'] }] });
    const settled = { replicas: 5, updatedReplicas: 5, availableReplicas: 5 };
    start();
    await create({ replicas: 5, maxUnavailable: 2, revisionHistoryLimit: 1, template: running('v1') });
    await expectStatus(settled);

    const witness = new Informer(env.client, Pods, { namespace });
    const readyCounts = [];
    witness.subscribe({
      onUpdate: () => readyCounts.push(witness.list().filter(isPodActive).filter(isRunningAndReady).length),
    });
    runUntilEnd(witness);
    await witness.synced();
    for (const image of ['v2', 'v1', 'v3']) {
      const { metadata } = await edit({ template: running(image) });
      await expectStatus({ ...settled, observedGeneration: metadata.generation });
      expect((await pods()).map((pod) => pod.spec.containers[0].image)).toEqual(Array(5).fill(image));
    }
    expect(Math.min(...readyCounts)).toBe(3);
    const imageOf = ({ data }) => data.spec.template.spec.containers[0].image;
    const history = async () =>
      Object.fromEntries((await list(ControllerRevisions)).map((entry) => [imageOf(entry), entry.revision]));
    await context.expect.poll(history).toEqual({ v1: 3, v3: 4 });
  });

  it('notices without an event that minReadySeconds have passed', async (context) => {
    const { start, create, expectStatus, pods } = await setUp(context);
    start();
    await create({ minReadySeconds: 2, template: templateOf({ nodeName: 'b1' }) });
    await expectStatus({ availableReplicas: 1, labelSelector: 'app=web' });
    const ready = (await pods())[0].status.conditions.find(({ type }) => type === 'Ready');
    expect(Date.now() - ready.lastTransitionTime).toBeGreaterThan(2000);
  });

  it('creates nothing for a set that would not select its own pods', async (context) => {
    const { start, create, edit, sent, warnings } = await setUp(context);
    start();
    await create({ selector: { matchLabels: { app: 'other' } } });
    await context.expect.poll(warnings).toEqual([expect.stringContaining('spec.selector does not match')]);
    expect(sent('POST')).toEqual([]);
    await expect(edit({ selector: { matchLabels: WEB } })).rejects.toThrow('cannot be changed');
  });
});

it('runs the sample from the command line, and survives kill -9 of the leader in the middle', async (context) => {
  const { namespace, proxy, expectStatus, pods } = await setUp(context);
  const launch = ({ kubeconfigPath }) => {
    const replica = startExample(operator.name, kubeconfigPath, `--watch-namespace=${namespace}`);
    context.onTestFinished(() => void replica.child.kill('SIGKILL'));
    return replica;
  };
  const holder = async () =>
    (await env.client.get(Leases, { namespace: operator.name, name: operator.name })).spec.holderIdentity;

  const unanswered = proxy.hold(POD_WRITE, { stage: 'reply' });
  const leader = launch(proxy);
  const [sample] = await loadManifests(new URL('samples/web.yaml', EXAMPLE));
  await env.client.create(CloneSets, { ...sample, metadata: { ...sample.metadata, namespace } });
  await unanswered.arrived;
  const firstHolder = await holder();
  const standbyProxy = await proxyFor(account, context);
  const standby = launch(standbyProxy);
  await context.expect.poll(() => standbyProxy.requests.length).toBeGreaterThan(0);
  leader.child.kill('SIGKILL');

  await expectStatus({ replicas: 6 });
  expect(await holder()).not.toBe(firstHolder);
  const creates = standbyProxy.requests.filter(
    ({ method, path }) => method === 'POST' && path.endsWith('/pods'),
  );
  expect([creates.length, (await pods()).length]).toEqual([5, 6]);
  expect(await standby.stop()).toBe(0);
});
