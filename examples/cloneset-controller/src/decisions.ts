import {
  isRunningAndAvailable,
  isRunningAndReady,
  type Ranker,
  sortActivePods,
  splitPodsByRevision,
} from '@keelson/cloneset-utils';
import { parseSelector } from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import type { CloneSet, CloneSetStatus } from './api.ts';

/** The surplus if there is one. Otherwise as many outdated pods as `maxUnavailable` allows, to be replaced. */
export function choosePodsToDelete(
  { spec }: CloneSet,
  revision: string,
  pods: V1Pod[],
  ranker?: Ranker,
): V1Pod[] {
  const available = new Set(pods.filter((pod) => isRunningAndAvailable(pod, spec.minReadySeconds)));
  const ranked = sortActivePods({ pods, ranker, isAvailable: (pod) => available.has(pod) });
  if (pods.length > spec.replicas) return ranked.slice(0, pods.length - spec.replicas);

  const outdated = splitPodsByRevision(ranked, revision).unmatched;
  const spare = Math.max(0, available.size - (spec.replicas - spec.maxUnavailable));
  // Replacing a pod that is unavailable anyway costs nothing, and lets a fix overtake a broken revision.
  return [
    ...outdated.filter((pod) => !available.has(pod)),
    ...outdated.filter((pod) => available.has(pod)).slice(0, spare),
  ];
}

export function statusOf({ metadata, spec }: CloneSet, revision: string, pods: V1Pod[]): CloneSetStatus {
  return {
    observedGeneration: metadata.generation,
    replicas: pods.length,
    readyReplicas: pods.filter(isRunningAndReady).length,
    availableReplicas: pods.filter((pod) => isRunningAndAvailable(pod, spec.minReadySeconds)).length,
    updatedReplicas: splitPodsByRevision(pods, revision).matched.length,
    updateRevision: revision,
    labelSelector: parseSelector(spec.selector).toString(),
  };
}
