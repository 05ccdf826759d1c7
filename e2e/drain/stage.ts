import { Deployments, findCondition, isNotFound, Nodes, PodDisruptionBudgets, Pods } from '@keelson/core';
import { DrainError, drainNode } from '@keelson/drain';
import { simulateNodes } from '@keelson/testenv';
import { afterAll, beforeAll } from 'vitest';
import { createNamespace } from '../support/namespace.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';

/** A pod with this annotation stays terminating until the test removes it. */
export const LINGERS = { 'test/lingers': 'true' };

/** The options with which a drain checks nothing that kubectl does not. */
export const AS_KUBECTL = { surge: false, allowDowntime: 'lasting' };

export const isReady = (pod) =>
  findCondition(pod, 'Ready')?.status === 'True' && !pod.metadata.deletionTimestamp;
export const statesOf = (report) => Object.fromEntries(report.pods.map(({ name, state }) => [name, state]));
export const evictionsThrough = (proxy) => proxy.requests.filter(({ path }) => path.endsWith('/eviction'));
export const writesThrough = (proxy) =>
  proxy.requests.filter(({ method, query }) => method !== 'GET' && !query.dryRun);

export async function failureOf(promise) {
  const outcome = await promise.catch((error) => error);
  if (outcome instanceof DrainError) return outcome;
  throw new Error('Expected a DrainError.', { cause: outcome });
}

/** A control plane with real controllers. Each test gets a stage on it: a namespace, and nodes of its own. */
export function useStages(options = {}) {
  const env = useTestEnv({ controllerManager: true, scheduler: true, ...options });
  const sluggishNodes = new Set();
  let sim;
  beforeAll(async () => {
    sim = await simulateNodes(env.client, {
      readyAfterMs: (pod) => (sluggishNodes.has(pod.spec.nodeName) ? Infinity : 50),
      terminateAfterMs: (pod) => (pod.metadata.annotations?.['test/lingers'] ? Infinity : 0),
    });
  });
  afterAll(() => sim?.stop());
  return { env, createStage: () => createStage(env.client, sim, sluggishNodes) };
}

async function createStage(client, sim, sluggishNodes) {
  const namespace = await createNamespace(client);
  const key = (name) => ({ namespace, name });
  const untilReady = (name, replicas) =>
    until(async () => {
      const ready = (await stage.listPods(`app=${name}`)).filter(isReady);
      return ready.length === replicas && ready;
    });
  const stage = {
    client,
    sim,
    namespace,
    key,
    node: `${namespace}-a`,

    /** On a `sluggish` node, pods stay Pending until `markReady`. */
    async addNode(suffix, { sluggish = false } = {}) {
      const name = `${namespace}-${suffix}`;
      if (sluggish) sluggishNodes.add(name);
      await sim.addNode({ name, labels: { stage: namespace } });
      return name;
    },
    getNode: (name = stage.node) => client.get(Nodes, { name }),
    patchNode: (body, name = stage.node) => client.patch(Nodes, { name }, { type: 'merge', body }),
    cordonByHand: (name = stage.node) => stage.patchNode({ spec: { unschedulable: true } }, name),

    async addPod(name, parts = {}) {
      await client.create(Pods, buildPod({ namespace, name, nodeName: stage.node, ...parts }));
      return until(async () => [await client.get(Pods, key(name))].find(isReady));
    },
    getPod: (name) =>
      client.get(Pods, key(name)).catch((error) => (isNotFound(error) ? undefined : Promise.reject(error))),
    listPods: async (labelSelector) => (await client.list(Pods, { namespace, labelSelector })).items,
    removePod: (name) => client.delete(Pods, key(name), { gracePeriodSeconds: 0 }),
    setPodStatus: (name, status) =>
      client.patch(Pods, key(name), { type: 'strategic', body: { status } }, { subresource: 'status' }),
    markReady: (name, ready = true) =>
      stage.setPodStatus(name, {
        phase: 'Running',
        conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      }),

    /** Resolves to the workload's pods, once all are Ready. */
    async addWorkload(name, replicas, { resource = Deployments, spec = {}, podSpec = {}, annotations } = {}) {
      const labels = { app: name };
      const template = {
        metadata: { labels, annotations },
        spec: buildPodSpec({ nodeSelector: { stage: namespace }, ...podSpec }),
      };
      await client.create(resource, {
        metadata: key(name),
        spec: {
          ...(resource.kind !== 'DaemonSet' && { replicas }),
          selector: { matchLabels: labels },
          template,
          ...spec,
        },
      });
      return untilReady(name, replicas);
    },

    /** Resolves to the workload's pods, once all are Ready. */
    async scale(name, replicas, resource = Deployments) {
      await client.patch(resource, key(name), { type: 'merge', body: { spec: { replicas } } });
      return untilReady(name, replicas);
    },

    /** Covers the pods labelled `app: name` unless told otherwise. Resolves once its controller has counted them. */
    async addBudget(name, spec, healthy) {
      await client.create(PodDisruptionBudgets, {
        metadata: key(name),
        spec: { selector: { matchLabels: { app: name } }, ...spec },
      });
      return until(async () => {
        const budget = await stage.getBudget(name);
        const isCounted =
          budget.status.conditions?.length > 0 &&
          (healthy === undefined || budget.status.currentHealthy === healthy);
        return isCounted && budget;
      });
    },
    getBudget: (name) => client.get(PodDisruptionBudgets, key(name)),
    patchBudget: (name, spec) =>
      client.patch(PodDisruptionBudgets, key(name), { type: 'merge', body: { spec } }),

    /** A pod under a budget of the same name that can never open. */
    async addBlockedPod(name, parts = {}) {
      const pod = await stage.addPod(name, { labels: { app: name }, ...parts });
      await stage.addBudget(name, { minAvailable: 1 }, 1);
      return pod;
    },

    /** Starts a drain, by default of the stage's node. Most test pods have no controller, so `force` is on. */
    drain({ via = client, node = stage.node, ...options } = {}) {
      const events = [];
      const controller = new AbortController();
      const done = drainNode(via, node, {
        force: true,
        timeoutMs: 100_000,
        signal: controller.signal,
        onProgress: (event) => events.push(event),
        ...options,
      });
      // Tests await it later, and an early rejection must not count as unhandled.
      done.catch(() => {});
      const latest = (name) =>
        events.flatMap((event) => event.pods ?? event.pod ?? []).findLast((pod) => pod.name === name);
      return {
        done,
        events,
        latest,
        reaches: (name, state) => until(() => latest(name)?.state === state && latest(name)),
        /** Aborts, and resolves to the last report. */
        async cancel() {
          const reason = new Error('cancelled');
          controller.abort(reason);
          const outcome = await done.catch((error) => error);
          if (outcome !== reason) throw new Error('Expected the abort reason.', { cause: outcome });
          return events.at(-1).report;
        },
      };
    },
  };
  await stage.addNode('a');
  return stage;
}
