import { formatKey } from '@keelson/core';
import { brandError, printable, shortList } from '@keelson/core/toolkit';
import { count } from './facts/count.ts';
import { groupBy } from './facts/group-by.ts';
import { adviceFor } from './filters/status.ts';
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
  /** The message without the names of options, for a program that words its own advice. */
  readonly facts: string;

  constructor(reason: DrainFailure, summary: string, report: DrainReport, options?: ErrorOptions) {
    const isMissing = reason === 'not-found';
    const headline = `Node ${report.node} ${isMissing ? 'was not found.' : `is not drained: ${summary}`}`;
    super(describeDrain(isMissing ? summary : headline, report), options);
    this.facts = describeDrain(headline, report, false);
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
export function describeDrain(headline: string, report: DrainReport, advises = true): string {
  return [headline, ...obstacles(report, advises)].map(printable).join('\n');
}

function obstacles({ pods, waiting, warnings }: DrainReport, advises: boolean): string[] {
  const lines = BLOCKING_STATES.flatMap(([state, words]) => {
    const groups = groupBy(
      pods.filter((pod) => pod.state === state),
      (pod) => describe(words, pod) + (advises ? adviceFor(pod.refusals ?? [], pod.downtime) : ''),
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
