import type { V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { getControllerOf, keyOf } from '@keelson/core';
import { isFinished, isTerminating } from '../facts/pods.ts';
import { HASH_LABEL, readSurgeRecord, type SurgeRecord } from '../facts/surge-record.ts';

/** The running pods of one ReplicaSet, on every node. */
export interface Siblings {
  /** Those that it owns, or is about to adopt. */
  members: V1Pod[];
  /** Those that any drain has taken out of it. */
  released: { pod: V1Pod; record: SurgeRecord }[];
}

/** `pods` must come from one list or watch, so that a pod which another drain is moving is in exactly one group. */
export function siblingsIn(pods: readonly V1Pod[], replicaSet: V1ReplicaSet): Siblings {
  const { name } = keyOf(replicaSet);
  const uid = replicaSet.metadata?.uid;
  const hash = replicaSet.spec?.selector.matchLabels?.[HASH_LABEL];
  const running = pods.filter((pod) => !isTerminating(pod) && !isFinished(pod));
  return {
    members: running.filter(
      (pod) => pod.metadata?.labels?.[HASH_LABEL] === hash && (getControllerOf(pod)?.uid ?? uid) === uid,
    ),
    released: running.flatMap((pod) => {
      const record = readSurgeRecord(pod);
      return record?.replicaSet === name ? [{ pod, record }] : [];
    }),
  };
}
