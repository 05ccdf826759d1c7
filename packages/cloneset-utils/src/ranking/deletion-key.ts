import { findCondition, toMillis, type ObjectInput } from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';

/** The annotation that holds a pod's deletion cost, a 32-bit integer. Cheaper pods are deleted first. */
export const POD_DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';

// Kubernetes refuses a plus sign and a leading zero, yet allows the zero after a minus.
const COST = /^(-\d+|[1-9]\d*)$/;
const NEWEST = Number.MAX_SAFE_INTEGER;

/** All that the delete order needs of a pod, so that a comparison parses and searches nothing. */
export interface DeletionKey {
  pod: ObjectInput<V1Pod>;
  /** Assigned, phase, available and ready, from the highest bit down. */
  progress: number;
  cost: number;
  rank: number;
  readyAt: number;
  restarts: number;
  createdAt: number;
}

export function deletionKeyOf(pod: ObjectInput<V1Pod>, rank: number): DeletionKey {
  const { metadata, spec, status } = pod;
  const condition = findCondition(pod, 'Ready');
  const isReady = condition?.status === 'True';
  const phase = status?.phase === 'Running' ? 2 : Number(status?.phase === 'Unknown');
  let restarts = 0;
  for (const { restartCount } of status?.containerStatuses ?? []) {
    if (restartCount > restarts) restarts = restartCount;
  }
  return {
    pod,
    progress: (spec?.nodeName ? 16 : 0) + phase * 4 + (isReady ? 1 : 0),
    cost: parseCost(metadata?.annotations?.[POD_DELETION_COST]),
    rank,
    readyAt: (isReady ? toMillis(condition.lastTransitionTime) : undefined) ?? NEWEST,
    restarts,
    createdAt: toMillis(metadata?.creationTimestamp) ?? NEWEST,
  };
}

export function markAvailable(key: DeletionKey): DeletionKey {
  return { ...key, progress: key.progress | 2 };
}

/** Negative if `a` should be deleted before `b`. */
export function compareKeys(a: DeletionKey, b: DeletionKey): number {
  if (a.progress !== b.progress) return a.progress - b.progress;
  if (a.cost !== b.cost) return a.cost < b.cost ? -1 : 1;
  if (a.rank !== b.rank) return a.rank > b.rank ? -1 : 1;
  if (a.readyAt !== b.readyAt) return a.readyAt > b.readyAt ? -1 : 1;
  if (a.restarts !== b.restarts) return b.restarts - a.restarts;
  if (a.createdAt !== b.createdAt) return a.createdAt > b.createdAt ? -1 : 1;
  return compareNames(a.pod, b.pod);
}

function compareNames({ metadata: a }: ObjectInput<V1Pod>, { metadata: b }: ObjectInput<V1Pod>): number {
  return (
    compareText(a?.name, b?.name) || compareText(a?.namespace, b?.namespace) || compareText(a?.uid, b?.uid)
  );
}

function compareText(a = '', b = ''): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

function parseCost(text: string | undefined): number {
  if (text === undefined || !COST.test(text)) return 0;
  const cost = Number(text);
  return cost >= -(2 ** 31) && cost < 2 ** 31 ? cost | 0 : 0;
}
