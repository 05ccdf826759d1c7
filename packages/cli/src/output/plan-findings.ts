import { formatKey } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import type { FleetPlan, PlannedPod, PlannedWorkload } from '@keelson/drain';
import type { Style } from './screen.ts';
import { count } from './text.ts';

export type LocatedPod = PlannedPod & { node: string };
/** A headline, then the lines that explain it. */
export type Entry = string[];

export interface Section {
  heading: string;
  style: Style;
  entries: Entry[];
  /** How many entries to show. */
  most: number;
}

const FINDINGS_SHOWN = 10;
const NOTES_SHOWN = 4;

/** What a plan has found, worst first. `pods` are those that leave, or stay and go down with their node. */
export function findingsOf(plan: FleetPlan, pods: LocatedPod[]): Section[] {
  const byName = new Map(pods.map((pod) => [formatKey(pod), pod]));
  const explain = (workload: PlannedWorkload): Entry => {
    const own = workload.pods.flatMap((name) => byName.get(name) ?? []);
    const staying = workload.staying?.flatMap((name) => byName.get(name) ?? []) ?? [];
    if (workload.outage && staying.length > 0) return explainStaying(workload, staying);
    return workload.stranded > 0 ? explainStranded(workload, own) : explainOutage(workload, own);
  };
  const down = plan.workloads.filter(({ outage }) => outage);
  const degraded = plan.workloads.filter(({ outage, stranded }) => !outage && stranded > 0);
  const warnings = [...plan.warnings.map((warning) => [warning]), ...byText(pods, warningsOf)];
  return [
    { heading: 'Blocked', style: 'red', entries: blockers(plan), most: FINDINGS_SHOWN },
    { heading: 'Goes down', style: 'yellow', entries: down.map(explain), most: FINDINGS_SHOWN },
    { heading: 'Stranded', style: 'yellow', entries: degraded.map(explain), most: FINDINGS_SHOWN },
    { heading: 'Stays on the node', style: 'yellow', entries: stayers(pods), most: FINDINGS_SHOWN },
    { heading: 'Not certain', style: 'yellow', entries: byText(pods, doubtsAbout), most: NOTES_SHOWN },
    { heading: 'Slow', style: 'cyan', entries: byText(pods, delaysOf), most: NOTES_SHOWN },
    { heading: 'Warnings', style: 'yellow', entries: warnings, most: plan.warnings.length + NOTES_SHOWN },
  ];
}

function isStranded({ placement }: PlannedPod): boolean {
  return placement?.result === 'nowhere' || placement?.result === 'pinned';
}

/** Surges are counted in the totals. */
function delaysOf({ action, verdict, message }: PlannedPod): string[] {
  return verdict === 'slow' && action !== 'surge' && message ? [message] : [];
}

/** One entry for each cause, however many nodes share it. */
function blockers({ nodes }: FleetPlan): Entry[] {
  const causes = new Map<string, { pods: string[]; lines: string[] }>();
  const located = nodes.flatMap(({ node, blockers: own }) => own.map((blocker) => ({ ...blocker, node })));
  for (const { node, pods, budgets, message, remedy } of located) {
    const lines = [
      `${budgets.length > 0 ? `Budget ${budgets.join(', ')}` : 'Why'}: ${message}`,
      `Fix: ${remedy}`,
    ];
    const cause = causes.get(lines.join()) ?? { pods: [], lines };
    causes.set(lines.join(), cause);
    cause.pods.push(...(pods.length > 0 ? pods : [node]));
  }
  return [...causes.values()].map(({ pods, lines }) => [shortList(pods), ...lines]);
}

/** One entry for each node and reason. */
function stayers(pods: LocatedPod[]): Entry[] {
  const groups = new Map<string, LocatedPod[]>();
  for (const pod of pods.filter(({ stays }) => stays)) {
    const key = `${pod.node} ${pod.message}`;
    groups.set(key, [...(groups.get(key) ?? []), pod]);
  }
  return [...groups.values()].map((group) => [
    `${shortList(group.map(formatKey), FINDINGS_SHOWN)} on ${group[0]?.node}`,
    group[0]?.message ?? 'a filter skips it',
  ]);
}

