// Stored data: every later release must be able to read these. The README documents each.
import type { V1Node, V1Taint } from '@kubernetes/client-node';
import { isLabelValue, toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { CORDONED } from './marks.ts';
import { isOurCordon } from './nodes.ts';

/** A `NodeProgress` as JSON, on a node that a run has started and not finished. */
export const RUN = 'drain.keelson.dev/run';
/** The IDs of the latest runs that finished the node, oldest first and separated by commas. */
export const FINISHED_RUNS = 'drain.keelson.dev/finished-runs';
/** The key of the `PreferNoSchedule` taint on nodes still to come. Its value is the run's ID. */
export const PENDING_TAINT = 'drain.keelson.dev/pending';
/** Which of `SCALE_DOWN_GUARDS` a run has added to the node, separated by commas. */
const ADDED_GUARDS = 'drain.keelson.dev/scale-down-guards';
/** With the value "true", these annotations keep Karpenter and cluster-autoscaler from removing a node. */
export const SCALE_DOWN_GUARDS: readonly string[] = [
  'karpenter.sh/do-not-disrupt',
  'cluster-autoscaler.kubernetes.io/scale-down-disabled',
];
/** The ID in the marks of every run without a `runId`. */
export const UNNAMED_RUN = 'unnamed';

// Earlier releases write "true" and accept any value, so they too lift this cordon and remove its mark.
const RUN_CORDON_PREFIX = 'run:';
const MAX_FINISHED_RUNS = 10;
const PHASES: readonly unknown[] = ['draining', 'hook', 'recovering', 'settling'] satisfies NodePhase[];

/** What a node that holds a slot is doing. More phases may be added. */
export type NodePhase =
  /** Waits for `beforeNode` to agree. Nothing has been done to the node yet. */
  | 'checking'
  | 'draining'
  /** `onDrained` is running. */
  | 'hook'
  /** Waits for the node to be Ready, and with `awaitReboot` for a new boot ID. */
  | 'recovering'
  /** The hook has removed the node. Waits for a new one to be Ready. */
  | 'replacing'
  /** Waits for the node's workloads to be available. */
  | 'settling';

/** A workload, and how many Ready pods it had before a drain. */
export interface StoredBaseline {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
  ready: number;
}

/** All that another process needs to finish a node. */
export interface NodeProgress {
  id: string;
  phase: NodePhase;
  /** The RFC 3339 time at which the phase began. */
  since: string;
  /** Whether the node was Ready before the run took it. */
  wasReady: boolean;
  /** The boot ID from before the hook. */
  bootId?: string | undefined;
  /** What `settle` waits for. */
  workloads?: StoredBaseline[] | undefined;
  failed?: boolean | undefined;
}

/** A damaged record counts as none, so the node starts again. */
export function readProgress(node: V1Node | undefined): NodeProgress | undefined {
  const text = node?.metadata?.annotations?.[RUN];
  if (text === undefined) return undefined;
  try {
    const record: unknown = JSON.parse(text);
    return isProgress(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isProgress(record: unknown): record is NodeProgress {
  if (!isRecord(record)) return false;
  const { id, phase, since, wasReady, bootId = '', workloads = [] } = record;
  return (
    isRunId(id) &&
    typeof since === 'string' &&
    toMillis(since) !== undefined &&
    isString(bootId) &&
    PHASES.includes(phase) &&
    typeof wasReady === 'boolean' &&
    Array.isArray(workloads) &&
    workloads.every(isBaseline)
  );
}

export function isBaseline(value: unknown): value is StoredBaseline {
  if (!isRecord(value)) return false;
  const { apiVersion, kind, namespace, name, ready } = value;
  return [apiVersion, kind, namespace, name].every(isString) && typeof ready === 'number';
}

function isString(value: unknown): boolean {
  return typeof value === 'string';
}

/** An ID is printed in commands to paste, so one that was stored is checked like one that was given. */
export function isRunId(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && isLabelValue(value);
}

export function cordonMarkOf(runId: string): string {
  return RUN_CORDON_PREFIX + runId;
}

/** The run whose cordon is on the node. */
export function cordoningRun(node: V1Node): string | undefined {
  const mark = node.metadata?.annotations?.[CORDONED];
  const runId = mark?.startsWith(RUN_CORDON_PREFIX) && mark.slice(RUN_CORDON_PREFIX.length);
  return isRunId(runId) && isOurCordon(node) ? runId : undefined;
}

/** A named run has finished the node and left it cordoned. */
export function isRetired(node: V1Node): boolean {
  const runId = cordoningRun(node);
  return runId !== undefined && finishedRuns(node).includes(runId);
}

export function finishedRuns(node: V1Node): string[] {
  return node.metadata?.annotations?.[FINISHED_RUNS]?.split(',').filter(isRunId) ?? [];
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

/** The annotations that keep autoscalers off the node. One that someone else has set is left as it is. */
export function guardAnnotations(node: V1Node): Record<string, string> {
  const absent = SCALE_DOWN_GUARDS.filter((guard) => node.metadata?.annotations?.[guard] === undefined);
  if (absent.length === 0) return {};
  return {
    ...Object.fromEntries(absent.map((guard) => [guard, 'true'])),
    [ADDED_GUARDS]: [...new Set([...addedGuards(node), ...absent])].join(','),
  };
}

/** The names of a run's progress and guards. The list of finished runs is not among them: it is never removed. */
export function runAnnotations(node: V1Node): string[] {
  const guards = addedGuards(node).filter((guard) => node.metadata?.annotations?.[guard] === 'true');
  return [RUN, ADDED_GUARDS, ...guards];
}

function addedGuards(node: V1Node): string[] {
  const added = node.metadata?.annotations?.[ADDED_GUARDS]?.split(',') ?? [];
  return SCALE_DOWN_GUARDS.filter((guard) => added.includes(guard));
}
