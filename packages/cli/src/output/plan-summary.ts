import { printable, shortList } from '@keelson/core/toolkit';
import type { DrainPlan, FleetPlan } from '@keelson/drain';
import { type Entry, findingsOf, type LocatedPod, type Section, waitingOf } from './plan-findings.ts';
import { describeSkipped } from './run-summary.ts';
import type { Screen, Style } from './screen.ts';
import { count, formatTable } from './text.ts';

type Painter = Pick<Screen, 'paint'>;

const NODES_SHOWN = 12;
const STANDINGS = {
  safe: 'green',
  'safe, slow': 'green',
  unknown: 'yellow',
  'at risk': 'yellow',
  blocked: 'red',
} satisfies Record<string, Style>;

/** Says which nodes are safe, then what goes wrong and what to do about it. Pods that simply move are only counted. */
export function summarizePlan(plan: FleetPlan, title: string, screen: Painter): string[] {
  const pods = plan.nodes.flatMap(({ node, pods: own }) =>
    own.filter(({ action, stays }) => action !== 'skip' || stays).map((pod) => ({ ...pod, node })),
  );
  // The progress of a resumed run is no news.
  const skipped = plan.skipped.filter(({ reason }) => reason !== 'finished' && reason !== 'under-way');
  return [
    screen.paint('bold', `Plan: ${title}`),
    ...formatStandings(plan, screen),
    ...describeSkipped(skipped).map((line) => `  ${line}`),
    `  ${formatTotals(plan, pods)}`,
    ...findingsOf(plan, pods).flatMap((section) => formatSection(section, screen)),
  ];
}

function formatStandings({ nodes }: FleetPlan, screen: Painter): string[] {
  const groups = Object.entries(STANDINGS).flatMap(([standing, style]) => {
    const names = nodes.filter((node) => standingOf(node) === standing).map(({ node }) => node);
    return names.length > 0
      ? { style, row: [`${names.length} ${standing}`, shortList(names, NODES_SHOWN)] }
      : [];
  });
  const lines = formatTable(groups.map(({ row }) => row));
  return groups.map(({ style }, index) => `  ${screen.paint(style, lines[index]?.trimStart() ?? '')}`);
}

function standingOf({ risk, verdict }: DrainPlan): keyof typeof STANDINGS {
  if (risk === 'safe') return verdict === 'slow' ? 'safe, slow' : 'safe';
  return risk === 'at-risk' ? 'at risk' : risk;
}

function formatTotals({ workloads }: FleetPlan, pods: LocatedPod[]): string {
  const staying = pods.filter(({ stays }) => stays).length;
  const blocked = pods.filter(({ verdict }) => verdict === 'blocked').length;
  const moving = pods.filter(({ stays, verdict }) => !stays && verdict !== 'blocked');
  const surged = moving.filter(({ action }) => action === 'surge').length;
  const unchecked = pods.filter(({ placement }) => placement?.result === 'unknown').length;
  const outages = workloads.filter(({ outage }) => outage).length;
  const stranded = workloads.reduce((sum, workload) => sum + workload.strandedAfter, 0);
  const waiting = workloads.reduce((sum, workload) => sum + waitingOf(workload), 0);
  const risks = [
    outages > 0 ? count(outages, 'outage') : 'No outage',
    stranded > 0 ? `${count(stranded, 'pod')} stranded` : 'no pod stranded',
    ...(waiting > 0 ? [`${count(waiting, 'pod')} waiting for a node to return`] : []),
    ...(unchecked > 0 ? [`${count(unchecked, 'pod')} not checked`] : []),
  ];
  const moves = [
    `${count(moving.length, 'pod')} to move`,
    surged > 0 && `${surged} by surge`,
    blocked > 0 && `${blocked} blocked`,
    staying > 0 && `${staying} ${staying === 1 ? 'stays' : 'stay'}`,
  ];
  return `${moves.filter(Boolean).join(', ')}. ${risks.join(', ')}.`;
}

function formatSection({ heading, style, entries, most }: Section, screen: Painter): string[] {
  if (entries.length === 0) return [];
  const formatEntry = (entry: Entry): string[] =>
    entry.map((line, index) => `${index > 0 ? '    ' : '  '}${printable(line)}`);
  return [
    '',
    screen.paint(style, heading),
    ...entries.slice(0, most).flatMap(formatEntry),
    ...(entries.length > most ? [`  and ${entries.length - most} more, which --output json lists`] : []),
  ];
}
