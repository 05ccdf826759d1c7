import { brandError, messageOf, printable } from '@keelson/core';
import { shortList } from '../pods/pod-list-to-string.ts';
import type { DrainReport } from '../report.ts';

export interface NodeResult {
  node: string;
  /** `failed` also covers an `onDrained` that threw, and a node that did not come back Ready. */
  outcome: 'drained' | 'failed' | 'not-started';
  report?: DrainReport;
  /** Why it failed. */
  message?: string;
}

/** Plain JSON, with the nodes in the order in which they were named. */
export interface FleetReport {
  nodes: NodeResult[];
}

const FAILURES_SHOWN = 3;

/** Not every node was drained. `errors` holds each failed node's error, usually a `DrainError`, and then that of the watch of nodes, if it failed. */
export class DrainNodesError extends AggregateError {
  static {
    brandError(this, 'DrainNodesError');
  }

  readonly report: FleetReport;

  constructor(errors: unknown[], report: FleetReport, stalledBy: string[] = []) {
    const having = (outcome: NodeResult['outcome']): NodeResult[] =>
      report.nodes.filter((result) => result.outcome === outcome);
    const names = (results: NodeResult[]): string => shortList(results.map(({ node }) => node));
    const [failed, notStarted] = [having('failed'), having('not-started')];
    const lines = [
      `Drained ${having('drained').length} of ${report.nodes.length} nodes.`,
      failed.length > 0 && `Failed: ${names(failed)}.`,
      notStarted.length > 0 && `Not started: ${names(notStarted)}.`,
      stalledBy.length > 0 &&
        `No place is free, as these are out: ${shortList(stalledBy)}. Bring them back, or raise maxUnavailable.`,
    ];
    const details = failed.slice(0, FAILURES_SHOWN).flatMap(({ message = '' }) => message.split('\n'));
    const others = errors.slice(failed.length).map(messageOf);
    super(errors, [lines.filter(Boolean).join(' '), ...details, ...others].map(printable).join('\n'));
    this.report = report;
  }
}
