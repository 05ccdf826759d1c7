import type { V1Pod } from '@kubernetes/client-node';
import {
  DaemonSets,
  getControllerOf,
  groupOf,
  isNotFound,
  type KubeClient,
  parseSelector,
  type SelectorInput,
  toMillis,
} from '@keelson/core';
import { checkDuration, messageOf } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';
import { hasEmptyDir, hasEphemeralVolume, isFinished } from '../facts/pods.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import {
  makePodDeleteStatusOkay as okay,
  makePodDeleteStatusSkip as skip,
  makePodDeleteStatusWaitCompleted,
  makePodDeleteStatusWithError,
  makePodDeleteStatusWithWarning as warn,
  type PodDeleteStatus,
  type PodFilter,
} from './status.ts';

export const ORPHAN_WARNING = 'its DaemonSet no longer exists';

/** Skips a pod whose `deletionTimestamp` lies more than `seconds` in the past. 0 turns it off. */
export function skipDeletedFilter(seconds: number): PodFilter {
  checkDuration('skipWaitForDeleteTimeoutSeconds', seconds);
  return (pod) => {
    const deletedAt = toMillis(pod.metadata?.deletionTimestamp) ?? Infinity;
    return seconds > 0 && Date.now() - deletedAt > seconds * 1000
      ? skip('it has been terminating for too long')
      : okay();
  };
}

/** Skips the running pods of a DaemonSet, and warns of those whose DaemonSet is gone. One lookup per DaemonSet. */
export function daemonSetFilter(client: Pick<KubeClient, 'get'>): PodFilter {
  const lookups = new WeakMap<object, Map<string, Promise<PodDeleteStatus>>>();
  return (pod, context) => {
    const owner = getControllerOf(pod);
    if (owner?.kind !== 'DaemonSet' || isFinished(pod)) return okay();
    const managed = warn('Skip', 'a DaemonSet manages it');
    // Another group's DaemonSet, such as OpenKruise's, would not be found under apps/v1.
    if (groupOf(owner.apiVersion) !== 'apps') return managed;
    const key = { namespace: pod.metadata?.namespace, name: owner.name };
    return getOrCreate(
      getOrCreate(lookups, context, () => new Map()),
      `${key.namespace}/${key.name}`,
      () =>
        client.get(DaemonSets, key, context).then(
          () => managed,
          (error: unknown) => {
            context.signal?.throwIfAborted();
            return isNotFound(error)
              ? warn('Drain', ORPHAN_WARNING)
              : makePodDeleteStatusWithError(messageOf(error));
          },
        ),
    );
  };
}

/** Skips static pods, which only their kubelet can stop. */
export function mirrorPodFilter(pod: V1Pod): PodDeleteStatus {
  return pod.metadata?.annotations?.['kubernetes.io/config.mirror'] === undefined
    ? okay()
    : skip('it is a static pod');
}

/** Warns of an unfinished pod with an `emptyDir` or a generic ephemeral volume. */
export function localStorageFilter(pod: V1Pod): PodDeleteStatus {
  const data = localDataOf(pod);
  return data && !isFinished(pod) ? warn('Drain', `its ${data} data will be lost`) : okay();
}

/** The kinds of volume whose data goes with the pod, in words. Empty if it has none. */
export function localDataOf(pod: V1Pod): string {
  return [hasEmptyDir(pod) && 'emptyDir', hasEphemeralVolume(pod) && 'ephemeral volume']
    .filter(Boolean)
    .join(' and ');
}

/** Warns of an unfinished pod that no controller will recreate. */
export function unreplicatedFilter(pod: V1Pod): PodDeleteStatus {
  return isManaged(pod) || isFinished(pod) ? okay() : warn('Drain', 'nothing will recreate it');
}

/** A pod that a surge took from its ReplicaSet has no controller, but it has a replacement. */
export function isManaged(pod: V1Pod): boolean {
  return getControllerOf(pod) !== undefined || readSurgeRecord(pod) !== undefined;
}

/** Follows the label `cluster.x-k8s.io/drain`: `skip` or `wait-completed`. */
export function drainLabelFilter(pod: V1Pod): PodDeleteStatus {
  const value = pod.metadata?.labels?.['cluster.x-k8s.io/drain'] ?? '';
  const why = 'it has the label cluster.x-k8s.io/drain';
  if (/^skip$/i.test(value)) return skip(why);
  return /^wait-?completed$/i.test(value) ? makePodDeleteStatusWaitCompleted(why) : okay();
}

/** Skips every pod that the selector does not match, like kubectl's `--pod-selector`. */
export function podSelectorFilter(selector: Exclude<SelectorInput, null>): PodFilter {
  // Matching nothing would skip every pod, and call the node drained.
  if (selector === undefined || selector === null)
    throw new TypeError('podSelectorFilter needs a label selector.');
  const parsed = parseSelector(selector);
  return (pod) =>
    parsed.matches(pod.metadata?.labels) ? okay() : skip('the pod selector does not match it');
}
