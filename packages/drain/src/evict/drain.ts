import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { type Abortable, isExpired, type KubeObject, type Resource } from '@keelson/core';
import {
  createScope,
  messageOf,
  Notifier,
  onAbort,
  retryThroughOutage,
  type Scope,
  Semaphore,
  withDeadline,
} from '@keelson/core/toolkit';
import { readiness } from '../facts/nodes.ts';
import { uidOf } from '../facts/pods.ts';
import { Checkpoint } from './checkpoint.ts';
import type { DrainClient, DrainContext, ReportNotes } from './context.ts';
import type { Edit } from '../live/edit.ts';
import { Journal } from './journal.ts';
import { LiveNode } from './live-node.ts';
import { PodTracker } from './pod-tracker.ts';
import type { DrainEvent, DrainReport, DrainProgress, DrainWait } from '../report.ts';
import { settlingSignal } from '../live/settling.ts';
import { type TimedCondition, until } from '../live/until.ts';
import { type View, Watches, type WatchSelection } from '../live/watches.ts';

/** The drain options that the engine reads. */
export interface EngineOptions extends Abortable {
  timeoutMs?: number | undefined;
  gracePeriodSeconds?: number | undefined;
  unreachable?: 'wait' | 'abandon' | undefined;
  skipWaitForDeleteTimeoutSeconds?: number | undefined;
  concurrency?: number | undefined;
  rollbackTimeoutMs?: number | undefined;
  onProgress?: ((event: DrainEvent) => void) | undefined;
  /** Pauses after this long, for a later step to continue. */
  stepMs?: number | undefined;
  /** Shared with other drains. Default: watches of its own. */
  watches?: Watches | undefined;
}

// Well under the few hundred at which evictions start to conflict on their budget.
export const DEFAULT_CONCURRENCY = 20;

/** The abort reason of a step that ran out of time. */
export const PAUSED: Error = new Error('The step ran out of time.');

/** One running drain. Features get it only as a `DrainContext`. */
export class Drain implements DrainContext {
  readonly client: DrainClient;
  readonly nodeName: string;
  readonly options: EngineOptions;
  readonly signal: AbortSignal;
  readonly watches: Watches;
  readonly journal: Journal;
  readonly checkpoint: Checkpoint;
  readonly liveNode: LiveNode;
  readonly tracker: PodTracker;
  /** Bounds the requests that are made for pods. */
  readonly requests: Semaphore;
  /** Notified when the node, one of its pods or a followed selection changes. */
  readonly changes: Notifier = new Notifier();
  wasEmpty = false;
  hasCleanUpFailed = false;

  readonly #scope: Scope;
  readonly #startedAt = new Date();
  readonly #notes: ReportNotes = {};

  constructor(client: DrainClient, nodeName: string, options: EngineOptions) {
    this.client = client;
    this.nodeName = nodeName;
    this.options = options;
    this.#scope = createScope({ signal: options.signal });
    this.signal = this.#scope.signal;
    this.watches = options.watches ?? new Watches(client, { signal: this.signal });
    this.journal = new Journal(nodeName, options.onProgress);
    this.checkpoint = new Checkpoint(this, options.stepMs !== undefined);
    this.requests = new Semaphore(options.concurrency ?? DEFAULT_CONCURRENCY);
    this.tracker = new PodTracker(this);
    let wasAbandoned = false;
    this.liveNode = new LiveNode(this, () => {
      if (this.liveNode.isDeleted || wasAbandoned !== this.isAbandoned)
        for (const tracked of this.tracker.present) this.tracker.changed.add(tracked);
      wasAbandoned = this.isAbandoned;
      this.changes.notify();
    });
  }

  /** Ends the whole drain at once. Only the first reason counts. */
  readonly end = (reason?: unknown): void => this.#scope.close(reason);

  get node(): V1Node | undefined {
    return this.liveNode.current;
  }

  get isAbandoned(): boolean {
    return (
      this.options.unreachable === 'abandon' && this.node !== undefined && readiness(this.node) === 'Unknown'
    );
  }

  get isPaused(): boolean {
    return this.signal.reason === PAUSED && !this.options.signal?.aborted;
  }

  pods(): V1Pod[] {
    return this.tracker.present.map(({ pod }) => pod);
  }

  isNewcomer(pod: V1Pod): boolean {
    const tracked = this.tracker.all.get(uidOf(pod));
    return pod.spec?.nodeName === this.nodeName && (!tracked || tracked.isLate || tracked.returns > 0);
  }

  isDraining(nodeName: string | undefined): boolean {
    return this.watches.draining.has(nodeName ?? '');
  }

  follow<T extends KubeObject>(
    resource: Resource<T>,
    selection: WatchSelection,
    { signal, isOptional }: { signal: AbortSignal; isOptional?: boolean },
  ): View<T> {
    const view = this.watches.follow(resource, selection, signal, (event) => {
      if (event?.type === 'error' && !isOptional && !isExpired(event.error))
        this.journal.noteFault(source, event.error);
      if (event?.type === 'synced') this.journal.clearFault(source);
      this.changes.notify();
    });
    const source = {};
    onAbort(signal, () => this.journal.clearFault(source));
    return view;
  }

  until(condition: TimedCondition, signal: AbortSignal): Promise<void> {
    return until(this.changes, condition, signal);
  }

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

  request<T>(step: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.retry(() => this.requests.run(step, signal), signal);
  }

  async writeNode<T>(
    write: (options: Abortable) => Promise<T>,
    signal: AbortSignal = this.signal,
  ): Promise<T> {
    const stored = await this.retry(() => write({ signal: settlingSignal(signal) }), signal);
    signal.throwIfAborted();
    return stored;
  }

  editNode(decide: (node: V1Node) => Edit | undefined, signal: AbortSignal = this.signal): Promise<void> {
    return this.liveNode.edit(decide, signal);
  }

  refreshNode(signal: AbortSignal): Promise<void> {
    return this.liveNode.edit(() => undefined, signal);
  }

  async cleanUp(what: string, step: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    try {
      await withDeadline({ timeoutMs: this.options.rollbackTimeoutMs ?? 30_000 }, step);
    } catch (error) {
      this.hasCleanUpFailed = true;
      this.warn(`could not ${what}: ${messageOf(error)}. Call uncordonNode to finish.`);
    }
  }

  emit(step: DrainProgress): void {
    this.journal.emit(step);
  }

  warn(message: string): void {
    this.journal.warn(message);
  }

  showWait(wait: DrainWait | undefined): void {
    this.journal.showWait(wait);
  }

  note(notes: ReportNotes): void {
    Object.assign(this.#notes, notes);
  }

  toReport(drained: boolean): DrainReport {
    const { waiting, warnings } = this.journal;
    return {
      node: this.nodeName,
      drained,
      nodeDeleted: this.liveNode.isDeleted,
      startedAt: this.#startedAt.toISOString(),
      durationMs: Date.now() - this.#startedAt.getTime(),
      pods: this.tracker.toReports(),
      ...(waiting && { waiting }),
      rolledBack: false,
      ...this.#notes,
      warnings: [...warnings],
    };
  }
}
