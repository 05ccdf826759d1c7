import type { V1Pod } from '@kubernetes/client-node';
import { isForbidden, isNotFound, Nodes, toMillis } from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import type { Hvpa, HvpaStatus } from '../api/hvpa.ts';
import { containersOf, type Target } from '../api/target.ts';
import { sizeOf } from '../decision/resize.ts';
import { isSameAmount, RESOURCE_NAMES } from '../decision/units.ts';
import type { Pass } from '../pass.ts';
import { editStatus } from '../status.ts';
import { isEvicted, oomKilledContainers } from './oom-kill-predicate.ts';

// What the kubelet tells a pod that it evicts. It outlasts the node's condition, and needs no right to read nodes.
const LOW_ON_MEMORY = /^The node was low on resource: memory\b/;

/** A pod that was OOM-killed or evicted on some node. Whether that counts is for the functions below to say. */
export function isSuspect(pod: V1Pod): boolean {
  return Boolean(pod.spec?.nodeName) && (isEvicted(pod) || oomKilledContainers(pod).length > 0);
}

/** Sets the override if one of the pods, at the size that the target has now, ran out of memory since the last scaling. */
export async function overrideIfOutOfMemory(
  hvpa: Hvpa,
  target: Target,
  pods: readonly V1Pod[],
  pass: Pass,
): Promise<Hvpa> {
  if (hvpa.status?.overrideScaleUpStabilization) return hvpa;
  if (!(await ranOutOfMemory(pods, target, hvpa.status, pass))) return hvpa;
  pass.logger?.info({}, 'A pod ran out of memory, so the next scale-up need not wait');
  return editStatus(hvpa, (status) => ({ ...status, overrideScaleUpStabilization: true }), pass);
}

async function ranOutOfMemory(
  pods: readonly V1Pod[],
  target: Target,
  status: HvpaStatus | undefined,
  pass: Pass,
): Promise<boolean> {
  const lastScaleMs = toMillis(status?.lastScaling?.lastScaleTime);
  const recent = pods.filter(
    (pod) => hasRequestsOf(pod, target) && (lastScaleMs === undefined || lastIncidentMs(pod) > lastScaleMs),
  );
  if (recent.some((pod) => !isEvicted(pod) || LOW_ON_MEMORY.test(pod.status?.message ?? ''))) return true;
  for (const node of new Set(recent.map((pod) => pod.spec?.nodeName ?? ''))) {
    if (await lacksMemory(node, pass)) return true;
  }
  return false;
}

/** A pod of an older rollout says nothing about the present size. */
function hasRequestsOf(pod: V1Pod, target: Target): boolean {
  return containersOf(target).every((container) => {
    const twin = pod.spec?.containers.find(({ name }) => name === container.name);
    return (
      !twin ||
      RESOURCE_NAMES.every((name) =>
        isSameAmount(sizeOf(container, name).request, sizeOf(twin, name).request),
      )
    );
  });
}

function lastIncidentMs(pod: V1Pod): number {
  const times = isEvicted(pod)
    ? evictionTimes(pod)
    : oomKilledContainers(pod).map(({ lastState }) => lastState?.terminated?.finishedAt);
  return Math.max(...times.map((time) => toMillis(time) ?? -Infinity));
}

/** An eviction has no time of its own, but it is the last thing that happens to a pod. */
function evictionTimes({ metadata, status }: V1Pod): (Date | undefined)[] {
  return [
    metadata?.creationTimestamp,
    ...(status?.conditions ?? []).map(({ lastTransitionTime }) => lastTransitionTime),
    ...(status?.containerStatuses ?? []).map(({ state }) => state?.terminated?.finishedAt),
  ];
}

async function lacksMemory(name: string, { client, signal, logger }: Pass): Promise<boolean> {
  try {
    const conditions = (await client.get(Nodes, { name }, { signal })).status?.conditions ?? [];
    return conditions.some(
      ({ reason, status }) => reason === 'KubeletHasInsufficientMemory' && status === 'True',
    );
  } catch (error) {
    if (!isNotFound(error) && !isForbidden(error)) throw error;
    // The Go controller's role cannot read nodes, and one evicted pod must not stop all scaling.
    logger?.warn({ error: messageOf(error) }, 'Ignoring an eviction, since its node cannot be read');
    return false;
  }
}
