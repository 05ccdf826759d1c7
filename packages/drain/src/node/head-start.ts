import { untilAborted, withDeadline } from '@keelson/core/toolkit';
import type { Drain } from '../evict/drain.ts';
import type { TrackedPod } from '../evict/tracked-pod.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { uidOf } from '../facts/pods.ts';
import { orderOf } from '../filters/status.ts';
import type { Verdict } from '../surge/judge.ts';
import type { Health } from '../workloads/health.ts';
import { type Workload, workloadKey } from '../workloads/workload.ts';

// Time for a controller and the scheduler, on top of the time that the original takes to stop.
const PLACEMENT_MS = 10_000;
const MAX_GRACE_SECONDS = 120;

/** Holds the other pods of an order back until the last Ready pods have their places, so that room goes to those. */
export class HeadStart {
  readonly #drain: Drain;
  /** By workload. */
  readonly #first = new Map<string, { workload: Workload; pods: TrackedPod[] }>();
  readonly #pods = new Set<TrackedPod>();
  /** By order. */
  readonly #waits = new Map<number, Promise<unknown>>();

  constructor(drain: Drain) {
    this.#drain = drain;
  }

  add(tracked: TrackedPod, { workload, needsRoom, action }: Verdict): void {
    if (!workload || !needsRoom || action === 'refuse') return;
    getOrCreate(this.#first, workloadKey(workload), () => ({ workload, pods: [] })).pods.push(tracked);
    this.#pods.add(tracked);
  }

  async yieldTo(tracked: TrackedPod, signal: AbortSignal): Promise<void> {
    if (this.#pods.size === 0 || this.#pods.has(tracked)) return;
    const order = orderOf(tracked.status);
    const untilAllPlaced = (): Promise<unknown> =>
      // The order is a courtesy. If a wait fails, the last pods' own checks still hold.
      Promise.allSettled(
        [...this.#first.values()].map(({ workload, pods }) =>
          this.#untilPlaced(
            workload,
            pods.filter(({ status }) => orderOf(status) === order),
          ),
        ),
      );
    await untilAborted(getOrCreate(this.#waits, order, untilAllPlaced), signal);
  }

  /** Until a replacement has a node or a reason to have none, or a pod is held up. */
  async #untilPlaced(workload: Workload, pods: TrackedPod[]): Promise<void> {
    const drain = this.#drain;
    if (pods.length === 0) return;
    const graceSeconds = Math.min(pods[0]?.pod.spec?.terminationGracePeriodSeconds ?? 0, MAX_GRACE_SECONDS);
    const originals = new Set(pods.map(({ pod }) => uidOf(pod)));
    const hasBegun = (): boolean => pods.some(({ isLeaving, surge }) => isLeaving || surge);
    const isHeldUp = (): boolean =>
      pods.some(({ progress }) =>
        ['blocked', 'failed', 'skipped', 'waiting'].includes(progress?.state ?? ''),
      );
    const isPlaced = ({ pods: live, holdup, replicas }: Health): boolean => {
      const placed = live.filter((pod) => pod.spec?.nodeName);
      const others = placed.filter((pod) => !originals.has(uidOf(pod)));
      return holdup !== undefined || (others.length > 0 && (placed.length >= replicas || pods.length > 1));
    };
    await withDeadline(
      { signal: drain.signal, timeoutMs: graceSeconds * 1000 + PLACEMENT_MS },
      async (signal) => {
        await drain.until(() => hasBegun() || isHeldUp(), signal);
        if (hasBegun()) await drain.workloads.until(workload, isPlaced, drain.caller(signal));
      },
    );
  }
}
