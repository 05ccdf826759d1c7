import {
  DaemonSets,
  Deployments,
  Events,
  findCondition,
  getControllerOf,
  isNotFound,
  keyOf,
  Leases,
  Nodes,
  Pods,
} from '@keelson/core';
import { simulateNodes, startFaultProxy } from '@keelson/testenv';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { NodeMaintenances } from '../../examples/node-maintenance-operator/src/node-maintenance.ts';
import { operator as definition } from '../../examples/node-maintenance-operator/src/operator.ts';
import { installOperator } from '../support/install-operator.ts';
import { createNamespace } from '../support/namespace.ts';
import { startExample } from '../support/operator-process.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';

const EXAMPLE = `${import.meta.dirname}/../../examples/node-maintenance-operator`;
const ACCOUNT = { namespace: definition.name, name: definition.name };
const OUR_TAINT = { key: 'examples.keelson.dev/maintenance', effect: 'NoSchedule' };
const FOREIGN_TAINT = { key: 'example.com/foreign', effect: 'PreferNoSchedule' };

const env = useTestEnv({ controllerManager: true, scheduler: true });
let nodes, proxy, operator;

const startOperator = () => (operator = startExample(definition.name, proxy.kubeconfigPath));

beforeAll(async () => {
  proxy = await startFaultProxy(await installOperator(env, definition));
  startOperator();
  nodes = await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2'] });
  await operator.logged('Starting workers');
});

afterEach(({ task }) => {
  if (task.result?.state === 'fail') console.error(operator.log);
});

afterAll(async () => {
  operator?.child.kill('SIGKILL');
  await Promise.all([nodes?.stop(), proxy?.stop()]);
});

const begin = (name, spec = {}) => env.client.create(NodeMaintenances, { metadata: { name }, spec });
const nodeSpec = async (name) => (await env.client.get(Nodes, { name })).spec;
const podsOn = async (name, options = {}) =>
  (await env.client.list(Pods, { fieldSelector: { 'spec.nodeName': name }, ...options })).items;

async function stateOf(name) {
  const maintenance = await env.client.get(NodeMaintenances, { name });
  return { ...findCondition(maintenance, 'Drained'), remainingPods: maintenance.status?.remainingPods };
}

async function reasonsOf({ metadata }) {
  const { items } = await env.client.list(Events, { fieldSelector: { 'involvedObject.uid': metadata.uid } });
  return items.map(({ reason }) => reason);
}

async function end(name, { expect }) {
  await env.client.delete(NodeMaintenances, { name });
  await expect.poll(() => env.client.get(NodeMaintenances, { name }).catch(isNotFound)).toBe(true);
}

/** A node whose two pods hold up a drain: the first is surged, and its replacement needs `addRoom`. */
async function crowdedNode(name, { expect }) {
  const labels = { pool: name };
  const taints = [{ key: 'pool', value: name, effect: 'NoSchedule' }];
  // With no sign of an autoscaler, the plan would be blocked.
  await nodes.addNode({ name, labels: { ...labels, 'karpenter.sh/nodepool': name }, taints });
  const metadata = { namespace: await createNamespace(env.client), name };
  const selector = { matchLabels: labels };
  const template = {
    metadata: { labels },
    spec: buildPodSpec({ nodeSelector: labels, tolerations: taints }),
  };
  await env.client.create(Deployments, { metadata, spec: { replicas: 2, selector, template } });
  await expect.poll(async () => (await env.client.get(Deployments, metadata)).status?.readyReplicas).toBe(2);
  return { taints, addRoom: () => nodes.addNode({ name: `${name}-room`, labels, taints }) };
}

