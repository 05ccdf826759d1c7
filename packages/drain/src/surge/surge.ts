import type { V1Deployment, V1Pod, V1ReplicaSet } from '@kubernetes/client-node';
import { createScope, keyOf, Pods, ReplicaSets } from '@keelson/core';
import { GiveUp } from '../drain-error.ts';
import { getIfExists } from '../live/read.ts';
import { Semaphore } from '../live/semaphore.ts';
import { livePodsOf, LiveWorkload, podSelection } from '../live/workload.ts';
import type { Drain } from '../loop/drain.ts';
import type { Extension, RemovePod } from '../loop/extension.ts';
import type { TrackedPod } from '../loop/tracked-pod.ts';
import { remember } from '../maps.ts';
import { isReady, podName } from '../pods/pod-facts.ts';
import { SurgeAssessor } from './eligibility.ts';
import { newestOf, readSurgeRecord, type SurgeRecord } from './record.ts';
import { releasePod } from './release.ts';
import { restoreSurgedPods } from './restore.ts';

// A release is not cancelled with the drain: a write that landed after the rollback had looked would stay.
const RELEASE_TIMEOUT_MS = 5000;

/** The pods of one ReplicaSet that take turns. */
interface Turns {
  places: Semaphore;
  /** Pods that are out and wait for a replacement. They share one goal, which their own absence must not lower. */
  waiting: number;
  readyPods: number;
}

/** Starts a pod's replacement first, and puts back every surged pod that is still there when the drain ends. */
export function surgePods(drain: Drain): Extension {
  const surge = new Surge(drain);
  return {
    async around(next) {
      try {
        await next();
      } finally {
        await surge.restore();
      }
    },
    remove: (tracked, signal, next) => surge.remove(tracked, signal, next),
  };
}

class Surge {
  readonly #drain: Drain;
  readonly #assessor: SurgeAssessor;
  readonly #turns = new Map<string, Turns>();
  readonly #touched = new Set<TrackedPod>();
  readonly #maxPerWorkload: number;
  readonly #readyTimeoutMs: number;

  constructor(drain: Drain) {
    const { maxPerWorkload = 1, readyTimeoutMs = 300_000 } =
      typeof drain.options.surge === 'object' ? drain.options.surge : {};
    this.#drain = drain;
    this.#assessor = new SurgeAssessor(drain.client, drain.signal);
    this.#maxPerWorkload = maxPerWorkload;
    this.#readyTimeoutMs = readyTimeoutMs;
  }