function explainStaying(workload: PlannedWorkload, pods: LocatedPod[]): Entry {
  const isOne = pods.length === 1;
  return [
    headlineOf(workload, pods),
    `Why: ${shortList(pods.map(formatKey))} ${isOne ? 'is not evicted, and goes' : 'are not evicted, and go'} down with the node`,
    `Fix: Do not skip ${isOne ? 'it' : 'them'}, or accept the downtime.`,
  ];
}

function explainOutage(workload: PlannedWorkload, pods: LocatedPod[]): Entry {
  const headline = headlineOf(workload, pods);
  if (pods.length === 0)
    return [headline, 'Why: pods of higher priority preempt it', 'Fix: Add a node, or give it a budget.'];
  if (workload.kind === 'Pod')
    return [headline, 'Why: nothing will recreate it', 'Fix: Start it again elsewhere.'];
  if (pods.length > 1)
    return [
      headline,
      `Why: all of its ${pods.length} pods can be down at once`,
      'Fix: Give it a budget, or spread its replicas.',
    ];
  const noSurge = pods[0]?.noSurge;
  if (!noSurge)
    return [
      headline,
      'Why: its only pod stops before the replacement starts',
      'Fix: Add a replica, or use --surge.',
    ];
  const fix = noSurge.code === 'no-room' ? 'Make room for one more pod' : 'Add a replica';
  return [
    headline,
    `Why: its only pod cannot surge: ${noSurge.message}`,
    `Fix: ${fix}, or accept a restart.`,
  ];
}

function explainStranded(workload: PlannedWorkload, pods: LocatedPod[]): Entry {
  const unplaced = pods.filter(({ placement }) => placement && placement.result !== 'fits');
  const worst = unplaced.find(isStranded) ?? unplaced[0];
  const reasons = worst?.placement?.reasons.join('; ') ?? 'pods of higher priority preempt it';
  const stay = `${count(workload.stranded, 'pod')} ${workload.stranded === 1 ? 'stays' : 'stay'} Pending`;
  return [
    `${headlineOf(workload, unplaced)}: ${stay}`,
    `Why: ${reasons}`,
    worst?.placement?.result === 'pinned'
      ? 'Fix: It runs again when its node is back. To move it, untie it from that node.'
      : 'Fix: Add a node that can take it, or free room.',
  ];
}

function headlineOf(workload: PlannedWorkload, pods: LocatedPod[]): string {
  const nodes = [...new Set(pods.map(({ node }) => node))];
  return `${workload.kind} ${formatKey(workload)}${nodes.length > 0 ? ` on ${shortList(nodes)}` : ''}`;
}

function doubtsAbout({ placement }: PlannedPod): string[] {
  const doubts: Record<string, string> = {
    tight: 'may not find a node',
    preempts: 'may preempt other pods',
    unknown: 'placement not checked',
  };
  const doubt = placement && doubts[placement.result];
  return doubt ? [`${doubt} (${placement.reasons.join('; ')})`] : [];
}

/** A pod that cannot surge matters only if its workload goes down, and that has a section of its own. */
function warningsOf({ warnings, noSurge }: PlannedPod): string[] {
  return warnings.filter((warning) => !(noSurge && warning.endsWith(noSurge.message)));
}

/** One entry for each text, with the pods that it is about. */
function byText(pods: LocatedPod[], textsOf: (pod: PlannedPod) => string[]): Entry[] {
  const groups = new Map<string, string[]>();
  for (const pod of pods) {
    for (const text of textsOf(pod)) {
      const names = groups.get(text) ?? [];
      groups.set(text, names);
      names.push(formatKey(pod));
    }
  }
  return [...groups].map(([text, names]) => [shortList(names, 2), text]);
}
