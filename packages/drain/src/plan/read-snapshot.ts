import type { V1Node, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { getIfExists, mapConcurrently, Nodes, PodDisruptionBudgets, Pods } from '@keelson/core';
import { budgetsOf, ignoresBudgets } from '../facts/budgets.ts';
import { groupBy } from '../facts/group-by.ts';
import { compareText, isTerminating, onNode, podName } from '../facts/pods.ts';
import { type FeaturePlan, type PlanContext, planDeadline } from './plan-changes.ts';
import { planSurges } from './plan-surges.ts';
import { createClassifier, type PodDelete } from '../filters/classifier.ts';
import { orderOf } from '../filters/status.ts';
import { type Evidence, readEvidence, type SnapshotContext } from './read-evidence.ts';

/** All that the plan of one node is decided from. */
export interface NodeSnapshot {
  nodeName: string;
  node: V1Node | undefined;
  /** By order, then name. */
  pods: PodDelete[];
  /** By namespace, where a pod would be evicted. */
  budgets: Map<string, V1PodDisruptionBudget[]>;
  /** Every pod of each budget that an eviction must get past. */
  covered: Map<V1PodDisruptionBudget, V1Pod[]>;
  features: FeaturePlan[];
  evidence: Evidence;
  /** In milliseconds since the epoch. */
  readAt: number;
}

const CONCURRENT_READS = 10;

export async function readSnapshot(context: SnapshotContext, nodeName: string): Promise<NodeSnapshot> {
  const { client, options, signal } = context;
  const classify = createClassifier(client, options);
  const [node, { items }] = await Promise.all([
    getIfExists(client, Nodes, { name: nodeName }, { signal }),
    client.list(Pods, { ...onNode(nodeName), signal }),
  ]);
  const pods = (node ? await classify(items, signal) : []).sort(
    (a, b) => orderOf(a.status) - orderOf(b.status) || compareText(podName(a.pod), podName(b.pod)),
  );
  const evicted = pods
    .filter(
      ({ pod, status }) =>
        status.drainBehavior === 'Drain' && status.reason !== 'Error' && !isTerminating(pod),
    )
    .map(({ pod }) => pod);
  const features = [planDeadline(options), await planSurges(context, evicted)];
  const { budgets, covered } = await readBudgets(context, evicted);
  const evidence = await readEvidence(context, evicted, covered);
  return { nodeName, node, pods, features, budgets, covered, evidence, readAt: Date.now() };
}

async function readBudgets(
  { client, signal }: PlanContext,
  pods: V1Pod[],
): Promise<Pick<NodeSnapshot, 'budgets' | 'covered'>> {
  const budgets: NodeSnapshot['budgets'] = new Map();
  const covered: NodeSnapshot['covered'] = new Map();
  const readNamespace = async ([namespace, neighbours]: [string, V1Pod[]]): Promise<void> => {
    const { items } = await client.list(PodDisruptionBudgets, { namespace, signal });
    budgets.set(namespace, items);
    for (const pod of neighbours) {
      const [budget, another] = budgetsOf(pod, items);
      if (!budget || another || covered.has(budget)) continue;
      covered.set(
        budget,
        (await client.list(Pods, { namespace, labelSelector: budget.spec?.selector, signal })).items,
      );
    }
  };
  const guarded = pods.filter((pod) => !ignoresBudgets(pod));
  const byNamespace = groupBy(guarded, (pod) => pod.metadata?.namespace ?? '');
  await mapConcurrently([...byNamespace], readNamespace, { concurrency: CONCURRENT_READS, signal });
  return { budgets, covered };
}
