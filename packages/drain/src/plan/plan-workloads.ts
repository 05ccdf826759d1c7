import type { V1Node } from '@kubernetes/client-node';
import { formatKey } from '@keelson/core';
import { groupBy } from '../facts/group-by.ts';
import { compareText, isReady } from '../facts/pods.ts';
import { workloadNamed } from '../placement/controllers.ts';
import type { Leaver, Placed } from './plan-placement.ts';
import type { PlannedWorkload } from './plan.ts';
import type { ClusterFacts } from '../placement/read-cluster.ts';
import type { Stayer } from './staying-pods.ts';

interface Overlap {
  /** How many nodes of one group may be out at once. */
  slots: number;
  groupOf: (node: V1Node | undefined) => string | undefined;
}

/** What the drains mean for each workload that loses a pod, whether to an eviction, to preemption or with its node. */
export function planWorkloads(
  { leavers, forecast }: Placed,
  stayers: readonly Stayer[],
  { controllers }: ClusterFacts,
  { slots, groupOf }: Overlap,
): { workloads: PlannedWorkload[]; downUnlessSettled: string[] } {
  const byWorkload = groupBy(leavers, ({ entry }) => controllers.workloadKeyOf(entry.pod));
  const stayersOf = groupBy(stayers, ({ entry }) => controllers.workloadKeyOf(entry.pod));
  const keys = new Set([
    ...byWorkload.keys(),
    ...stayersOf.keys(),
    ...forecast.outages,
    ...forecast.stranded.keys(),
  ]);
  const downUnlessSettled: string[] = [];
  const workloads = [...keys].sort(compareText).map((key): PlannedWorkload => {
    const own = byWorkload.get(key) ?? [];
    const name = workloadNamed(key);
    const staying = stayersOf.get(key) ?? [];
    const exposed = unprotected(own, staying, forecast.readyPods.get(key) ?? 0);
    const nodes = [...new Set(exposed.map(({ draft }) => draft.snapshot.node))];
    // Slots free up in any order, so any nodes of one group may be out together, whatever wave they were given.
    const overlaps = nodes.length > 0 && nodes.length <= slots && new Set(nodes.map(groupOf)).size === 1;
    const outage = overlaps || forecast.outages.has(key);
    if (!outage && nodes.length > 0) downUnlessSettled.push(formatKey(name));
    const stranded = (forecast.stranded.get(key) ?? 0) + own.filter(({ isAbandoned }) => isAbandoned).length;
    return {
      ...name,
      pods: namesOf(own),
      ...(staying.length > 0 && { staying: namesOf(staying) }),
      outage,
      stranded,
    };
  });
  return { workloads, downUnlessSettled };
}

function namesOf(pods: Stayer[]): string[] {
  return pods.map(({ entry }) => formatKey(entry.planned));
}

/** The workload's Ready pods, if all of them are on these nodes and neither a surge nor a budget keeps one running. */
function unprotected(leavers: Leaver[], stayers: Stayer[], readyPods: number): Stayer[] {
  const ready = leavers.filter(({ entry }) => isReady(entry.pod));
  const staying = stayers.filter(({ entry }) => isReady(entry.pod));
  const isDeleted = ready.some(({ entry }) => entry.planned.action === 'delete');
  // A pod that stays counts as healthy until its node goes down. It satisfies a budget, and makes a surge look needless.
  const isProtected = ({ entry, move }: Leaver): boolean =>
    entry.planned.action === 'surge' ||
    (staying.length === 0 && (move.surge === 'needed' || (Boolean(move.isGuarded) && !isDeleted)));
  return ready.length + staying.length < readyPods || ready.some(isProtected) ? [] : [...ready, ...staying];
}
