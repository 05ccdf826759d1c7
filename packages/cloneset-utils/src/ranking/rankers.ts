import {
  type Abortable,
  getIfExists,
  isLabelKey,
  mapConcurrently,
  Nodes,
  type Reader,
  type ObjectInput,
} from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { compareKeys, type DeletionKey, deletionKeyOf } from './deletion-key.ts';
import { KeyedRanker, type Ranker } from './keyed-ranker.ts';

const HOSTNAME_LABEL = 'kubernetes.io/hostname';
const CONCURRENT_NODE_READS = 16;

/** A node label over whose values pods should stay evenly spread. */
export interface PodSpreadConstraint {
  topologyKey: string;
  /** Only these values count. Absent or empty: all do. */
  limitedValues?: readonly string[] | undefined;
}

/**
 * Prefers to delete pods from the nodes that have the most. The n pods of a node get the ranks n - 1 down to 0,
 * and any other pod gets 0. A ranker reads the pods once, so create a new one after you edit a pod.
 */
export function createSameNodeRanker(pods: readonly ObjectInput<V1Pod>[]): Ranker {
  return new KeyedRanker(rankWithinNodes(pods));
}

/**
 * Prefers to delete pods from the zones, or other topology domains, that have the most. For each constraint, the n
 * pods that share a value get the ranks n down to 1, weighted by the number of values. Given a reader, it reads each
 * node once. Pods of a deleted node get no rank, and any other error rejects.
 *
 * @example
 * const ranker = await createSpreadConstraintsRanker(pods, [{ topologyKey: 'topology.kubernetes.io/zone' }], client);
 */
export async function createSpreadConstraintsRanker(
  pods: readonly ObjectInput<V1Pod>[],
  constraints: readonly PodSpreadConstraint[],
  nodes: Pick<Reader, 'get'> | readonly ObjectInput<V1Node>[],
  { signal }: Abortable = {},
): Promise<Ranker> {
  for (const { topologyKey } of constraints) {
    if (!isLabelKey(topologyKey)) {
      throw new TypeError(
        `topologyKey must be a label key such as "${HOSTNAME_LABEL}", but is ${quote(topologyKey)}.`,
      );
    }
  }
  if (constraints.length === 0) return new KeyedRanker([]);
  const known = 'get' in nodes ? await readNodes(nodes, pods, signal) : nodes;
  const labelsByNode = new Map(known.map(({ metadata }) => [metadata?.name, metadata?.labels]));
  const keys = rankWithinNodes(pods);
  const ranks = new Map<ObjectInput<V1Pod>, number>();
  for (const { topologyKey, limitedValues } of constraints) {
    const limit = new Set(limitedValues);
    const ranked = topologyKey === HOSTNAME_LABEL ? keys.map((key) => ({ ...key, rank: 0 })) : keys;
    const groups = sortedGroups(ranked, (pod) => {
      const labels = pod.spec?.nodeName ? labelsByNode.get(pod.spec.nodeName) : undefined;
      const value = labels && Object.hasOwn(labels, topologyKey) ? labels[topologyKey] : undefined;
      return value !== undefined && (limit.size === 0 || limit.has(value)) ? value : undefined;
    });
    const weight = Math.log(groups.length + 2);
    for (const group of groups) {
      for (const [index, { pod }] of group.entries()) {
        ranks.set(pod, (ranks.get(pod) ?? 0) + (group.length - index) * weight);
      }
    }
  }
  for (const key of keys) key.rank = ranks.get(key.pod) ?? 0;
  return new KeyedRanker(keys);
}

/** The key of each pod, with its rank on its node. */
function rankWithinNodes(pods: readonly ObjectInput<V1Pod>[]): DeletionKey[] {
  const keys = pods.map((pod) => deletionKeyOf(pod, 0));
  for (const group of sortedGroups(keys, (pod) => pod.spec?.nodeName || undefined)) {
    let rank = group.length;
    for (const key of group) key.rank = --rank;
  }
  return keys;
}

function sortedGroups(
  keys: readonly DeletionKey[],
  groupOf: (pod: ObjectInput<V1Pod>) => string | undefined,
): DeletionKey[][] {
  const groups = new Map<string, DeletionKey[]>();
  for (const key of keys) {
    const name = groupOf(key.pod);
    if (name === undefined) continue;
    const group = groups.get(name);
    if (group) group.push(key);
    else groups.set(name, [key]);
  }
  return Array.from(groups.values(), (group) => group.sort(compareKeys));
}

async function readNodes(
  reader: Pick<Reader, 'get'>,
  pods: readonly ObjectInput<V1Pod>[],
  signal: AbortSignal | undefined,
): Promise<V1Node[]> {
  const names = new Set(pods.flatMap((pod) => pod.spec?.nodeName || []));
  const read = (name: string): Promise<V1Node | undefined> =>
    getIfExists(reader, Nodes, { name }, { signal });
  const nodes = await mapConcurrently([...names], read, { concurrency: CONCURRENT_NODE_READS, signal });
  return nodes.filter((node) => node !== undefined);
}
