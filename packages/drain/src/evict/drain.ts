import type { V1Node } from '@kubernetes/client-node';
import type { Abortable } from '@keelson/core';
import {
  createScope,
  messageOf,
  Notifier,
  retryThroughOutage,
  type Scope,
  Semaphore,
  withDeadline,
} from '@keelson/core/toolkit';
import { GiveUp } from '../drain-error.ts';
import { readiness } from '../facts/nodes.ts';
import { settlingSignal } from '../live/settling.ts';
import { type TimedCondition, until } from '../live/until.ts';
import { Watches } from '../live/watches.ts';
import { DEFAULTS, type DrainClient, type DrainOptions } from '../options.ts';
import type { DrainReport } from '../report.ts';
import { type Caller, Workloads } from '../workloads/workloads.ts';
import { Checkpoint } from './checkpoint.ts';
import { Clock } from './clock.ts';
import { Journal } from './journal.ts';
import { LiveNode } from './live-node.ts';
import { PodTracker } from './pod-tracker.ts';

/** What `drainStep` and a run of many nodes add to a user's options. */
export interface DrainInternals {
  /** Pauses after this long, for a later step to continue. */
  stepMs?: number | undefined;
  /** These two are shared by the drains of a run. Default: its own. */
  watches?: Watches | undefined;
  workloads?: Workloads | undefined;
  /** With `nodeUid`, another node of that name counts as deleted. `nodeReturns`: the run brings the node back. */
  run?: { id?: string | undefined; nodeUid?: string | undefined; nodeReturns: boolean } | undefined;
}

/** The abort reason of a step that ran out of time. */
export const PAUSED: Error = new Error('The step ran out of time.');

/** What the parts of one running drain share: what it has seen, its requests and its lifetime. */
export class Drain {
  readonly client: DrainClient;
  readonly nodeName: string;
  readonly options: DrainOptions;
  readonly run: DrainInternals['run'];
  /** Aborts when the drain ends. */
  readonly signal: AbortSignal;
  readonly clock: Clock;
  readonly watches: Watches;
  readonly workloads: Workloads;
  readonly journal: Journal;
  readonly checkpoint: Checkpoint;
  readonly liveNode: LiveNode;
  readonly tracker: PodTracker;
  /** Bounds the requests that are made for pods. */
  readonly requests: Semaphore;
  /** Notified when the node or one of its pods changes. */
  readonly changes: Notifier = new Notifier();
  hasCleanUpFailed = false;

  readonly #scope: Scope;
  readonly #startedAt = new Date();

  constructor(
    client: DrainClient,
    nodeName: string,
    options: DrainOptions,
    { stepMs, watches, workloads, run }: DrainInternals,
  ) {
    this.client = client;
    this.nodeName = nodeName;
    this.options = options;
    this.run = run;
    this.#scope = createScope({ signal: options.signal });
    this.signal = this.#scope.signal;
    this.watches = watches ?? new Watches(client, { signal: this.signal });
    this.workloads = workloads ?? new Workloads(client, this.watches);
    this.journal = new Journal(nodeName, options.onProgress);
    this.requests = new Semaphore(options.concurrency ?? DEFAULTS.concurrency);
    this.tracker = new PodTracker(this);
    let wasUnreachable = false;
    const onNodeChange = (): void => {
      if (this.liveNode.isDeleted || wasUnreachable !== this.isUnreachable)
        for (const tracked of this.tracker.present) this.tracker.changed.add(tracked);
      wasUnreachable = this.isUnreachable;
      this.changes.notify();
    };
    this.liveNode = new LiveNode(this, run?.nodeUid, onNodeChange);
    this.checkpoint = new Checkpoint(this.liveNode, stepMs !== undefined, this.signal);
    this.clock = new Clock(options.timeoutMs, stepMs, (elapsedMs) => this.end(this.#outOfTime(elapsedMs)));
  }

  /** Ends the whole drain at once. Only the first reason counts. */
  readonly end = (reason?: unknown): void => {
    this.clock.stop();
    this.#scope.close(reason);
  };

  /** The node as it was last read. Absent once it is deleted. */
  get node(): V1Node | undefined {
    return this.liveNode.current;
  }

  get isUnreachable(): boolean {
    return this.node !== undefined && readiness(this.node) === 'Unknown';
  }

  /** The node is unreachable, and the caller chose not to wait for it. */
  get isAbandoned(): boolean {
    return this.options.unreachable === 'abandon' && this.isUnreachable;
  }

  /** Whether this drain, or one that shares its watches, is emptying that node. */
  readonly isDraining = (nodeName: string | undefined): boolean => this.watches.draining.has(nodeName ?? '');

  until(condition: TimedCondition, signal: AbortSignal): Promise<void> {
    return until(this.changes, condition, signal);
  }

  /** Retries an idempotent step through outages. */
  async retry<T>(step: () => Promise<T>, signal: AbortSignal = this.signal): Promise<T> {
    try {
      return await retryThroughOutage(step, {
        signal,
        onRetry: ({ error }) => this.journal.noteRetry(step, error),
      });
    } finally {
      this.journal.clearFault(step);
    }
  }

  /** Like `retry`, within the drain's `concurrency`. */
  request<T>(step: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.retry(() => this.requests.run(step, signal), signal);
  }

  caller(signal: AbortSignal): Caller {
    return { signal, nodeName: this.nodeName, retry: (step, within) => this.request(step, within) };
  }

  /** Retries a write to the node. One that is under way at an abort may finish, so that a rollback sees it. */
  async writeNode<T>(
    write: (options: Abortable) => Promise<T>,
    signal: AbortSignal = this.signal,
  ): Promise<T> {
    const stored = await this.retry(() => write({ signal: settlingSignal(signal) }), signal);
    signal.throwIfAborted();
    return stored;
  }

  /** Runs a step after a failure or abort, with its own deadline. If it fails, the report gets a warning. */
  async cleanUp(what: string, step: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    try {
      await withDeadline({ timeoutMs: this.options.rollbackTimeoutMs ?? DEFAULTS.rollbackTimeoutMs }, step);
    } catch (error) {
      this.hasCleanUpFailed = true;
      this.journal.warn(`could not ${what}: ${messageOf(error)}. Call uncordonNode to finish.`);
    }
  }

  toReport(outcome: Pick<DrainReport, 'drained' | 'rolledBack' | 'replacements'>): DrainReport {
    const { waiting, warnings } = this.journal;
    return {
      node: this.nodeName,
      ...outcome,
      nodeDeleted: this.liveNode.isDeleted,
      startedAt: this.#startedAt.toISOString(),
      durationMs: Date.now() - this.#startedAt.getTime(),
      pods: this.tracker.toReports(),
      outages: this.workloads.outages(this.nodeName),
      ...(waiting && { waiting }),
      warnings: [...warnings],
    };
  }

  #outOfTime(elapsedMs: number): Error {
    const { timeoutMs = Infinity } = this.options;
    const { fault, accessDenied } = this.journal;
    if (Math.max(elapsedMs, Date.now() - this.checkpoint.startedAt) >= timeoutMs) {
      const detail = fault ? ` The last error was: ${messageOf(fault)}` : '';
      return new GiveUp('timeout', `timed out after ${timeoutMs} ms.${detail}`, { cause: fault });
    }
    // A step may be shorter than the time for which a 403 is retried, and would then never report it.
    if (accessDenied) return new GiveUp('failed', messageOf(accessDenied), { cause: accessDenied });
    if (fault) this.journal.warn(`the step ended while retrying: ${messageOf(fault)}`);
    return PAUSED;
  }
}
