import {
  findCondition,
  formatKey,
  getControllerOf,
  keyOf,
  type KubeClient,
  listWatch,
  Nodes,
  Pods,
  toMillis,
} from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import { findPodsLeft } from './drained-check.ts';
import type { Replica, Sample } from './replica.ts';
import {
  GUARDED,
  type Maintenance,
  Maintenances,
  withRetries,
  POOL,
  POOL_SELECTOR,
  SURGED_REPLICAS,
  type World,
} from './world.ts';

export const CHECKS = [
  'budgets',
  'evictions',
  'drained',
  'roll',
  'writes',
  'taints',
  'owners',
  'convergence',
  'crashes',
  'heap',
  'sockets',
] as const;
export type Findings = Record<(typeof CHECKS)[number], Set<string>>;

// A standby that becomes leader warms up, and a burst of writes leaves idle sockets for a while.
const ALLOWED_GROWTH = { heapMb: 10, sockets: 40 };
// Times on objects are whole seconds, and an eviction may still be on its way when a maintenance ends.
const CLOCK_SLACK_MS = 2000;

const MIN_READY = {
  ...Object.fromEntries(Object.entries(GUARDED).map(([app, replicas]) => [app, replicas - 1])),
  surged: SURGED_REPLICAS,
};

const isDrained = (maintenance: Maintenance): boolean =>
  findCondition(maintenance, 'Drained')?.status === 'True';

export const isReady = (pod: V1Pod): boolean =>
  findCondition(pod, 'Ready')?.status === 'True' && !pod.metadata?.deletionTimestamp;

