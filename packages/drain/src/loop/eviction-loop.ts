import { createScope, messageOf, type Scope, sleep, startTimer, toMillis } from '@keelson/core';
import { GiveUp } from '../drain-error.ts';
import { type Classifier, createCarefulClassifier } from '../filters/classifier.ts';
import { orderOf } from '../filters/status.ts';
import { isFinished } from '../pods/pod-facts.ts';
import type { PodState } from '../report.ts';
import type { Drain } from './drain.ts';
import type { RemovePod } from './extension.ts';
import { observePods, relistPods } from './observe.ts';
import { OrderQueue, type Standing } from './order-queue.ts';
import { ReturningPods } from './returning-pods.ts';
import type { TrackedPod } from './tracked-pod.ts';

// Time for a controller and the scheduler to bring a pod back, before the node is called empty.
const RETURN_WINDOW_MS = 1000;
const TURN_IS_OVER = new Error("The pod's turn is over.");

/** Removes pods, lowest order first, until a live list shows none that must leave. */
export class EvictionLoop {
  readonly #drain: Drain;
  readonly #remove: RemovePod;
  readonly #classify: Classifier;
  readonly #queue = new OrderQueue<TrackedPod>();
  readonly #returning = new ReturningPods();
  readonly #removals = new Map<TrackedPod, { scope: Scope; done: Promise<void> }>();
  readonly #timers = new Map<TrackedPod, () => void>();
  #order = -Infinity;
  #needsRelist = false;

  constructor(drain: Drain, remove: RemovePod) {
    const { client } = drain;
    this.#drain = drain;
    this.#remove = remove;
    // A lookup that meets a restarting server is no reason to refuse a pod.
    const get = ((...call: Parameters<typeof client.get>) =>
      drain.persist(() => client.get(...call))) as typeof client.get;
    this.#classify = createCarefulClassifier({ get }, drain.options);
  }

