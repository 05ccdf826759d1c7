import { formatKey } from '@keelson/core';
import { printable, shortList } from '@keelson/core/toolkit';
import type { CordonStatus, DrainStatus, RunStatus } from '@keelson/drain';
import { holderOf, type LeaseStatus, nodesInUse } from '../roll/lease-status.ts';
import type { Screen } from './screen.ts';
import { describePhase } from './steps.ts';
import { formatDuration, formatTable, uncordonCommand } from './text.ts';

/** `lease` is `null` if it could not be read. It advises nothing that would disturb the roll that holds the Lease. */
export function summarizeStatus(
  { cordons, runs, surges, warnings = [] }: DrainStatus,
  lease: LeaseStatus | null,
  screen: Pick<Screen, 'paint'>,
): string[] {
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [screen.paint('bold', heading), ...lines.map(printable)] : [`${heading}: none`];
  const inUse = new Set(runs.flatMap((run) => nodesInUse(run, lease)));
  const abandoned = [...new Set(surges.map(({ node }) => node))].filter((node) => !inUse.has(node));
  return [
    describeLease(lease),
    ...section(
      'Unfinished runs',
      runs.flatMap((run) => describeRun(run, lease)),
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
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

function describeLease(lease: LeaseStatus | null): string {
  if (!lease) return 'Roll under way: unknown, without the right to get the Lease';
  if (!lease.holder) return 'Roll under way: none';
  return lease.expired
    ? `Roll under way: none. The Lease of ${lease.holder} was last renewed ${since(lease.renewedAt)} ago.`
    : `Roll under way: ${lease.holder}`;
}

function describeRun(run: RunStatus, lease: LeaseStatus | null): string[] {
  const { runId, finished, active, pending } = run;
  const holder = holderOf(run, lease);
  const toCome = pending.length > 0 ? `, ${pending.length} to come (${shortList(pending)})` : '';
  const lines = [
    `  ${runId}: ${finished.length} finished, ${active.length} started${toCome}`,
    ...active.map(({ node, phase, failed, since: began }) => {
      const state = failed ? 'failed while ' : holder ? '' : 'last seen ';
      return `    ${node}: ${state}${describePhase(phase)} (began ${since(began)} ago)`;
    }),
  ];
  if (holder) return [...lines, `    Running, from ${holder}`];
  return [
    ...lines,
    lease
      ? `    It holds no Lease in ${lease.namespace}, so it has probably stopped.`
      : '    It may still be running.',
    `    If it has stopped, resume it with --run ${runId}, or give it up: ${uncordonCommand([], runId)}`,
  ];
}

function ownerOf({ owner, runId, manager, retired }: CordonStatus): string {
  if (owner === 'run') return `${retired ? 'retired by' : 'by'} run ${runId}`;
  return owner === 'drain' ? 'by a Keelson drain' : `by ${manager ?? 'someone else'}`;
}

function since(time: string | undefined): string {
  return formatDuration(Date.now() - Date.parse(time ?? ''));
}
