import { sleep, toMillis } from '@keelson/core';
import {
  backoffDelay,
  createScope,
  messageOf,
  type Scope,
  startTimer,
  withDeadline,
} from '@keelson/core/toolkit';
import { uidOf } from '../facts/pods.ts';
import type { Classifier } from '../filters/classifier.ts';
import { isEvicted, orderOf } from '../filters/status.ts';
import { GiveUp } from '../drain-error.ts';
import type { Drain } from './drain.ts';
import { OrderQueue } from './order-queue.ts';
import { mayStay, overdueAt, type WaitLimits } from './pod-state.ts';
import { ReturningPods } from './returning-pods.ts';
import type { TrackedPod } from './tracked-pod.ts';

type RemovePod = (tracked: TrackedPod, signal: AbortSignal) => Promise<void>;

const TURN_IS_OVER = new Error("The pod's turn is over.");
const RECHECK_BACKOFF = { initialMs: 10, maxMs: 1000 };
const MIN_VERDICT_LIFE_MS = 100;

/** Removes pods, lowest order first, until a live list shows none that must leave. */
export class EvictionLoop {
  readonly #drain: Drain;
  readonly #classify: Classifier;
  readonly #remove: RemovePod;
  readonly #returning: ReturningPods;
  readonly #queue = new OrderQueue<TrackedPod>();
  readonly #removals = new Map<TrackedPod, { scope: Scope; done: Promise<void> }>();
  readonly #timers = new Map<TrackedPod, () => void>();
  #order = -Infinity;

  constructor(drain: Drain, classify: Classifier, remove: RemovePod) {
    this.#drain = drain;
    this.#classify = classify;
    this.#remove = remove;
    this.#returning = new ReturningPods();
  }

  /** Reads the node, lists and classifies its pods, and writes nothing. Resolves to whether none has to leave. */
  async survey(): Promise<boolean> {
    const { liveNode, tracker, checkpoint, signal } = this.#drain;
    signal.throwIfAborted();
    await Promise.all([liveNode.read(), tracker.follow()]);
    checkpoint.load();
    this.#returning.resume(
      checkpoint.section('returning', () => this.#returning.toCheckpoint(tracker.present)),
    );
    await this.#reviewChanges();
    tracker.hasStarted = true;
    return !this.#queue.lowest();
  }

  async run(): Promise<void> {
    try {
      await this.#untilEmpty();
    } finally {
      await this.stop();
    }
  }

