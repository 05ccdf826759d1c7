import type { V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import {
  type Abortable,
  formatKey,
  getControllerOf,
  getIfExists,
  type KubeClient,
  mapConcurrently,
  Pods,
  ReplicaSets,
  sleep,
} from '@keelson/core';
import { type Edit, edit } from '../live/edit.ts';
import { groupBy } from '../facts/group-by.ts';
import { identityOf } from '../facts/identity.ts';
import { createdAt, isReady, isTerminating, onNode } from '../facts/pods.ts';
import { cameAfter, HASH_LABEL, readSurgeRecord, SURGE_ANNOTATION } from '../facts/surge-record.ts';
import { podSelection } from '../facts/workloads.ts';
import { siblingsIn } from './siblings.ts';

type Client = Pick<KubeClient, 'get' | 'list' | 'patch'>;

const DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';
const CONCURRENT_WORKLOADS = 10;
const ADOPTION_CHECKS = 50;
const ADOPTION_CHECK_MS = 100;

/** Gives every surged pod of a node back to its ReplicaSet, with no gap in service. Resolves to those pods. */
export async function restoreSurgedPods(
  client: Client,
  nodeName: string,
  options: Abortable,
): Promise<V1Pod[]> {
  const { items } = await client.list(Pods, { ...onNode(nodeName), signal: options.signal });
  return restorePods(client, items, options);
}

/** The same for those of these pods that are surged. */
export async function restorePods(client: Client, candidates: V1Pod[], options: Abortable): Promise<V1Pod[]> {
  const { signal } = options;
  const surged = candidates.flatMap((pod) => {
    const name = readSurgeRecord(pod)?.replicaSet;
    return name && !isTerminating(pod) ? [{ pod, key: { namespace: pod.metadata?.namespace, name } }] : [];
  });
  const restore = async (group: typeof surged): Promise<V1Pod[]> => {
    const replicaSet = group[0] && (await getIfExists(client, ReplicaSets, group[0].key, options));
    // With no ReplicaSet to take it back, only its reference to the Deployment keeps a pod from being orphaned.
    if (!replicaSet) return [];
    const pods = group.map(({ pod }) => pod);
    await markReplacements(client, replicaSet, options);
    for (const pod of pods) await edit(client, Pods, pod, rejoin, options);
    await Promise.all(pods.map((pod) => removeOwnerOnceAdopted(client, pod, replicaSet, options)));
    return pods;
  };
  const groups = [...groupBy(surged, ({ key }) => formatKey(key)).values()];
  return (await mapConcurrently(groups, restore, { concurrency: CONCURRENT_WORKLOADS, signal })).flat();
}

/**
 * The ReplicaSet is about to have too many pods. Without a cost it may pick an original, or a sibling.
 * Nothing ties a replacement to one pod, and other nodes may roll back too, so one is marked for each surged pod.
 */
async function markReplacements(client: Client, replicaSet: V1ReplicaSet, options: Abortable): Promise<void> {
  const { items } = await client.list(Pods, { ...podSelection(replicaSet), signal: options.signal });
  const { members, released } = siblingsIn(items, replicaSet);
  const costs = released.map(({ pod }) => Number(pod.metadata?.annotations?.[DELETION_COST]) || 0);
  const cost = String(Math.max(-(2 ** 31), Math.min(0, ...costs) - 1));
  const isMarked = (pod: V1Pod): boolean => pod.metadata?.annotations?.[DELETION_COST] === cost;
  const replacements = members
    .filter((pod) => released.some(({ record }) => cameAfter(record, pod)))
    .sort(
      (a, b) =>
        Number(isReady(a)) - Number(isReady(b)) ||
        Number(isMarked(b)) - Number(isMarked(a)) ||
        createdAt(b) - createdAt(a),
    )
    .slice(0, released.length);
  const mark = (pod: V1Pod): Edit | undefined =>
    isMarked(pod) ? undefined : { metadata: { annotations: { [DELETION_COST]: cost } } };
  for (const pod of replacements) await edit(client, Pods, pod, mark, options);
}

function rejoin(pod: V1Pod): Edit | undefined {
  const record = readSurgeRecord(pod);
  if (!record) return undefined;
  return {
    metadata: { labels: { [HASH_LABEL]: record.podTemplateHash }, annotations: { [SURGE_ANNOTATION]: null } },
  };
}

/** Until it is adopted the pod looks unmanaged, and only its reference to the Deployment ties it to anything. */
async function removeOwnerOnceAdopted(
  client: Client,
  pod: V1Pod,
  replicaSet: V1ReplicaSet,
  options: Abortable,
): Promise<void> {
  const deploymentUid = getControllerOf(replicaSet)?.uid;
  const removeDeploymentOwner = ({ metadata }: V1Pod): Edit => ({
    metadata: {
      ownerReferences: (metadata?.ownerReferences ?? []).filter(({ uid }) => uid !== deploymentUid),
    },
  });
  for (let check = 0; check < ADOPTION_CHECKS; check++) {
    const live = await getIfExists(client, Pods, identityOf(pod), options);
    if (!live) return;
    if (getControllerOf(live)) {
      await edit(client, Pods, live, removeDeploymentOwner, options);
      return;
    }
    await sleep(ADOPTION_CHECK_MS, options);
  }
}
