import type { V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { type Abortable, getControllerOf, keyOf, type KubeClient, Pods } from '@keelson/core';
import { isFinished, isTerminating } from '../pods/pod-facts.ts';
import { HASH_LABEL, readSurgeRecord, type SurgeRecord } from './record.ts';

/** The running pods of one ReplicaSet, on every node. */
export interface Siblings {
  /** Those that it owns, or is about to adopt. */
  members: V1Pod[];
  /** Those that any drain has taken out of it. */
  released: { pod: V1Pod; record: SurgeRecord }[];
}

/** One list shows both groups, so a pod that another drain is moving between them is in exactly one. */
export async function listSiblings(
  client: Pick<KubeClient, 'list'>,
  replicaSet: V1ReplicaSet,
  { signal }: Abortable,
): Promise<Siblings> {
  const { namespace, name } = keyOf(replicaSet);
  const uid = replicaSet.metadata?.uid;
  const selector = replicaSet.spec?.selector;
  const { [HASH_LABEL]: hash, ...matchLabels } = selector?.matchLabels ?? {};
  const { items } = await client.list(Pods, {
    namespace,
    labelSelector: { ...selector, matchLabels },
    signal,
  });
  const running = items.filter((pod) => !isTerminating(pod) && !isFinished(pod));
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
