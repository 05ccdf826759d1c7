import { messageOf, shortList } from '@keelson/core/toolkit';
import {
  DrainError,
  drainNode,
  drainNodes,
  DrainNodesError,
  type DrainNodesOptions,
  type FleetEvent,
  type FleetReport,
  type NodeResult,
} from '@keelson/drain';
import { explainFailure } from './explain-failure.ts';
import type { DrainFlags } from './flags/flags.ts';
import type { Outcome } from './outcome.ts';
import { showProgress } from './output/progress.ts';
import { describeOutages, describeStranded, describeWarnings, summarizeRun } from './output/run-summary.ts';
import type { Session } from './session.ts';

/** Drains or rolls the nodes with a progress display. The report's fields are in `result` on every way out. */
export async function runNodes(
  session: Session,
  title: string,
  nodes: string[],
  given: DrainNodesOptions,
  flags: DrainFlags,
): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  const startedAt = performance.now();
  const progress = showProgress(screen, title, signal);
  let report: FleetReport = { nodes: [], outages: [] };
  const onFleetProgress = (event: FleetEvent): void => {
    if (event.type === 'finished') Object.assign(result, (report = event.report));
    given.onFleetProgress?.(event);
    progress.onFleet(event);
  };
  const options = { ...given, signal, onProgress: progress.onDrain, onFleetProgress };
  const isRun = needsRun(nodes, given);
  try {
    await (isRun ? drainNodes(client, nodes, options) : drainOne(session, nodes, options)).finally(() =>
      progress.close(),
    );
    screen.print([
      ...summarizeRun(report.nodes, performance.now() - startedAt),
      // After settling, the replacements that the drain saw Pending are running.
      ...(given.settle === false ? report.nodes.flatMap((node) => describeStranded(node.report)) : []),
    ]);
    const left = report.nodes.filter(({ skipped }) => skipped === 'cordoned').map(({ node }) => node);
    if (left.length === 0) return { reason: 'done' };
    return {
      reason: 'blocked',
      message: `Someone else has cordoned ${shortList(left)}, so the work is not complete.`,
    };
  } catch (error) {
    if (!(error instanceof DrainError || error instanceof DrainNodesError)) throw error;
    const errors = error instanceof DrainError ? [error] : error.errors;
    return await explainFailure(session, { errors, report }, given, flags);
  } finally {
    screen.print([
      ...describeOutages(report),
      ...describeWarnings(report.nodes).map((line) => screen.paint('yellow', line)),
    ]);
  }
}

/** What `runNodes` has stored, however it ended. */
export function resultsOf({ result }: Session): NodeResult[] {
  return (result['nodes'] ?? []) as NodeResult[];
}

/** A plain drain of one node is `drainNode`, which needs no Lease and no right to watch the other nodes. */
function needsRun(nodes: string[], options: DrainNodesOptions): boolean {
  const { runId, groupBy, settle, cordonFirst, skipUnreachable, beforeNode } = options;
  return (
    nodes.length !== 1 || Boolean(runId || groupBy || settle || cordonFirst || skipUnreachable || beforeNode)
  );
}

/** Drains the only node, and reports it as a run would. */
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
    options.onFleetProgress?.({
      type: 'finished',
      report: { nodes: [result], outages: result.report?.outages ?? [] },
    });
  }
}
