import { formatKey } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import type { FleetPlan, PlannedPod, PlannedWorkload } from '@keelson/drain';
import { adviceOn, explainBlocker } from './plan-advice.ts';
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
  const podsOf = ({ pods: leaving, staying = [] }: PlannedWorkload): LocatedPod[] =>
    [...leaving, ...staying].flatMap((name) => byName.get(name) ?? []);
  // The outage that a refusal prevents is explained under its blocker.
  const isPrevented = (workload: PlannedWorkload): boolean =>
    podsOf(workload).some(({ verdict }) => verdict === 'blocked');
  const down = plan.workloads.filter((workload) => workload.outage && !isPrevented(workload));
  const up = plan.workloads.filter(({ outage }) => !outage);
  const outages = down.map((workload) => explainOutage(workload, podsOf(workload)));
  const stranded = up
    .filter(({ strandedAfter }) => strandedAfter > 0)
    .map((workload) => explainStranded(workload, podsOf(workload)));
  const waiting = up
    .filter((workload) => waitingOf(workload) > 0)
    .map((workload) => [`${headlineOf(workload, [])}: ${count(waitingOf(workload), 'pod')} at a time`]);
  const warnings = [...plan.warnings.map((warning) => [warning]), ...byText(pods, warningsOf)];
  return [
    { heading: 'Blocked', style: 'red', entries: blockers(plan), most: FINDINGS_SHOWN },
    { heading: 'Goes down', style: 'yellow', entries: outages, most: FINDINGS_SHOWN },
    { heading: 'Stranded', style: 'yellow', entries: stranded, most: FINDINGS_SHOWN },
    { heading: 'Stays on the node', style: 'yellow', entries: stayers(pods), most: FINDINGS_SHOWN },
    { heading: 'Not certain', style: 'yellow', entries: byText(pods, doubtsAbout), most: NOTES_SHOWN },
    { heading: 'Pending until a node returns', style: 'cyan', entries: waiting, most: NOTES_SHOWN },
    { heading: 'Slow', style: 'cyan', entries: byText(pods, delaysOf), most: NOTES_SHOWN },
    { heading: 'Warnings', style: 'yellow', entries: warnings, most: plan.warnings.length + NOTES_SHOWN },
  ];
}

/** How many of its replacements are Pending only while a node of the roll is out. */
export function waitingOf({ stranded, strandedAfter }: PlannedWorkload): number {
  return Math.max(0, stranded - strandedAfter);
}

function isStranded({ placement }: PlannedPod): boolean {
  return placement?.result === 'nowhere' || placement?.result === 'pinned';
}

/** Surges that can start are counted in the totals. */
function delaysOf(pod: PlannedPod): string[] {
  const { action, verdict, message } = pod;
  return verdict === 'slow' && (action !== 'surge' || isStranded(pod)) && message ? [message] : [];
}

/** One entry for each cause, however many nodes share it. */
function blockers({ nodes }: FleetPlan): Entry[] {
  const causes = new Map<string, { pods: string[]; lines: string[] }>();
  const located = nodes.flatMap(({ node, blockers: own }) => own.map((blocker) => ({ ...blocker, node })));
  for (const blocker of located) {
    const { node, pods, budgets } = blocker;
    const { why, fix } = explainBlocker(blocker);
    const lines = [`${budgets.length > 0 ? `Budget ${budgets.join(', ')}` : 'Why'}: ${why}`, `Fix: ${fix}`];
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

function explainOutage(workload: PlannedWorkload, pods: LocatedPod[]): Entry {
  const { downtime, message, remedies } = workload;
  const length = { none: '', brief: 'briefly', lasting: 'and stays down', unknown: 'and may stay down' }[
    downtime
  ];
  return [
    `${headlineOf(workload, pods)}, ${length}`,
    `Why: ${message}`,
    ...(remedies.length > 0 ? [`Fix: ${adviceOn(remedies)}`] : []),
  ];
}

function explainStranded(workload: PlannedWorkload, pods: LocatedPod[]): Entry {
  const { strandedAfter } = workload;
  const unplaced = pods.filter(({ placement }) => placement && placement.result !== 'fits');
  const { placement } = unplaced.find(isStranded) ?? unplaced[0] ?? {};
  return [
    `${headlineOf(workload, unplaced)}: ${count(strandedAfter, 'pod')} ${strandedAfter === 1 ? 'stays' : 'stay'} Pending`,
    ...(placement ? [`Why: ${placement.reasons.join('; ')}`] : []),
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
