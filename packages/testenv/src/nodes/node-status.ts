import { randomUUID } from 'node:crypto';
import type { V1Node, V1NodeCondition, V1NodeSystemInfo, V1Taint } from '@kubernetes/client-node';

export interface NodeSpec {
  name: string;
  /** Added to the hostname and OS labels. */
  labels?: Readonly<Record<string, string>> | undefined;
  taints?: readonly V1Taint[] | undefined;
  /** Merged into the default of 1,000 CPUs, 4Ti of memory and 10,000 pods. */
  allocatable?: Readonly<Record<string, string>> | undefined;
}

export type Readiness = boolean | 'unknown';

/** Tells a simulated node from a real one. */
export const OS_IMAGE = 'keelson-testenv';

export function buildNode({ name, labels, taints = [], allocatable: given }: NodeSpec): V1Node {
  const allocatable = { cpu: '1000', memory: '4Ti', 'ephemeral-storage': '4Ti', pods: '10000', ...given };
  const nodeInfo = { osImage: OS_IMAGE, operatingSystem: 'linux', bootID: randomUUID() } as V1NodeSystemInfo;
  return {
    metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', ...labels } },
    spec: { taints: [...taints] },
    status: { allocatable, capacity: allocatable, conditions: [readyCondition(true)], nodeInfo },
  };
}

export function readyCondition(ready: Readiness): V1NodeCondition {
  const [status, reason] =
    ready === 'unknown'
      ? ['Unknown', 'NodeStatusUnknown']
      : ready
        ? ['True', 'KubeletReady']
        : ['False', 'KubeletNotReady'];
  return { type: 'Ready', status, reason, lastHeartbeatTime: new Date(), lastTransitionTime: new Date() };
}

const NOT_READY = 'node.kubernetes.io/not-ready';
const UNREACHABLE = 'node.kubernetes.io/unreachable';

/** The scheduler reads these taints, not the condition. */
export function taintsFor(ready: Readiness, taints: readonly V1Taint[]): V1Taint[] {
  const others = taints.filter(
    ({ key, effect }) => effect !== 'NoSchedule' || (key !== NOT_READY && key !== UNREACHABLE),
  );
  return ready === true
    ? others
    : [...others, { key: ready ? UNREACHABLE : NOT_READY, effect: 'NoSchedule' }];
}
