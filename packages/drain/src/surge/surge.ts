import type { V1Pod } from '@kubernetes/client-node';
import { createScope, getIfExists, keyOf, ReplicaSets } from '@keelson/core';
import { GiveUp } from '../drain-error.ts';
import { Semaphore } from '../live/semaphore.ts';
import { LiveWorkload } from '../live/workload.ts';
import type { Drain } from '../loop/drain.ts';
import type { Extension, RemovePod } from '../loop/extension.ts';
import type { TrackedPod } from '../loop/tracked-pod.ts';
import { remember } from '../maps.ts';
import { isReady, podName, toleratesCordon } from '../pods/pod-facts.ts';
import { NOT_READY, SurgeAssessor } from './eligibility.ts';
import { readSurgeRecord, type SurgeRecord } from './record.ts';
import { releasePod } from './release.ts';
import { restoreSurgedPods } from './restore.ts';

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
  readonly #turns = new Map<string, Semaphore>();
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
    if (unfinished)
      return this.#inTurn(tracked, unfinished.replicaSet, signal, evict, async () => unfinished);
    if (!drain.options.surge) return evict(tracked, signal);
    const request = <T>(step: () => Promise<T>): Promise<T> =>
      drain.persist(() => drain.requests.run(step, signal), signal);
    const owners = await request(() => this.#assessor.assess(tracked.pod));
    if ('obstacle' in owners) {
      drain.show(tracked, 'pending', `no surge: ${owners.obstacle}`);
      if (owners.obstacle === NOT_READY) return this.#evictUnlessReady(tracked, signal, evict);
      return evict(tracked, signal);
    }
    return this.#inTurn(tracked, keyOf(owners.replicaSet).name, signal, evict, () => {
      this.#touched.add(tracked);
      return request(() => releasePod(drain.client, tracked.pod, owners, drain));
    });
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

  /** A budget may hold a pod that is still starting. Once that serves, only a surge may get it out. */
  async #evictUnlessReady(tracked: TrackedPod, signal: AbortSignal, evict: RemovePod): Promise<void> {
    const unready = createScope({ signal });
    const end = (): void => unready.close();
    this.#drain.changes.until(() => isReady(tracked.pod), unready.signal).then(end, end);
    try {
      return await evict(tracked, unready.signal);
    } catch (error) {
      if (signal.aborted || error !== unready.signal.reason) throw error;
    } finally {
      end();
    }
    return this.remove(tracked, signal, evict);
  }

  /** The place is held until the pod is evicted, which bounds the extra pods that a workload runs. */
  #inTurn(
    tracked: TrackedPod,
    replicaSet: string,
    signal: AbortSignal,
    evict: RemovePod,
    release: () => Promise<SurgeRecord | undefined>,
  ): Promise<void> {
    const key = `${tracked.pod.metadata?.namespace}/${replicaSet}`;
    return remember(this.#turns, key, () => new Semaphore(this.#maxPerWorkload)).run(async () => {
      const record = await release();
      if (record) await this.#untilReplaced(tracked, record, signal);
      await evict(tracked, signal);
    }, signal);
  }

  async #untilReplaced(tracked: TrackedPod, record: SurgeRecord, signal: AbortSignal): Promise<void> {
    const drain = this.#drain;
    drain.show(tracked, 'replacing');
    const wait = createScope({ signal, timeoutMs: this.#readyTimeoutMs });
    // A replacement that lands here in spite of the cordon is none.
    const hasReturned = (pod: V1Pod): boolean =>
      pod.spec?.nodeName === drain.nodeName &&
      toleratesCordon(pod) &&
      drain.pods.get(pod.metadata?.uid ?? '')?.isLate !== false;
    const counts = (pod: V1Pod): boolean =>
      pod.metadata?.uid !== tracked.pod.metadata?.uid && !hasReturned(pod);
    try {
      const key = { namespace: tracked.pod.metadata?.namespace, name: record.replicaSet };
      const replicaSet = await drain.persist(
        () => getIfExists(drain.client, ReplicaSets, key, wait),
        wait.signal,
      );
      if (!replicaSet) return;
      const workload = new LiveWorkload(drain.client, ReplicaSets, replicaSet, wait.signal);
      const readyPods = await workload.untilReady(record.readyPods, counts, wait.signal);
      // Fewer, if the ReplicaSet was scaled down and wants no replacement.
      tracked.surged = readyPods >= record.readyPods;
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
