import {
  checkDuration,
  findCondition,
  isConflict,
  isForbidden,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type ListWatchEvent,
  Pods,
  retry,
  startTimer,
} from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import { podAddresses, runningStatus } from './fake-status.ts';

/** Milliseconds, for all pods or for each. `Infinity` means never. */
export type PodDelay = number | ((pod: V1Pod) => number);

type Step = 'readyAfterMs' | 'terminateAfterMs';

interface Entry {
  pod: V1Pod;
  /** Each step is planned once, so that what a test changes afterwards stays changed. */
  planned?: Step | undefined;
  cancel?: (() => void) | undefined;
}

interface KubeletOptions {
  client: Pick<KubeClient, 'get' | 'patch' | 'delete'>;
  delays: Readonly<Record<Step, PodDelay>>;
  signal: AbortSignal;
  onFailure: (error: unknown) => void;
}

const CONCURRENCY = 20;

/** Starts and removes the pods of all reachable nodes. */
export class Kubelet {
  readonly #options: KubeletOptions;
  readonly #entries = new Map<string | undefined, Entry>();
  readonly #reachable = new Set<string | undefined>();
  readonly #due = new Set<Entry>();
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
    // With no grace period left, only finalizers hold it.
    if (pod.metadata?.deletionTimestamp) {
      return pod.metadata.deletionGracePeriodSeconds === 0 ? undefined : 'terminateAfterMs';
    }
    return pod.status?.phase === 'Pending' && !findCondition(pod, 'Ready') ? 'readyAfterMs' : undefined;
  }

  #plan(entry: Entry): void {
    const step = this.#nextStep(entry.pod);
    if (!step || step === entry.planned) return;
    this.#unplan(entry);
    entry.planned = step;
    const delay = this.#options.delays[step];
    try {
      const delayMs = typeof delay === 'function' ? delay(entry.pod) : delay;
      checkDuration(`The result of ${step}`, delayMs ?? NaN);
      if (delayMs === 0) this.#enqueue(entry);
      else if (delayMs !== Infinity) entry.cancel = startTimer(delayMs, () => this.#enqueue(entry));
    } catch (error) {
      this.#options.onFailure(error);
    }
  }

  #unplan(entry: Entry): void {
    entry.cancel?.();
    entry.planned = undefined;
    this.#due.delete(entry);
  }

  #enqueue(entry: Entry): void {
    this.#due.add(entry);
    if (this.#workers.size >= CONCURRENCY) return;
    const worker: Promise<void> = this.#work(() => this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  async #work(onIdle: () => void): Promise<void> {
    for (const entry of this.#due) {
      this.#due.delete(entry);
      await this.#perform(entry).catch(
        (error: unknown) => isNotFound(error) || this.#options.onFailure(error),
      );
    }
    onIdle();
  }

  async #perform(entry: Entry): Promise<void> {
    const { client, signal } = this.#options;
    const step = entry.planned;
    const key = keyOf(entry.pod);
    const { uid = '' } = entry.pod.metadata ?? {};
    await retry(
      async (attempt) => {
        const pod = attempt === 1 ? entry.pod : await client.get(Pods, key, { signal });
        if (pod.metadata?.uid !== uid || this.#nextStep(pod) !== step) return;
        if (step === 'terminateAfterMs') {
          await client.delete(Pods, key, { gracePeriodSeconds: 0, preconditions: { uid }, signal });
          return;
        }
        const body = {
          metadata: { resourceVersion: pod.metadata.resourceVersion },
          status: runningStatus(pod, pod.status?.podIP ?? this.#addresses.next().value),
        };
        await client.patch(Pods, key, { type: 'strategic', body }, { subresource: 'status', signal });
      },
      {
        signal,
        backoff: { attempts: Infinity, initialMs: 10, maxMs: 500 },
        // A server that has just restarted refuses for a moment.
        shouldRetry: (error) => isConflict(error) || isTransient(error) || isForbidden(error),
      },
    );
  }
}
