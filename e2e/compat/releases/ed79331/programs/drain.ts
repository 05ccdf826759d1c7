import assert from 'node:assert/strict';
import { findCondition, Nodes, PodDisruptionBudgets } from '@keelson/core';
import {
  DrainError,
  type DrainClient,
  DrainHelper,
  drainNode,
  drainNodes,
  makePodDeleteStatusOkayWithOrder,
  planDrain,
  type PodFilter,
  uncordonNode,
} from '@keelson/drain';
import { addWorkload, type Cluster, podsOn, type Program, until } from './cluster.ts';

const timeoutMs = 90_000;

async function addClosedBudget({ admin, namespace }: Cluster): Promise<void> {
  const key = { namespace, name: 'web' };
  await admin.create(PodDisruptionBudgets, { metadata: key, spec: { minAvailable: 1, selector: { matchLabels: { app: 'web' } } } });
  await until('the budget', async () => (await admin.get(PodDisruptionBudgets, key)).status?.currentHealthy === 1);
}

export const planDrainAndUncordon: Program = async (cluster) => {
  const [node] = await addWorkload(cluster);
  const plan = await planDrain(cluster.as('planDrain').client, node);
  assert.deepEqual([plan.verdict, plan.pods.map(({ action }) => action)], ['ready', ['evict']]);

  // A wrapper that has only the methods which the released type names.
  const { get, list, watch, patch, evict, delete: remove } = cluster.as('drainNode').client;
  const client: DrainClient = { get, list, watch, patch, evict, delete: remove };
  const late: PodFilter = () => makePodDeleteStatusOkayWithOrder(7);
  const events: string[] = [];
  const report = await drainNode(client, node, {
    timeoutMs,
    filters: (defaults) => [...defaults, late],
    onProgress: (event) => events.push(event.type),
  });
  assert.deepEqual([report.drained, report.pods.map(({ state, order }) => [state, order])], [true, [['evicted', 7]]]);
  assert.ok(events.includes('cordoned') && events.at(-1) === 'finished');
  assert.deepEqual(await podsOn(cluster, node), []);

  const uncordoned = await uncordonNode(cluster.as('uncordonNode').client, node);
  assert.deepEqual([uncordoned.changed, uncordoned.node?.spec?.unschedulable], [true, undefined]);
};

export const surgePastBudget: Program = async (cluster) => {
  const [node, spare] = await addWorkload(cluster);
  await addClosedBudget(cluster);
  const blocked = await planDrain(cluster.as('planDrain').client, node);
  assert.deepEqual([blocked.verdict, blocked.blockers[0]?.kind], ['blocked', 'budget-never-opens']);
  const plan = await planDrain(cluster.as('planSurge').client, node, { surge: true });
  assert.equal(plan.pods[0]?.action, 'surge');
  const report = await drainNode(cluster.as('surge').client, node, { timeoutMs, surge: { maxPerWorkload: 1 } });
  assert.deepEqual([report.drained, report.pods[0]?.surged], [true, true]);
  assert.equal((await podsOn(cluster, spare)).length, 1);
};

export const timeOutThenDelete: Program = async (cluster) => {
  const [node] = await addWorkload(cluster);
  await addClosedBudget(cluster);
  await assert.rejects(
    drainNode(cluster.as('drainNode').client, node, { timeoutMs: 2000 }),
    (error) => error instanceof DrainError && error.reason === 'timeout' && !error.report.drained,
  );
  const report = await drainNode(cluster.as('deleteAfterMs').client, node, { timeoutMs, deleteAfterMs: 200 });
  assert.equal(report.pods[0]?.state, 'deleted');
};

export const drainWithWaits: Program = async (cluster) => {
  const [name] = await addWorkload(cluster);
  const { client } = cluster.as('waitsAndConditions');
  const waits = { waitForReplacements: true, waitForVolumeDetach: true, leaveLoadBalancers: { delayMs: 10 } };
  await drainNode(client, name, { timeoutMs, conditions: true, rollback: true, ...waits });
  assert.equal(findCondition(await client.get(Nodes, { name }), 'Drained')?.status, 'True');
  await uncordonNode(client, name);
  assert.equal(findCondition(await client.get(Nodes, { name }), 'Drained'), undefined);
};

export const rollFleet: Program = async (cluster) => {
  const nodes = await addWorkload(cluster);
  const visited: string[] = [];
  const report = await drainNodes(cluster.as('drainNodes').client, nodes, {
    timeoutMs,
    maxUnavailable: '50%',
    onDrained: (name) => visited.push(name),
  });
  assert.deepEqual([visited, report.nodes.map(({ outcome }) => outcome)], [nodes, ['drained', 'drained']]);
  for (const name of nodes) assert.equal((await cluster.admin.get(Nodes, { name })).spec?.unschedulable, undefined);
};

export const drainInPasses: Program = async (cluster) => {
  const [name] = await addWorkload(cluster);
  const { client } = cluster.as('drainHelper');
  const helper = new DrainHelper({ client });
  await helper.cordonNode(await client.get(Nodes, { name }));
  await until('the last pass', async () => (await helper.evictPods(await helper.getPodsForEviction(name))).drainCompleted());
  assert.deepEqual(await podsOn(cluster, name), []);
};
