import type { V1Pod } from '@kubernetes/client-node';
import { availableAt, isFinished, isReady, isTerminating, uidOf } from '../facts/pods.ts';
import { beforeSurge, readSurgeRecord } from '../facts/surge-record.ts';
import { type Controller, findHoldup, type Holdup } from '../facts/workloads.ts';
import { isPerNode, ownerOf, resourceOf, type Workload, workloadKey, workloadOf } from './workload.ts';

/** A workload, counted from its live pods. A controller's status can still show a pod that was just evicted. */
export interface Health {
  controller: Controller | undefined;
  /** Those that are not finished, leaving or out for a surge. */
  pods: V1Pod[];
  /** Those that are out for a surge. */
  released: V1Pod[];
  ready: number;
  /** Ready for at least `minReadySeconds`. */
  available: number;
  /** When time alone makes one more pod available. */
  nextAvailableAt: number;
  /** How many pods it asks for now. `Infinity` if that is unknown. */
  replicas: number;
  holdup: Holdup | undefined;
}

interface Membership {
  uid: string;
  /** Of its controller, and of that one's Deployment. */
  keys: string[];
  isReleased: boolean;
  isLive: boolean;
  isReady: boolean;
}

// A large workload is counted again at each event, and few of its pods have changed.
const memberships = new WeakMap<V1Pod, Membership>();

function membershipOf(pod: V1Pod): Membership {
  const known = memberships.get(pod);
  if (known) return known;
  const original = beforeSurge(pod);
  const membership = {
    uid: uidOf(pod),
    keys: [ownerOf(original), workloadOf(original)].flatMap((one) => (one ? workloadKey(one) : [])),
    isReleased: readSurgeRecord(pod) !== undefined,
    isLive: !isTerminating(pod) && !isFinished(pod),
    isReady: isReady(pod),
  };
  memberships.set(pod, membership);
  return membership;
}

/** The pods of a workload among these, with those that are terminating or out for a surge. */
export function podsOf(workload: Workload, pods: Iterable<V1Pod>): V1Pod[] {
  const key = workloadKey(workload);
  return [...pods].filter((pod) => membershipOf(pod).keys.includes(key));
}

/** `leaving` has the UIDs of pods that are being removed, which a list or watch may not show yet. */
export function healthOf(
  workload: Workload,
  controller: Controller | undefined,
  selected: Iterable<V1Pod>,
  leaving: ReadonlySet<string>,
): Health {
  const key = workloadKey(workload);
  const [pods, released, unready]: [V1Pod[], V1Pod[], V1Pod[]] = [[], [], []];
  const minReadySeconds = controller?.spec?.minReadySeconds;
  let [owned, available, nextAvailableAt] = [0, 0, Infinity];
  for (const pod of selected) {
    const membership = membershipOf(pod);
    if (!membership.keys.includes(key)) continue;
    owned++;
    if (!membership.isLive || leaving.has(membership.uid)) continue;
    (membership.isReleased ? released : pods).push(pod);
    if (membership.isReleased) continue;
    if (!membership.isReady) unready.push(pod);
    else if (!minReadySeconds || availableAt(pod, minReadySeconds) <= Date.now()) available++;
    else nextAvailableAt = Math.min(nextAvailableAt, availableAt(pod, minReadySeconds));
  }
  const unread = isPerNode(workload) ? Math.min(owned, 1) : resourceOf(workload) ? 0 : Infinity;
  const replicas = controller ? (controller.spec?.replicas ?? 1) : unread;
  const holdup = findHoldup(controller, unready, pods.length < replicas);
  const ready = pods.length - unready.length;
  return { controller, pods, released, ready, available, nextAvailableAt, replicas, holdup };
}

/** Whether it has this many available pods, or all that it now asks for. */
export function isBack({ available, replicas }: Health, ready: number): boolean {
  return available >= Math.min(ready, replicas);
}
