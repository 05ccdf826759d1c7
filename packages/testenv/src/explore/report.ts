import { messageOf, printable } from '@keelson/core/toolkit';
import type { V1PolicyRule } from '@kubernetes/client-node';

/**
 * - `crash`: the operator is cut off before or after a write, and started again.
 * - `lost-reply`: the server executes a write, and the connection breaks.
 * - `conflict`: someone else changes the object just before an update.
 * - `stale-cache`: the watch events of one kind arrive only once the operator has nothing else to do.
 * - `missed-step`: the operator crashes, and the scenario's next step happens before it is back.
 */
export type FaultKind = 'crash' | 'lost-reply' | 'conflict' | 'stale-cache' | 'missed-step';

export interface Fault {
  readonly fault: FaultKind;
  /** The request, such as `after create configmaps/web`. `*` is a generated name, and `#2` the second such request. */
  readonly at: string;
}

export interface FaultFailure {
  /** `none` if the operator failed without any fault. */
  readonly fault: FaultKind | 'none';
  readonly at: string;
  /** What went wrong, in a few lines. It never contains a Secret's data, unless your `observe` returns that. */
  readonly difference: string;
  /** The three fields above and the way to replay them, for printing. */
  readonly message: string;
}

export interface ExploreReport {
  /** `incomplete`: nothing failed, but a limit cut it short, or a fault is `unconfirmed` or `unreached`. */
  readonly verdict: 'passed' | 'failed' | 'incomplete';
  /** How many times the scenario ran, with or without a fault. */
  readonly runs: number;
  /** Each of these faults failed twice. */
  readonly failures: FaultFailure[];
  /** These failed once, but not when repeated with longer waits: a rare race, or a busy machine. */
  readonly unconfirmed: FaultFailure[];
  /** Faults that were not injected, because the operator made their request in both clean runs but in none of three more. */
  readonly unreached: Fault[];
  /** Faults that a limit left without a result. */
  readonly untried: Fault[];
  /** The objects and fields that were not compared, and the faults not injected, because clean runs differ in them. */
  readonly ignored: string[];
  /** The minimal RBAC rules that cover all runs. They lack whatever the operator did not get to. */
  readonly rules: V1PolicyRule[];
  /** The requests that the server answered with 403, such as `create secrets`. */
  readonly forbidden: string[];
  /** The writes whose last attempt in the first clean run was refused, with the reasons, whatever the verdict. */
  readonly refused: string[];
}

export interface ExploreProgress extends Fault {
  readonly outcome: 'passed' | 'failed' | 'unconfirmed' | 'unreached' | 'ignored';
  /** How many faults have a result, this one included. */
  readonly done: number;
  readonly total: number;
}

export function failureOf(
  { fault, at }: Pick<FaultFailure, 'fault' | 'at'>,
  difference: string,
): FaultFailure {
  const lines = [fault === 'none' ? 'Without any fault:' : `${fault}, ${at}:`, ...difference.split('\n')];
  if (fault === 'missed-step')
    lines.splice(1, 0, "The scenario's next step happened while the operator was down.");
  if (fault !== 'none') lines.push(`To repeat it, pass replay: ${JSON.stringify({ fault, at })}`);
  return { fault, at, difference, message: lines.join('\n  ') };
}

const MAX_LINES = 6;

/** `step` counts the calls of `settled()` from 0, and is absent at the end of the scenario. */
export function listDifferences(step: number | undefined, differences: readonly string[]): string {
  const heading = step === undefined ? 'At the end' : `At call ${step + 1} of settled()`;
  return list(`${heading}, the state differs from that of a clean run:`, differences);
}

export function listRefusals(refusals: readonly string[]): string {
  return list('At the end, the server still refuses these writes of the operator:', refusals);
}

export function listThrows(when: string, failures: readonly string[]): string {
  const advice = 'If the scenario means to cause this, make it undo the cause, or throw a TerminalError.';
  return `${list(`${when}, the operator is still failing:`, failures)}\n${advice}`;
}

function list(heading: string, lines: readonly string[]): string {
  const more = lines.length - MAX_LINES;
  return [heading, ...lines.slice(0, MAX_LINES), ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

export function summarize(error: unknown): string {
  return messageOf(error).split('\n').slice(0, MAX_LINES).map(printable).join('\n');
}
