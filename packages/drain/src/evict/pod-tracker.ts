import type { V1Pod } from '@kubernetes/client-node';
import { isExpired, Pods, type Reader } from '@keelson/core';
import { getOrCreate } from '../facts/get-or-create.ts';
import { compareText, isTerminating, onNode, uidOf } from '../facts/pods.ts';
import { coalesce } from '../live/coalesce.ts';
import type { Notifier } from '@keelson/core/toolkit';
import type { Watches } from '../live/watches.ts';
import type { Workloads } from '../workloads/workloads.ts';
import type { Journal } from './journal.ts';
import type { LiveNode } from './live-node.ts';
import type { PodReport } from '../report.ts';
import { type TrackedPod, trackPod } from './tracked-pod.ts';

interface Drain {
  client: Reader;
  nodeName: string;
  signal: AbortSignal;
  watches: Watches;
  workloads: Workloads;
  journal: Journal;
  liveNode: LiveNode;
  changes: Notifier;
  end: (reason: unknown) => void;
  retry<T>(step: () => Promise<T>): Promise<T>;
}

/** The pods of the node. Only a list or a watch makes one count as gone, and a later list overrules both. */
export class PodTracker {
  /** By UID. Pods that have left stay in here, for the report. */
  readonly all: Map<string, TrackedPod> = new Map();
  /** Pods that the loop must review. */
  readonly changed: Set<TrackedPod> = new Set();
  /** For pods that wait for their budget. A pod that changes may no longer need it. */
  readonly onChange: Map<TrackedPod, () => void> = new Map();
  /** The first list has been classified. Pods that are first seen from now on are late. */
  hasStarted = false;
  readonly #drain: Drain;

  constructor(drain: Drain) {
    this.#drain = drain;
  }

  get present(): TrackedPod[] {
    return [...this.all.values()].filter(({ isGone }) => !isGone);
  }

  /** Follows the pods until the drain ends. Resolves once the first list is in. */
  async follow(): Promise<void> {
    const drain = this.#drain;
    const { watches, journal, nodeName, signal } = drain;
    let isOwnFirstList = !watches.isClusterWide(Pods);
    const view = watches.follow(Pods, { nodeName }, signal, (event) => {
      if (!event) drain.end(view.failure);
      else if (event.type === 'error') {
        drain.liveNode.invalidate();
        if (!isExpired(event.error)) journal.noteRetry(this, event.error);
      } else if (event.type === 'synced') {
        journal.clearFault(this);
        // The watch will not report the deletion of a pod that only our own list has seen.
        if (!isOwnFirstList) this.relist().catch(drain.end);
        isOwnFirstList = false;
        drain.changes.notify();
      } else {
        const tracked = this.see(event.object);
        if (event.type === 'deleted') this.#setGone(tracked, true);
      }
    });
    if (view.isCurrent) isOwnFirstList = false;
    if (isOwnFirstList) return drain.changes.until(() => !isOwnFirstList, signal);
    // Listing one node can make the server scan every pod. The list that confirms the drain finds what a late watch misses.
    if (view.isCurrent && view.objects.size > 0) for (const pod of view.objects.values()) this.see(pod);
    else await this.relist();
  }

  /** Resolves to a live list that began after this call, once the tracked pods agree with it. */
  readonly relist: () => Promise<V1Pod[]> = coalesce(async () => {
    const { client, nodeName, signal } = this.#drain;
    const before = new Map(
      [...this.all].map(([uid, tracked]) => [
        uid,
        { tracked, pod: tracked.pod, wasGone: tracked.isGone, wasAccepted: tracked.isAccepted },
      ]),
    );
    const { items } = await this.#drain.retry(() => client.list(Pods, { ...onNode(nodeName), signal }));
    for (const pod of items) {
      const known = before.get(uidOf(pod));
      before.delete(uidOf(pod));
      if (known?.wasGone) this.#setGone(known.tracked, false);
      if (known?.wasAccepted && !isTerminating(pod)) known.tracked.accepted(false);
      // What the watch has shown meanwhile may be newer than the list, and would not be shown again.
      if (this.all.get(uidOf(pod))?.pod === known?.pod) this.see(pod);
    }
    for (const { tracked } of before.values()) this.#setGone(tracked, true);
    return items;
  });

  see(pod: V1Pod): TrackedPod {
    const tracked = getOrCreate(this.all, uidOf(pod), () => {
      // The pod may be on a new node with the same name.
      if (this.hasStarted) this.#drain.liveNode.invalidate();
      return trackPod(pod, this.hasStarted, this.#onProgress);
    });
    if (tracked.pod !== pod) tracked.seen(pod);
    this.onChange.get(tracked)?.();
    this.touch(tracked);
    return tracked;
  }

  touch(tracked: TrackedPod): void {
    this.changed.add(tracked);
    this.#drain.changes.notify();
  }

  toReports(): PodReport[] {
    return [...this.all.values()]
      .map((tracked) => tracked.toReport())
      .sort(
        (a, b) => a.order - b.order || compareText(a.namespace, b.namespace) || compareText(a.name, b.name),
      );
  }

  readonly #onProgress = (tracked: TrackedPod): void => {
    if (this.hasStarted) this.#drain.journal.emitLazily(() => ({ type: 'pod', pod: tracked.toReport() }));
    if (tracked.progress?.state === 'blocked') this.#drain.changes.notify();
  };

  #setGone(tracked: TrackedPod, isGone: boolean): void {
    if (tracked.isGone === isGone) return;
    tracked.listed(!isGone);
    // The watch of its workload may show it for a while yet.
    this.#drain.workloads.ledger.leaving[isGone ? 'add' : 'delete'](uidOf(tracked.pod));
    this.touch(tracked);
  }
}
