import { messageOf } from '@keelson/core/toolkit';
import {
  DrainError,
  drainNode,
  drainNodes,
  DrainNodesError,
  type DrainNodesOptions,
  type FleetEvent,
  type NodeResult,
} from '@keelson/drain';
import { explainFailure } from './explain-failure.ts';
import type { Outcome } from './outcome.ts';
import { showProgress } from './output/progress.ts';
import { describeStranded, describeWarnings, summarizeRun } from './output/run-summary.ts';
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
  const progress = showProgress(screen, title, signal);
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
    screen.print([
      ...summarizeRun(results, performance.now() - startedAt),
      // After settling, the replacements that the drain saw Pending are running.
      ...(given.settle ? [] : results.flatMap(({ report }) => describeStranded(report))),
    ]);
    return { reason: 'done' };
  } catch (error) {
    if (error instanceof DrainError)
      return await explainFailure(session, [error], messageOf(error), results, given);
    if (error instanceof DrainNodesError)
      return await explainFailure(session, error.errors, messageOf(error), results, given);
    throw error;
  } finally {
    screen.print(describeWarnings(results).map((line) => screen.paint('yellow', line)));
  }
}

/** What `runNodes` has stored, however it ended. */
export function resultsOf({ result }: Session): NodeResult[] {
  return (result['nodes'] ?? []) as NodeResult[];
}

/** A plain drain of one node needs no right to watch the others. */
function needsFleet(
  nodes: string[],
  { runId, groupBy, settle, cordonFirst, skipUnreachable }: DrainNodesOptions,
): boolean {
  return nodes.length > 1 || Boolean(runId || groupBy || settle || cordonFirst || skipUnreachable);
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
