import {
  Deployments,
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
import type { Replica, Sample } from './replica.ts';
import { CloneSets, GUARDED, Maintenances, patiently, type World } from './world.ts';

export const CHECKS = [
  'budgets',
  'evictions',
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

const isReady = (pod: V1Pod): boolean =>
  findCondition(pod, 'Ready')?.status === 'True' && !pod.metadata?.deletionTimestamp;

/** Follows every pod and maintenance until the signal aborts, and notes what must never be seen. */
export class Witness {
  readonly findings = Object.fromEntries(CHECKS.map((check) => [check, new Set()])) as Findings;
  readonly evictions: Map<string, { name: string; node: string; at: number }> = new Map();
  adoptions = 0;
  isSynced = false;
  readonly #pods = new Map<string, V1Pod>();
  readonly #maintenances = new Map<string, { node: string; from: number; to: number }>();

  async follow(client: KubeClient, signal: AbortSignal): Promise<void> {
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
      }
    };
    await Promise.all([pods(), maintenances()]).catch((error: unknown) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
  }

  checkEvictions(): void {
    for (const { name, node, at } of this.evictions.values()) {
      const isDue = [...this.#maintenances.values()].some(
        (span) => span.node === node && span.from <= at && at <= span.to + CLOCK_SLACK_MS,
      );
      if (!isDue) this.findings.evictions.add(`${name} was evicted from ${node}, which had no maintenance`);
    }
  }

  async checkTaints({ client, taints }: World): Promise<void> {
    const { items } = await patiently(() => client.list(Nodes));
    for (const [key, name] of taints) {
      const stored = items.find((node) => node.metadata?.name === name)?.spec?.taints ?? [];
      if (!stored.some((taint) => taint.key === key))
        this.findings.taints.add(`${name} lost the taint ${key}`);
    }
  }

  checkProcesses(replicas: Replica[]): void {
    for (const { operator, lives, crashes } of replicas) {
      for (const crash of crashes) this.findings.crashes.add(`${operator.name}: ${crash}`);
      for (const [check, measure] of [
        ['heap', 'heapMb'],
        ['sockets', 'sockets'],
      ] as const) {
        const growth = Math.max(...lives.map((samples) => growthOf(samples, measure)));
        if (growth > ALLOWED_GROWTH[measure])
          this.findings[check].add(`${operator.name}: ${measure} grew by ${growth.toFixed(0)}`);
      }
    }
  }

  #checkBudgets(): void {
    for (const [app, replicas] of Object.entries(GUARDED)) {
      const ready = [...this.#pods.values()].filter(
        (pod) => pod.metadata?.labels?.['app'] === app && isReady(pod),
      ).length;
      if (ready < replicas - 1)
        this.findings.budgets.add(`${app} was down to ${ready} of ${replicas} Ready pods`);
    }
  }

  #checkPod(pod: V1Pod, previous: V1Pod | undefined): void {
    const name = formatKey(keyOf(pod));
    const disruption = findCondition(pod, 'DisruptionTarget');
    if (disruption?.reason === 'EvictionByEvictionAPI') {
      this.evictions.set(pod.metadata?.uid ?? '', {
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

/** Each way in which the cluster is not yet what its objects ask for. */
export async function findUnsettled({ client, maintained }: World): Promise<string[]> {
  const [pods, nodes, sets, deployments, maintenances] = await Promise.all([
    client.list(Pods),
    client.list(Nodes),
    client.list(CloneSets),
    client.list(Deployments),
    client.list(Maintenances),
  ]);
  const problems: (string | false)[] = pods.items.map(
    (pod) => !(isReady(pod) && getControllerOf(pod)) && `pod ${keyOf(pod).name} is unready or an orphan`,
  );
  for (const { metadata: { name = '' } = {}, spec } of nodes.items) {
    const isOut = maintained.has(name);
    const maintenance = maintenances.items.find(({ metadata }) => metadata?.name === name);
    const isTainted = spec?.taints?.some(({ key }) => key.endsWith('/maintenance')) ?? false;
    problems.push(
      (Boolean(spec?.unschedulable) !== isOut || isTainted !== isOut) &&
        `the cordon or taint of ${name} is wrong`,
      (isOut ? findCondition(maintenance ?? {}, 'Drained')?.status !== 'True' : maintenance !== undefined) &&
        `the maintenance of ${name} is not done`,
      isOut && pods.items.some((pod) => pod.spec?.nodeName === name) && `${name} still has pods`,
    );
  }
  for (const { metadata, spec, status } of sets.items) {
    const owned = pods.items.filter((pod) => getControllerOf(pod)?.uid === metadata?.uid).length;
    const counts = [owned, status?.replicas, status?.readyReplicas, status?.updatedReplicas];
    const isSettled =
      status?.observedGeneration === metadata?.generation && counts.every((count) => count === spec.replicas);
    problems.push(
      !isSettled && `CloneSet ${metadata?.name} wants ${spec.replicas} and has ${counts.join('/')}`,
    );
  }
  problems.push(
    ...deployments.items.map(
      ({ metadata, spec, status }) =>
        status?.readyReplicas !== spec?.replicas && `Deployment ${metadata?.name} is short`,
    ),
  );
  return problems.filter((problem) => problem !== false);
}
