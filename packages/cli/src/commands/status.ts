import { formatKey, isForbidden } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { type CordonStatus, getDrainStatus, type RunStatus } from '@keelson/drain';
import type { LeaseFlags, NodeFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { describePhase } from '../output/steps.ts';
import { formatDuration, formatTable, shortList } from '../output/text.ts';
import { type LeaseStatus, readLease } from '../roll/lease.ts';
import type { Session } from '../session.ts';

export async function status(session: Session, flags: NodeFlags & LeaseFlags): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  const [{ cordons, runs, surges }, lease] = await Promise.all([
    getDrainStatus(client, { labelSelector: flags.selector, signal }),
    readLease(session, flags).catch((error: unknown) => (isForbidden(error) ? null : Promise.reject(error))),
  ]);
  Object.assign(result, { cordons, runs, surges, lease });
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [screen.paint('bold', heading), ...lines.map(printable)] : [`${heading}: none`];
  screen.print([
    describeLease(lease),
    ...section('Unfinished runs', runs.flatMap(describeRun)),
    ...section('Cordoned nodes', formatTable(cordons.map((cordon) => [cordon.node, ownerOf(cordon)]))),
    ...section(
      'Unfinished surges',
      formatTable(surges.map((surge) => [formatKey(surge), `on ${surge.node}`])),
    ),
    ...(surges.length > 0
      ? [
          '  These pods are out of their ReplicaSets, so no rollout replaces them.',
          `  If no drain is running: keelson uncordon ${printable([...new Set(surges.map(({ node }) => node))].join(' '))}`,
        ]
      : []),
  ]);
  return { reason: 'done' };
}

function describeLease(lease: LeaseStatus | null): string {
  if (!lease) return 'Roll under way: unknown, without the right to get the Lease';
  if (!lease.holder) return 'Roll under way: none';
  return lease.expired
    ? `Roll under way: none. The Lease of ${lease.holder} was last renewed ${since(lease.renewedAt)} ago.`
    : `Roll under way: ${lease.holder}`;
}

function describeRun({ runId, finished, active, pending }: RunStatus): string[] {
  return [
    `  ${runId}: ${finished.length} finished, ${active.length} started${pending.length > 0 ? `, ${pending.length} to come (${shortList(pending)})` : ''}`,
    ...active.map(
      (step) =>
        `    ${step.node}: ${step.failed ? 'failed while ' : ''}${describePhase(step.phase)} (began ${since(step.since)} ago)`,
    ),
  ];
}

function ownerOf({ owner, runId, manager, retired }: CordonStatus): string {
  if (owner === 'run') return `${retired ? 'retired by' : 'by'} run ${runId}`;
  return owner === 'drain' ? 'by a Keelson drain' : `by ${manager ?? 'someone else'}`;
}

function since(time: string | undefined): string {
  return formatDuration(Date.now() - Date.parse(time ?? ''));
}
