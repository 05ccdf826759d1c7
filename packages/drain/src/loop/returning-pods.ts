import { getControllerOf } from '@keelson/core';
import { GiveUp } from '../drain-error.ts';
import { remember } from '../maps.ts';
import { podName, toleratesCordon } from '../pods/pod-facts.ts';
import type { TrackedPod } from './tracked-pod.ts';

const MOST_RETURNS = 3;

/** Notices pods that come back each time they are evicted, so that the drain does not chase them for ever. */
export class ReturningPods {
  /** Per owner: the `returns` of each evicted pod whose successor has not landed here. */
  readonly #evicted = new Map<string, number[]>();
  readonly #counted = new WeakSet<TrackedPod>();
  #expectsReturn = false;

  /** Called before the request, since the successor can show up ahead of the reply. */
  noteEviction(tracked: TrackedPod): void {
    if (this.#counted.has(tracked)) return;
    this.#counted.add(tracked);
    remember(this.#evicted, lineageOf(tracked), () => []).push(tracked.returns);
    this.#expectsReturn ||= toleratesCordon(tracked.pod) && getControllerOf(tracked.pod) !== undefined;
  }

  noteArrival(tracked: TrackedPod): void {
    tracked.returns = (this.#evicted.get(lineageOf(tracked))?.pop() ?? -1) + 1;
    this.#expectsReturn ||= tracked.returns > 0;
    if (tracked.returns < MOST_RETURNS) return;
    const cause = toleratesCordon(tracked.pod)
      ? 'remove its toleration of the cordon'
      : 'stop binding it to this node';
    tracked.failure = new GiveUp(
      'returning',
      `it came back after each of ${MOST_RETURNS} evictions; ${cause}, or skip it with a filter`,
    );
  }

  /** Whether, since the last call, a pod left that is likely to come back. */
  takeExpectation(): boolean {
    const expectsReturn = this.#expectsReturn;
    this.#expectsReturn = false;
    return expectsReturn;
  }
}

function lineageOf({ pod }: TrackedPod): string {
  return getControllerOf(pod)?.uid ?? podName(pod);
}
