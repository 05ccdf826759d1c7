import type { V1Pod } from '@kubernetes/client-node';
import { keyOf, Pods, type Resource } from '@keelson/core';
import type { DrainContext } from '../evict/context.ts';
import type { View } from '../live/watches.ts';
import { availableAt } from '../facts/pods.ts';
import { type Controller, findHoldup, type Holdup, livePodsOf, podSelection } from '../facts/workloads.ts';

interface Goal {
  /** Fewer are enough if the controller now asks for fewer. */
  availablePods: number;
  counts: (pod: V1Pod) => boolean;
  /** Called at each change for as long as the goal is not met. What it throws ends the wait. */
  onWait: (holdup: Holdup | undefined, recheckIn: (delayMs: number) => void) => void;
}

/** A controller and its pods, kept up to date until the signal aborts. Views of one workload share their watches. */
export class LiveWorkload {
  readonly #drain: Pick<DrainContext, 'until'>;
  readonly #uid: string | undefined;
  readonly #controllers: View<Controller>;
  readonly #pods: View<V1Pod>;

  constructor(
    drain: Pick<DrainContext, 'follow' | 'until'>,
    resource: Resource<Controller>,
    controller: Controller,
    signal: AbortSignal,
  ) {
    this.#drain = drain;
    this.#uid = controller.metadata?.uid;
    this.#controllers = drain.follow(resource, keyOf(controller), { signal });
    this.#pods = drain.follow(Pods, podSelection(controller), { signal });
  }

  /** Throws if a watch has failed permanently, so that a wait on this workload ends. */
  isCurrent(): boolean {
    const failure = this.#controllers.failure ?? this.#pods.failure;
    if (failure) throw failure;
    return this.#controllers.isCurrent && this.#pods.isCurrent;
  }

  /** All that `podSelection` selects. */
  pods(): V1Pod[] {
    return [...this.#pods.objects.values()];
  }

  /** Resolves to the number of available pods that count, once that meets the goal or the controller is gone. */
  async untilAvailable({ availablePods, counts, onWait }: Goal, signal: AbortSignal): Promise<number> {
    let available = 0;
    await this.#drain.until((recheckIn) => {
      if (!this.isCurrent()) return false;
      const [controller] = this.#controllers.objects.values();
      if (!controller || controller.metadata?.uid !== this.#uid || controller.metadata?.deletionTimestamp)
        return true;
      const pods = livePodsOf(controller, this.#pods.objects.values());
      const now = Date.now();
      available = 0;
      for (const pod of pods.filter(counts)) {
        const remainingMs = availableAt(pod, controller.spec?.minReadySeconds) - now;
        if (remainingMs <= 0) available++;
        else recheckIn(remainingMs);
      }
      if (available >= Math.min(availablePods, controller.spec?.replicas ?? 1)) return true;
      onWait(findHoldup(controller, pods), recheckIn);
      return false;
    }, signal);
    return available;
  }
}
