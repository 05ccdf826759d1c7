import { type KubeClient, mapConcurrently, Pods, sleep } from '@keelson/core';
import { retryThroughOutage, shortList, withDeadline } from '@keelson/core/toolkit';
import { isReady, isTerminating, onNode } from '../facts/pods.ts';
import { describeWorkload, isPerNode, type Workload, workloadKey, workloadOf } from './workload.ts';
import type { Baseline, Shortfall, UnsettledWorkload, Workloads } from './workloads.ts';

const CONCURRENT_READS = 10;
const TICK_MS = 1000;
// However short the timeout, the first look at the workloads gets the time to finish.
const MIN_CHECK_MS = 30_000;

/** Remembers how healthy each node's workloads were, and waits until they are so again. */
export class Settler {
  readonly #client: Pick<KubeClient, 'get' | 'list'>;
  readonly #workloads: Workloads;
  readonly #timeoutMs: number;
  readonly #keepCordoned: boolean;
  /** The nodes that hold a slot. */
  readonly #nodes = new Map<string, { baselines: Map<string, Baseline>; isSettling: boolean }>();

  constructor(
    client: Pick<KubeClient, 'get' | 'list'>,
    workloads: Workloads,
    timeoutMs: number,
    keepCordoned: boolean,
  ) {
    this.#client = client;
    this.#workloads = workloads;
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
      const ready = isPerNode(workload) ? 1 : (await this.#workloads.read(workload, { signal })).ready;
      // Another node of this run may have a pod of the workload down at this moment.
      const earlier = [...this.#nodes.values()].map((other) => other.baselines.get(key)?.ready ?? 0);
      baselines.set(key, { ...workload, ready: Math.max(ready, ...earlier) });
    };
    await mapConcurrently([...workloads], take, { concurrency: CONCURRENT_READS, signal });
    this.#nodes.set(node, { baselines, isSettling: false });
    return [...baselines.values()];
  }

  /** `on` is the node that has replaced it, where its DaemonSet pods now run. */
  async settle(
    nodeName: string,
    onCheck: (unsettled: UnsettledWorkload[]) => void,
    signal: AbortSignal,
    { on = nodeName }: { on?: string | undefined } = {},
  ): Promise<void> {
    const entry = this.#nodes.get(nodeName);
    if (!entry) return;
    entry.isSettling = true;
    let shortfalls: Shortfall[] = [];
    const onWait = (latest: Shortfall[]): void =>
      onCheck((shortfalls = latest).map(({ unsettled }) => unsettled));
    const expire = async (waiting: AbortSignal): Promise<never> => {
      for (let since = performance.now(); ;) {
        await sleep(Math.min(TICK_MS, Math.max(this.#timeoutMs, 1)), { signal: waiting });
        if (shortfalls.some(({ baseline }) => this.#isStillDisturbed(baseline))) since = performance.now();
        else if (
          performance.now() - since >=
          Math.max(this.#timeoutMs, shortfalls.length > 0 ? 0 : MIN_CHECK_MS)
        )
          throw new Error(
            describeTimeout(
              nodeName,
              this.#timeoutMs,
              shortfalls.map(({ unsettled }) => unsettled),
            ),
          );
      }
    };
    await withDeadline({ signal }, (waiting) =>
      Promise.race([
        this.#workloads.untilBack([...entry.baselines.values()], onWait, { nodeName: on, signal: waiting }),
        expire(waiting),
      ]),
    );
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
}

function describeTimeout(node: string, timeoutMs: number, unsettled: UnsettledWorkload[]): string {
  const summary = `Node ${node} was drained, but its workloads were not available again after ${timeoutMs} ms.`;
  if (unsettled.length === 0) return `${summary} They could not be read. Check the API server.`;
  const names = unsettled.map((one) => `${describeWorkload(one)} (${one.available} of ${one.wanted})`);
  const reason = unsettled.find(({ message }) => message);
  return [
    `${summary} Repair them, or add capacity.`,
    `* ${shortList(names)}`,
    ...(reason ? [`* ${reason.namespace}/${reason.name}: ${reason.message}`] : []),
  ].join('\n');
}
