import { type KubeClient, mapConcurrently, Pods, sleep } from '@keelson/core';
import { backoffDelay, retryThroughOutage, shortList, withDeadline } from '@keelson/core/toolkit';
import { isReady, isTerminating, onNode } from '../facts/pods.ts';
import type { Baseline, Workload } from '../facts/run-marks.ts';
import type { UnsettledWorkload } from '../fleet/fleet-report.ts';
import { isPerNode, readHealth, type WorkloadHealth, workloadKey, workloadOf } from './health.ts';

const CONCURRENT_READS = 5;
const POLL_BACKOFF = { initialMs: 100, maxMs: 2000, jitter: 0.2 };
// However short the timeout, one check gets the time to finish.
const MIN_CHECK_MS = 30_000;

/** Remembers how healthy each node's workloads were, and waits until they are so again. */
export class Settler {
  readonly #client: Pick<KubeClient, 'get' | 'list'>;
  readonly #timeoutMs: number;
  readonly #keepCordoned: boolean;
  /** The nodes that hold a slot. */
  readonly #nodes = new Map<string, { baselines: Map<string, Baseline>; isSettling: boolean }>();

  constructor(client: Pick<KubeClient, 'get' | 'list'>, timeoutMs: number, keepCordoned: boolean) {
    this.#client = client;
    this.#timeoutMs = timeoutMs;
    this.#keepCordoned = keepCordoned;
  }

  /** Takes over the baselines that an earlier call stored. */
  restore(node: string, stored: readonly Baseline[]): void {
    const baselines = new Map(stored.map((baseline) => [workloadKey(baseline), baseline]));
    this.#nodes.set(node, { baselines, isSettling: false });
  }

  /** Counts the Ready pods of each workload that has a Ready pod on the node. */
  async takeBaselines(node: string, signal: AbortSignal): Promise<Baseline[]> {
    const list = () => this.#client.list(Pods, { ...onNode(node), signal });
    const workloads = new Map<string, Workload>();
    for (const pod of (await retryThroughOutage(list, { signal })).items) {
      const workload = isReady(pod) && !isTerminating(pod) ? workloadOf(pod) : undefined;
      if (workload && !(this.#keepCordoned && isPerNode(workload)))
        workloads.set(workloadKey(workload), workload);
    }
    const baselines = new Map(this.#nodes.get(node)?.baselines);
    const take = async ([key, workload]: [string, Workload]): Promise<void> => {
      const ready = isPerNode(workload) ? 1 : (await this.#read(workload, node, signal)).ready;
      // Another node of this run may have a pod of the workload down at this moment.
      const earlier = [...this.#nodes.values()].map((other) => other.baselines.get(key)?.ready ?? 0);
      baselines.set(key, { ...workload, ready: Math.max(ready, ...earlier) });
    };
    await mapConcurrently([...workloads], take, { concurrency: CONCURRENT_READS, signal });
    this.#nodes.set(node, { baselines, isSettling: false });
    return [...baselines.values()];
  }

  /** It polls: each answer is then live, and no watch is opened per workload and node. */
  async settle(
    node: string,
    onCheck: (unsettled: UnsettledWorkload[]) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const entry = this.#nodes.get(node);
    if (!entry) return;
    entry.isSettling = true;
    let remaining = [...entry.baselines.values()];
    let unsettled: UnsettledWorkload[] = [];
    let deadline = performance.now() + this.#timeoutMs;
    const giveUp = (): never => {
      throw new Error(describeTimeout(node, this.#timeoutMs, unsettled));
    };
    for (let checks = 1; ; checks++) {
      const timeoutMs = Math.max(deadline - performance.now(), MIN_CHECK_MS);
      const shortfalls = await withDeadline({ signal, timeoutMs, onTimeout: giveUp }, (check) =>
        mapConcurrently(remaining, (baseline) => this.#shortfall(baseline, node, check), {
          concurrency: CONCURRENT_READS,
          signal: check,
        }),
      );
      remaining = remaining.filter((_, index) => shortfalls[index]);
      unsettled = shortfalls.filter((shortfall) => shortfall !== undefined);
      if (unsettled.length === 0) return;
      onCheck(unsettled);
      if (remaining.some((baseline) => this.#isStillDisturbed(baseline)))
        deadline = performance.now() + this.#timeoutMs;
      else if (performance.now() >= deadline) giveUp();
      await sleep(backoffDelay(checks, POLL_BACKOFF), { signal });
    }
  }

  forget(node: string): void {
    this.#nodes.delete(node);
  }

  /** The missing pod may need another node of this run to come back, so the time does not count yet. */
  #isStillDisturbed(workload: Workload): boolean {
    const key = workloadKey(workload);
    return (
      !isPerNode(workload) &&
      [...this.#nodes.values()].some(({ baselines, isSettling }) => !isSettling && baselines.has(key))
    );
  }

  async #shortfall(
    baseline: Baseline,
    node: string,
    signal: AbortSignal,
  ): Promise<UnsettledWorkload | undefined> {
    const { kind, namespace, name, ready } = baseline;
    const { available, replicas, message } = await this.#read(baseline, node, signal);
    const wanted = Math.min(ready, replicas);
    if (available >= wanted) return undefined;
    return { kind, namespace, name, available, wanted, ...(message && { message }) };
  }

  #read(workload: Workload, node: string, signal: AbortSignal): Promise<WorkloadHealth> {
    return retryThroughOutage(() => readHealth(this.#client, workload, node, signal), { signal });
  }
}

function describeTimeout(node: string, timeoutMs: number, unsettled: UnsettledWorkload[]): string {
  const summary = `Node ${node} was drained, but its workloads were not available again after ${timeoutMs} ms.`;
  if (unsettled.length === 0) return `${summary} They could not be read. Check the API server.`;
  const names = unsettled.map(
    ({ kind, namespace, name, available, wanted }) =>
      `${kind} ${namespace}/${name} (${available} of ${wanted})`,
  );
  const reason = unsettled.find(({ message }) => message);
  return [
    `${summary} Repair them, or add capacity.`,
    `* ${shortList(names)}`,
    ...(reason ? [`* ${reason.namespace}/${reason.name}: ${reason.message}`] : []),
  ].join('\n');
}
