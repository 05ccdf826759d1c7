import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { findCondition, Quantity } from '@keelson/core';

/** By resource name: CPU in millicores, all else in whole units. */
export type Amounts = Map<string, number>;

type ResourceList = Record<string, string> | undefined;
type Millis = Map<string, bigint>;

// A cluster has few distinct quantities, and parsing them is most of the work here.
const parsed = new Map<string, bigint>();
const MAX_PARSED = 10_000;

export function isSidecar(container: V1Container): boolean {
  return container.restartPolicy === 'Always';
}

/** What the scheduler reserves for a pod, or what a quota counts as its limits. */
export function podAmounts(pod: V1Pod, field: 'requests' | 'limits' = 'requests'): Amounts {
  const total: Millis = new Map();
  const sidecars: Millis = new Map();
  const initPeak: Millis = new Map();
  const amountsOf = (container: V1Container): Millis =>
    field === 'requests' ? containerRequests(pod, container) : toMillis(container.resources?.limits);
  for (const container of pod.spec?.containers ?? []) add(total, amountsOf(container));
  for (const container of pod.spec?.initContainers ?? []) {
    const own = amountsOf(container);
    if (isSidecar(container)) add(sidecars, own);
    else raise(initPeak, add(own, sidecars));
  }
  raise(add(total, sidecars), initPeak);
  const podLevel = toMillis(pod.spec?.resources?.[field]);
  // While it is resized in place, the pod holds what it has, too.
  const held =
    field === 'requests' && podLevel.size > 0 ? toMillis(pod.status?.resources?.requests) : undefined;
  for (const [name, millis] of held ? raise(podLevel, held) : podLevel) {
    if (name === 'cpu' || name === 'memory' || name.startsWith('hugepages-')) total.set(name, millis);
  }
  for (const [name, millis] of toMillis(pod.spec?.overhead)) {
    // Overhead does not put a limit on a pod that has none.
    if (field === 'requests' || total.has(name)) total.set(name, (total.get(name) ?? 0n) + millis);
  }
  return roundUp(total);
}

export function toAmounts(list: ResourceList): Amounts {
  return roundUp(toMillis(list));
}

/** During an in-place resize, a container holds the largest of what it has and what it asks for. */
function containerRequests(pod: V1Pod, { name, resources }: V1Container): Millis {
  const isIt = (status: { name: string }): boolean => status.name === name;
  const status = pod.status?.containerStatuses?.find(isIt) ?? pod.status?.initContainerStatuses?.find(isIt);
  if (!status?.resources) return toMillis(resources?.requests);
  const held = raise(toMillis(status.resources.requests), toMillis(status.allocatedResources));
  const isInfeasible = findCondition(pod, 'PodResizePending')?.reason === 'Infeasible';
  return isInfeasible ? held : raise(held, toMillis(resources?.requests));
}

/** Exact, because the API server stores these quantities in whole thousandths. */
function toMillis(list: ResourceList): Millis {
  const millis: Millis = new Map();
  for (const name in list) {
    const text = list[name] ?? '0';
    let value = parsed.get(text);
    if (value === undefined) {
      if (parsed.size >= MAX_PARSED) parsed.clear();
      parsed.set(text, (value = Quantity.parse(text).milliValue()));
    }
    millis.set(name, value);
  }
  return millis;
}

function add(target: Millis, other: Millis): Millis {
  for (const [name, millis] of other) target.set(name, (target.get(name) ?? 0n) + millis);
  return target;
}

function raise(target: Millis, other: Millis): Millis {
  for (const [name, millis] of other) if (millis > (target.get(name) ?? -1n)) target.set(name, millis);
  return target;
}

function roundUp(millis: Millis): Amounts {
  const amounts: Amounts = new Map();
  for (const [name, value] of millis) {
    const isCpu = name === 'cpu' || name === 'requests.cpu' || name === 'limits.cpu';
    amounts.set(name, Number(isCpu ? value : (value + 999n) / 1000n));
  }
  return amounts;
}
