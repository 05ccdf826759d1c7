import { formatKey } from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import {
  DrainError,
  drainNode,
  drainNodes,
  DrainNodesError,
  type DrainNodesOptions,
  type DrainReport,
  type FleetEvent,
  type NodeResult,
} from '@keelson/drain';
import { explainFailure } from './explain-failure.ts';
import type { Outcome } from './outcome.ts';
import { showProgress } from './output/progress.ts';
import { count, formatDuration, shortList } from './output/text.ts';
import type { Session } from './session.ts';

/** Drains or rolls the nodes with a progress display. `result.nodes` is set on every way out. */
export async function runNodes(
  session: Session,
  title: string,
  nodes: string[],
  given: DrainNodesOptions,
): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  const startedAt = performance.now();
  const progress = showProgress(screen, title);
  let results: NodeResult[] = [];
  const onFleetProgress = (event: FleetEvent): void => {
    if (event.type === 'finished') result['nodes'] = results = event.report.nodes;
    progress.onFleet(event);
  };
  const options = { ...given, signal, onProgress: progress.onDrain, onFleetProgress };
  try {
    await (
      needsFleet(nodes, given) ? drainNodes(client, nodes, options) : drainOne(session, nodes, options)
    ).finally(() => progress.close());
  } catch (error) {
    if (error instanceof DrainError)
      return explainFailure(session, [error], messageOf(error), results, given);
    if (error instanceof DrainNodesError)
      return explainFailure(session, error.errors, messageOf(error), results, given);
    throw error;
  }
  const done = results.filter(({ outcome }) => outcome === 'drained').length;
  const skipped = results.filter(({ outcome }) => outcome !== 'drained').map(({ node }) => node);
  screen.print([
    `Done: ${done} of ${count(nodes.length, 'node')} in ${formatDuration(performance.now() - startedAt)}.` +
      (skipped.length > 0 ? ` Skipped: ${shortList(skipped)}.` : ''),
    // After settling, the replacements that the drain saw Pending are running.
    ...(given.settle ? [] : results.flatMap(({ report }) => describeStranded(report))),
  ]);
  return { reason: 'done' };
}

/** A plain drain of one node needs no right to watch the others. */
function needsFleet(
  nodes: string[],
  { runId, settle, cordonFirst, skipUnreachable }: DrainNodesOptions,
): boolean {
  return nodes.length > 1 || Boolean(runId || settle || cordonFirst || skipUnreachable);
}

/** Drains the only node, and reports it as a fleet would. */
async function drainOne(
  { client }: Session,
  [node = '']: string[],
  options: DrainNodesOptions,
): Promise<void> {
  const result: NodeResult = { node, outcome: 'drained' };
  try {
    await drainNode(client, node, {
      ...options,
      onProgress: (event) => {
        if (event.type === 'finished') result.report = event.report;
        options.onProgress?.(event);
      },
    });
  } catch (error) {
    Object.assign(result, { outcome: 'failed', message: messageOf(error) });
    throw error;
  } finally {
    options.onFleetProgress?.({ type: 'node-finished', result });
    options.onFleetProgress?.({ type: 'finished', report: { nodes: [result] } });
  }
}

function describeStranded(report: DrainReport | undefined): string[] {
  return (report?.replacements ?? []).flatMap((workload) => {
    const pending = workload.pods.filter(({ state }) => state === 'pending');
    const amount = pending.length + workload.missing;
    const why = pending[0]?.message ?? workload.message;
    return amount > 0
      ? `${workload.kind} ${formatKey(workload)} has ${count(amount, 'pod')} without a node${why ? `: ${why}` : '.'}`
      : [];
  });
}
