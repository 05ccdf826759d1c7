import {
  defineResource,
  Deployments,
  findCondition,
  isNotFound,
  mapConcurrently,
  Namespaces,
  Nodes,
  Pods,
  PriorityClasses,
  sleep,
  StatefulSets,
  StorageClasses,
} from '@keelson/core';
import { drainNodes, DrainNodesError, planDrains, uncordonNode } from '@keelson/drain';
import { compareDowntime, observeDowntime } from './downtime.ts';
import { buildCluster, sampleRecipes } from './random-cluster.ts';

const CSINodes = defineResource({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSINode',
  plural: 'csinodes',
  namespaced: false,
});
/** Each cluster has this many sets of nodes drained in turn, and given back afterwards. */
const ROUNDS = 3;
const DRIVER = 'keelson-testenv';
const RESOURCES = { Deployment: Deployments, StatefulSet: StatefulSets };

// Simulated pods start at once, so a replacement that takes longer has no node.
const PATIENCE_MS = 20_000;
const RETIRE = { keepCordoned: true, cordonFirst: true };
const UNGUARDED = { ...RETIRE, allowDowntime: 'lasting', settle: false };
const DEFAULTS = { surge: { readyTimeoutMs: PATIENCE_MS }, settle: { timeoutMs: 5000 } };
/** The clusters take these in turn. Placement is compared after each retirement that finishes. */
const MODES = [
  ['defaults', { ...DEFAULTS, ...RETIRE }],
  ['evictions', { ...UNGUARDED, surge: false }],
  ['defaults', DEFAULTS],
  ['defaults', { ...DEFAULTS, ...RETIRE }],
  ['surges', { ...UNGUARDED, surge: { when: 'always', otherwise: 'evict', readyTimeoutMs: PATIENCE_MS } }],
  ['evictions', { ...UNGUARDED, surge: false }],
];

const appOf = (pod) => pod.metadata.labels.app;
const isScheduled = (pod) => Boolean(pod.spec.nodeName);
const ignoreNotFound = (error) => (isNotFound(error) ? undefined : Promise.reject(error));

/**
 * Builds random clusters, plans to retire or roll some of their nodes, drains those under the real scheduler, and
 * compares. It starts clusters, `concurrency` at a time, until `pods` have been replaced and `workloads` have been
 * observed under the default options, or `maxSeconds` have passed.
 * `sim` must bind claims.
 */
export async function measureTruth(
  client,
  sim,
  { seed, pods, workloads, concurrency, maxLoad, maxSeconds, onDrain },
) {
  await client.create(PriorityClasses, { metadata: { name: 'important' }, value: 1000 });
  await client.create(StorageClasses, {
    metadata: { name: 'zonal' },
    provisioner: DRIVER,
    volumeBindingMode: 'WaitForFirstConsumer',
  });
  const outcomes = [];
  const endAt = performance.now() + maxSeconds * 1000;
  const hasTime = () => performance.now() < endAt;
  const underDefaults = () =>
    outcomes.flatMap(({ mode, downtimes }) => (mode === 'defaults' ? downtimes : []));
  const tryOne = async ([index, recipe]) => {
    const isEnough =
      outcomes.flatMap(({ answers }) => answers).length >= pods && underDefaults().length >= workloads;
    if (isEnough || !hasTime()) return;
    for (const outcome of await tryCluster(
      client,
      sim,
      { ...recipe, mode: MODES[index % MODES.length] },
      `truth-${index}`,
      hasTime,
    )) {
      outcomes.push(outcome);
      onDrain(outcome);
    }
  };
  const recipes = await sampleRecipes(seed, concurrency + Math.ceil((pods + workloads) / 5), maxLoad);
  await mapConcurrently([...recipes.entries()], tryOne, { concurrency });
  const answers = outcomes.flatMap((outcome) => outcome.answers);
  const count = (...results) => answers.filter(({ result }) => results.includes(result)).length;
  return {
    drains: tally(
      outcomes,
      ({ mode, verdict, failure }) =>
        `${mode}, ${verdict === 'blocked' ? '' : 'not '}blocked, ${failure ? 'failed' : 'drained'}`,
    ),
    downtimes: outcomes.flatMap(({ downtimes }) => downtimes),
    underDefaults: underDefaults(),
    replaced: answers.length,
    results: Object.fromEntries(
      ['fits', 'tight', 'preempts', 'pinned', 'nowhere', 'unknown'].map((result) => [result, count(result)]),
    ),
    decided: count('fits', 'pinned', 'nowhere'),
    pendingAndTight: outcomes.reduce((sum, outcome) => sum + outcome.pendingAndTight, 0),
    pendingThoughFits: outcomes.flatMap((outcome) => outcome.pendingThoughFits),
    scheduledThoughStuck: outcomes.flatMap((outcome) => outcome.scheduledThoughStuck),
    strandedInPlan: outcomes.reduce((sum, outcome) => sum + outcome.strandedInPlan, 0),
    strandedInFact: outcomes.reduce((sum, outcome) => sum + outcome.strandedInFact, 0),
  };
}

