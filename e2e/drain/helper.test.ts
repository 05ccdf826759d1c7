import { DaemonSets, Namespaces, PodDisruptionBudgets, Pods } from '@keelson/core';
import { DrainHelper, uncordonNode } from '@keelson/drain';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { buildPodSpec } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { LINGERS, useStages } from './stage.ts';

const { env, createStage } = useStages({ controllerManager: false, scheduler: false });
const names = (pods) => pods.map((pod) => pod.metadata.name);
const controlledBy = (apiVersion, kind, name) => ({
  ownerReferences: [{ apiVersion, kind, name, uid: name, controller: true }],
});

function ruleCrd(versions) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'machinedrainrules.cluster.x-k8s.io' },
    spec: {
      group: 'cluster.x-k8s.io',
      scope: 'Namespaced',
      names: { kind: 'MachineDrainRule', plural: 'machinedrainrules' },
      versions: ['v1beta1', 'v1beta2'].map((name) => ({
        name,
        served: versions.includes(name),
        storage: name === 'v1beta1',
        schema,
      })),
    },
  };
}

describe.concurrent('DrainHelper', () => {
  it('cordons once, from a stale node too', async (context) => {
    const stage = await createStage();
    const stale = await stage.getNode();
    await stage.patchNode({ metadata: { labels: { other: 'writer' } } });
    const proxy = await proxyFor(env, context);
    const helper = new DrainHelper({ client: proxy.client });
    await helper.cordonNode(stale);
    const cordoned = await stage.getNode();
    context
      .expect(cordoned)
      .toMatchObject({ metadata: { labels: { other: 'writer' } }, spec: { unschedulable: true } });
    proxy.clearRequests();
    await helper.cordonNode(cordoned);
    context.expect(proxy.requests).toEqual([]);
    context.expect((await uncordonNode(env.client, stage.node)).node.spec.unschedulable).toBeUndefined();
  });

  it('classifies as Cluster API does, with one lookup per DaemonSet', async (context) => {
    const stage = await createStage();
    const template = { metadata: { labels: { app: 'agent' } }, spec: buildPodSpec() };
    await env.client.create(DaemonSets, {
      metadata: stage.key('agent'),
      spec: { selector: { matchLabels: { app: 'agent' } }, template },
    });
    await Promise.all([
      stage.addPod('agent-1', controlledBy('apps/v1', 'DaemonSet', 'agent')),
      stage.addPod('agent-2', controlledBy('apps/v1', 'DaemonSet', 'agent')),
      stage.addPod('kruise', controlledBy('apps.kruise.io/v1alpha1', 'DaemonSet', 'other')),
      stage.addPod('orphan', controlledBy('apps/v1', 'DaemonSet', 'gone')),
      stage.addPod('bare', { spec: { volumes: [{ name: 'cache', emptyDir: {} }] } }),
      stage.addPod('job', { labels: { 'cluster.x-k8s.io/drain': 'WaitCompleted' } }),
    ]);
    const proxy = await proxyFor(env, context);
    const list = await new DrainHelper({
      client: proxy.client,
      force: true,
      deleteEmptyDirData: true,
    }).getPodsForEviction(stage.node);
    context.expect(names(list.pods())).toEqual(['bare', 'job', 'orphan']);
    context.expect(names(list.skippedPods())).toEqual(['agent-1', 'agent-2', 'kruise']);
    context.expect(list.items[2].status).toMatchObject({
      reason: 'Warning',
      message: 'its emptyDir data will be lost, nothing will recreate it',
    });
    context.expect(proxy.requests.filter(({ path }) => path.includes('daemonsets'))).toHaveLength(2);

    proxy.fail({ path: '/daemonsets/agent' }, { status: 403, message: 'not you' });
    await context
      .expect(new DrainHelper({ client: proxy.client }).getPodsForEviction(stage.node))
      .rejects.toThrow(/agent-1, \S+agent-2: .*not you/);
  });

  it('loses no pod or data unless told to, and finds no node by a wrong name', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('bare', { spec: { volumes: [{ name: 'cache', emptyDir: {} }] } });
    const list = (options, node = stage.node) =>
      new DrainHelper({ client: env.client, ...options }).getPodsForEviction(node);
    await expect(list({})).rejects.toThrow('(allow with force and deleteEmptyDirData: true)');
    await expect(list({ force: true })).rejects.toThrow('(allow with deleteEmptyDirData: true)');
    await expect(list({}, 'no-such-node')).rejects.toThrow('was not found');
    expect((await list({ ignoreMissing: true }, 'no-such-node')).items).toEqual([]);
  });

  it('evicts one order per pass, and reports what is left', async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([
      stage.addPod('app', { annotations: LINGERS }),
      stage.addPod('guarded', { labels: { app: 'guarded' } }),
      stage.addPod('vanishing'),
      stage.addPod('last', { labels: { last: 'true' } }),
    ]);
    await env.client.create(PodDisruptionBudgets, {
      metadata: stage.key('pdb'),
      spec: { minAvailable: 1, selector: { matchLabels: { app: 'guarded' } } },
    });
    const rules = [
      {
        spec: {
          drain: { behavior: 'Drain', order: 5 },
          pods: [{ selector: { matchLabels: { last: 'true' } } }],
        },
      },
    ];
    const helper = new DrainHelper({ client: env.client, force: true, rules });
    const pass = async () => helper.evictPods(await helper.getPodsForEviction(stage.node));

    const list = await helper.getPodsForEviction(stage.node);
    await stage.removePod('vanishing');
    const first = await helper.evictPods(list);
    expect(names(first.podsNotFound)).toEqual(['vanishing']);
    expect(first.conditionMessage(new Date(0)).replaceAll(`${stage.namespace}/`, '').split('\n')).toEqual([
      'Drain not completed yet (started at 1970-01-01T00:00:00Z):',
      '* Pod app: deletionTimestamp set, but still not removed from the Node',
      "* Pod guarded: cannot evict pod as it would violate the pod's disruption budget. The disruption budget pdb is still being processed by the server.",
      'After above Pods have been removed from the Node, the following Pods will be evicted: last',
    ]);
    expect((await stage.getPod('app')).metadata.deletionGracePeriodSeconds).toBe(30);
    expect((await pass()).conditionMessage(new Date(0))).toBe(first.conditionMessage(new Date(0)));

    await Promise.all([stage.removePod('app'), stage.removePod('guarded')]);
    expect(names((await pass()).podsDeletionTimestampSet)).toEqual(['last']);
    await until(async () => (await pass()).drainCompleted());
  });

  it('says so when a namespace is terminating', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app');
    await env.client.delete(Namespaces, { name: stage.namespace });
    const helper = new DrainHelper({ client: env.client, force: true });
    const list = await helper.getPodsForEviction(stage.node);
    // The server's admission cache learns of the namespace a moment later, and a dry run changes nothing meanwhile.
    await until(() => env.client.evict(stage.key('app'), { dryRun: true }).catch(() => true));
    expect([...(await helper.evictPods(list)).podsFailedEviction.keys()]).toEqual([
      expect.stringContaining('namespace is terminating'),
    ]);
  });
});

