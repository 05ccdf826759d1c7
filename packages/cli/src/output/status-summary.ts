import { formatKey } from '@keelson/core';
import { printable, shortList } from '@keelson/core/toolkit';
import type { CordonStatus, DrainStatus, RunStatus } from '@keelson/drain';
import { isHeldFor, type LeaseStatus, nodesInUse } from '../roll/lease-status.ts';
import type { Screen } from './screen.ts';
import { describePhase } from './steps.ts';
import { formatDuration, formatTable } from './text.ts';

/** `lease` is `null` if it could not be read. It advises nothing that would disturb the roll that holds the Lease. */
export function summarizeStatus(
  { cordons, runs, surges }: DrainStatus,
  lease: LeaseStatus | null,
  screen: Pick<Screen, 'paint'>,
): string[] {
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [screen.paint('bold', heading), ...lines.map(printable)] : [`${heading}: none`];
  const inUse = nodesInUse(runs, lease);
  const abandoned = [...new Set(surges.map(({ node }) => node))].filter((node) => !inUse.has(node));
  return [
    describeLease(lease),
    ...section(
      'Unfinished runs',
      runs.flatMap((run) => describeRun(run, cordons, lease)),
    ),
    ...section('Cordoned nodes', formatTable(cordons.map((cordon) => [cordon.node, ownerOf(cordon)]))),
    ...section('Unfinished surges', [
      ...formatTable(surges.map((surge) => [formatKey(surge), `on ${surge.node}`])),
      ...(abandoned.length > 0
        ? [
            '  These pods are out of their ReplicaSets, so no rollout replaces them.',
            `  If no drain is running: keelson uncordon ${abandoned.join(' ')}`,
          ]
        : []),
    ]),
  ];
}

function describeLease(lease: LeaseStatus | null): string {
  if (!lease) return 'Roll under way: unknown, without the right to get the Lease';
  if (!lease.holder) return 'Roll under way: none';
  return lease.expired
    ? `Roll under way: none. The Lease of ${lease.holder} was last renewed ${since(lease.renewedAt)} ago.`
    : `Roll under way: ${lease.holder}`;
}

function describeRun(
  { runId, finished, active, pending }: RunStatus,
  cordons: CordonStatus[],
  lease: LeaseStatus | null,
): string[] {
  const isLive = isHeldFor(lease, runId);
  const cordoned = new Set(cordons.filter((cordon) => cordon.runId === runId).map(({ node }) => node));
  const tainted = pending.filter((node) => !cordoned.has(node));
  const toCome = pending.length > 0 ? `, ${pending.length} to come (${shortList(pending)})` : '';
  const lines = [
    `  ${runId}: ${finished.length} finished, ${active.length} started${toCome}`,
    ...active.map(({ node, phase, failed, since: began }) => {
      const state = failed ? 'failed while ' : isLive ? '' : 'last seen ';
      return `    ${node}: ${state}${describePhase(phase)} (began ${since(began)} ago)`;
    }),
    ...(tainted.length > 0
      ? [`    Tainted drain.keelson.dev/pending:PreferNoSchedule: ${shortList(tainted)}`]
      : []),
  ];
  if (isLive) return lines;
  const marked = [...active.map(({ node }) => node), ...pending];
  return [
    ...lines,
    ...(pending.length > 0 ? [] : ['    Nodes that it has not started carry no mark, and are not counted.']),
    // A decommission or a program takes no Lease, and a roll may take another.
    lease
      ? `    It does not hold the Lease ${formatKey(lease)}, so it has probably stopped.`
      : '    It may still be running.',
    `    If it has stopped, resume it with --run ${runId}, or remove its marks: keelson uncordon ${marked.join(' ')}`,
  ];
}

function ownerOf({ owner, runId, manager, retired }: CordonStatus): string {
  if (owner === 'run') return `${retired ? 'retired by' : 'by'} run ${runId}`;
  return owner === 'drain' ? 'by a Keelson drain' : `by ${manager ?? 'someone else'}`;
}

function since(time: string | undefined): string {
  return formatDuration(Date.now() - Date.parse(time ?? ''));
}
