import { createOrMutate, createOrRetain } from '@keelson/apiclient';
import {
  defineResource,
  Deployments,
  isNotFound,
  type KubeClient,
  type KubeObject,
  PodDisruptionBudgets,
  Pods,
  type Resource,
  retry,
  StatefulSets,
} from '@keelson/core';
import { addOrUpdateTaintOnNode, removeTaintOffNode } from '@keelson/nodeops';
import type { NodeSpec } from '@keelson/testenv';
import type { V1Condition, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { Random } from './random.ts';

export const NAMESPACE = 'default';
export const NODES: string[] = ['n1', 'n2', 'n3', 'n4', 'n5', 'n6'];
/** The first nodes of the pool that is rolled. Those that replace them also have names that start with "r". Only the Deployment `surged` runs there. */
export const POOL: string[] = ['r1', 'r2', 'r3'];
export const SURGED_REPLICAS = 3;
const POOL_TAINT = { key: 'pool', value: 'roll', effect: 'NoSchedule' };
export const POOL_SELECTOR = 'pool=roll';
export const poolNode = (name: string): NodeSpec => ({
  name,
  labels: { pool: 'roll' },
  taints: [POOL_TAINT],
});
const CLONE_SETS: string[] = ['red', 'blue'];
/** Each has a budget of `maxUnavailable: 1`. */
export const GUARDED: Record<string, number> = { web: 8, api: 3 };
// With the rest schedulable, every drain can finish.
const MAX_MAINTENANCES = 3;
const MAX_TAINTS = 12;

interface CloneSet extends KubeObject {
  spec: { replicas: number; selector: object; template: V1PodTemplateSpec };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    readyReplicas?: number;
    updatedReplicas?: number;
  };
}
export interface Maintenance extends KubeObject {
  spec?: object;
  status?: { conditions?: V1Condition[] };
}

const apiVersion = 'examples.keelson.dev/v1';
export const CloneSets: Resource<CloneSet> = defineResource({
  apiVersion,
  kind: 'CloneSet',
  plural: 'clonesets',
  namespaced: true,
});
export const Maintenances: Resource<Maintenance> = defineResource({
  apiVersion,
  kind: 'NodeMaintenance',
  plural: 'nodemaintenances',
  namespaced: false,
});

const template = (app: string, image = 'app'): V1PodTemplateSpec => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'app', image }] },
});

/** What people do to the cluster during a fault run, and the record of it that the checks need. */
export class World {
  readonly client: KubeClient;
  /** Nodes that have a maintenance which has not been deleted. */
  readonly maintained: Set<string> = new Set();
  /** Foreign taints that the server has acknowledged: key to node. */
  readonly taints: Map<string, string> = new Map();
  readonly #random: Random;
  #serial = 0;

  constructor(client: KubeClient, random: Random) {
    this.client = client;
    this.#random = random;
  }

  async populate(): Promise<void> {
    const workload = (name: string, replicas: number, app = name): CloneSet => ({
      metadata: { namespace: NAMESPACE, name },
      spec: { replicas, selector: { matchLabels: { app } }, template: template(app) },
    });
    for (const [name, replicas] of Object.entries(GUARDED)) {
      const { metadata = {}, spec } = workload(name, replicas);
      await this.client.create(Deployments, { metadata, spec });
      await this.client.create(PodDisruptionBudgets, {
        metadata,
        spec: { maxUnavailable: 1, selector: spec.selector },
      });
    }
    // Its budget allows no disruption, so only a surge can move it.
    const surged = workload('surged', SURGED_REPLICAS);
    Object.assign(surged.spec.template.spec ?? {}, {
      nodeSelector: { pool: 'roll' },
      tolerations: [POOL_TAINT],
    });
    await this.client.create(Deployments, { metadata: surged.metadata ?? {}, spec: surged.spec });
    await this.client.create(PodDisruptionBudgets, {
      metadata: surged.metadata ?? {},
      spec: { minAvailable: SURGED_REPLICAS, selector: surged.spec.selector },
    });
    // Its pods come back under the same names, which is what tempts a drain to evict from another node.
    const { metadata = {}, spec } = workload('db', 4);
    await this.client.create(StatefulSets, { metadata, spec: { ...spec, podManagementPolicy: 'Parallel' } });
    // One selector for both, so that they are rivals for every orphan.
    for (const name of CLONE_SETS) await this.client.create(CloneSets, workload(name, 5, 'clone'));
  }

  /** One random change, carried through any outage. */
  async act(): Promise<void> {
    const random = this.#random;
    const [node, set, replicas, serial] = [
      random.pick(NODES),
      random.pick(CLONE_SETS),
      random.between(0, 20),
      this.#serial++,
    ];
    const action = random.pick<() => Promise<unknown>>([
      () => this.toggleMaintenance(node),
      () => this.addTaint(node, serial),
      () => this.addTaint(node, serial),
      () => this.editCloneSet(set, (spec) => (spec.replicas = replicas)),
      () => this.editCloneSet(set, (spec) => (spec.template = template('clone', `app:${serial}`))),
      () =>
        createOrRetain(this.client, Pods, {
          ...template('clone'),
          metadata: { namespace: NAMESPACE, name: `orphan-${serial}`, labels: { app: 'clone' } },
        }),
    ]);
    await withRetries(action);
  }

  async toggleMaintenance(name: string): Promise<void> {
    if (this.maintained.has(name)) {
      await this.client
        .delete(Maintenances, { name })
        .catch((error: unknown) => (isNotFound(error) ? undefined : Promise.reject(error)));
      this.maintained.delete(name);
    } else if (this.maintained.size < MAX_MAINTENANCES) {
      // One that is still being deleted is left to go.
      const { items } = await this.client.list(Maintenances);
      if (items.some(({ metadata }) => metadata?.name === name && metadata.deletionTimestamp)) return;
      await createOrRetain(this.client, Maintenances, { metadata: { name }, spec: { force: true } });
      this.maintained.add(name);
    }
  }

  async addTaint(node: string, serial: number): Promise<void> {
    const taint = (key: string): { key: string; effect: string } => ({ key, effect: 'PreferNoSchedule' });
    const [oldest] = this.taints;
    if (oldest && this.taints.size >= MAX_TAINTS) {
      this.taints.delete(oldest[0]);
      await removeTaintOffNode(this.client, oldest[1], taint(oldest[0]));
    }
    await addOrUpdateTaintOnNode(this.client, node, taint(`example.com/foreign-${serial}`));
    this.taints.set(`example.com/foreign-${serial}`, node);
  }

  async editCloneSet(name: string, change: (spec: CloneSet['spec']) => unknown): Promise<void> {
    const stored = await this.client.get(CloneSets, { namespace: NAMESPACE, name });
    await createOrMutate(this.client, CloneSets, stored, (set) => void change(set.spec));
  }
}

/** A server that is starting gives any answer for a moment, 403 and 404 included. */
export function withRetries<T>(step: () => Promise<T>): Promise<T> {
  return retry(step, { shouldRetry: () => true, backoff: { attempts: 100 } });
}
