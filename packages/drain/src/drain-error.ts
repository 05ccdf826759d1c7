import { formatKey } from '@keelson/core';
import { brandError, printable, shortList } from '@keelson/core/toolkit';
import { count } from './facts/count.ts';
import { groupBy } from './facts/group-by.ts';
import type { DrainReport, PodReport, PodState } from './report.ts';

/** Why a drain ended early. More reasons may be added. */
export type DrainFailure =
  /** The options or a filter forbid evicting a pod. If it was there from the start, nothing was written. */
  | 'refused'
  /** The node does not exist, and `ignoreMissing` is not set. */
  | 'not-found'
  | 'timeout'
  /** A workload's pods come back each time they are evicted. */
  | 'returning'
  /** A surge's replacement was not Ready in time. */
  | 'replacement-not-ready'
  /** Someone made the node schedulable again. */
  | 'uncordoned'
  /** A permanent error, such as a missing permission. It is the `cause`. */
  | 'failed';

const GROUPS_SHOWN = 8;
// Causes come first, then the pods that only wait behind them.
const BLOCKING_STATES: [PodState, string][] = [
  ['refused', 'refused'],
  ['failed', 'failed'],
  ['blocked', 'blocked'],
  ['replacing', 'waiting for a replacement'],
  ['terminating', 'still terminating'],
  ['waiting', 'waiting for completion'],
  ['pending', 'not evicted yet'],
];

/** The node is not drained. The message names the pods and budgets that block it. */
export class DrainError extends Error {
  static {
    brandError(this, 'DrainError');
  }

  readonly reason: DrainFailure;
  readonly report: DrainReport;

  constructor(reason: DrainFailure, summary: string, report: DrainReport, options?: ErrorOptions) {
    super(describeDrain(`Node ${report.node} is not drained: ${summary}`, report), options);
    this.reason = reason;
    this.report = report;
  }
}

/** Ends a drain from deep inside. It becomes a `DrainError` once the report is complete. */
export class GiveUp extends Error {
  readonly reason: DrainFailure;

  constructor(reason: DrainFailure, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}

/** The headline, then one line for each group of pods that are still on the node. */
export function describeDrain(headline: string, report: DrainReport): string {
  return [headline, ...obstacles(report)].map(printable).join('\n');
}

function obstacles({ pods, waiting, warnings }: DrainReport): string[] {
  const lines = BLOCKING_STATES.flatMap(([state, words]) => {
    const groups = groupBy(
      pods.filter((pod) => pod.state === state),
      (pod) => describe(words, pod),
    );
    return [...groups].map(([text, group]) => `* ${shortList(group.map(formatKey))}: ${text}`);
  });
  const hidden = lines.splice(GROUPS_SHOWN).length;
  if (hidden > 0) lines.push(`* the report has ${count(hidden, 'more group')} of pods`);
  if (waiting)
    lines.push(
      `* waiting for ${waiting.for}: ${shortList(waiting.names)}${waiting.message ? `: ${waiting.message}` : ''}`,
    );
  return [...lines, ...warnings.map((warning) => `* ${warning}`)];
}

function describe(words: string, { budgets, message }: PodReport): string {
  const by =
    budgets.length > 0 ? ` by ${budgets.length > 1 ? 'budgets' : 'budget'} ${budgets.join(', ')}` : '';
  return `${words}${by}${message ? `: ${message}` : ''}`;
}