/** Follows every pod and maintenance until the signal aborts, and notes what must never be seen. */
export class Witness {
  readonly findings = Object.fromEntries(CHECKS.map((check) => [check, new Set()])) as Findings;
  readonly evictions: Map<string, { name: string; node: string; at: number }> = new Map();
  adoptions = 0;
  drainedReports = 0;
  isSynced = false;
  readonly #client: KubeClient;
  /** By pod UID, the first version seen with a node. */
  readonly #boundAt = new Map<string, string>();
  readonly #pods = new Map<string, V1Pod>();
  readonly #maintenances = new Map<string, { node: string; from: number; to: number }>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  async follow(signal: AbortSignal): Promise<void> {
    const client = this.#client;
    const options = { signal, backoff: { maxMs: 200 } };
    const pods = async (): Promise<void> => {
      for await (const event of listWatch(client, Pods, options)) {
        if (event.type === 'synced') this.isSynced = true;
        if (event.type === 'deleted') this.#pods.delete(event.object.metadata?.uid ?? '');
        if (event.type === 'added' || event.type === 'modified')
          this.#pods.set(event.object.metadata?.uid ?? '', event.object);
        if ('object' in event)
          this.#checkPod(
            event.object,
            event.type === 'modified' && !event.missed ? event.previous : undefined,
          );
        // Half-way through a relist, the pods add up to no state that ever was.
        if (this.isSynced && !('missed' in event && event.missed)) this.#checkBudgets();
      }
    };
    const maintenances = async (): Promise<void> => {
      for await (const event of listWatch(client, Maintenances, options)) {
        if (!('object' in event)) continue;
        const { uid = '', name = '', creationTimestamp } = event.object.metadata ?? {};
        this.#maintenances.set(uid, {
          node: name,
          from: toMillis(creationTimestamp) ?? 0,
          to: event.type === 'deleted' ? Date.now() : Infinity,
        });
        const isNews = !(event.type === 'modified' && isDrained(event.previous));
        if (isNews && isDrained(event.object) && !event.object.metadata?.deletionTimestamp) {
          await this.checkDrained(name, event.object.metadata?.resourceVersion);
        }
      }
    };
    const pool = async (): Promise<void> => {
      const available = new Set<string | undefined>();
      let isWhole = false;
      for await (const event of listWatch(client, Nodes, { ...options, labelSelector: POOL_SELECTOR })) {
        isWhole ||= event.type === 'synced';
        if ('object' in event) {
          const { metadata, spec } = event.object;
          const isUp = !spec?.unschedulable && findCondition(event.object, 'Ready')?.status === 'True';
          available[isUp && event.type !== 'deleted' ? 'add' : 'delete'](metadata?.name);
        }
        if (isWhole && available.size < POOL.length - 1 && !('missed' in event && event.missed))
          this.findings.roll.add(`only ${available.size} nodes of the pool were available`);
      }
    };
    await Promise.all([pods(), maintenances(), pool()]).catch((error: unknown) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
  }

  async checkDrained(node: string, resourceVersion?: string): Promise<void> {
    const left = await findPodsLeft(this.#client, node, resourceVersion, this.#boundAt);
    this.drainedReports++;
    if (left.length > 0)
      this.findings.drained.add(`${node} was reported as drained with ${left.join(', ')} on it`);
  }

  checkEvictions(): void {
    for (const { name, node, at } of this.evictions.values()) {
      const isDue = [...this.#maintenances.values()].some(
        (span) => span.node === node && span.from <= at && at <= span.to + CLOCK_SLACK_MS,
      );
      if (!isDue && !node.startsWith('r'))
        this.findings.evictions.add(`${name} was evicted from ${node}, which had no maintenance`);
    }
  }

  async checkTaints({ client, taints }: World): Promise<void> {
    const { items } = await withRetries(() => client.list(Nodes));
    for (const [key, name] of taints) {
      const stored = items.find((node) => node.metadata?.name === name)?.spec?.taints ?? [];
      if (!stored.some((taint) => taint.key === key))
        this.findings.taints.add(`${name} lost the taint ${key}`);
    }
  }

  checkProcesses(replicas: Replica[]): void {
    for (const { program, lives, crashes } of replicas) {
      for (const crash of crashes) this.findings.crashes.add(`${program.name}: ${crash}`);
      for (const [check, measure] of [
        ['heap', 'heapMb'],
        ['sockets', 'sockets'],
      ] as const) {
        const growth = Math.max(...lives.map((samples) => growthOf(samples, measure)));
        if (growth > ALLOWED_GROWTH[measure])
          this.findings[check].add(`${program.name}: ${measure} grew by ${growth.toFixed(0)}`);
      }
    }
  }

  #checkBudgets(): void {
    for (const [app, least] of Object.entries(MIN_READY)) {
      const ready = [...this.#pods.values()].filter(
        (pod) => pod.metadata?.labels?.['app'] === app && isReady(pod),
      ).length;
      if (ready < least) this.findings.budgets.add(`${app} was down to ${ready} Ready pods`);
    }
  }

  #checkPod(pod: V1Pod, previous: V1Pod | undefined): void {
    const name = formatKey(keyOf(pod));
    const { uid = '', resourceVersion = '' } = pod.metadata ?? {};
    if (pod.spec?.nodeName && !this.#boundAt.has(uid)) this.#boundAt.set(uid, resourceVersion);
    const disruption = findCondition(pod, 'DisruptionTarget');
    if (disruption?.reason === 'EvictionByEvictionAPI') {
      this.evictions.set(uid, {
        name,
        node: pod.spec?.nodeName ?? '',
        at: toMillis(disruption.lastTransitionTime) ?? 0,
      });
    }
    if ((pod.metadata?.ownerReferences?.length ?? 0) > 1) this.findings.owners.add(`${name} has two owners`);
    const [before, after] = [previous && getControllerOf(previous), getControllerOf(pod)];
    if (before && after && before.uid !== after.uid)
      this.findings.owners.add(`${after.name} took ${name} from ${before.name}`);
    if (previous && !before && after) this.adoptions++;
  }
}

/** How far the lowest sample of a process's last third lies above the highest of its first. */
export function growthOf(samples: Sample[], measure: keyof Sample): number {
  const values = samples.map((sample) => sample[measure]);
  const third = Math.floor(values.length / 3);
  return third === 0 ? 0 : Math.min(...values.slice(-third)) - Math.max(...values.slice(0, third));
}
