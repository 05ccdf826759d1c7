import type { V1Node } from '@kubernetes/client-node';
import { formatKey } from '@keelson/core';
import { groupBy } from '../facts/group-by.ts';
import { compareText, isReady } from '../facts/pods.ts';
import { workloadNamed } from '../placement/controllers.ts';
import type { Leaver, Placed } from './plan-placement.ts';
import type { PlannedWorkload } from './plan.ts';
import type { ClusterFacts } from './read-cluster.ts';

interface Overlap {
  /** How many nodes of one group may be out at once. */
  slots: number;
  groupOf: (node: V1Node | undefined) => string | undefined;
}

/** What the drains mean for each workload that loses a pod, whether to an eviction or to preemption. */
export function planWorkloads(
  { leavers, forecast }: Placed,
  { controllers }: ClusterFacts,
  { slots, groupOf }: Overlap,
): { workloads: PlannedWorkload[]; downUnlessSettled: string[] } {
  const byWorkload = groupBy(leavers, ({ entry }) => controllers.workloadKeyOf(entry.pod));
  const keys = new Set([...byWorkload.keys(), ...forecast.outages, ...forecast.stranded.keys()]);
  const downUnlessSettled: string[] = [];
  const workloads = [...keys].sort(compareText).map((key): PlannedWorkload => {
    const own = byWorkload.get(key) ?? [];
    const name = workloadNamed(key);
    const nodes = [
      ...new Set(unprotected(own, forecast.readyPods.get(key) ?? 0).map(({ draft }) => draft.snapshot.node)),
    ];
    // Slots free up in any order, so any nodes of one group may be out together, whatever wave they were given.
    const overlaps = nodes.length > 0 && nodes.length <= slots && new Set(nodes.map(groupOf)).size === 1;
    const outage = overlaps || forecast.outages.has(key);
    if (!outage && nodes.length > 0) downUnlessSettled.push(formatKey(name));
    const stranded = (forecast.stranded.get(key) ?? 0) + own.filter(({ isAbandoned }) => isAbandoned).length;
    return { ...name, pods: own.map(({ entry }) => formatKey(entry.planned)), outage, stranded };
  });
  return { workloads, downUnlessSettled };
}

/** The workload's Ready pods, if all of them leave and neither a surge nor a budget keeps one running. */
function unprotected(leavers: Leaver[], readyPods: number): Leaver[] {
  const ready = leavers.filter(({ entry }) => isReady(entry.pod));
  const isDeleted = ready.some(({ entry }) => entry.planned.action === 'delete');
  const isProtected = ({ entry, move }: Leaver): boolean =>
    entry.planned.action === 'surge' || move.surge === 'needed' || (Boolean(move.isGuarded) && !isDeleted);
  return ready.length < readyPods || ready.some(isProtected) ? [] : ready;
}