  /** Runs `wait` and then the loop, until a live list shows that no pod has arrived since the wait began. */
  async waitWhileEmpty(wait: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { liveNode, tracker, changes, journal } = this.#drain;
    for (let isDone = !liveNode.wasFound; !isDone;) {
      const podsSeen = tracker.all.size;
      // A late pod interrupts the wait. Its volume would stay attached until it is evicted.
      const isInterrupted = (): boolean =>
        tracker.all.size > podsSeen || !(liveNode.isDeleted || liveNode.isCordoned);
      const hasWaited = await withDeadline({ signal: this.#drain.signal }, (signal) =>
        Promise.race([wait(signal).then(() => true), changes.until(isInterrupted, signal).then(() => false)]),
      );
      journal.showWait(undefined);
      await this.run();
      isDone = hasWaited && tracker.all.size === podsSeen;
    }
  }

  /** Ends all removals, so that nothing is in flight when clean-up starts. */
  async stop(): Promise<void> {
    this.#endTurns();
    await Promise.all([...this.#removals.values()].map(({ done }) => done));
    for (const cancel of this.#timers.values()) cancel();
  }

  async #untilEmpty(): Promise<void> {
    const { liveNode, tracker, changes, signal } = this.#drain;
    for (let checks = 0; ;) {
      if (liveNode.isStale) await liveNode.read();
      await this.#reviewChanges();
      if (liveNode.isStale) continue;
      if (liveNode.isDeleted) return;
      if (!liveNode.isCordoned) throw new GiveUp('uncordoned', 'someone uncordoned it during the drain.');
      const group = this.#queue.lowest();
      if (!group) {
        const pauseMs = Math.max(
          this.#returning.remainingWindowMs(),
          checks > 0 ? backoffDelay(checks, RECHECK_BACKOFF) : 0,
        );
        if (pauseMs > 0) await sleep(pauseMs, { signal });
        if (await this.#isDrained()) return;
        checks++;
        continue;
      }
      if (group.ready.size + group.busy.size === 0) throw giveUpOn(group.stuck);
      // A pod of a lower order has arrived, and the others must wait for it.
      if (group.order < this.#order) this.#endTurns();
      this.#order = group.order;
      for (const tracked of Array.from(group.ready)) this.#startRemoval(tracked);
      const node = liveNode.current;
      await changes.until(() => tracker.changed.size > 0 || liveNode.current !== node, signal);
    }
  }

  /** The only way to success: a live list, the filters' verdicts on that list, and then the live node. */
  async #isDrained(): Promise<boolean> {
    const { liveNode, tracker, signal } = this.#drain;
    const verdicts = await this.#classify(await tracker.relist(), signal);
    await liveNode.read();
    const remaining = verdicts.filter((verdict) => !mayStay(verdict, this.#limits));
    for (const { pod } of remaining) {
      const tracked = tracker.all.get(uidOf(pod));
      if (tracked) this.#reclassifyLater(tracked);
    }
    await this.#reviewChanges();
    return remaining.length === 0 && liveNode.isCordoned && !this.#queue.lowest();
  }

  get #limits(): WaitLimits {
    const { isUnreachable, isAbandoned, options } = this.#drain;
    return {
      isUnreachable,
      isAbandoned,
      skipWaitForDeleteTimeoutSeconds: options.skipWaitForDeleteTimeoutSeconds,
    };
  }

  async #reviewChanges(): Promise<void> {
    const { tracker, signal } = this.#drain;
    while (tracker.changed.size > 0) {
      signal.throwIfAborted();
      const batch = [...tracker.changed];
      tracker.changed.clear();
      const unclassified = batch.filter((tracked) => tracked.needsClassifying && !tracked.isGone);
      if (unclassified.length > 0) await this.#reclassify(unclassified);
      for (const tracked of batch) this.#review(tracked);
    }
  }

  #reclassifyLater(tracked: TrackedPod): void {
    tracked.verdictExpired();
    this.#drain.tracker.touch(tracked);
  }

  async #reclassify(batch: TrackedPod[]): Promise<void> {
    for (const tracked of batch) tracked.classified();
    const verdicts = await this.#classify(
      batch.map(({ pod }) => pod),
      this.#drain.signal,
    );
    for (const [index, tracked] of batch.entries()) {
      const status = verdicts[index]?.status ?? tracked.status;
      const keepsItsTurn = isEvicted(status) && orderOf(status) === orderOf(tracked.status);
      if (!keepsItsTurn) this.#removals.get(tracked)?.scope.close(TURN_IS_OVER);
      if (!tracked.progress) this.#returning.notePod(tracked);
      tracked.classified(status);
    }
  }

  #review(tracked: TrackedPod): void {
    const { liveNode } = this.#drain;
    const removal = this.#removals.get(tracked);
    // It is reviewed again when the removal has ended, and it is known who removed it.
    if (removal && !liveNode.isDeleted) {
      if (tracked.isLeaving) removal.scope.close(TURN_IS_OVER);
      return;
    }
    const queueState = tracked.review(this.#limits, liveNode.isDeleted);
    if (queueState) this.#queue.put(tracked, orderOf(tracked.status), queueState);
    else this.#queue.remove(tracked);
    this.#armTimer(tracked, queueState !== undefined);
  }

  /** Time alone changes the state of a pod that becomes overdue, or whose verdict expires. */
  #armTimer(tracked: TrackedPod, isBlocking: boolean): void {
    this.#timers.get(tracked)?.();
    this.#timers.delete(tracked);
    if (!isBlocking) return;
    const { isLeaving, pod, status } = tracked;
    const dueAt = isLeaving ? overdueAt(pod, this.#limits) : (toMillis(status.expiresAt) ?? Infinity);
    if (dueAt === Infinity) return;
    const review = (): void =>
      isLeaving ? this.#drain.tracker.touch(tracked) : this.#reclassifyLater(tracked);
    this.#timers.set(tracked, startTimer(Math.max(dueAt - Date.now(), MIN_VERDICT_LIFE_MS), review));
  }

  #startRemoval(tracked: TrackedPod): void {
    const drain = this.#drain;
    const scope = createScope({ signal: drain.signal });
    this.#queue.put(tracked, orderOf(tracked.status), 'busy');
    this.#returning.noteEviction(tracked);
    // A list has shown that an earlier turn did not remove the pod, so the loop must not spin.
    const done = (
      tracked.attempts > 1
        ? sleep(backoffDelay(tracked.attempts, RECHECK_BACKOFF), scope).then(() =>
            this.#remove(tracked, scope.signal),
          )
        : this.#remove(tracked, scope.signal)
    )
      .catch((cause: unknown) => {
        if (scope.signal.aborted) return;
        if (cause instanceof GiveUp) drain.end(cause);
        else tracked.failed(new GiveUp('failed', messageOf(cause), { cause }));
      })
      .finally(() => {
        scope.close(TURN_IS_OVER);
        this.#removals.delete(tracked);
        // When the drain is ending, a blocked pod keeps its state for the report.
        if (tracked.isLeaving) this.#review(tracked);
        drain.tracker.touch(tracked);
      });
    this.#removals.set(tracked, { scope, done });
  }

  #endTurns(): void {
    for (const { scope } of this.#removals.values()) scope.close(TURN_IS_OVER);
  }
}

export function giveUpOn(stuck: Iterable<TrackedPod>): GiveUp {
  const failure = [...stuck].find((tracked) => tracked.failure)?.failure;
  if (!failure) return new GiveUp('refused', 'the drain refuses to evict some pods.');
  return new GiveUp(failure.reason, 'some pods cannot be removed.', { cause: failure.cause });
}