export function tally(items, describe) {
  return Object.fromEntries(
    [...Map.groupBy(items, describe)]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([text, { length }]) => [text, length]),
  );
}

async function tryCluster(client, sim, recipe, namespace, hasTime) {
  const { nodes, workloads } = buildCluster(recipe, namespace);
  await client.create(Namespaces, { metadata: { name: namespace, labels: { cluster: namespace } } });
  for (const { attachLimit, ...node } of nodes) {
    await sim.addNode(node);
    const drivers = [{ name: DRIVER, nodeID: node.name, allocatable: { count: attachLimit } }];
    await client.create(CSINodes, { metadata: { name: node.name }, spec: { drivers } });
  }
  for (const workload of workloads) await client.create(RESOURCES[workload.kind], workload);

  const outcomes = [];
  for (let round = 0; round < ROUNDS && hasTime(); round++) {
    const drained = nodes.slice(round * recipe.drained, (round + 1) * recipe.drained).map(({ name }) => name);
    const [mode, settings] = recipe.mode;
    const { concurrency } = recipe;
    const options = {
      ...settings,
      maxUnavailable: drained.length,
      concurrency,
      deleteEmptyDirData: true,
      timeoutMs: 120_000,
    };
    const before = await shrinkToFit(client, namespace, workloads);
    const plan = await planDrains(client, drained, options);
    const observer = await observeDowntime(client, namespace);
    const failure = await drainNodes(client, drained, options).then(() => undefined, whyNotDrained);
    const after = await untilNothingMoreIsScheduled(client, namespace, workloads);
    const name = `${namespace}, drain ${round + 1}`;
    const isComparable = options.keepCordoned && !failure;
    outcomes.push({
      name,
      mode,
      verdict: plan.verdict,
      failure,
      downtimes: compareDowntime(plan, await observer.finish(after[0]), name),
      ...(isComparable
        ? compare(plan, before, after, drained)
        : compare({ nodes: [], workloads: [] }, [], [], [])),
    });
    for (const node of drained) await uncordonNode(client, node, { force: true });
    await until(async () => {
      const { items } = await client.list(Nodes, { labelSelector: { matchLabels: { cluster: namespace } } });
      return items.every(({ spec }) => !spec.taints?.some(({ key }) => key.endsWith('/unschedulable')));
    });
    if (round < ROUNDS - 1) await untilNothingMoreIsScheduled(client, namespace, workloads);
  }

  for (const { kind, metadata } of workloads) await client.delete(RESOURCES[kind], metadata);
  for (const { name } of nodes) await client.delete(Nodes, { name });
  return outcomes;
}

/** A node whose workloads do not settle, because a replacement has no room, is drained all the same. */
function whyNotDrained(error) {
  if (!(error instanceof DrainNodesError)) throw error;
  const isEmpty = ({ outcome, failedIn }) => outcome === 'drained' || failedIn === 'settling';
  return error.report.nodes.every(isEmpty) ? undefined : error.message;
}

