// Stored data: every later release must be able to read these. The README documents each.
import type { V1Node, V1Taint } from '@kubernetes/client-node';
import { isRecord } from '@keelson/core/toolkit';
import { CORDONED } from './marks.ts';
import { isOurCordon } from './nodes.ts';

/** A `RunRecord` as JSON, on a node that a named run has started and not finished. */
export const RUN = 'drain.keelson.dev/run';
/** The IDs of the latest runs that finished the node, oldest first and separated by commas. */
export const FINISHED_RUNS = 'drain.keelson.dev/finished-runs';
/** The key of the `PreferNoSchedule` taint on nodes still to come. Its value is the run's ID. */
export const PENDING_TAINT = 'drain.keelson.dev/pending';

// Earlier releases write "true" and accept any value, so they too lift this cordon and remove its mark.
const RUN_CORDON_PREFIX = 'run:';
const MAX_FINISHED_RUNS = 10;
const PHASES: readonly unknown[] = ['draining', 'hook', 'recovering', 'settling'] satisfies NodePhase[];

/** What a node that holds a slot is doing. More phases may be added. */
export type NodePhase =
  | 'draining'
  /** `onDrained` is running. */
  | 'hook'
  /** Waits for the node to be Ready, and with `awaitReboot` for a new boot ID. */
  | 'recovering'
  /** Waits for the node's workloads to be available. */
  | 'settling';

export interface Workload {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
}

/** A workload, and how many Ready pods it had before a drain. */
export interface Baseline extends Workload {
  ready: number;
}

/** All that another process needs to finish a node. */
export interface RunRecord {
  id: string;
  phase: NodePhase;
  /** The RFC 3339 time at which the phase began. */
  since: string;
  /** Whether the node was Ready before the run took it. */
  wasReady: boolean;
  /** The boot ID from before the hook. */
  bootId?: string | undefined;
  /** What `settle` waits for. */
  workloads?: Baseline[] | undefined;
  failed?: boolean | undefined;
}

/** A damaged record counts as none, so the node starts again. */
export function readRunRecord(node: V1Node | undefined): RunRecord | undefined {
  const text = node?.metadata?.annotations?.[RUN];
  if (text === undefined) return undefined;
  try {
    const record: unknown = JSON.parse(text);
    return isRunRecord(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isRunRecord(record: unknown): record is RunRecord {
  if (!isRecord(record)) return false;
  const { id, phase, since, wasReady, bootId = '', workloads = [] } = record;
  return (
    [id, since, bootId].every(isString) &&
    PHASES.includes(phase) &&
    typeof wasReady === 'boolean' &&
    Array.isArray(workloads) &&
    workloads.every(isBaseline)
  );
}

function isBaseline(value: unknown): boolean {
  if (!isRecord(value)) return false;
  const { apiVersion, kind, namespace, name, ready } = value;
  return [apiVersion, kind, namespace, name].every(isString) && typeof ready === 'number';
}

function isString(value: unknown): boolean {
  return typeof value === 'string';
}

export function cordonMarkOf(runId: string): string {
  return RUN_CORDON_PREFIX + runId;
}

/** The named run whose cordon is on the node. */
export function cordoningRun(node: V1Node): string | undefined {
  const mark = node.metadata?.annotations?.[CORDONED];
  return mark?.startsWith(RUN_CORDON_PREFIX) && isOurCordon(node)
    ? mark.slice(RUN_CORDON_PREFIX.length)
    : undefined;
}

/** A named run has finished the node and left it cordoned. */
export function isRetired(node: V1Node): boolean {
  const runId = cordoningRun(node);
  return runId !== undefined && finishedRuns(node).includes(runId);
}

export function finishedRuns(node: V1Node): string[] {
  return node.metadata?.annotations?.[FINISHED_RUNS]?.split(',').filter(Boolean) ?? [];
}

export function finishedRunsWith(node: V1Node, runId: string): string {
  return [...finishedRuns(node).filter((id) => id !== runId), runId].slice(-MAX_FINISHED_RUNS).join(',');
}

/** The run whose taint says that the node is still to come. */
export function taintingRun(node: V1Node): string | undefined {
  const taint = node.spec?.taints?.find(({ key }) => key === PENDING_TAINT);
  return taint && (taint.value ?? '');
}

export function otherTaints(node: V1Node): V1Taint[] {
  return node.spec?.taints?.filter(({ key }) => key !== PENDING_TAINT) ?? [];
}
