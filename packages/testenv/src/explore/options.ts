import type { Abortable, KubeClient } from '@keelson/core';
import { checkCount, checkDuration, quote } from '@keelson/core/toolkit';
import type { Access } from '../access/access.ts';
import { FAULT_KINDS } from './fault-plan.ts';
import type { ExploreProgress, FaultFailure, FaultKind } from './report.ts';

/** Cluster access for one start of the operator. It stops working at a crash, and the next start gets a new one. */
export interface OperatorContext extends Access {
  /** The namespace of this run. The kubeconfig names it too. */
  readonly namespace: string;
  /** Aborts at a crash, and at the end of the run. */
  readonly signal: AbortSignal;
}

export interface ObserveContext {
  /** An admin client that faults do not affect. What it creates is deleted after the run. */
  readonly client: KubeClient;
  readonly namespace: string;
  /** Aborts when the run ends. */
  readonly signal: AbortSignal;
}

export interface ScenarioContext extends ObserveContext {
  /** Waits until the operator is quiet, and compares the state with that of the clean runs at the same call. */
  readonly settled: () => Promise<void>;
}

export interface ExploreOptions extends Abortable {
  /** Runs the operator until the signal aborts. It is called for each run, and again after a crash. */
  start: (context: OperatorContext) => Promise<unknown>;
  /** Acts as the user. If it throws under a fault, that is a failure. */
  scenario: (context: ScenarioContext) => Promise<unknown>;
  /** Returns JSON data to compare as well as the objects, such as what an outside system holds. It is called often, and must change nothing. */
  observe?: ((context: ObserveContext) => unknown) | undefined;
  /** Default: all kinds. */
  faults?: readonly FaultKind[] | undefined;
  /** Tries only this fault. Pass a failure, or its `fault` and `at`. */
  replay?: Pick<FaultFailure, 'fault' | 'at'> | undefined;
  /** The operator runs as this user, from `env.createUser`. Default: cluster admin. */
  user?: Pick<Access, 'kubeConfig'> | undefined;
  /** Called as each fault gets its result. */
  onProgress?: ((progress: ExploreProgress) => unknown) | undefined;
  /** How many runs go in parallel. Raise it only if each operator stays in its namespace, and shares no port or state. Default 1. */
  concurrency?: number | undefined;
  /** The operator is quiet after this long without a request or a running reconcile. A clean run waits four times as long. Default 250. */
  quietMs?: number | undefined;
  /** How long a quiet operator may leave the state wrong. Set it above its longest retry delay. Default 5,000. */
  patienceMs?: number | undefined;
  /** A run that takes longer has failed. Default 60,000. */
  runTimeoutMs?: number | undefined;
  /** No further fault is tried after this many failures. Default 3. */
  maxFailures?: number | undefined;
  /** The most runs, the clean ones included. Default 500. */
  maxRuns?: number | undefined;
  /** Stops the exploration after this long. The report lists the untried faults. Default 600,000. */
  timeoutMs?: number | undefined;
}

const COUNTS = { concurrency: 1, maxFailures: 3, maxRuns: 500 };
const DURATIONS = { quietMs: 250, patienceMs: 5000, runTimeoutMs: 60_000, timeoutMs: 600_000 };

export type Limits = Record<keyof typeof COUNTS | keyof typeof DURATIONS, number>;

/** Checks all options, and returns the numbers with their defaults. */
export function limitsOf(options: ExploreOptions): Limits {
  for (const name of ['start', 'scenario', 'observe'] as const) {
    const value: unknown = options?.[name];
    if (typeof value === 'function' || (name === 'observe' && value === undefined)) continue;
    throw new TypeError(`${name} must be a function, but is ${quote(value)}.`);
  }
  const { faults = FAULT_KINDS, replay } = options;
  if (!Array.isArray(faults) || !faults.every((kind: FaultKind) => FAULT_KINDS.includes(kind))) {
    throw new TypeError(`faults must be an array of ${FAULT_KINDS.join(', ')}, but is ${quote(faults)}.`);
  }
  if (
    replay !== undefined &&
    !([...FAULT_KINDS, 'none'].includes(replay?.fault) && typeof replay.at === 'string')
  ) {
    throw new TypeError(`replay must be a failure from a report, or { fault, at }, but is ${quote(replay)}.`);
  }
  const limits = { ...COUNTS, ...DURATIONS };
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    (name in COUNTS ? checkCount : checkDuration)(name, options[name]);
    limits[name] = options[name] ?? limits[name];
  }
  if (limits.quietMs === 0) throw new RangeError('quietMs must be greater than 0.');
  return limits;
}
