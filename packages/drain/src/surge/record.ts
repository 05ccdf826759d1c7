import type { V1Pod } from '@kubernetes/client-node';
import { isRecord, toMillis } from '@keelson/core';

export const HASH_LABEL = 'pod-template-hash';
/** Stored data: every later release must be able to read it. The README documents the format. */
export const SURGE_ANNOTATION = 'drain.keelson.dev/surge';

/** All that another process needs to finish a surge, or to undo it. */
export interface SurgeRecord {
  podTemplateHash: string;
  replicaSet: string;
  /** The pod may go once its ReplicaSet has this many Ready pods without it. */
  readyPods: number;
  /** The ReplicaSet's newest pods before the surge. Creation times are whole seconds, so the names break ties. */
  newest: { createdAt: string; names: string[] };
}

/** The record of a pod that is out of its ReplicaSet for a surge. */
export function readSurgeRecord({ metadata }: V1Pod): SurgeRecord | undefined {
  const text = metadata?.annotations?.[SURGE_ANNOTATION];
  if (text === undefined || metadata?.labels?.[HASH_LABEL] !== undefined) return undefined;
  try {
    const record: unknown = JSON.parse(text);
    return isSurgeRecord(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isSurgeRecord(record: unknown): record is SurgeRecord {
  if (!isRecord(record) || !isRecord(record['newest'])) return false;
  const { podTemplateHash, replicaSet, readyPods, newest } = record;
  const hasTexts = [podTemplateHash, newest['createdAt']].every((text) => typeof text === 'string');
  const hasName = typeof replicaSet === 'string' && /^[a-z0-9][a-z0-9.-]*$/.test(replicaSet);
  return hasTexts && hasName && typeof readyPods === 'number' && Array.isArray(newest['names']);
}

export function createdAt(pod: V1Pod): number {
  return toMillis(pod.metadata?.creationTimestamp) ?? 0;
}

export function newestOf(pods: V1Pod[]): SurgeRecord['newest'] {
  const time = pods.reduce((latest, pod) => Math.max(latest, createdAt(pod)), 0);
  const names = pods.filter((pod) => createdAt(pod) === time).map((pod) => pod.metadata?.name ?? '');
  return { createdAt: new Date(time).toISOString(), names };
}

export function cameAfter({ newest }: SurgeRecord, pod: V1Pod): boolean {
  const time = toMillis(newest.createdAt) ?? 0;
  return (
    createdAt(pod) > time || (createdAt(pod) === time && !newest.names.includes(pod.metadata?.name ?? ''))
  );
}
