import type { V1Deployment, V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { type Abortable, createScope, getControllerOf, keyOf, type KubeClient, Pods } from '@keelson/core';
import { type Edit, edit } from '../live/edit.ts';
import { isReady, isTerminating, podName } from '../pods/pod-facts.ts';
import { HASH_LABEL, newestOf, readSurgeRecord, SURGE_ANNOTATION, type SurgeRecord } from './record.ts';
import { listSiblings } from './siblings.ts';

const WRITE_TIMEOUT_MS = 5000;

/**
 * Takes the hash label off a pod, so that its ReplicaSet starts another while Services still route to it.
 * The same write records the label and makes the Deployment the pod's owner, so that it cannot outlive it.
 * Resolves to the record, or to nothing if the pod has left its ReplicaSet in some other way.
 */
export async function releasePod(
  client: Pick<KubeClient, 'get' | 'list' | 'patch'>,
  pod: V1Pod,
  { replicaSet, deployment }: { replicaSet: V1ReplicaSet; deployment: V1Deployment },
  options: Abortable,
): Promise<SurgeRecord | undefined> {
  const { members, released } = await listSiblings(client, replicaSet, options);
  const progress = {
    // Pods that are out share one goal. A lower one would be met when one of them is put back, with no replacement.
    readyPods: Math.max(members.filter(isReady).length, ...released.map(({ record }) => record.readyPods)),
    newest: newestOf(members),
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
    const others = (current.metadata?.ownerReferences ?? []).filter(
      (owner) => !owner.controller && owner.uid !== uid,
    );
    return {
      metadata: {
        labels: { [HASH_LABEL]: null },
        annotations: { [SURGE_ANNOTATION]: JSON.stringify(record) },
        ownerReferences: [...others, { apiVersion: 'apps/v1', kind: 'Deployment', name, uid }],
      },
    };
  };
  // Not cancelled with the drain: a write that landed after the rollback had looked would stay.
  const scope = createScope({ timeoutMs: WRITE_TIMEOUT_MS });
  try {
    const stored = await edit(client, Pods, pod, release, scope);
    return stored && readSurgeRecord(stored);
  } catch (error) {
    // Worded as the network fault that it is, so that it is tried again.
    throw scope.timedOut
      ? Object.assign(new Error(`Releasing ${podName(pod)} timed out.`), { code: 'ETIMEDOUT' })
      : error;
  } finally {
    scope.close();
  }
}
