import type { ObjectInput } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1DaemonSet, V1Deployment, V1StatefulSet } from '@kubernetes/client-node';

type Workload = ObjectInput<V1Deployment | V1StatefulSet | V1DaemonSet>;

/**
 * Passes when the controller has seen the current spec of a Deployment, StatefulSet or DaemonSet, and has finished
 * rolling it out, as `kubectl rollout status` judges it. With the strategy `OnDelete`, which kubectl refuses, it
 * passes once every pod has been replaced.
 */
export function isRolledOut(workload: Workload | undefined): boolean {
  if (!workload?.status) return false;
  const isDone = CHECKS.get(workload.kind ?? kindOf(workload));
  if (!isDone) {
    throw new TypeError(
      `isRolledOut takes a Deployment, StatefulSet or DaemonSet, but got the kind ${quote(workload.kind)}.`,
    );
  }
  const hasSeenSpec = (workload.status.observedGeneration ?? 0) >= (workload.metadata?.generation ?? 1);
  return hasSeenSpec && isDone(workload as never);
}

/** `isRolledOut` for a Deployment. */
export function isDeploymentRolledOut(deployment: ObjectInput<V1Deployment> | undefined): boolean {
  return isRolledOut(deployment);
}

const CHECKS = new Map<string, (workload: never) => boolean>([
  ['Deployment', isDeploymentDone],
  ['StatefulSet', isStatefulSetDone],
  ['DaemonSet', isDaemonSetDone],
]);

/** The items of other clients' lists have no `kind`. */
function kindOf({
  spec = {},
  status = {},
}: {
  spec?: object | undefined;
  status?: object | undefined;
}): string {
  if ('desiredNumberScheduled' in status) return 'DaemonSet';
  return 'updateStrategy' in spec ? 'StatefulSet' : 'Deployment';
}

function isDeploymentDone({ spec, status }: V1Deployment): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, status?.availableReplicas];
  return counts.every((count = 0) => count === (spec?.replicas ?? 1));
}

function isStatefulSetDone({ spec, status }: V1StatefulSet): boolean {
  const { readyReplicas = 0, updatedReplicas = 0, currentRevision, updateRevision } = status!;
  const wanted = spec?.replicas ?? 1;
  if (readyReplicas < wanted) return false;
  const { type, rollingUpdate } = spec?.updateStrategy ?? {};
  if (rollingUpdate || type === 'OnDelete')
    return updatedReplicas >= wanted - (rollingUpdate?.partition ?? 0);
  return currentRevision === updateRevision;
}

function isDaemonSetDone({ status }: V1DaemonSet): boolean {
  const { desiredNumberScheduled, updatedNumberScheduled = 0, numberAvailable = 0 } = status!;
  return Math.min(updatedNumberScheduled, numberAvailable) >= desiredNumberScheduled;
}
