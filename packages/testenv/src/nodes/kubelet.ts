import { findCondition, isNotFound, keyOf, type KubeClient, type ListWatchEvent, Pods } from '@keelson/core';
import { checkDuration, startTimer } from '@keelson/core/toolkit';
import type { V1Pod, V1PodStatus } from '@kubernetes/client-node';
import { keepTrying } from './keep-trying.ts';
import {
  hasEnded,
  isReadinessOutdated,
  isTrue,
  podAddresses,
  readinessStatus,
  runningStatus,
  stoppingStatus,
  terminalStatus,
} from './pod-status.ts';

/** Milliseconds, for all pods or for each. `Infinity` means never. */
export type PodDelay = number | ((pod: V1Pod) => number);

type Delay = 'readyAfterMs' | 'terminateAfterMs';

type Step = 'start' | 'end' | 'update-readiness';

interface Entry {
  pod: V1Pod;
  /** Each step is planned once, so that what a test changes afterwards stays changed. */
  planned?: Step | undefined;
  /** The step's delay has passed. */
  isDue?: boolean;
  cancel?: (() => void) | undefined;
}

interface KubeletOptions {
  client: Pick<KubeClient, 'get' | 'patch' | 'delete'>;
  delays: Readonly<Record<Delay, PodDelay>>;
  signal: AbortSignal;
  onFailure: (error: unknown) => void;
}

const CONCURRENCY = 20;

/** Starts and ends the pods of all reachable nodes. */
export class Kubelet {
  readonly #options: KubeletOptions;
  readonly #entries = new Map<string | undefined, Entry>();
  readonly #reachable = new Set<string | undefined>();
  readonly #queue = new Set<Entry>();
  readonly #workers = new Set<Promise<void>>();
  readonly #addresses = podAddresses();

  constructor(options: KubeletOptions) {
    this.#options = options;
  }

  observe(event: ListWatchEvent<V1Pod>): void {
    if (!('object' in event)) return;
    const pod = event.object;
    const entry = this.#entries.get(pod.metadata?.uid) ?? { pod };
    entry.pod = pod;
    if (event.type === 'deleted') {
      this.#unplan(entry);
      this.#entries.delete(pod.metadata?.uid);
    } else {
      this.#entries.set(pod.metadata?.uid, entry);
      this.#plan(entry);
    }
  }

  setReachable(nodeName: string, isReachable: boolean): void {
    if (isReachable) this.#reachable.add(nodeName);
    else this.#reachable.delete(nodeName);
    for (const entry of this.#entries.values()) {
      if (entry.pod.spec?.nodeName !== nodeName) continue;
      if (isReachable) this.#plan(entry);
      else this.#unplan(entry);
    }
  }

  /** Call it once the signal has aborted. */
  async stop(): Promise<void> {
    for (const entry of this.#entries.values()) this.#unplan(entry);
    this.#entries.clear();
    await Promise.all(this.#workers);
  }

  #nextStep(pod: V1Pod): Step | undefined {
    if (!this.#reachable.has(pod.spec?.nodeName)) return undefined;
    const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = pod.metadata ?? {};
    if (deletionTimestamp) {
      // With no grace period left, only finalizers hold the pod. Their owners may wait for a terminal phase.
      return deletionGracePeriodSeconds !== 0 || (finalizers?.length && !hasEnded(pod)) ? 'end' : undefined;
    }
    if (pod.status?.phase === 'Pending' && !findCondition(pod, 'Ready')) return 'start';
    return isReadinessOutdated(pod) ? 'update-readiness' : undefined;
  }

  #plan(entry: Entry): void {
    const step = this.#nextStep(entry.pod);
    if (!step || (step === entry.planned && step !== 'update-readiness')) return;
    this.#unplan(entry);
    entry.planned = step;
    const run = (): void => {
      entry.isDue = true;
      this.#enqueue(entry);
    };
    try {
      const delayMs = this.#delayOf(step, entry.pod);
      if (delayMs === 0) return run();
      if (delayMs !== Infinity) entry.cancel = startTimer(delayMs, run);
      // A pod that takes time to end is unready meanwhile.
      if (step === 'end') this.#enqueue(entry);
    } catch (error) {
      this.#options.onFailure(error);
    }
  }

  #delayOf(step: Step, pod: V1Pod): number {
    if (step === 'update-readiness') return 0;
    const option = step === 'start' ? 'readyAfterMs' : 'terminateAfterMs';
    const delay = this.#options.delays[option];
    const delayMs = typeof delay === 'function' ? delay(pod) : delay;
    checkDuration(`The result of ${option}`, delayMs ?? NaN);
    return delayMs;
  }

  #unplan(entry: Entry): void {
    entry.cancel?.();
    entry.planned = undefined;
    entry.isDue = false;
    this.#queue.delete(entry);
  }

  #enqueue(entry: Entry): void {
    this.#queue.add(entry);
    if (this.#workers.size >= CONCURRENCY) return;
    const worker: Promise<void> = this.#work(() => this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  async #work(onIdle: () => void): Promise<void> {
    for (const entry of this.#queue) {
      this.#queue.delete(entry);
      await this.#perform(entry).catch(
        (error: unknown) => isNotFound(error) || this.#options.onFailure(error),
      );
    }
    onIdle();
  }

  async #perform(entry: Entry): Promise<void> {
    const { client, signal } = this.#options;
    const { planned: step, isDue } = entry;
    const key = keyOf(entry.pod);
    const { uid = '' } = entry.pod.metadata ?? {};
    let hasSentDelete = false;
    const remove = async (): Promise<void> => {
      hasSentDelete = true;
      await client.delete(Pods, key, { gracePeriodSeconds: 0, preconditions: { uid }, signal });
    };
    await keepTrying(signal, async (attempt) => {
      const pod = attempt === 1 ? entry.pod : await client.get(Pods, key, { signal });
      if (pod.metadata?.uid !== uid) return;
      // A server that stops in mid-delete leaves the pod with no grace period, and nothing else removes it.
      if (hasSentDelete) return remove();
      if (this.#nextStep(pod) !== step) return;
      const status = this.#statusAfter(step, pod, isDue);
      if (status) {
        const body = { metadata: { resourceVersion: pod.metadata.resourceVersion }, status };
        await client.patch(Pods, key, { type: 'merge', body }, { subresource: 'status', signal });
      }
      if (step === 'end' && isDue && pod.metadata.deletionGracePeriodSeconds !== 0) await remove();
    });
  }

  #statusAfter(step: Step | undefined, pod: V1Pod, isDue: boolean | undefined): V1PodStatus | undefined {
    if (step === 'start') return runningStatus(pod, pod.status?.podIP ?? this.#addresses.next().value);
    if (step === 'update-readiness') return readinessStatus(pod);
    if (step !== 'end' || hasEnded(pod)) return undefined;
    if (isDue) return terminalStatus(pod);
    return isTrue(pod, 'Ready') ? stoppingStatus(pod) : undefined;
  }
}
