import { isLabelKey, isLabelValue } from '@keelson/core';
import { checkDuration, isRecord, quote } from '@keelson/core/toolkit';
import type { DrainReport } from '../report.ts';
import { checkDrainOptions, checkNodeName, checkSwitch, type DrainOptions } from '../options.ts';
import type { FleetEvent } from './fleet-report.ts';
import { countSlots } from './slots.ts';

export interface DrainNodesOptions extends DrainOptions {
  /** How many of the named nodes may be unavailable at once: a number, or a percentage such as `'10%'` (rounded down, at least 1). */
  maxUnavailable: number | string;
  /** Runs on each drained node while it is still cordoned: reboot it, or replace it. If it throws, the node has failed. */
  onDrained?:
    | ((nodeName: string, context: { report: DrainReport; signal: AbortSignal }) => unknown)
    | undefined;
  /** For decommissioning: nodes stay cordoned, and a node's slot is free once it is drained. */
  keepCordoned?: boolean | undefined;
  /** `stop` (the default) starts no more nodes after a failure; `continue` goes on while slots remain. */
  onFailure?: 'stop' | 'continue' | undefined;
  /**
   * How long to wait for a node to be Ready again, for a free slot, or for the first list of nodes.
   * Default: `timeoutMs`, or else 600,000.
   */
  recoveryTimeoutMs?: number | undefined;

  /**
   * Names the run, and stores its progress on the nodes. A later call with the same ID resumes it. A named run
   * never lifts, or calls `onDrained` under, a cordon that is not its own. It must be a valid label value.
   */
  runId?: string | undefined;
  /**
   * Frees a node's slot only when its workloads have as many available pods as before, checked after the uncordon.
   * The node fails if that takes longer than `timeoutMs` (default: `recoveryTimeoutMs`).
   */
  settle?: boolean | { timeoutMs?: number | undefined } | undefined;
  /** A node label, such as `topology.kubernetes.io/zone`. Only nodes with the same value are taken out together. */
  groupBy?: string | undefined;
  /** Aborts the signal of `onDrained` after this long, and fails the node. Default: never. */
  hookTimeoutMs?: number | undefined;
  /** After `onDrained`, keeps the node cordoned until it is Ready with a new boot ID. */
  awaitReboot?: boolean | undefined;
  /** Cordons every node before the first eviction, so that no pod moves twice. It needs `keepCordoned`. */
  cordonFirst?: boolean | undefined;
  /** Skips nodes whose Ready condition is `Unknown`. Those that are so at the start take no slot. */
  skipUnreachable?: boolean | undefined;
  /** Gets each step of the fleet, while `onProgress` gets those of each drain. What it throws is ignored. */
  onFleetProgress?: ((event: FleetEvent) => void) | undefined;
}

export function recoveryTimeoutOf(options: DrainNodesOptions): number {
  return options.recoveryTimeoutMs ?? options.timeoutMs ?? 600_000;
}

export function checkFleetArguments(nodeNames: readonly string[], options: DrainNodesOptions): void {
  if (!Array.isArray(nodeNames)) throw new TypeError(`nodeNames must be a list, but is ${quote(nodeNames)}.`);
  for (const name of nodeNames) checkNodeName(name);
  countSlots(options?.maxUnavailable, 1);
  checkDrainOptions(options);
  for (const name of ['recoveryTimeoutMs', 'hookTimeoutMs'] as const) checkDuration(name, options[name]);
  for (const name of ['keepCordoned', 'awaitReboot', 'cordonFirst', 'skipUnreachable'] as const)
    checkSwitch(name, options[name]);
  for (const name of ['onDrained', 'onFleetProgress'] as const) {
    if (options[name] !== undefined && typeof options[name] !== 'function')
      throw new TypeError(`${name} must be a function, but is ${quote(options[name])}.`);
  }
  const { onFailure, runId, groupBy, settle = false } = options;
  if (!['stop', 'continue'].includes(onFailure ?? 'stop'))
    throw new TypeError(`onFailure must be "stop" or "continue", but is ${quote(onFailure)}.`);
  if (runId !== undefined && !(typeof runId === 'string' && runId !== '' && isLabelValue(runId))) {
    throw new TypeError(
      `runId must be 1 to 63 letters, digits, "-", "_" or ".", and start and end with a letter or digit, but is ${quote(runId)}.`,
    );
  }
  if (groupBy !== undefined && !(typeof groupBy === 'string' && isLabelKey(groupBy))) {
    throw new TypeError(
      `groupBy must be a label key, such as "topology.kubernetes.io/zone", but is ${quote(groupBy)}.`,
    );
  }
  if (typeof settle !== 'boolean') {
    if (!isRecord(settle))
      throw new TypeError(`settle must be true, false or { timeoutMs }, but is ${quote(settle)}.`);
    checkDuration('settle.timeoutMs', settle.timeoutMs);
  }
  if (options.cordonFirst && !options.keepCordoned) {
    throw new TypeError(
      'cordonFirst must be used with keepCordoned. In a roll, it would leave the evicted pods nowhere to go.',
    );
  }
}
