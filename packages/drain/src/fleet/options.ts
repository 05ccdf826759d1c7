import type { V1LabelSelector } from '@kubernetes/client-node';
import { isLabelKey, type KubeClient, parseSelector } from '@keelson/core';
import { checkDuration, isRecord, quote } from '@keelson/core/toolkit';
import type { DrainReport } from '../report.ts';
import { isRunId, UNNAMED_RUN } from '../facts/run-marks.ts';
import {
  checkDrainOptions,
  type DrainClient,
  checkNodeName,
  checkSwitch,
  type DrainOptions,
} from '../options.ts';
import type { FleetEvent } from './fleet-report.ts';
import { countSlots } from './slots.ts';

/** A run also writes its record. */
export type FleetClient = DrainClient & Pick<KubeClient, 'create' | 'update'>;

export interface RecordOptions {
  /** Where runs keep their records, as Leases. Runs see each other only within one namespace. Default `kube-system`. */
  recordNamespace?: string | undefined;
}

export interface DrainNodesOptions extends DrainOptions, RecordOptions {
  /** How many of the named nodes may be unavailable at once: a number, or a percentage such as `'10%'` (rounded down, at least 1). */
  maxUnavailable: number | string;
  /** Runs on each drained node while it is still cordoned: reboot it, or replace it. If it throws, the node has failed. */
  onDrained?:
    | ((nodeName: string, context: { report: DrainReport; signal: AbortSignal }) => unknown)
    | undefined;
  /**
   * Required with `onDrained`. `true`: the node is back once it is Ready with a new boot ID, or has been replaced.
   * `false`: the hook returns only when its work is done, so a node that is Ready afterwards is back.
   */
  awaitReboot?: boolean | undefined;
  /** Asked before each node is cordoned, and again until it says true. If it throws, the node has failed. */
  beforeNode?:
    | ((nodeName: string, context: { signal: AbortSignal }) => boolean | Promise<boolean>)
    | undefined;
  /**
   * Selects the nodes that count as replacements for one that the hook removes. Default: those with the removed
   * node's pool label of a known provider, or else any node.
   */
  pool?: string | V1LabelSelector | undefined;
  /** For decommissioning: nodes stay cordoned, and none needs a replacement. */
  keepCordoned?: boolean | undefined;
  /** `stop` (the default) starts no more nodes after a failure; `continue` goes on while slots remain. */
  onFailure?: 'stop' | 'continue' | undefined;
  /**
   * How long to wait for a node to be back or replaced, for a free slot, or for the first list of nodes.
   * Default: `timeoutMs`, or else 600,000.
   */
  recoveryTimeoutMs?: number | undefined;

  /** Names the run, so that a later call with the same ID resumes it. It must be a valid label value. */
  runId?: string | undefined;
  /**
   * Frees a node's slot only when its workloads have as many available pods as before, checked after the uncordon.
   * The node fails if that takes longer than `timeoutMs` (default: `recoveryTimeoutMs`). Default: true.
   */
  settle?: boolean | { timeoutMs?: number | undefined } | undefined;
  /** A node label, such as `topology.kubernetes.io/zone`. Only nodes with the same value are taken out together. */
  groupBy?: string | undefined;
  /** Aborts the signal of `onDrained` after this long, and fails the node. Default: never. */
  hookTimeoutMs?: number | undefined;
  /** How long a call that was killed keeps other calls waiting. Default 15,000. */
  leaseDurationMs?: number | undefined;
  /** Cordons every node before the first eviction, so that no pod moves twice. It needs `keepCordoned`. */
  cordonFirst?: boolean | undefined;
  /** Skips nodes whose Ready condition is `Unknown`. Those that are so at the start take no slot. */
  skipUnreachable?: boolean | undefined;
  /** Gets each step of the fleet, while `onProgress` gets those of each drain. What it throws is ignored. */
  onFleetProgress?: ((event: FleetEvent) => void) | undefined;
}

const MIN_LEASE_MS = 1000;
// However short `recoveryTimeoutMs` is, a write outlasts a restart of the API server.
const MIN_WRITE_MS = 30_000;

export function runIdOf({ runId }: DrainNodesOptions): string {
  return runId ?? UNNAMED_RUN;
}

/** A node that goes down with a volume attached keeps that volume from its pod for minutes. */
export function waitsForVolumes({ waitForVolumeDetach, onDrained }: Partial<DrainNodesOptions>): boolean {
  return waitForVolumeDetach ?? onDrained !== undefined;
}

export function poolOf({ pool }: DrainNodesOptions): string | undefined {
  return pool === undefined ? undefined : parseSelector(pool).toString();
}

export function recoveryTimeoutOf(options: DrainNodesOptions): number {
  return options.recoveryTimeoutMs ?? options.timeoutMs ?? 600_000;
}

export function writeTimeoutOf(options: DrainNodesOptions): number {
  return Math.max(recoveryTimeoutOf(options), MIN_WRITE_MS);
}

export function checkFleetArguments(nodeNames: readonly string[], options: DrainNodesOptions): void {
  if (!Array.isArray(nodeNames)) throw new TypeError(`nodeNames must be a list, but is ${quote(nodeNames)}.`);
  for (const name of nodeNames) checkNodeName(name);
  countSlots(options?.maxUnavailable, 1);
  checkDrainOptions(options);
  for (const name of ['recoveryTimeoutMs', 'hookTimeoutMs'] as const) checkDuration(name, options[name]);
  for (const name of ['keepCordoned', 'awaitReboot', 'cordonFirst', 'skipUnreachable'] as const)
    checkSwitch(name, options[name]);
  for (const name of ['onDrained', 'beforeNode', 'onFleetProgress'] as const) {
    if (options[name] !== undefined && typeof options[name] !== 'function')
      throw new TypeError(`${name} must be a function, but is ${quote(options[name])}.`);
  }
  if (options.onDrained && typeof options.awaitReboot !== 'boolean') {
    throw new TypeError(
      'awaitReboot must be given with onDrained. Set it to true if the hook reboots or replaces the node, ' +
        'or to false if the node is ready for pods as soon as the hook returns.',
    );
  }
  const { onFailure, runId, groupBy, settle = true, leaseDurationMs = MIN_LEASE_MS } = options;
  if (!(Number.isFinite(leaseDurationMs) && leaseDurationMs >= MIN_LEASE_MS))
    throw new RangeError(
      `leaseDurationMs must be at least ${MIN_LEASE_MS}, but is ${quote(leaseDurationMs)}.`,
    );
  checkRecordOptions(options);
  if (poolOf(options) === '')
    throw new TypeError(`pool must be a label selector, such as "pool=web", but is ${quote(options.pool)}.`);
  if (!['stop', 'continue'].includes(onFailure ?? 'stop'))
    throw new TypeError(`onFailure must be "stop" or "continue", but is ${quote(onFailure)}.`);
  if (runId !== undefined) checkRunId(runId);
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

export function checkRunId(runId: string): void {
  if (!isRunId(runId)) {
    throw new TypeError(
      `runId must be 1 to 63 letters, digits, "-", "_" or ".", and start and end with a letter or digit, but is ${quote(runId)}.`,
    );
  }
}

/** An empty namespace would list the Leases of all. */
export function checkRecordOptions({ recordNamespace: name }: RecordOptions): void {
  if (name !== undefined && !(typeof name === 'string' && /^[a-z0-9-]{1,63}$/.test(name)))
    throw new TypeError(`recordNamespace must be the name of a namespace, but is ${quote(name)}.`);
}
