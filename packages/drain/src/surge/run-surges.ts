import { formatKey, getIfExists, keyOf, PodDisruptionBudgets, ReplicaSets } from '@keelson/core';
import { createScope, printable, Semaphore } from '@keelson/core/toolkit';
import type { DrainContext, PodTurn, Removal } from '../evict/context.ts';
import type { NoSurge } from './decide.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { isReady, isTerminating, podName, uidOf } from '../facts/pods.ts';
import { readSurgeRecord, type SurgeRecord } from '../facts/surge-record.ts';
import type { RunOptions } from '../node/feature.ts';
import { LiveWorkload } from '../workloads/live-workload.ts';
import { awaitReplacement, type SurgeInProgress } from './await-replacement.ts';
import { type Owners, SurgeAssessor } from './eligibility.ts';
import { releasePod } from './release.ts';
import { restoreSurgedPods } from './restore.ts';
import { excludedByCaller, NOT_NEEDED, type SurgeSettings, surgeSettings } from './settings.ts';
import { hasSurvivor, needsExtraPod, siblingsIn } from './siblings.ts';
import { declaredMaxSurge } from './template-rules.ts';

/** The surges of one drain. */
export class Surges {
  readonly #drain: DrainContext;
  readonly #options: RunOptions;
  readonly #settings: SurgeSettings;
  readonly #assessor: SurgeAssessor;
  /** Per ReplicaSet. A slot is held until the pod is evicted, which bounds the extra pods that a workload runs. */
  readonly #slots = new Map<string, Semaphore>();
  /** By UID: the pods that may be out of their ReplicaSet. */
  readonly #released = new Map<string, PodTurn>();
  /** Per ReplicaSet: the surges that an earlier call began. They go first, as their extra pods run already. */
  readonly #resumed = new Map<string, Set<PodTurn>>();

  constructor(drain: DrainContext, options: RunOptions) {
    this.#drain = drain;
    this.#options = options;
    this.#settings = surgeSettings(options);
    this.#assessor = new SurgeAssessor(drain.client, drain.signal);
  }

