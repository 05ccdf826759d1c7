import type { V1ContainerPort, V1Pod } from '@kubernetes/client-node';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { isSidecar } from '../cluster/requests.ts';
import type { Rule } from './rule.ts';

const ANY_ADDRESS = '0.0.0.0';
const portsByPod = new WeakMap<V1Pod, V1ContainerPort[]>();

export const hostPorts: Rule = ({ pod }) => {
  const wanted = hostPortsOf(pod);
  if (wanted.length === 0) return undefined;
  return (node) => {
    for (const resident of node.residents) {
      if (hostPortsOf(resident.pod).some((taken) => wanted.some((port) => conflict(port, taken))))
        return 'no free ports for the requested pod ports';
    }
    return undefined;
  };
};

export function hostPortsOf(pod: V1Pod): V1ContainerPort[] {
  return getOrCreate(portsByPod, pod, () =>
    [...(pod.spec?.containers ?? []), ...(pod.spec?.initContainers ?? []).filter(isSidecar)]
      .flatMap(({ ports }) => ports ?? [])
      .filter(({ hostPort }) => hostPort),
  );
}

function conflict(a: V1ContainerPort, b: V1ContainerPort): boolean {
  if (a.hostPort !== b.hostPort || (a.protocol || 'TCP') !== (b.protocol || 'TCP')) return false;
  const addresses = [a.hostIP || ANY_ADDRESS, b.hostIP || ANY_ADDRESS];
  return addresses[0] === addresses[1] || addresses.includes(ANY_ADDRESS);
}