it.for([[['v1beta1']], [['v1beta1', 'v1beta2']]])(
  'reads MachineDrainRules from a cluster that serves %j',
  async ([versions], context) => {
    await env.installCrds(ruleCrd(versions));
    const stage = await createStage();
    await Promise.all([stage.addPod('a', { labels: { app: 'a' } }), stage.addPod('b')]);
    await env.client.patch(
      Namespaces,
      { name: stage.namespace },
      { type: 'merge', body: { metadata: { labels: { tier: 'infra' } } } },
    );
    const rule = (name, spec) => ({
      apiVersion: 'cluster.x-k8s.io/v1beta1',
      kind: 'MachineDrainRule',
      metadata: stage.key(name),
      spec,
    });
    await env.apply([
      rule('1-other-cluster', {
        drain: { behavior: 'Skip' },
        machines: [{ clusterSelector: { matchLabels: { env: 'test' } } }],
      }),
      rule('2-a', {
        drain: { behavior: 'WaitCompleted' },
        pods: [{ selector: { matchLabels: { app: 'a' } } }],
      }),
      rule('3-infra', {
        drain: { behavior: 'Drain', order: 7 },
        pods: [{ namespaceSelector: { matchLabels: { tier: 'infra' } } }],
      }),
    ]);
    const management = await proxyFor(env, context);
    const helper = new DrainHelper({ client: env.client, force: true, managementClient: management.client });
    await helper.getPodsForEviction(stage.node);
    expect(management.requests).toEqual([]);

    const subjects = {
      machine: { metadata: stage.key('machine') },
      cluster: { metadata: { labels: { env: 'prod' } } },
    };
    const list = await helper.getPodsForEviction(stage.node, subjects);
    expect(list.items.map(({ status }) => status)).toMatchObject([
      { drainBehavior: 'WaitCompleted' },
      { drainBehavior: 'Drain', drainOrder: 7 },
    ]);
    expect(management.requests.at(-1).path).toContain(versions.at(-1));
    const result = await helper.evictPods(list);
    expect([names(result.podsToWaitCompletedNow), names(result.podsToTriggerEvictionLater)]).toEqual([
      ['a'],
      ['b'],
    ]);
    expect((await env.client.list(Pods, { namespace: stage.namespace })).items).toHaveLength(2);
  },
);
