import type { V1Pod } from '@kubernetes/client-node';
import { getControllerOf, toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';
import { podName, toleratesCordon, uidOf } from '../facts/pods.ts';
import { beforeSurge } from '../facts/surge-record.ts';
import { GiveUp } from '../drain-error.ts';
import type { TrackedPod } from './tracked-pod.ts';

const MAX_RETURNS = 3;
// Time for a controller and the scheduler to bring a pod back, before the node is called empty.
const RETURN_WINDOW_MS = 1000;

/** Notices pods that come back each time they are evicted, so that the drain does not evict them forever. */
export class ReturningPods {
  /** Per owner, by pod: the `returns` of each evicted pod whose successor has not arrived on this node. */
  readonly #evicted = new Map<string, Map<string, number>>();
  /** The `returns` of the pods that the last step left on the node. Absent in a drain's first step. */
  #inherited: Map<string, number> | undefined;
  /** Until when a pod may come back. `Infinity` until the node is empty, when the window starts. */
  #expectedUntil = 0;

  /** Called before the request, since the successor can show up ahead of the reply. */
  noteEviction({ pod, returns }: TrackedPod): void {
    getOrCreate(this.#evicted, this.#ownerOf(pod), () => new Map()).set(shorten(uidOf(pod)), returns);
    if (toleratesCordon(pod) && getControllerOf(beforeSurge(pod))) this.#expectedUntil = Infinity;
  }

  /** Called once for each pod, when it is first seen. */
  notePod(tracked: TrackedPod): void {
    const { pod } = tracked;
    const inherited = this.#inherited?.get(shorten(uidOf(pod)));
    if (inherited !== undefined) tracked.returned(inherited);
    else if (tracked.isLate || this.#inherited) {
      const evicted = this.#evicted.get(this.#ownerOf(pod));
      const [predecessor = '', returns = -1] = [...(evicted ?? [])].at(-1) ?? [];
      evicted?.delete(predecessor);
      tracked.returned(returns + 1);
      if (tracked.returns > 0) this.#expectedUntil = Infinity;
    }
    if (tracked.returns < MAX_RETURNS) return;
    const remedy = toleratesCordon(pod)
      ? 'remove its toleration of the cordon'
      : 'stop binding it to this node';
    const message = `it came back after each of ${MAX_RETURNS} evictions; ${remedy}, or skip it with a filter`;
    tracked.failed(new GiveUp('returning', message));
  }

  /** Called when the node looks empty: how long to wait for a pod that is likely to come back. */
  remainingWindowMs(): number {
    this.#expectedUntil = Math.min(this.#expectedUntil, Date.now() + RETURN_WINDOW_MS);
    return Math.max(0, this.#expectedUntil - Date.now());
  }

  toCheckpoint(present: TrackedPod[]): object {
    const until = this.#expectedUntil;
    const classified = present.filter(({ progress }) => progress);
    return {
      present: Object.fromEntries(classified.map(({ pod, returns }) => [shorten(uidOf(pod)), returns])),
      evicted: Object.fromEntries(
        [...this.#evicted].map(([owner, pods]) => [owner, Object.fromEntries(pods)]),
      ),
      ...(until > 0 && { expected: until === Infinity || new Date(until).toISOString() }),
    };
  }

  resume(stored: unknown): void {
    if (!isRecord(stored) || !isRecord(stored['evicted'])) return;
    const { present, evicted, expected } = stored;
    this.#inherited = countsIn(present);
    for (const [owner, pods] of Object.entries(evicted)) this.#evicted.set(owner, countsIn(pods));
    if (expected)
      this.#expectedUntil = (typeof expected === 'string' ? toMillis(expected) : undefined) ?? Infinity;
  }

  #ownerOf(pod: V1Pod): string {
    const uid = getControllerOf(beforeSurge(pod))?.uid;
    return uid ? shorten(uid) : podName(pod);
  }
}

/** The random end of a UID is enough among the pods of one node, and keeps the checkpoint small. */
function shorten(uid: string): string {
  return uid.slice(-12);
}

function countsIn(stored: unknown): Map<string, number> {
  const entries = Object.entries(isRecord(stored) ? stored : {});
  return new Map(entries.filter((entry): entry is [string, number] => Number.isInteger(entry[1])));
}
