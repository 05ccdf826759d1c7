import { formatKey, keyOf } from '@keelson/core';
import { Semaphore, withDeadline } from '@keelson/core/toolkit';
import type { Drain } from '../evict/drain.ts';
import type { TrackedPod } from '../evict/tracked-pod.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { isTerminating, uidOf } from '../facts/pods.ts';
import { readSurgeRecord, type SurgeRecord } from '../facts/surge-record.ts';
import { surgeLimitsOf } from '../options.ts';
import type { Health } from '../workloads/health.ts';
import type { NoSurge } from './decide.ts';
import type { Owners } from './eligibility.ts';
import { releasePod } from './release.ts';
import { restoreSurgedPods } from './restore.ts';
import { explainFailure, replicaSetOf, reviewSurge, startOf, type SurgeOutcome } from './review.ts';
import { siblingsIn } from './siblings.ts';
import { declaredMaxSurge } from './template-rules.ts';

/** The surges of one drain: their turns, the wait for each replacement, and their undoing. */
export class Surges {
  readonly #drain: Drain;
  /** Per ReplicaSet. A slot is held until the pod is evicted, which bounds the extra pods that a workload runs. */
  readonly #slots = new Map<string, Semaphore>();
  /** By UID: the pods that may be out of their ReplicaSet. */
  readonly #released = new Map<string, TrackedPod>();
  /** Per ReplicaSet: the surges that an earlier call began. They go first, as their extra pods run already. */
  readonly #resumed = new Map<string, Set<TrackedPod>>();

  constructor(drain: Drain) {
    this.#drain = drain;
  }

  /** Runs `move` when the workload may have one more extra pod. */
  inTurn<T>({ replicaSet, deployment }: Owners, move: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const key = formatKey(keyOf(replicaSet));
    const size = Math.min(surgeLimitsOf(this.#drain.options).maxPerWorkload, declaredMaxSurge(deployment));
    return getOrCreate(this.#slots, key, () => new Semaphore(size)).run(async () => {
      await this.#drain.until(() => !this.#resumed.get(key)?.size, signal);
      return move();
    }, signal);
  }

  /** Runs `move` for a pod that is out already, ahead of its siblings. */
  async resume(tracked: TrackedPod, record: SurgeRecord, move: () => Promise<unknown>): Promise<void> {
    const key = formatKey(replicaSetOf(tracked.pod, record.replicaSet));
    const resumed = getOrCreate(this.#resumed, key, () => new Set<TrackedPod>()).add(tracked);
    this.#released.set(uidOf(tracked.pod), tracked);
    await move().finally(() => resumed.delete(tracked));
  }

  /** Takes the pod out of its ReplicaSet. Resolves to false if it has left that in some other way. */
  async release(tracked: TrackedPod, owners: Owners, signal: AbortSignal): Promise<boolean> {
    const drain = this.#drain;
    const workload = replicaSetOf(tracked.pod, keyOf(owners.replicaSet).name);
    const { pods, released } = await drain.workloads.read(workload, drain.caller(signal));
    const siblings = siblingsIn([...pods, ...released], owners.replicaSet);
    this.#released.set(uidOf(tracked.pod), tracked);
    const stored = await drain.request(() => releasePod(drain.client, tracked.pod, owners, siblings), signal);
    if (stored) tracked.released(stored);
    return stored !== undefined;
  }

  /** Resolves to why no replacement became available, if none did. */
  async awaitReplacement(
    tracked: TrackedPod,
    record: SurgeRecord,
    givesWay: boolean,
    signal: AbortSignal,
  ): Promise<NoSurge | undefined> {
    const drain = this.#drain;
    const { readyTimeoutMs } = surgeLimitsOf(drain.options);
    // Steps share one clock. A drain that takes over from a killed one starts its own.
    const clock = {
      startedAt: drain.checkpoint.isStepped ? startOf(record) : Date.now(),
      readyTimeoutMs,
      givesWay,
    };
    let outcome: SurgeOutcome = { replaced: false };
    const hasEnded = (health: Health, recheckIn: (delayMs: number) => void): boolean => {
      const review = reviewSurge(record, health, clock);
      if (!('remainingMs' in review)) outcome = review;
      else recheckIn(review.remainingMs);
      if (!('replaced' in review)) tracked.awaitsReplacement(health.holdup);
      return outcome === review;
    };
    // The time is checked in the review, so that a later step looks before it gives up. This covers a broken watch.
    const timeoutMs = Math.max(clock.startedAt + readyTimeoutMs - Date.now(), 0) + 1000;
    const onTimeout = (): unknown => (outcome = { failure: explainFailure(undefined, clock) });
    tracked.awaitsReplacement(undefined);
    await withDeadline({ signal, timeoutMs, onTimeout }, (waiting) =>
      drain.workloads.until(replicaSetOf(tracked.pod, record.replicaSet), hasEnded, drain.caller(waiting)),
    );
    const ended = outcome as SurgeOutcome;
    if ('failure' in ended) return ended.failure;
    if (ended.replaced) tracked.replaced();
    return undefined;
  }

  get isAnyOut(): boolean {
    return this.#drain.tracker.present.some(
      ({ pod }) => !isTerminating(pod) && (this.#released.has(uidOf(pod)) || readSurgeRecord(pod)),
    );
  }

  /** Gives every surged pod of the node back to its ReplicaSet. */
  async undo(): Promise<void> {
    const drain = this.#drain;
    await drain.cleanUp('roll back the surges', async (signal) => {
      const restored = await drain.retry(
        () => restoreSurgedPods(drain.client, drain.nodeName, { signal }),
        signal,
      );
      for (const pod of restored) this.#released.get(uidOf(pod))?.putBack();
    });
  }
}
