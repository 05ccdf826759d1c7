import { formatKey } from '@keelson/core';
import { printable, shortList } from '@keelson/core/toolkit';
import { groupBy } from '../facts/group-by.ts';
import { compareText, isReady } from '../facts/pods.ts';
import type { Pacer } from '../placement/pacer.ts';
import type { Forecast } from '../placement/simulation/simulate.ts';
import type { Census, Workload } from './census.ts';
import type { Entry } from './entry.ts';
import type { Leaver } from './leavers.ts';
import { findDowntime, type Finding, STAYS_UP } from './plan-downtime.ts';
import type { Course } from './plan-waves.ts';
import type { PlannedWorkload } from './plan.ts';

/** One workload's pods on the nodes of the plan. */
interface Members {
  leavers: readonly Leaver[];
  stayers: readonly Entry[];
}

const WORST_FIRST = ['lasting', 'unknown', 'brief'] as const;

/** What the drains mean for each workload that loses a pod, whether to an eviction, to preemption or with its node. */
export async function planWorkloads(
  entries: readonly Entry[],
  leaversOf: ReadonlyMap<Workload, Leaver[]>,
  { census, forecast, course }: { census: Census; forecast: Forecast; course: Course },
  pacer: Pacer,
): Promise<Map<Workload, PlannedWorkload>> {
  const stayers = entries.filter(({ planned }) => planned.stays);
  const stayersOf = groupBy(stayers, ({ pod }) => census.of(pod));
  const victims = [...forecast.preempted.keys()].map((key) => census.withKey(key));
  const affected = [...new Set([...leaversOf.keys(), ...stayersOf.keys(), ...victims])];
  const planned = new Map<Workload, PlannedWorkload>();
  affected.sort((a, b) => compareText(a.key, b.key));
  await pacer.each(affected, (workload) => {
    const members = { leavers: leaversOf.get(workload) ?? [], stayers: stayersOf.get(workload) ?? [] };
    planned.set(workload, planWorkload(workload, members, forecast, course));
  });
  return planned;
}

function planWorkload(
  workload: Workload,
  members: Members,
  forecast: Forecast,
  course: Course,
): PlannedWorkload {
  const { leavers, stayers } = members;
  // The first replacement to start ends the outage.
  const fromLeaving = firstOf(leavers.map(findDowntime), WORST_FIRST.toReversed());
  const findings = [fromLeaving, fromStaying(workload, members, course), fromPreemption(workload, forecast)];
  const { message, ...finding } = firstOf(findings, WORST_FIRST);
  return {
    ...workload.name,
    pods: leavers.map(({ entry }) => formatKey(entry.planned)),
    ...(stayers.length > 0 && { staying: stayers.map(({ planned }) => formatKey(planned)) }),
    outage: finding.downtime !== 'none',
    ...structuredClone(finding),
    ...(message && { message: printable(message) }),
    stranded: forecast.stranded.get(workload.key) ?? 0,
    strandedAfter: forecast.strandedAfter.get(workload.key) ?? 0,
  };
}

function firstOf(findings: Finding[], order: readonly Finding['downtime'][]): Finding {
  return order.flatMap((wanted) => findings.find(({ downtime }) => downtime === wanted) ?? [])[0] ?? STAYS_UP;
}

/** A budget does not prevent this, since nothing is evicted. */
function fromStaying(
  { hasSurvivor, exposedOn }: Workload,
  { leavers, stayers }: Members,
  course: Course,
): Finding {
  const names = stayers.filter(({ pod }) => isReady(pod)).map(({ planned }) => formatKey(planned));
  const isSurged = leavers.some(({ entry }) => entry.planned.action === 'surge');
  if (names.length === 0 || hasSurvivor || isSurged || !course.mayOverlap(exposedOn)) return STAYS_UP;
  return {
    downtime: course.comesBack ? 'brief' : 'lasting',
    cause: 'stays',
    message: `${shortList(names)} ${names.length === 1 ? 'is not evicted, and goes' : 'are not evicted, and go'} down with the node`,
    remedies: ['do-not-skip'],
  };
}

/** The scheduler deletes its victims whatever their budgets say, and no drain looks out for them. */
function fromPreemption({ key, readyPods, exposedOn }: Workload, { preempted }: Forecast): Finding {
  const victims = preempted.get(key) ?? 0;
  if (victims === 0 || victims < readyPods - exposedOn.length) return STAYS_UP;
  const message = 'pods of higher priority may preempt its last Ready pod';
  return { downtime: 'unknown', cause: 'preempted', message, remedies: ['add-capacity'] };
}
