import type { V1Deployment, V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { type Abortable, getControllerOf, keyOf, type KubeClient, Pods } from '@keelson/core';
import { type Edit, edit } from '../live/edit.ts';
import { isTerminating } from '../pods/pod-facts.ts';
import { HASH_LABEL, SURGE_ANNOTATION, type SurgeRecord } from './record.ts';

/**
 * Takes the hash label off a pod, so that its ReplicaSet lets go of it and starts another while Services still
 * route to it. The same write records the label and ties the pod to its Deployment, so that it cannot outlive it.
 */
export function releasePod(
  client: Pick<KubeClient, 'get' | 'patch'>,
  pod: V1Pod,
  { replicaSet, deployment }: { replicaSet: V1ReplicaSet; deployment: V1Deployment },
  progress: Pick<SurgeRecord, 'readyPods' | 'newest'>,
  options: Abortable,
): Promise<V1Pod | undefined> {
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
    const others = (current.metadata?.ownerReferences ?? []).filter((owner) => owner.uid !== uid);
    return {
      metadata: {
        labels: { [HASH_LABEL]: null },
        annotations: { [SURGE_ANNOTATION]: JSON.stringify(record) },
        ownerReferences: [...others, { apiVersion: 'apps/v1', kind: 'Deployment', name, uid }],
      },
    };
  };
  return edit(client, Pods, pod, release, options);
}
