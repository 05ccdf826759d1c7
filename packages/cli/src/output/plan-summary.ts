import { formatKey } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { DrainPlan, FleetPlan, PlannedPod, PlannedWorkload } from '@keelson/drain';
import { withFlagNames } from './flag-names.ts';
import type { Screen, Style } from './screen.ts';
import { count, formatTable, shortList } from './text.ts';

type LocatedPod = PlannedPod & { node: string };
/** A headline, then the lines that explain it. */
type Entry = string[];

const NODES_SHOWN = 12;
const NOTES_SHOWN = 4;
const FINDINGS_SHOWN = 10;
const STANDINGS = {
  safe: 'green',
  slow: 'cyan',
  unknown: 'yellow',
  'at risk': 'yellow',
  blocked: 'red',
} as const;

/** Says which nodes are safe, then what goes wrong and what to do about it. Pods that simply move are only counted. */
export function summarizePlan(plan: FleetPlan, title: string, screen: Pick<Screen, 'paint'>): string[] {
  const pods = plan.nodes.flatMap(({ node, pods: own }) =>
    own.filter(({ action }) => action !== 'skip').map((pod) => ({ ...pod, node })),
  );
  const byName = new Map(pods.map((pod) => [formatKey(pod), pod]));
  const podsOf = (workload: PlannedWorkload): LocatedPod[] =>
    workload.pods.flatMap((name) => byName.get(name) ?? []);
  const down = plan.workloads.filter(({ outage }) => outage);
  const stranded = plan.workloads.filter((workload) => workload.stranded > 0);
  const atRisk = new Set(
    [
      ...down.flatMap(podsOf),
      ...pods.filter(isStranded),
      ...pods.filter(({ placement }) => placement?.result === 'preempts'),
    ].map(({ node }) => node),
  );
  const section = (heading: string, style: Style, entries: Entry[], most = FINDINGS_SHOWN): string[] =>
    entries.length === 0
      ? []
      : [
          '',
          screen.paint(style, heading),
          ...entries
            .slice(0, most)
            .flatMap((entry) =>
              entry.map((line, index) => `${index > 0 ? '    ' : '  '}${printable(withFlagNames(line))}`),
            ),
          ...(entries.length > most
            ? [`  and ${entries.length - most} more, which --output json lists`]
            : []),
        ];
  const standings = Object.entries(STANDINGS).flatMap(([standing, style]) => {
    const names = plan.nodes.filter((node) => standingOf(node, atRisk) === standing).map(({ node }) => node);
    return names.length > 0
      ? [{ style, row: [`${names.length} ${standing}`, shortList(names, NODES_SHOWN)] }]
      : [];
  });
  const surged = pods.filter(({ action }) => action === 'surge').length;
  return [
    screen.paint('bold', `Plan: ${title}`),
    ...formatTable(standings.map(({ row }) => row)).map(
      (line, index) => `  ${screen.paint(standings[index]?.style ?? 'reset', line.trimStart())}`,
    ),
    `  ${count(pods.length, 'pod')} to move${surged > 0 ? `, ${surged} by surge` : ''}. ` +
      `${count(down.length, 'outage')}, ${count(stranded.length, 'workload')} with stranded pods.`,
    ...section('Blocked', 'red', blockers(plan)),
    ...section(
      'Goes down',
      'yellow',
      down.map((workload) => explainOutage(workload, podsOf(workload))),
    ),
    ...section(
      'Stranded',
      'yellow',
      stranded.filter(({ outage }) => !outage).map((workload) => explainStranded(workload, podsOf(workload))),
    ),
    ...section(
      'Slow',
      'cyan',
      byText(pods, ({ verdict, message }) => (verdict === 'slow' && message ? [message] : [])),
      NOTES_SHOWN,
    ),
    ...section('Not certain', 'yellow', byText(pods, doubtsAbout), NOTES_SHOWN),
    ...section(
      'Warnings',
      'yellow',
      [...plan.warnings.map((warning) => [warning]), ...byText(pods, warningsOf)],
      plan.warnings.length + NOTES_SHOWN,
    ),
  ];
}

function isStranded({ placement }: PlannedPod): boolean {
  return placement?.result === 'nowhere' || placement?.result === 'pinned';
}

function standingOf({ node, verdict, pods }: DrainPlan, atRisk: Set<string>): keyof typeof STANDINGS {
  if (verdict === 'blocked') return 'blocked';
  if (atRisk.has(node) || pods.some(({ placement }) => placement?.result === 'tight')) return 'at risk';
  if (pods.some(({ placement }) => placement?.result === 'unknown')) return 'unknown';
  return verdict === 'slow' ? 'slow' : 'safe';
}

/** One entry for each cause, however many nodes share it. */
function blockers({ nodes }: FleetPlan): Entry[] {
  const causes = new Map<string, { pods: string[]; lines: string[] }>();
  for (const { pods, budgets, message, remedy } of nodes.flatMap((node) => node.blockers)) {
    const lines = [
      `${budgets.length > 0 ? `Budget ${budgets.join(', ')}` : 'Why'}: ${message}`,
      `Fix: ${remedy}`,
    ];
    const cause = causes.get(lines.join()) ?? { pods: [], lines };
    causes.set(lines.join(), cause);
    cause.pods.push(...pods);
  }
  return [...causes.values()].map(({ pods, lines }) => [shortList(pods), ...lines]);
}

function explainOutage(workload: PlannedWorkload, pods: LocatedPod[]): Entry {
  if (workload.stranded > 0) return explainStranded(workload, pods);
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
  return [...groups].map(([text, names]) => [`${shortList(names, 2)}: ${text}`]);
}
