import type { V1Pod } from '@kubernetes/client-node';
import { getControllerOf, keyOf, type KubeClient, Pods } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import { type Edit, edit } from '../live/edit.ts';
import { isReady, isTerminating, podName, uidOf } from '../facts/pods.ts';
import {
  HASH_LABEL,
  newestOf,
  readSurgeRecord,
  SURGE_ANNOTATION,
  type SurgeRecord,
} from '../facts/surge-record.ts';
import type { Owners } from './eligibility.ts';
import type { Siblings } from './siblings.ts';

const WRITE_TIMEOUT_MS = 5000;

/**
 * Takes the hash label off a pod, so that its ReplicaSet starts another while Services still route to it.
 * The same write records the label and makes the Deployment the pod's owner, so that it cannot outlive it.
 * Resolves to the stored pod, or to nothing if the pod has left its ReplicaSet in some other way.
 */
export async function releasePod(
  client: Pick<KubeClient, 'get' | 'patch'>,
  pod: V1Pod,
  { replicaSet, deployment }: Owners,
  { members, released }: Siblings,
  by?: SurgeRecord['by'],
): Promise<V1Pod | undefined> {
  // The pod counts itself, since the siblings' watch may not show it as Ready yet.
  const others = members.filter((member) => uidOf(member) !== uidOf(pod));
  const progress = {
    ...(by && { by }),
    replicaSetUid: replicaSet.metadata?.uid ?? '',
    startedAt: new Date().toISOString(),
    // Surged siblings share one target. A lower target would be met by rolling one of them back, with no replacement.
    readyPods: Math.max(others.filter(isReady).length + 1, ...released.map(({ record }) => record.readyPods)),
    // A surged sibling may be put back, and must not pass for this pod's replacement then.
    newest: newestOf([...others, ...released.map((sibling) => sibling.pod), pod]),
  };
  const { name = '', uid = '' } = deployment.metadata ?? {};
  const release = (current: V1Pod): Edit | undefined => {
    const podTemplateHash = current.metadata?.labels?.[HASH_LABEL];
    if (
      !podTemplateHash ||
      isTerminating(current) ||
      getControllerOf(current)?.uid !== replicaSet.metadata?.uid
    )
      return undefined;
    const record: SurgeRecord = { podTemplateHash, replicaSet: keyOf(replicaSet).name, ...progress };
    // Left to the ReplicaSet, its own reference could outlast a deleted Deployment's. The garbage collector would
    // then drop that one, the ReplicaSet the other, and the pod would have no owner.
    const otherOwners = (current.metadata?.ownerReferences ?? []).filter(
      (owner) => !owner.controller && owner.uid !== uid,
    );
    return {
      metadata: {
        labels: { [HASH_LABEL]: null },
        annotations: { [SURGE_ANNOTATION]: JSON.stringify(record) },
        ownerReferences: [...otherOwners, { apiVersion: 'apps/v1', kind: 'Deployment', name, uid }],
      },
    };
  };
  // It has the code of a network error, so that it is retried.
  const onTimeout = (): never => {
    throw Object.assign(new Error(`Releasing ${podName(pod)} timed out.`), { code: 'ETIMEDOUT' });
  };
  // Not cancelled with the drain: a write that was stored after the rollback's list would never be undone.
  const stored = await withDeadline({ timeoutMs: WRITE_TIMEOUT_MS, onTimeout }, (signal) =>
    edit(client, Pods, pod, release, { signal }),
  );
  return stored && readSurgeRecord(stored) && stored;
}