/** A ReplicaSet's pods are interchangeable, so they are compared by number. A StatefulSet's are compared by name. */
function compare(plan, before, after, drained) {
  const identity = (pod) => pod.metadata.labels['statefulset.kubernetes.io/pod-name'] ?? appOf(pod);
  const isIn = (pods, pod) => pods.some(({ metadata }) => metadata.uid === pod.metadata.uid);
  const answers = plan.nodes
    .flatMap(({ pods }) => pods)
    .map(({ name, placement }) => ({
      ...placement,
      pod: before.find(({ metadata }) => metadata.name === name),
    }));
  const pendingThoughFits = [];
  const scheduledThoughStuck = [];
  let pendingAndTight = 0;
  for (const [key, group] of Map.groupBy(answers, ({ pod }) => identity(pod))) {
    const own = (pods) => pods.filter((pod) => identity(pod) === key);
    const scheduled = own(after).filter((pod) => isScheduled(pod) && !isIn(before, pod)).length;
    const preempted = own(before).filter(
      (pod) => !drained.includes(pod.spec.nodeName) && !isIn(after, pod),
    ).length;
    const fitting = group.filter(({ result }) => result === 'fits');
    const stuck = group.filter(({ result }) => result === 'nowhere' || result === 'pinned');
    const describe = ({ pod, result, reasons }) => ({
      pod: `${pod.metadata.namespace}/${pod.metadata.name}`,
      result,
      reasons,
    });
    pendingThoughFits.push(...fitting.slice(scheduled).map(describe));
    const tight = group.filter(({ result }) => result === 'tight').length;
    pendingAndTight += Math.min(tight, Math.max(0, group.length - stuck.length - scheduled));
    const surplus = Math.max(0, scheduled - preempted - (group.length - stuck.length));
    scheduledThoughStuck.push(...stuck.slice(0, surplus).map(describe));
  }
  return {
    answers,
    pendingAndTight,
    pendingThoughFits,
    scheduledThoughStuck,
    strandedInPlan: plan.workloads.reduce((sum, { stranded }) => sum + stranded, 0),
    strandedInFact: after.filter((pod) => !isScheduled(pod)).length,
  };
}

/** Scales each workload down to what the scheduler finds room for, so that nothing is Pending before the drain. */
async function shrinkToFit(client, namespace, workloads) {
  for (;;) {
    const pods = await untilAtRest(client, namespace, workloads);
    const pending = Map.groupBy(
      pods.filter((pod) => !isScheduled(pod)),
      appOf,
    );
    if (pending.size === 0) return pods;
    for (const { kind, metadata, spec } of workloads.filter((workload) =>
      pending.has(workload.metadata.name),
    )) {
      spec.replicas -= pending.get(metadata.name).length;
      await client.patch(RESOURCES[kind], metadata, {
        type: 'merge',
        body: { spec: { replicas: spec.replicas } },
      });
    }
  }
}

/** A Pending pod may only be waiting for its next try. One that is created anew is tried at once. */
async function untilNothingMoreIsScheduled(client, namespace, workloads) {
  for (let lastPending = Infinity; ;) {
    const pods = await untilAtRest(client, namespace, workloads);
    const pending = pods.filter((pod) => !isScheduled(pod));
    if (pending.length === 0 || pending.length === lastPending) return pods;
    lastPending = pending.length;
    for (const { metadata } of pending)
      await client.delete(Pods, metadata, { preconditions: { uid: metadata.uid } }).catch(ignoreNotFound);
  }
}

/** Every workload has all its pods, and each of them is Ready or has been turned down. */
function untilAtRest(client, namespace, workloads) {
  const isAtRest = (pod) =>
    !pod.metadata.deletionTimestamp &&
    (findCondition(pod, 'Ready')?.status === 'True' ||
      (findCondition(pod, 'PodScheduled')?.reason === 'Unschedulable' &&
        !pod.status.nominatedNodeName &&
        // Its claim is about to be created.
        !/waiting for ephemeral volume|not found|not created for pod/.test(
          findCondition(pod, 'PodScheduled').message,
        )));
  let pods = [];
  return until(
    async () => {
      pods = (await client.list(Pods, { namespace })).items;
      const byApp = Map.groupBy(pods, appOf);
      const isComplete = workloads.every(
        ({ metadata, spec }) => (byApp.get(metadata.name)?.length ?? 0) === spec.replicas,
      );
      return isComplete && pods.every(isAtRest) && pods;
    },
    () =>
      pods
        .filter((pod) => !isAtRest(pod))
        .map(({ metadata, status }) => [metadata.namespace, metadata.name, status]),
  );
}

async function until(read, describe = () => '') {
  for (const deadline = Date.now() + 240_000; Date.now() < deadline; await sleep(300)) {
    const result = await read();
    if (result) return result;
  }
  throw new Error(`The cluster did not come to rest: ${JSON.stringify(describe())}`);
}
