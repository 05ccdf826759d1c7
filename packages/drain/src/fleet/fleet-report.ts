import { brandError, messageOf, printable, shortList } from '@keelson/core/toolkit';
import type { DrainReport, Outage } from '../report.ts';
import { count } from '../facts/count.ts';
import type { NodePhase } from '../facts/run-marks.ts';
import type { UnsettledWorkload } from '../workloads/workloads.ts';
import { adviceOnHolders, type SlotHolders } from './holders.ts';

/** Why a call left a node alone. More reasons may be added. */
export type SkipReason =
  /** An earlier call with this `runId` finished it. Its outcome is `drained`; for the other reasons, `not-started`. */
  | 'finished'
  /** Someone else cordoned it. */
  | 'cordoned'
  /** Another run has retired it. */
  | 'retired'
  | 'unreachable'
  /** It does not exist, or someone else removed it before its hook. */
  | 'missing'
  /** Someone else is removing it, such as an autoscaler. */
  | 'leaving'
  /** It joined the cluster after the run began. */
  | 'joined';

/** Why a node failed outside its drain. More codes may be added. */
export type NodeFailureCode = 'hook-timeout' | 'not-rebooted' | 'not-ready' | 'not-replaced';

export class NodeFailure extends Error {
  readonly code: NodeFailureCode;

  constructor(code: NodeFailureCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Names that have no node. Nothing was written. */
export class NodeNotFoundError extends Error {
  static {
    brandError(this, 'NodeNotFoundError');
  }

  readonly reason = 'not-found';
  readonly nodes: string[];

  constructor(nodes: string[]) {
    super(`These nodes do not exist: ${shortList(nodes)}. Check the names, or set ignoreMissing.`);
    this.nodes = nodes;
  }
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
  code?: NodeFailureCode;
  /** The node was deleted during its turn, or is being deleted. */
  removed?: boolean;
  /** The name of the new node that took its place. */
  replacedBy?: string;
  /** The workloads that `settle` was still waiting for when the node failed. */
  unsettled?: UnsettledWorkload[];
  /** What went wrong without failing the node, such as a cordon that someone lifted during its hook. */
  warnings?: string[];
}

/** Plain JSON, with the nodes in the order in which they were named. */
export interface FleetReport {
  nodes: NodeResult[];
  /** The workloads that lost their last Ready pod to this call's drains, and for how long. */
  outages: Outage[];
  /** If the run ended for lack of a slot: who takes them, apart from the nodes that failed. */
  stalledBy?: SlotHolders[];
}

/** More types may be added. */
export type FleetEvent =
  /** The nodes are listed, and nothing has been written yet. `maxUnavailable` is a number of nodes. */
  | { type: 'started'; nodes: string[]; maxUnavailable: number }
  /** A node entered a phase. While it is `settling`, the event is sent again when `unsettled` changes. */
  | { type: 'phase'; node: string; phase: NodePhase; unsettled?: UnsettledWorkload[] }
  /** A node was finished, failed or was skipped. */
  | { type: 'node-finished'; result: NodeResult }
  /** No node can start: `nodes` are unavailable, the watch of nodes is interrupted, or another `run` has its turn. */
  | { type: 'waiting'; for: 'slot' | 'node-watch' | 'run'; nodes: string[]; message: string }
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

  constructor(errors: unknown[], report: FleetReport) {
    const { stalledBy = [] } = report;
    const having = (outcome: NodeResult['outcome']): NodeResult[] =>
      report.nodes.filter((result) => result.outcome === outcome);
    const names = (results: NodeResult[]): string => shortList(results.map(({ node }) => node));
    const [failed, notStarted] = [having('failed'), having('not-started')];
    const lines = [
      `Finished ${having('drained').length} of ${count(report.nodes.length, 'node')}.`,
      failed.length > 0 && `Failed: ${names(failed)}.`,
      notStarted.length > 0 && `Not started: ${names(notStarted)}.`,
      report.stalledBy && 'No slot is free.',
    ];
    const advice = stalledBy.map(({ message }) => `${message}.`);
    if (advice.length > 0) advice.push(adviceOnHolders(stalledBy));
    const details = failed.slice(0, FAILURES_SHOWN).flatMap(({ message = '' }) => message.split('\n'));
    const others = errors.slice(failed.length).map(messageOf);
    super(
      errors,
      [lines.filter(Boolean).join(' '), ...advice, ...details, ...others].map(printable).join('\n'),
    );
    this.report = report;
  }
}