  async remove(tracked: TrackedPod, signal: AbortSignal, evict: RemovePod): Promise<void> {
    const drain = this.#drain;
    const unfinished = readSurgeRecord(tracked.pod);
    if (unfinished) {
      return this.#inTurn(tracked, unfinished.replicaSet, signal, evict, async (turns) => {
        turns.readyPods = Math.max(turns.readyPods, unfinished.readyPods);
        return unfinished;
      });
    }
    if (!drain.options.surge) return evict(tracked, signal);
    const owners = await drain.persist(
      () => drain.requests.run(() => this.#assessor.assess(tracked.pod), signal),
      signal,
    );
    if ('obstacle' in owners) {
      drain.show(tracked, 'pending', `no surge: ${owners.obstacle}`);
      return evict(tracked, signal);
    }
    return this.#inTurn(tracked, keyOf(owners.replicaSet).name, signal, evict, (turns) =>
      drain.persist(() => drain.requests.run(() => this.#release(tracked, owners, turns), signal), signal),
    );
  }

  async restore(): Promise<void> {
    const drain = this.#drain;
    const mayBeOut = (tracked: TrackedPod): boolean =>
      !tracked.isLeaving && (this.#touched.has(tracked) || readSurgeRecord(tracked.pod) !== undefined);
    if (drain.nodeDeleted || ![...drain.pods.values()].some(mayBeOut)) return;
    await drain.cleanUp('put surged pods back', async (signal) => {
      for (const pod of await drain.persist(
        () => restoreSurgedPods(drain.client, drain.nodeName, { signal }),
        signal,
      )) {
        const tracked = drain.pods.get(pod.metadata?.uid ?? '');
        if (tracked) tracked.surged = false;
        if (tracked?.state === 'replacing')
          drain.show(tracked, 'pending', 'it was given back to its ReplicaSet');
      }
    });
  }

  /** The place is held until the pod is evicted, which bounds the extra pods that a workload runs. */
  #inTurn(
    tracked: TrackedPod,
    replicaSet: string,
    signal: AbortSignal,
    evict: RemovePod,
    release: (turns: Turns) => Promise<SurgeRecord | undefined>,
  ): Promise<void> {
    const key = `${tracked.pod.metadata?.namespace}/${replicaSet}`;
    const turns = remember(this.#turns, key, () => ({
      places: new Semaphore(this.#maxPerWorkload),
      waiting: 0,
      readyPods: 0,
    }));
    return turns.places.run(async () => {
      if (turns.waiting++ === 0) turns.readyPods = 0;
      try {
        const record = await release(turns);
        if (record) await this.#untilReplaced(tracked, record, signal);
      } finally {
        turns.waiting--;
      }
      await evict(tracked, signal);
    }, signal);
  }

  async #release(
    tracked: TrackedPod,
    owners: { replicaSet: V1ReplicaSet; deployment: V1Deployment },
    turns: Turns,
  ): Promise<SurgeRecord | undefined> {
    const drain = this.#drain;
    const { items } = await drain.client.list(Pods, {
      ...podSelection(owners.replicaSet),
      signal: drain.signal,
    });
    const siblings = livePodsOf(owners.replicaSet, items);
    turns.readyPods = Math.max(turns.readyPods, siblings.filter(isReady).length);
    const scope = createScope({ timeoutMs: RELEASE_TIMEOUT_MS });
    try {
      this.#touched.add(tracked);
      const progress = { readyPods: turns.readyPods, newest: newestOf(siblings) };
      const released = await releasePod(drain.client, tracked.pod, owners, progress, scope);
      return released && readSurgeRecord(released);
    } catch (error) {
      // Worded as the network fault that it is, so that it is tried again.
      throw scope.timedOut
        ? Object.assign(new Error(`Releasing ${podName(tracked.pod)} timed out.`), { code: 'ETIMEDOUT' })
        : error;
    } finally {
      scope.close();
    }
  }

  async #untilReplaced(tracked: TrackedPod, record: SurgeRecord, signal: AbortSignal): Promise<void> {
    const drain = this.#drain;
    drain.show(tracked, 'replacing');
    const wait = createScope({ signal, timeoutMs: this.#readyTimeoutMs });
    // A replacement that lands on this node again is none.
    const counts = (pod: V1Pod): boolean =>
      pod.metadata?.uid !== tracked.pod.metadata?.uid &&
      (pod.spec?.nodeName !== drain.nodeName || drain.pods.get(pod.metadata?.uid ?? '')?.isLate === false);
    try {
      const key = { namespace: tracked.pod.metadata?.namespace, name: record.replicaSet };
      const replicaSet = await drain.persist(
        () => getIfExists(drain.client, ReplicaSets, key, wait),
        wait.signal,
      );
      if (!replicaSet) return;
      await new LiveWorkload(drain.client, ReplicaSets, replicaSet, wait.signal).untilReady(
        record.readyPods,
        counts,
        wait.signal,
      );
      tracked.surged = true;
    } catch (error) {
      // At once, or each further pod of the workload would wait just as long.
      if (wait.timedOut) {
        const problem = `the replacement of ${podName(tracked.pod)} was not Ready after ${this.#readyTimeoutMs} ms.`;
        drain.fail(
          new GiveUp('replacement-not-ready', `${problem} Check that another node has room for it.`),
        );
      }
      throw error;
    } finally {
      wait.close();
    }
  }
}