  async remove(turn: PodTurn, signal: AbortSignal, evict: Removal): Promise<void> {
    const record = readSurgeRecord(turn.pod);
    if (record) return this.#resume(turn, record, signal, evict);
    if (!this.#options.surge) return evict(signal);
    const excluded = excludedByCaller(turn.pod, this.#settings);
    const found = excluded
      ? { obstacle: excluded }
      : await this.#drain.request(() => this.#assessor.assess(turn.pod), signal);
    if (!('obstacle' in found)) return this.#surgeIfNeeded(turn, found, signal, evict);
    noteNoSurge(turn, found.obstacle);
    if (found.obstacle.code !== 'not-ready') return evict(signal);
    // A budget may block a pod that is still starting. Once the pod is Ready, it may need a surge to leave.
    if (!(await this.#evictUnless(() => isReady(turn.pod), signal, evict)))
      await this.remove(turn, signal, evict);
  }

  async restoreIfAnyIsOut(): Promise<void> {
    const drain = this.#drain;
    const isAnyOut = drain
      .pods()
      .some((pod) => !isTerminating(pod) && (this.#released.has(uidOf(pod)) || readSurgeRecord(pod)));
    if (isAnyOut && drain.node) await this.restore();
  }

  async restore(): Promise<void> {
    const drain = this.#drain;
    await drain.cleanUp('roll back the surges', async (signal) => {
      for (const pod of await drain.retry(
        () => restoreSurgedPods(drain.client, drain.nodeName, { signal }),
        signal,
      )) {
        const turn = this.#released.get(uidOf(pod));
        turn?.note({ surged: false });
        if (turn?.state === 'replacing') turn.show('pending', 'its surge was rolled back');
      }
    });
  }

  async #resume(turn: PodTurn, record: SurgeRecord, signal: AbortSignal, evict: Removal): Promise<void> {
    const drain = this.#drain;
    const key = { namespace: turn.pod.metadata?.namespace, name: record.replicaSet };
    const resumed = getOrCreate(this.#resumed, formatKey(key), () => new Set<PodTurn>()).add(turn);
    this.#released.set(uidOf(turn.pod), turn);
    try {
      const replicaSet = await drain.request(
        () => getIfExists(drain.client, ReplicaSets, key, { signal }),
        signal,
      );
      if (!replicaSet) return await evict(signal);
      const workload = new LiveWorkload(drain, ReplicaSets, replicaSet, signal);
      await this.#finish({ turn, record, workload }, signal, evict);
    } finally {
      resumed.delete(turn);
    }
  }

  async #surgeIfNeeded(turn: PodTurn, owners: Owners, signal: AbortSignal, evict: Removal): Promise<void> {
    const drain = this.#drain;
    const { when, maxPerWorkload } = this.#settings;
    const key = formatKey(keyOf(owners.replicaSet));
    const slots = getOrCreate(
      this.#slots,
      key,
      () => new Semaphore(Math.min(maxPerWorkload, declaredMaxSurge(owners.deployment))),
    );
    const workload = new LiveWorkload(drain, ReplicaSets, owners.replicaSet, signal);
    const isNeeded =
      when === 'needed' ? await this.#followNeed(turn, owners, workload, signal) : (): boolean => true;
    const surge = async (): Promise<'done' | 'not-needed' | 'no-room'> => {
      await drain.until(() => !this.#resumed.get(key)?.size && workload.isCurrent(), signal);
      if (!isNeeded()) return 'not-needed';
      if (await this.#foreseeNoRoom(turn)) return 'no-room';
      this.#released.set(uidOf(turn.pod), turn);
      turn.note({ noSurge: undefined });
      const siblings = siblingsIn(workload.pods(), owners.replicaSet);
      const record = await drain.request(() => releasePod(drain.client, turn.pod, owners, siblings), signal);
      await (record ? this.#finish({ turn, record, workload }, signal, evict) : evict(signal));
      return 'done';
    };
    for (;;) {
      const outcome = await slots.run(surge, signal);
      if (outcome === 'done') return;
      if (outcome === 'no-room') return evict(signal);
      noteNoSurge(turn, NOT_NEEDED);
      if (await this.#evictUnless(isNeeded, signal, evict)) return;
    }
  }

  /** The answer can change while the pod waits, for example when its last sibling elsewhere fails. */
  async #followNeed(
    turn: PodTurn,
    { replicaSet }: Owners,
    workload: LiveWorkload,
    signal: AbortSignal,
  ): Promise<() => boolean> {
    const drain = this.#drain;
    const listed = await this.#assessor.budgets(turn.pod);
    const { namespace } = keyOf(replicaSet);
    const live = drain.follow(PodDisruptionBudgets, { namespace }, { signal, isOptional: true });
    return () =>
      needsExtraPod(turn.pod, live.isCurrent ? live.objects.values() : listed) ||
      !hasSurvivor(siblingsIn(workload.pods(), replicaSet), (nodeName) => drain.isDraining(nodeName));
  }

  async #foreseeNoRoom(turn: PodTurn): Promise<boolean> {
    if (this.#settings.otherwise !== 'evict') return false;
    const reason = await this.#options.whySurgeCannotFit?.(turn.pod, this.#drain);
    if (reason)
      this.#goWithout(turn, {
        code: 'no-room',
        message: `its replacement cannot start beside it: ${reason}`,
      });
    return Boolean(reason);
  }

  async #finish(surge: SurgeInProgress, signal: AbortSignal, evict: Removal): Promise<void> {
    const noSurge = await awaitReplacement(this.#drain, surge, this.#settings, signal);
    if (noSurge) this.#goWithout(surge.turn, noSurge);
    await evict(signal);
  }

  #goWithout(turn: PodTurn, noSurge: NoSurge): void {
    noteNoSurge(turn, noSurge);
    this.#drain.warn(`no surge for ${podName(turn.pod)}: ${noSurge.message}`);
  }

  /** Resolves to false if the condition came true before the pod was evicted. */
  async #evictUnless(condition: () => boolean, signal: AbortSignal, evict: Removal): Promise<boolean> {
    const trying = createScope({ signal });
    const stop = (): void => trying.close();
    this.#drain.until(condition, trying.signal).then(stop, stop);
    try {
      await evict(trying.signal);
      return true;
    } catch (error) {
      if (signal.aborted || error !== trying.signal.reason) throw error;
      return false;
    } finally {
      stop();
    }
  }
}

function noteNoSurge(turn: PodTurn, { code, message }: NoSurge): void {
  turn.note({ noSurge: { code, message: printable(message) } });
  turn.show('pending', `no surge: ${message}`);
}
