import type { V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { type Abortable, getControllerOf, type KubeClient, Pods, ReplicaSets, sleep } from '@keelson/core';
import { type Edit, edit } from '../live/edit.ts';
import { getIfExists, identityOf } from '../live/read.ts';
import { livePodsOf, podSelection } from '../live/workload.ts';
import { isReady, isTerminating, onNode } from '../pods/pod-facts.ts';
import {
  cameAfter,
  createdAt,
  HASH_LABEL,
  readSurgeRecord,
  SURGE_ANNOTATION,
  type SurgeRecord,
} from './record.ts';

type Client = Pick<KubeClient, 'get' | 'list' | 'patch'>;

const DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';
const ADOPTION_CHECKS = 40;
const ADOPTION_CHECK_MS = 50;

/** Gives every surged pod of a node back to its ReplicaSet, with no gap in service. Resolves to those pods. */
export async function restoreSurgedPods(
  client: Client,
  nodeName: string,
  options: Abortable,
): Promise<V1Pod[]> {
  const { signal } = options;
  const restored: V1Pod[] = [];
  for (const pod of (await client.list(Pods, { ...onNode(nodeName), signal })).items) {
    const record = readSurgeRecord(pod);
    if (!record || isTerminating(pod)) continue;
    const replicaSet = await getIfExists(
      client,
      ReplicaSets,
      { namespace: pod.metadata?.namespace, name: record.replicaSet },
      options,
    );
    // With no ReplicaSet to take it back, only its reference to the Deployment keeps it from living for ever.
    if (!replicaSet) continue;
    await markReplacement(client, pod, record, replicaSet, options);
    await edit(client, Pods, pod, (current) => rejoin(current, replicaSet), options);
    await untilAdopted(client, pod, options);
    restored.push(pod);
  }
  return restored;
}

/** The ReplicaSet is about to have one pod too many. Without a cost it may pick the original, or a sibling. */
async function markReplacement(
  client: Client,
  original: V1Pod,
  record: SurgeRecord,
  replicaSet: V1ReplicaSet,
  options: Abortable,
): Promise<void> {
  const cost = String(
    Math.max(-(2 ** 31), Math.min(0, Number(original.metadata?.annotations?.[DELETION_COST]) || 0) - 1),
  );
  const isMarked = (pod: V1Pod): boolean => pod.metadata?.annotations?.[DELETION_COST] === cost;
  const { items } = await client.list(Pods, { ...podSelection(replicaSet), signal: options.signal });
  const [replacement] = livePodsOf(replicaSet, items)
    .filter((pod) => cameAfter(record, pod))
    .sort(
      (a, b) =>
        Number(isReady(a)) - Number(isReady(b)) ||
        Number(isMarked(b)) - Number(isMarked(a)) ||
        createdAt(b) - createdAt(a),
    );
  const mark = (pod: V1Pod): Edit | undefined =>
    isMarked(pod) ? undefined : { metadata: { annotations: { [DELETION_COST]: cost } } };
  if (replacement) await edit(client, Pods, replacement, mark, options);
}

function rejoin(pod: V1Pod, replicaSet: V1ReplicaSet): Edit | undefined {
  const record = readSurgeRecord(pod);
  if (!record) return undefined;
  const deploymentUid = getControllerOf(replicaSet)?.uid;
  return {
    metadata: {
      labels: { [HASH_LABEL]: record.podTemplateHash },
      annotations: { [SURGE_ANNOTATION]: null },
      ownerReferences: (pod.metadata?.ownerReferences ?? []).filter(
        ({ uid, controller }) => controller || uid !== deploymentUid,
      ),
    },
  };
}

/** Until it is adopted the pod looks unmanaged, and a drain that follows at once would refuse it. */
async function untilAdopted(client: Client, pod: V1Pod, options: Abortable): Promise<void> {
  for (let check = 0; check < ADOPTION_CHECKS; check++) {
    await sleep(ADOPTION_CHECK_MS, options);
    const live = await getIfExists(client, Pods, identityOf(pod), options);
    if (!live || getControllerOf(live)) return;
  }
}