  /** Lists and classifies the pods, and writes nothing. */
  async survey(): Promise<void> {
    // A relist cannot report the end of a pod that only a live list has shown us.
    await observePods(this.#drain, () => (this.#needsRelist = true));
    await this.#reviewChanges();
  }

  async run(): Promise<void> {
    try {
      await this.#untilEmpty();
    } finally {
      await this.stop();
    }
  }

  /** Ends all removals, so that nothing is in flight when clean-up starts. */
  async stop(): Promise<void> {
    for (const cancel of this.#timers.values()) cancel();
    for (const { scope } of this.#removals.values()) scope.close(TURN_IS_OVER);
    await Promise.all([...this.#removals.values()].map(({ done }) => done));
  }

  async #untilEmpty(): Promise<void> {
    const drain = this.#drain;
    let isConfirmed = false;
    for (;;) {
      await this.#reviewChanges();
      if (drain.nodeDeleted) return;
      if (!drain.node?.spec?.unschedulable)
        throw new GiveUp('uncordoned', 'someone made it schedulable again.');
      const group = this.#queue.lowest();
      if (!group && isConfirmed) return;
      isConfirmed = !group;
      if (!group || this.#needsRelist) {
        if (!group && this.#returning.takeExpectation()) await sleep(RETURN_WINDOW_MS, drain);
        this.#needsRelist = false;
        await relistPods(drain);
        continue;
      }
      if (group.ready.size + group.busy.size === 0) throw giveUpOn(group.stuck);
      // A pod of a lower order has landed, and the others must wait for it.
      if (group.order < this.#order)
        for (const { scope } of this.#removals.values()) scope.close(TURN_IS_OVER);
      this.#order = group.order;
      for (const tracked of Array.from(group.ready)) this.#startRemoval(tracked);
      const { node } = drain;
      await drain.changes.until(
        () => drain.changed.size > 0 || drain.node !== node || this.#needsRelist,
        drain.signal,
      );
    }
  }

  async #reviewChanges(): Promise<void> {
    const drain = this.#drain;
    while (drain.changed.size > 0) {
      drain.signal.throwIfAborted();
      const batch = [...drain.changed];
      drain.changed.clear();
      const unclassified = batch.filter((tracked) => tracked.needsClassifying && !tracked.isGone);
      if (unclassified.length > 0) await this.#reclassify(unclassified);
      for (const tracked of batch) this.#review(tracked);
    }
  }

  async #reclassify(batch: TrackedPod[]): Promise<void> {
    for (const tracked of batch) tracked.needsClassifying = false;
    const verdicts = await this.#classify(
      batch.map(({ pod }) => pod),
      this.#drain.signal,
    );
    for (const [index, tracked] of batch.entries()) {
      const status = verdicts[index]?.status ?? tracked.status;
      const goesOn =
        status.drainBehavior === 'Drain' &&
        status.reason !== 'Error' &&
        orderOf(status) === orderOf(tracked.status);
      if (!goesOn) this.#removals.get(tracked)?.scope.close(TURN_IS_OVER);
      if (tracked.isLate && tracked.state === undefined) this.#returning.noteArrival(tracked);
      tracked.status = status;
    }
  }

  #review(tracked: TrackedPod): void {
    const removal = this.#removals.get(tracked);
    // It is reviewed again when the removal has ended, and it is known who removed it.
    if (removal && !this.#drain.nodeDeleted) {
      if (tracked.isLeaving) removal.scope.close(TURN_IS_OVER);
      return;
    }
    const [state, standing, message] = this.#assess(tracked);
    this.#drain.show(tracked, state, message);
    if (standing) this.#queue.put(tracked, orderOf(tracked.status), standing);
    else this.#queue.remove(tracked);
  }

  /** A pod without a standing is settled. */
  #assess(
    tracked: TrackedPod,
  ): [state: PodState, standing?: Standing | undefined, message?: string | undefined] {
    const { status, pod, failure } = tracked;
    if (status.drainBehavior === 'Skip' && status.reason !== 'Error')
      return ['skipped', undefined, status.message];
    if (status.drainBehavior === 'WaitCompleted' && isFinished(pod)) return ['completed'];
    if (tracked.isGone) return [tracked.removedAs ?? 'gone'];
    if (this.#drain.nodeDeleted) return ['unconfirmed', undefined, 'its node was deleted'];
    if (status.reason === 'Error') return ['refused', 'stuck', status.message];
    if (tracked.isLeaving) {
      if (this.#drain.isAbandoned) return ['unconfirmed', undefined, 'its node is unreachable'];
      if (this.#isOverdue(tracked)) return ['unconfirmed', undefined, 'it has been terminating for too long'];
      const finalizers = pod.metadata?.finalizers ?? [];
      return [
        'terminating',
        'busy',
        finalizers.length > 0 ? `it has the finalizers ${finalizers.join(', ')}` : undefined,
      ];
    }
    if (status.drainBehavior === 'WaitCompleted') return ['waiting', 'busy', status.message];
    return failure ? ['failed', 'stuck', failure.message] : ['pending', 'ready'];
  }

  /** If it is not overdue yet, it is reviewed again when it is. */
  #isOverdue(tracked: TrackedPod): boolean {
    const seconds = this.#drain.options.skipWaitForDeleteTimeoutSeconds;
    const deletedAt = toMillis(tracked.pod.metadata?.deletionTimestamp);
    if (!seconds || deletedAt === undefined) return false;
    const remainingMs = deletedAt + seconds * 1000 - Date.now();
    this.#timers.get(tracked)?.();
    if (remainingMs > 0)
      this.#timers.set(
        tracked,
        startTimer(remainingMs, () => this.#drain.touch(tracked)),
      );
    return remainingMs <= 0;
  }

  #startRemoval(tracked: TrackedPod): void {
    const scope = createScope(this.#drain);
    this.#queue.put(tracked, orderOf(tracked.status), 'busy');
    this.#returning.noteEviction(tracked);
    const done = this.#remove(tracked, scope.signal)
      .catch((cause: unknown) => {
        if (!scope.signal.aborted) tracked.failure = new GiveUp('failed', messageOf(cause), { cause });
      })
      .finally(() => {
        scope.close(TURN_IS_OVER);
        this.#removals.delete(tracked);
        // When the drain is ending, a blocked pod keeps its state for the report.
        if (tracked.isLeaving) this.#review(tracked);
        this.#drain.touch(tracked);
      });
    this.#removals.set(tracked, { scope, done });
  }
}

export function giveUpOn(stuck: Iterable<TrackedPod>): GiveUp {
  const failure = [...stuck].find((tracked) => tracked.failure)?.failure;
  if (!failure) return new GiveUp('refused', 'some pods may not be evicted.');
  return new GiveUp(failure.reason, 'some pods cannot be removed.', { cause: failure.cause });
}
