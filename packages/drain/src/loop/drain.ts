import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { type Abortable, createScope, messageOf, printable, type Scope } from '@keelson/core';
import type { GiveUp } from '../drain-error.ts';
import { Notifier } from '../live/notifier.ts';
import { persist } from '../live/patience.ts';
import { Semaphore } from '../live/semaphore.ts';
import { settlingSignal } from '../live/settling.ts';
import { remember } from '../maps.ts';
import { readiness } from '../node/cordon.ts';
import { DEFAULT_CONCURRENCY, type DrainClient, type DrainOptions } from '../options.ts';
import { compareText } from '../pods/pod-facts.ts';
import type { DrainReport, DrainStep, DrainWait, PodReport, PodState } from '../report.ts';
import { BudgetGate } from './budget-gate.ts';
import { TrackedPod } from './tracked-pod.ts';

/** The state of one running drain, shared by the loop and its extensions. */
export class Drain {
  readonly client: DrainClient;
  readonly nodeName: string;
  readonly options: DrainOptions;
  readonly scope: Scope;
  /** Bounds the requests that are made for pods. */
  readonly requests: Semaphore;
  /** By UID. Pods that have left stay in here, for the report. */
  readonly pods: Map<string, TrackedPod> = new Map();
  /** Pods that the loop must look at again. */
  readonly changed: Set<TrackedPod> = new Set();
  /** Notified when a pod or the node changes. */
  readonly changes: Notifier = new Notifier();
  /** Absent before the first read, and once the node is deleted. */
  node: V1Node | undefined;
  nodeDeleted = false;
  hasStarted = false;
  rolledBack = false;
  cleanUpFailed = false;
  waiting: DrainWait | undefined;
  /** The latest fault that was waited out. It explains a timeout. */
  lastFault: unknown;

  readonly #startedAt = new Date();
  readonly #warnings = new Set<string>();
  readonly #gates = new Map<string, BudgetGate>();

  constructor(client: DrainClient, nodeName: string, options: DrainOptions) {
    this.client = client;
    this.nodeName = nodeName;
    this.options = options;
    this.scope = createScope(options);
    this.requests = new Semaphore(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  get signal(): AbortSignal {
    return this.scope.signal;
  }

  get isAbandoned(): boolean {
    return (
      this.options.unreachable === 'abandon' && this.node !== undefined && readiness(this.node) === 'Unknown'
    );
  }

  get gracePeriodSeconds(): number | undefined {
    return this.isAbandoned ? 1 : this.options.gracePeriodSeconds;
  }

  /** Ends the whole drain at once. */
  fail(error: GiveUp | Error): void {
    this.scope.close(error);
  }

  /** A node of the same name with another UID means that ours was deleted. */
  seeNode(node: V1Node | undefined): void {
    const wasAbandoned = this.isAbandoned;
    this.nodeDeleted ||= !node || (this.node !== undefined && node.metadata?.uid !== this.node.metadata?.uid);
    this.node = this.nodeDeleted ? undefined : node;
    if (this.nodeDeleted || wasAbandoned !== this.isAbandoned)
      for (const tracked of this.pods.values()) this.changed.add(tracked);
    this.changes.notify();
  }

  seePod(pod: V1Pod): TrackedPod {
    const tracked = remember(this.pods, pod.metadata?.uid ?? '', () => new TrackedPod(pod, this.hasStarted));
    if (tracked.pod !== pod) tracked.update(pod);
    if (tracked.state === 'blocked') this.#gates.get(pod.metadata?.namespace ?? '')?.recheck();
    this.touch(tracked);
    return tracked;
  }

  markGone(tracked: TrackedPod): void {
    tracked.isGone = true;
    this.touch(tracked);
  }

  touch(tracked: TrackedPod): void {
    this.changed.add(tracked);
    this.changes.notify();
  }

  /** Budgets are watched only in namespaces where one has got in the way. */
  gateFor(pod: V1Pod): BudgetGate {
    const namespace = pod.metadata?.namespace ?? '';
    return remember(this.#gates, namespace, () => new BudgetGate(this.client, namespace, this.signal));
  }

  persist<T>(step: (attempt: number) => Promise<T>, signal: AbortSignal = this.signal): Promise<T> {
    return persist(step, { signal, onRetry: ({ error }) => this.noteFault(error) });
  }

  /** Persists in a write that is undone later. Cut off by an abort, it could land after the undoing has looked. */
  async markNode<T>(
    write: (options: Abortable) => Promise<T>,
    signal: AbortSignal = this.signal,
  ): Promise<T> {
    const stored = await this.persist(() => write({ signal: settlingSignal(signal) }), signal);
    signal.throwIfAborted();
    return stored;
  }

  noteFault(error: unknown): void {
    this.lastFault = error;
    this.emit({ type: 'retrying', message: printable(messageOf(error)) });
  }

  /** Runs after a failure or abort, so it has a deadline of its own, and its failure must not hide the first. */
  async cleanUp(what: string, step: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const scope = createScope({ timeoutMs: this.options.rollbackTimeoutMs ?? 30_000 });
    try {
      await step(scope.signal);
    } catch (error) {
      this.cleanUpFailed = true;
      this.warn(`could not ${what}: ${messageOf(error)}. Call uncordonNode to finish.`);
    } finally {
      scope.close();
    }
  }

  show(tracked: TrackedPod, state: PodState, message?: string, budgets: string[] = []): void {
    if (state === tracked.state && message === tracked.message && String(budgets) === String(tracked.budgets))
      return;
    Object.assign(tracked, { state, message, budgets });
    if (this.hasStarted && this.options.onProgress) this.emit({ type: 'pod', pod: tracked.toReport() });
  }

  showWait(wait: DrainWait | undefined): void {
    const isNews = JSON.stringify(wait) !== JSON.stringify(this.waiting);
    this.waiting = wait;
    if (wait && isNews) this.emit({ type: 'waiting', ...wait });
  }

  warn(message: string): void {
    this.#warnings.add(printable(message));
  }

  emit(step: DrainStep): void {
    const note = (error: unknown): void => this.warn(`onProgress threw: ${messageOf(error)}`);
    try {
      const result: unknown = this.options.onProgress?.({ ...step, node: this.nodeName });
      if (result instanceof Promise) result.catch(note);
    } catch (error) {
      note(error);
    }
  }

  podReports(): PodReport[] {
    return [...this.pods.values()]
      .map((tracked) => tracked.toReport())
      .sort(
        (a, b) => a.order - b.order || compareText(a.namespace, b.namespace) || compareText(a.name, b.name),
      );
  }

  toReport(drained: boolean): DrainReport {
    return {
      node: this.nodeName,
      drained,
      nodeDeleted: this.nodeDeleted,
      startedAt: this.#startedAt.toISOString(),
      durationMs: Date.now() - this.#startedAt.getTime(),
      pods: this.podReports(),
      ...(this.waiting && { waiting: this.waiting }),
      rolledBack: this.rolledBack,
      warnings: [...this.#warnings],
    };
  }
}
