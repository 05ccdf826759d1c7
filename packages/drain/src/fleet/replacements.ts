import type { V1Node } from '@kubernetes/client-node';
import { keyOf, parseSelector } from '@keelson/core';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { readiness } from '../facts/nodes.ts';
import { hasJoinedSince, hasNodeOut, isMember, type RunRecord, shortUid } from './run-record.ts';
import type { Run } from './standing.ts';

type Cluster = ReadonlyMap<string, V1Node>;

const POOL_LABELS = [
  'karpenter.sh/nodepool',
  'eks.amazonaws.com/nodegroup',
  'alpha.eksctl.io/nodegroup-name',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
  'worker.gardener.cloud/pool',
  'kops.k8s.io/instancegroup',
];

/** The labels that a replacement must share with this node: its group, and its pool unless the caller selects that. */
export function likenessOf(node: V1Node, { options, record }: Run): Record<string, string> {
  const keys = [options.groupBy, ...(record.pool === undefined ? POOL_LABELS : [])];
  return Object.fromEntries(
    Object.entries(node.metadata?.labels ?? {}).filter(([key]) => keys.includes(key)),
  );
}

/** The label selector that the replacement of this node must match. It may be empty. */
export function selectorFor(name: string, { nodes, pool }: RunRecord): string {
  const like = Object.entries(nodes.get(name)?.out?.like ?? {}).map((label) => label.join('='));
  return [...(pool ? [pool] : []), ...like].join(',');
}

/** Finds a new, usable node to take the place of this one, and notes it in `record`, so that it takes no other. */
export function claimReplacement(
  name: string,
  record: RunRecord,
  run: Run,
  cluster: Cluster,
): V1Node | undefined {
  const member = record.nodes.get(name);
  if (!member) return undefined;
  const records = [run, ...run.rivals].map((one) => one.record);
  const taken = new Set(records.flatMap(({ nodes }) => [...nodes.values()].map(({ by }) => by)));
  taken.delete(member.by);
  const pool = parseSelector(record.pool ?? '');
  const like = Object.entries(member.out?.like ?? {});
  const fits = (node: V1Node): boolean =>
    hasJoinedSince(record, node) &&
    !taken.has(shortUid(node)) &&
    isUsable(node) &&
    pool.matches(node.metadata?.labels) &&
    like.every(([key, value]) => node.metadata?.labels?.[key] === value);
  const candidates = [...cluster.values()].filter(fits);
  const found =
    candidates.find((node) => shortUid(node) === member.by) ??
    candidates.find((node) => keyOf(node).name === name) ??
    candidates[0];
  if (found) member.by = shortUid(found);
  return found;
}

/**
 * A new node that made up for one which someone else removed is not spare, and must free no slot. This is told only
 * while no node is out, as a new node could otherwise be the one that the run waits for.
 */
export function writeOffLosses(run: Run, cluster: Cluster): void {
  const { record } = run;
  if (record.retires || hasNodeOut(record)) return;
  const present = new Set([...cluster.values()].filter((node) => !isBeingRemoved(node)).map(shortUid));
  for (const [name, { uid, by = uid }] of record.nodes)
    if (by && !present.has(by) && !claimReplacement(name, record, run, cluster)) return;
}

/** The nodes that stopped rivals have removed and no new node has replaced since, each with its run's ID. */
export function unreplacedBy(run: Run, cluster: Cluster): Map<string, string> {
  const unreplaced = new Map<string, string>();
  for (const { record } of run.rivals) {
    if (record.retires || record.ended) continue;
    for (const [name, member] of record.nodes) {
      const isRemoved = member.out && !member.by && !isMember(member, cluster.get(name));
      if (isRemoved && !claimReplacement(name, record, run, cluster)) unreplaced.set(name, record.id);
    }
  }
  return unreplaced;
}

export function isUsable(node: V1Node): boolean {
  return readiness(node) === 'True' && !node.spec?.unschedulable && !isBeingRemoved(node);
}
