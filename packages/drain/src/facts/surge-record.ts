import type { V1Pod } from '@kubernetes/client-node';
import { getControllerOf, toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { createdAt } from './pods.ts';

export const HASH_LABEL = 'pod-template-hash';
/** Stored data: every later release must be able to read it. The README documents the format. */
export const SURGE_ANNOTATION = 'drain.keelson.dev/surge';

/** All that another process needs to finish a surge, or to undo it. */
export interface SurgeRecord {
  podTemplateHash: string;
  replicaSet: string;
  /** This and `startedAt` are absent from the records of version 0.1.0. */
  replicaSetUid?: string;
  startedAt?: string;
  /** Set by `moveStep`. Absent in the surges of a drain. */
  by?: 'move';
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
  const hasStrings = [podTemplateHash, newest['createdAt']].every((text) => typeof text === 'string');
  const hasName = typeof replicaSet === 'string' && /^[a-z0-9][a-z0-9.-]*$/.test(replicaSet);
  return hasStrings && hasName && typeof readyPods === 'number' && Array.isArray(newest['names']);
}

/** The pod as it was before a surge took it out of its ReplicaSet. Any other pod is returned as it is. */
export function beforeSurge(pod: V1Pod): V1Pod {
  const record = readSurgeRecord(pod);
  if (!record && getControllerOf(pod)) return pod;
  const owners = pod.metadata?.ownerReferences ?? [];
  const deployment = owners.find(({ kind, controller }) => kind === 'Deployment' && !controller);
  const hash = record?.podTemplateHash ?? pod.metadata?.labels?.[HASH_LABEL];
  // Without a record, this is a pod that was just put back and that its ReplicaSet has yet to adopt.
  const name = record?.replicaSet ?? (deployment && hash && `${deployment.name}-${hash}`);
  if (!hash || !name) return pod;
  const { [SURGE_ANNOTATION]: _record, ...annotations } = pod.metadata?.annotations ?? {};
  const uid = record?.replicaSetUid ?? '';
  return {
    ...pod,
    metadata: {
      ...pod.metadata,
      labels: { ...pod.metadata?.labels, [HASH_LABEL]: hash },
      annotations,
      ownerReferences: [
        ...owners.filter((owner) => owner !== deployment && !owner.controller),
        { apiVersion: 'apps/v1', kind: 'ReplicaSet', name, uid, controller: true, blockOwnerDeletion: true },
      ],
    },
  };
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
