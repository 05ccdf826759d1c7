import {
  Deployments,
  getIfExists,
  Jobs,
  listWatch,
  PersistentVolumeClaims,
  PersistentVolumes,
  StorageClasses,
  EndpointSlices,
  findCondition,
  keyOf,
  Nodes,
  Pods,
  Services,
} from '@keelson/core';
import { simulateNodes } from '@keelson/testenv';
import { beforeAll, describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';

const env = useTestEnv({ nodeLifecycle: true, scheduler: true });

// The simulations run under the RBAC rules that the README lists.
let kubelet;
beforeAll(async () => {
  const rule = (resource, verbs, group = '') => ({ apiGroups: [group], resources: [resource], verbs });
  kubelet = await env.createUser({
    rules: [
      rule('nodes', ['get', 'create', 'patch']),
      rule('pods', ['get', 'list', 'watch', 'delete']),
      rule('nodes/status', ['patch']),
      rule('pods/status', ['patch']),
      rule('persistentvolumeclaims', ['list', 'watch']),
      rule('persistentvolumes', ['list', 'watch', 'create', 'delete']),
      rule('storageclasses', ['get'], 'storage.k8s.io'),
    ],
  });
});

async function setUp(context, options = {}, client = kubelet.client) {
  const namespace = await createNamespace(env.client);
  const node = `${namespace}-node`;
  const sim = await simulateNodes(client, {
    nodes: [{ name: node, labels: { pool: namespace } }],
    ...options,
  });
  context.onTestFinished(() => sim.stop().catch(() => {}));
  const add = (name, parts) =>
    env.client.create(Pods, buildPod({ namespace, name, nodeName: node, ...parts }));
  const remove = (name) => env.client.delete(Pods, { namespace, name });
  const setStatus = (name, status) =>
    env.client.patch(
      Pods,
      { namespace, name },
      { type: 'strategic', body: { status } },
      { subresource: 'status' },
    );
  async function states() {
    const { items } = await env.client.list(Pods, { namespace });
    const stateOf = (pod) =>
      pod.metadata.deletionTimestamp
        ? 'Terminating'
        : findCondition(pod, 'Ready')?.status === 'True'
          ? 'Ready'
          : pod.status.phase;
    return Object.fromEntries(items.map((pod) => [keyOf(pod).name, stateOf(pod)]));
  }
  return { namespace, node, sim, add, remove, setStatus, states };
}

describe.concurrent('simulated nodes', () => {
  it('run a Deployment behind a Service, away from a node that is not ready', async (context) => {
    const { expect } = context;
    const { namespace, node, sim } = await setUp(context);
    await sim.addNode({ name: `${node}-sick`, labels: { pool: namespace } });
    await sim.setReady(`${node}-sick`, false);
    const [metadata, labels] = [{ namespace, name: 'web' }, { app: 'web' }];
    await env.client.create(Services, { metadata, spec: { selector: labels, ports: [{ port: 80 }] } });
    const template = { metadata: { labels }, spec: buildPodSpec({ nodeSelector: { pool: namespace } }) };
    await env.client.create(Deployments, {
      metadata,
      spec: { replicas: 3, selector: { matchLabels: labels }, template },
    });
    const ready = async () =>
      (await env.client.list(EndpointSlices, { namespace })).items
        .flatMap((slice) => slice.endpoints ?? [])
        .filter(({ conditions }) => conditions.ready);
    await expect.poll(ready).toMatchObject([{ nodeName: node }, { nodeName: node }, { nodeName: node }]);
    expect(new Set((await ready()).map(({ addresses }) => addresses[0])).size).toBe(3);
  });

  it('keep to the delay of each pod', async (context) => {
    const { expect } = context;
    const { namespace, add, remove, states } = await setUp(context, {
      readyAfterMs: (pod) => (pod.metadata.name === 'never' ? Infinity : 0),
      terminateAfterMs: (pod) => (pod.metadata.name === 'stuck' ? Infinity : 300),
    });
    for (const name of ['never', 'stuck', 'slow']) await add(name);
    await expect.poll(states).toEqual({ never: 'Pending', stuck: 'Ready', slow: 'Ready' });
    await remove('stuck');
    const before = performance.now();
    await remove('slow');
    await expect.poll(states).toEqual({ never: 'Pending', stuck: 'Terminating' });
    expect(performance.now() - before).toBeGreaterThan(290);
    const stuck = () => env.client.get(Pods, { namespace, name: 'stuck' });
    await expect.poll(async () => findCondition(await stuck(), 'Ready').status).toBe('False');
    expect((await stuck()).status.phase).toBe('Running');
  });

  it('keep a status that a test wrote, even while their own write is under way', async (context) => {
    const { expect } = context;
    const proxy = await proxyFor(env, context);
    const { add, setStatus, states } = await setUp(context, {}, proxy.client);
    const hold = proxy.hold({ path: '/pods/finished/status' });
    await add('finished');
    await add('unready');
    await hold.arrived;
    await setStatus('finished', { phase: 'Succeeded' });
    hold.release();
    await expect.poll(states).toEqual({ finished: 'Succeeded', unready: 'Ready' });
    await setStatus('unready', { conditions: [{ type: 'Ready', status: 'False' }] });
    await expect
      .poll(() => proxy.requests)
      .toContainEqual(
        expect.objectContaining({ method: 'GET', path: expect.stringMatching(/finished$/), status: 200 }),
      );
    await add('last');
    await expect.poll(states).toEqual({ finished: 'Succeeded', unready: 'Running', last: 'Ready' });
  });

  it('spare a replacement of the same name', async (context) => {
    const { expect } = context;
    const proxy = await proxyFor(env, context);
    const { namespace, add, remove, states } = await setUp(context, {}, proxy.client);
    const hold = proxy.hold({ method: 'DELETE' });
    await add('db');
    await remove('db');
    const removal = await hold.arrived;
    await env.client.delete(Pods, { namespace, name: 'db' }, { gracePeriodSeconds: 0 });
    await add('db');
    hold.release();
    await expect.poll(() => removal.status).toBe(409);
    await expect.poll(states).toEqual({ db: 'Ready' });
  });

  it('leave the pods of an unknown node alone until it is back', async (context) => {
    const { expect } = context;
    const { node, sim, add, remove, states } = await setUp(context);
    await add('old');
    const lost = await sim.setReady(node, 'unknown');
    expect(findCondition(lost, 'Ready').status).toBe('Unknown');
    await remove('old');
    await add('new');
    await sim.addNode(`${node}-2`);
    await add('elsewhere', { nodeName: `${node}-2` });
    await expect.poll(states).toEqual({ old: 'Terminating', new: 'Pending', elsewhere: 'Ready' });
    await sim.setReady(node, true);
    await expect.poll(states).toEqual({ new: 'Ready', elsewhere: 'Ready' });
  });

  it.for([
    ['Always', 100, ['Running ready', 'Running unready', 'Succeeded unready']],
    ['Never', 0, ['Running ready', 'Failed unready']],
  ])(
    'end a pod with restartPolicy %s as a kubelet does',
    async ([restartPolicy, delayMs, steps], context) => {
      const { namespace, add, remove, states } = await setUp(context, { terminateAfterMs: delayMs });
      await add('app', { spec: { restartPolicy } });
      await context.expect.poll(states).toEqual({ app: 'Ready' });
      const seen = new Set();
      for await (const { type, object } of listWatch(env.client, Pods, { namespace })) {
        if (type === 'synced') await remove('app');
        if (!object) continue;
        const isReady = findCondition(object, 'Ready').status === 'True';
        seen.add(`${object.status.phase} ${isReady ? 'ready' : 'unready'}`);
        if (type === 'deleted') break;
      }
      // On a busy machine, the delay can pass before the pod is marked unready.
      context.expect([steps, [steps[0], steps.at(-1)]]).toContainEqual([...seen]);
    },
  );

  it.for([
    ['Never', 0, 'Complete', undefined],
    ['Never', 42, 'Failed', 'PodFailurePolicy'],
    ['OnFailure', 1, 'Failed', 'BackoffLimitExceeded'],
  ])('finish the pod of a Job with restartPolicy %s and exit code %i', async (row, context) => {
    const [[restartPolicy, exitCode, type, reason], { expect }] = [row, context];
    const { namespace, node, sim, states } = await setUp(context);
    const metadata = { namespace, name: 'work' };
    const rules = [{ action: 'FailJob', onExitCodes: { operator: 'In', values: [42] } }];
    const spec = {
      ...(restartPolicy === 'Never' ? { podFailurePolicy: { rules } } : { backoffLimit: 1 }),
      template: { spec: buildPodSpec({ nodeName: node, restartPolicy }) },
    };
    await env.client.create(Jobs, { metadata, spec });
    await expect.poll(async () => Object.values(await states())).toEqual(['Ready']);
    const key = { namespace, name: Object.keys(await states())[0] };
    await expect(sim.finishPod(key, { exitCode: 256 })).rejects.toThrow('exitCode must be');
    await sim.finishPod(key, { exitCode });
    await expect
      .poll(async () => findCondition(await env.client.get(Jobs, metadata), type))
      .toMatchObject({ status: 'True', ...(reason && { reason }) });
    if (restartPolicy === 'Never') await expect(sim.finishPod(key)).rejects.toThrow('is not Running');
  });

  it('let the evicted pod of a Job with a failure policy go, and the Job replace it', async (context) => {
    const { expect } = context;
    const { namespace, node, states } = await setUp(context);
    await env.client.create(Jobs, {
      metadata: { namespace, name: 'work' },
      spec: {
        backoffLimit: 0,
        podFailurePolicy: {
          rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }],
        },
        template: { spec: buildPodSpec({ nodeName: node, restartPolicy: 'Never' }) },
      },
    });
    const readyPod = async () => Object.entries(await states()).find(([, state]) => state === 'Ready')?.[0];
    const name = await until(readyPod);
    await env.client.evict({ namespace, name });
    await expect.poll(states).not.toHaveProperty(name);
    expect(await until(readyPod)).not.toBe(name);
  });

  it('follow readiness gates, both ways', async (context) => {
    const { expect } = context;
    const { add, setStatus, states } = await setUp(context);
    await add('gated', { spec: { readinessGates: [{ conditionType: 'example.com/registered' }] } });
    await expect.poll(states).toEqual({ gated: 'Running' });
    for (const [status, state] of [
      ['True', 'Ready'],
      ['False', 'Running'],
      ['True', 'Ready'],
    ]) {
      await setStatus('gated', { conditions: [{ type: 'example.com/registered', status }] });
      await expect.poll(states).toEqual({ gated: state });
    }
  });

  it('are tainted when cordoned or down, and come back from a reboot with a new boot ID', async (context) => {
    const { expect } = context;
    const { node: name, sim, add, states } = await setUp(context);
    // The controller holds back NoExecute taints in a zone where most nodes are down.
    await sim.addNode(`${name}-2`);
    const taints = async () =>
      ((await env.client.get(Nodes, { name })).spec.taints ?? [])
        .map(({ key, effect }) => `${key}:${effect}`)
        .sort();
    await add('app');
    await expect.poll(states).toEqual({ app: 'Ready' });
    const before = await env.client.get(Nodes, { name });
    const after = await sim.reboot(name, {
      async whileDown() {
        await expect.poll(states).toEqual({ app: 'Running' });
        await expect
          .poll(taints)
          .toEqual(['node.kubernetes.io/unreachable:NoExecute', 'node.kubernetes.io/unreachable:NoSchedule']);
      },
    });
    expect(after.status.nodeInfo).toEqual({ ...before.status.nodeInfo, bootID: expect.stringMatching(/./) });
    expect(after.status.nodeInfo.bootID).not.toBe(before.status.nodeInfo.bootID);
    await expect.poll(states).toEqual({ app: 'Ready' });
    await env.client.patch(Nodes, { name }, { type: 'merge', body: { spec: { unschedulable: true } } });
    await expect.poll(taints).toEqual(['node.kubernetes.io/unschedulable:NoSchedule']);
  });

  it('bind claims at once, or in the zone of their first consumer, and delete released volumes', async (context) => {
    const { expect } = context;
    const { namespace, sim, add, remove, states } = await setUp(context, { bindClaims: true });
    const zone = { 'topology.kubernetes.io/zone': namespace };
    await sim.addNode({ name: `${namespace}-zonal`, labels: zone });
    const storageClass = { metadata: { name: namespace }, provisioner: 'example.com/disk' };
    await env.client.create(StorageClasses, { ...storageClass, volumeBindingMode: 'WaitForFirstConsumer' });
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const claim = (name) => env.client.get(PersistentVolumeClaims, { namespace, name });
    for (const [name, storageClassName] of [['late', namespace], ['plain']]) {
      await env.client.create(PersistentVolumeClaims, {
        metadata: { namespace, name },
        spec: { ...spec, storageClassName },
      });
    }
    await expect
      .poll(() => claim('plain'))
      .toMatchObject({ status: { phase: 'Bound', capacity: { storage: '1Gi' } } });
    expect((await claim('late')).status.phase).toBe('Pending');

    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'late' } }];
    await add('db', { nodeName: undefined, spec: { nodeSelector: zone, volumes } });
    await expect.poll(states).toEqual({ db: 'Ready' });
    const key = { name: (await claim('late')).spec.volumeName };
    expect(
      (await env.client.get(PersistentVolumes, key)).spec.nodeAffinity.required.nodeSelectorTerms,
    ).toEqual([
      { matchExpressions: [{ key: 'topology.kubernetes.io/zone', operator: 'In', values: [namespace] }] },
    ]);
    await remove('db');
    await env.client.delete(PersistentVolumeClaims, { namespace, name: 'late' });
    await expect.poll(() => getIfExists(env.client, PersistentVolumes, key)).toBeUndefined();
  });

  it('need one watch for all nodes, and one write per pod', async (context) => {
    const { expect } = context;
    const proxy = await proxyFor(env, context);
    const { node, sim, add, states } = await setUp(context, {}, proxy.client);
    await sim.addNode(`${node}-2`);
    await Promise.all(Array.from({ length: 60 }, (_, n) => add(`p${n}`, n % 2 && { nodeName: `${node}-2` })));
    await expect.poll(async () => Object.values(await states())).toEqual(Array(60).fill('Ready'));
    expect(proxy.openWatches).toHaveLength(1);
    expect(proxy.requests.filter(({ path }) => path.includes('/pods/'))).toHaveLength(60);
  });

  it('take over a simulated node, but never another', async (context) => {
    const { expect } = context;
    const { node, sim } = await setUp(context);
    await sim.setReady(node, false);
    expect(findCondition(await sim.addNode(node), 'Ready').status).toBe('True');
    await env.client.create(Nodes, { metadata: { name: 'real' } });
    await expect(sim.addNode('real')).rejects.toMatchObject({ reason: 'AlreadyExists' });
    await expect(sim.setReady('real', false)).rejects.toThrow('not a simulated node');
  });

  it('report a bad delay', async (context) => {
    const { expect } = context;
    await expect(simulateNodes(env.client, { readyAfterMs: -1 })).rejects.toThrow('readyAfterMs must be');
    const { sim, add, states } = await setUp(context, {
      readyAfterMs: (pod) => ({ good: 0 })[pod.metadata.name],
    });
    await add('bad');
    await add('good');
    await expect.poll(states).toEqual({ bad: 'Pending', good: 'Ready' });
    await expect(sim.stop()).rejects.toThrow('The result of readyAfterMs must be');
  });
});

it('simulated nodes carry on after an API server restart', async (context) => {
  const { expect } = context;
  const { add, remove, states } = await setUp(context, { terminateAfterMs: 200 });
  await add('old');
  await remove('old');
  await env.restartApiServer();
  await add('new');
  await expect.poll(states).toEqual({ new: 'Ready' });
});