describe.concurrent('the node maintenance operator', () => {
  it('drains a node for the samples, holds it, and gives it back', async (context) => {
    await env.client.patch(
      Nodes,
      { name: 'worker-1' },
      { type: 'merge', body: { spec: { taints: [FOREIGN_TAINT] } } },
    );
    const labels = { app: 'agent' };
    const template = {
      metadata: { labels },
      spec: buildPodSpec({ nodeSelector: { 'kubernetes.io/hostname': 'worker-1' } }),
    };
    await env.client.create(DaemonSets, {
      metadata: { namespace: 'default', name: 'agent' },
      spec: { selector: { matchLabels: labels }, template },
    });
    // So that the sample's pods all start on worker-1.
    const cordonOther = (unschedulable) =>
      env.client.patch(Nodes, { name: 'worker-2' }, { type: 'merge', body: { spec: { unschedulable } } });
    await cordonOther(true);
    await env.apply(`${EXAMPLE}/samples/web.yaml`);
    await context.expect.poll(() => podsOn('worker-1', { namespace: 'default' })).toHaveLength(7);
    await cordonOther(false);

    const [maintenance] = await env.apply(`${EXAMPLE}/samples/worker-1.yaml`);
    await context.expect
      .poll(() => stateOf('worker-1'), { timeout: 90_000 })
      .toMatchObject({ status: 'True', reason: 'Drained', observedGeneration: 1, remainingPods: 0 });
    expect(await podsOn('worker-1')).toMatchObject([{ metadata: { labels } }]);
    const held = { unschedulable: true, taints: [FOREIGN_TAINT, OUR_TAINT] };
    expect(await nodeSpec('worker-1')).toMatchObject(held);

    const body = { spec: { unschedulable: null, taints: [FOREIGN_TAINT] } };
    await env.client.patch(Nodes, { name: 'worker-1' }, { type: 'merge', body });
    await context.expect.poll(() => nodeSpec('worker-1')).toMatchObject(held);

    await end('worker-1', context);
    expect(await nodeSpec('worker-1')).toEqual({ taints: [FOREIGN_TAINT] });
    await context.expect
      .poll(() => reasonsOf(maintenance))
      .toEqual(expect.arrayContaining(['Draining', 'PodLeft', 'Drained', 'Ended']));
  });

  it('leaves a node untouched while its plan is blocked, and keeps a cordon that is not its own', async (context) => {
    const taints = [{ key: 'reserved', effect: 'NoSchedule' }];
    await nodes.addNode({ name: 'bare', taints });
    const namespace = await createNamespace(env.client);
    await env.client.create(Pods, buildPod({ namespace, name: 'pet', nodeName: 'bare' }));
    const maintenance = await begin('bare');
    await context.expect
      .poll(() => stateOf('bare'))
      .toMatchObject({
        status: 'False',
        reason: 'Blocked',
        message: expect.stringContaining(`${namespace}/pet`),
      });
    await context.expect.poll(() => reasonsOf(maintenance)).toEqual(['Blocked']);
    expect(await nodeSpec('bare')).toEqual({ taints });

    await env.client.patch(
      Nodes,
      { name: 'bare' },
      { type: 'merge', body: { spec: { unschedulable: true } } },
      { fieldManager: 'admin' },
    );
    await env.client.patch(NodeMaintenances, keyOf(maintenance), {
      type: 'merge',
      body: { spec: { force: true } },
    });
    await context.expect
      .poll(() => stateOf('bare'))
      .toMatchObject({ reason: 'Drained', observedGeneration: 2 });
    expect(await podsOn('bare')).toEqual([]);
    await end('bare', context);
    expect(await nodeSpec('bare')).toEqual({ taints, unschedulable: true });
  });

  it('waits for a node that does not exist, and lets go of one that is deleted', async (context) => {
    await begin('late');
    await context.expect
      .poll(() => stateOf('late'))
      .toMatchObject({ status: 'False', reason: 'NodeNotFound' });
    await nodes.addNode({ name: 'late', taints: [{ key: 'reserved', effect: 'NoSchedule' }] });
    await context.expect.poll(() => stateOf('late')).toMatchObject({ reason: 'Drained' });
    await env.client.delete(Nodes, { name: 'late' });
    await end('late', context);
  });

  it('gives a node back in the middle of a drain', async (context) => {
    const { taints } = await crowdedNode('cancelled', context);
    const maintenance = await begin('cancelled');
    await context.expect.poll(() => reasonsOf(maintenance)).toContain('PodHeldUp');
    await end('cancelled', context);
    expect(await nodeSpec('cancelled')).toEqual({ taints });
    const replicaSets = async () => (await podsOn('cancelled')).map((pod) => getControllerOf(pod)?.kind);
    await context.expect.poll(replicaSets).toEqual(['ReplicaSet', 'ReplicaSet']);
  });
});

it('carries on after kill -9 in the middle of a surge', async (context) => {
  const { addRoom } = await crowdedNode('resumed', context);
  await begin('resumed');
  await expect
    .poll(() => stateOf('resumed'))
    .toMatchObject({ reason: 'Draining', remainingPods: 2, message: expect.stringContaining('is Pending') });
  operator.child.kill('SIGKILL');
  await operator.exitCode;
  await addRoom();
  expect(await podsOn('resumed')).toHaveLength(2);
  startOperator();
  await expect.poll(() => stateOf('resumed'), { timeout: 90_000 }).toMatchObject({ reason: 'Drained' });
  expect(await podsOn('resumed')).toEqual([]);
});

it('was refused nothing, and releases its lease on SIGTERM', async () => {
  expect(await operator.stop()).toBe(0);
  expect((await env.client.get(Leases, ACCOUNT)).spec.holderIdentity).toBe('');
  // It may not create pods, or read the autoscaler's status, and needs neither.
  const isOptional = ({ path, query }) =>
    (query.dryRun && path.endsWith('/pods')) || path.endsWith('/cluster-autoscaler-status');
  expect(proxy.requests.filter((request) => request.status === 403 && !isOptional(request))).toEqual([]);
});
