import { brandError, messageOf, printable, shortList } from '@keelson/core/toolkit';
import type { DrainReport } from '../report.ts';
import { count } from '../facts/count.ts';
import type { NodePhase } from '../facts/run-marks.ts';

/** Why a call left a node alone. More reasons may be added. */
export type SkipReason =
  /** An earlier call with this `runId` finished it. Its outcome is `drained`; for the other reasons, `not-started`. */
  | 'finished'
  /** Someone else cordoned it. */
  | 'cordoned'
  | 'unreachable'
  /** A resumed run did not find it. A hook may have deleted it. */
  | 'missing';

/** A workload with fewer available pods than it had before the drain. */
export interface UnsettledWorkload {
  kind: string;
  namespace: string;
  name: string;
  available: number;
  wanted: number;
  /** The scheduler's or the controller's reason, if it gave one. Control characters are escaped. */
  message?: string;
}

export interface NodeResult {
  node: string;
  /** `failed` also covers an `onDrained` that threw, a node that did not come back or settle, and an abort. */
  outcome: 'drained' | 'failed' | 'not-started';
  report?: DrainReport;
  /** Why it failed, or was skipped. */
  message?: string;
  /** Set if this call left the node alone on purpose. That does not fail the call. */
  skipped?: SkipReason;
  failedIn?: NodePhase;
  /** The workloads that `settle` was still waiting for when the node failed. */
  unsettled?: UnsettledWorkload[];
  /** What went wrong without failing the node, such as a cordon that someone lifted during its hook. */
  warnings?: string[];
}

/** Plain JSON, with the nodes in the order in which they were named. */
export interface FleetReport {
  nodes: NodeResult[];
}

/** More types may be added. */
export type FleetEvent =
  /** The nodes are listed, and nothing has been written yet. `maxUnavailable` is a number of nodes. */
  | { type: 'started'; nodes: string[]; maxUnavailable: number }
  /** A node entered a phase. While it is `settling`, the event is sent again when `unsettled` changes. */
  | { type: 'phase'; node: string; phase: NodePhase; unsettled?: UnsettledWorkload[] }
  /** A node was finished, failed or was skipped. */
  | { type: 'node-finished'; result: NodeResult }
  /** No node is running, and none can start: `nodes` are unavailable, or the watch of nodes is interrupted. */
  | { type: 'waiting'; for: 'slot' | 'node-watch'; nodes: string[]; message: string }
  /** Always the last event, after a failure or abort too. */
  | { type: 'finished'; report: FleetReport };

const FAILURES_SHOWN = 3;

/**
 * Not every node was drained. `errors` holds each failed node's error, usually a `DrainError`, and then those of
 * the run itself, such as a failed watch of nodes.
 */
export class DrainNodesError extends AggregateError {
  static {
    brandError(this, 'DrainNodesError');
  }

  readonly report: FleetReport;

  constructor(errors: unknown[], report: FleetReport, stalledBy: string[] = [], advice: string[] = []) {
    const having = (outcome: NodeResult['outcome']): NodeResult[] =>
      report.nodes.filter((result) => result.outcome === outcome);
    const names = (results: NodeResult[]): string => shortList(results.map(({ node }) => node));
    const [failed, notStarted] = [having('failed'), having('not-started')];
    const lines = [
      `Finished ${having('drained').length} of ${count(report.nodes.length, 'node')}.`,
      failed.length > 0 && `Failed: ${names(failed)}.`,
      notStarted.length > 0 && `Not started: ${names(notStarted)}.`,
      stalledBy.length > 0 &&
        `No slot is free, because these nodes are unavailable: ${shortList(stalledBy)}.`,
    ];
    const details = failed.slice(0, FAILURES_SHOWN).flatMap(({ message = '' }) => message.split('\n'));
    const others = errors.slice(failed.length).map(messageOf);
    super(
      errors,
      [lines.filter(Boolean).join(' '), ...advice, ...details, ...others].map(printable).join('\n'),
    );
    this.report = report;
  }
}
