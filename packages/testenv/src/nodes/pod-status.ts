import { randomInt } from 'node:crypto';
import { findCondition } from '@keelson/core';
import type {
  V1ContainerState,
  V1ContainerStatus,
  V1Pod,
  V1PodCondition,
  V1PodStatus,
} from '@kubernetes/client-node';

// Each status here is the body of a merge patch that is guarded by the pod's resourceVersion.

const GATES_NOT_READY = 'ReadinessGatesNotReady';
const NODE_NOT_READY = 'NodeNotReady';
const SIGTERM_EXIT_CODE = 143;
const ADDRESS_COUNT = 2 ** 23;

/** Addresses in 10.128.0.0/9, from a random start so that two simulations rarely collide. */
export function* podAddresses(): Generator<string, never> {
  for (let n = randomInt(ADDRESS_COUNT); ; n = (n + 1) % ADDRESS_COUNT) {
    yield `10.${128 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`;
  }
}

export function isTrue(pod: V1Pod, type: string): boolean {
  return findCondition(pod, type)?.status === 'True';
}

export function hasEnded(pod: V1Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

/** Whether a kubelet would now change the Ready condition. A pod that a test made unready stays so. */
export function isReadinessOutdated(pod: V1Pod): boolean {
  if (pod.status?.phase !== 'Running' || !isTrue(pod, 'ContainersReady')) return false;
  const current = findCondition(pod, 'Ready');
  if (current?.status === 'True') return unmetGates(pod).length > 0;
  return (
    current?.reason === NODE_NOT_READY ||
    (current?.reason === GATES_NOT_READY && unmetGates(pod).length === 0)
  );
}

export function runningStatus(pod: V1Pod, podIP: string): V1PodStatus {
  const now = new Date();
  const met = ['PodScheduled', 'Initialized', 'ContainersReady'].map((type) => ({ type, status: 'True' }));
  return {
    phase: 'Running',
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: now,
    conditions: withConditions(pod, [...met, readyCondition(pod)]),
    containerStatuses: containerStatuses(pod, {
      ready: true,
      started: true,
      state: { running: { startedAt: now } },
    }),
  };
}

export function readinessStatus(pod: V1Pod): V1PodStatus {
  return { conditions: withConditions(pod, [readyCondition(pod)]) };
}

/** What the node lifecycle controller writes to the pods of a node that no longer reports. */
export function nodeLostStatus(pod: V1Pod): V1PodStatus {
  return { conditions: withConditions(pod, [{ type: 'Ready', status: 'False', reason: NODE_NOT_READY }]) };
}

export function stoppingStatus(pod: V1Pod): V1PodStatus {
  return {
    conditions: unready(pod, 'ContainersNotReady'),
    containerStatuses: containerStatuses(pod, { ready: false }),
  };
}

/** A server exits with 0 on SIGTERM. A task that is cut short has failed, or its Job would count it as done. */
export function terminalStatus(pod: V1Pod): V1PodStatus {
  const isClean = pod.status?.phase === 'Running' && (pod.spec?.restartPolicy ?? 'Always') === 'Always';
  return endedStatus(pod, isClean ? 0 : SIGTERM_EXIT_CODE);
}

/** The containers of a running pod exit. They start again if its `restartPolicy` says so. */
export function exitStatus(pod: V1Pod, exitCode: number): V1PodStatus {
  const policy = pod.spec?.restartPolicy;
  if (policy === 'Never' || (policy === 'OnFailure' && exitCode === 0)) return endedStatus(pod, exitCode);
  return {
    containerStatuses: containerStatuses(pod, { ready: true, lastState: exited(exitCode) }).map((status) => ({
      ...status,
      restartCount: status.restartCount + 1,
    })),
  };
}

function endedStatus(pod: V1Pod, exitCode: number): V1PodStatus {
  return {
    phase: exitCode === 0 ? 'Succeeded' : 'Failed',
    conditions: unready(pod, exitCode === 0 ? 'PodCompleted' : 'PodFailed'),
    containerStatuses: containerStatuses(pod, { ready: false, started: false, state: exited(exitCode) }),
  };
}

function exited(exitCode: number): V1ContainerState {
  return { terminated: { exitCode, reason: exitCode === 0 ? 'Completed' : 'Error', finishedAt: new Date() } };
}

function unmetGates(pod: V1Pod): string[] {
  return (pod.spec?.readinessGates ?? [])
    .map(({ conditionType }) => conditionType)
    .filter((type) => !isTrue(pod, type));
}

function readyCondition(pod: V1Pod): V1PodCondition {
  const unmet = unmetGates(pod);
  if (unmet.length === 0) return { type: 'Ready', status: 'True' };
  const message = `These readiness gates are not True: ${unmet.join(', ')}`;
  return { type: 'Ready', status: 'False', reason: GATES_NOT_READY, message };
}

function unready(pod: V1Pod, reason: string): V1PodCondition[] {
  return withConditions(
    pod,
    ['ContainersReady', 'Ready'].map((type) => ({ type, status: 'False', reason })),
  );
}

function withConditions(pod: V1Pod, changes: readonly V1PodCondition[]): V1PodCondition[] {
  const byType = new Map(pod.status?.conditions?.map((condition) => [condition.type, condition]));
  for (const change of changes) {
    const old = byType.get(change.type);
    const since = old?.status === change.status ? old.lastTransitionTime : undefined;
    byType.set(change.type, { ...change, lastTransitionTime: since ?? new Date() });
  }
  return [...byType.values()];
}

function containerStatuses(
  pod: V1Pod,
  change: Partial<V1ContainerStatus> & { ready: boolean },
): V1ContainerStatus[] {
  return (pod.spec?.containers ?? []).map(({ name, image = '' }) => ({
    name,
    image,
    imageID: image,
    restartCount: 0,
    ...pod.status?.containerStatuses?.find((status) => status.name === name),
    ...change,
  }));
}
