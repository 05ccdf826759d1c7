import type {
  V1Deployment,
  V1Pod,
  V1PodDisruptionBudget,
  V1ReplicaSet,
  V1Volume,
} from '@kubernetes/client-node';
import {
  Deployments,
  getControllerOf,
  getIfExists,
  type KubeClient,
  type KubeObject,
  PersistentVolumeClaims,
  PodDisruptionBudgets,
  Pods,
  ReplicaSets,
  type Resource,
  type Selection,
  Services,
} from '@keelson/core';
import type { NoSurge } from './decide.ts';
import { budgetName, budgetsOf } from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { isFinished, isReady, isTerminating } from '../facts/pods.ts';
import { HASH_LABEL } from '../facts/surge-record.ts';
import { podSelection } from '../facts/workloads.ts';
import { constraintsThatCount, declaredObstacle, selfAffinityByHost } from './template-rules.ts';

export interface Owners {
  replicaSet: V1ReplicaSet;
  deployment: V1Deployment;
}

export type Eligibility = Owners | { obstacle: NoSurge };

const NOT_READY: NoSurge = { code: 'not-ready', message: 'it is not Ready, so it serves no traffic' };

const SINGLE_NODE_DISKS = [
  'awsElasticBlockStore',
  'azureDisk',
  'cinder',
  'fc',
  'gcePersistentDisk',
  'iscsi',
  'rbd',
  'vsphereVolume',
] as const;

/** Decides whether a pod can be replaced before it is evicted. It reads each object once. */
export class SurgeAssessor {
  readonly #client: Pick<KubeClient, 'get' | 'list'>;
  readonly #signal: AbortSignal | undefined;
  readonly #reads = new Map<string, Promise<unknown>>();

  constructor(client: Pick<KubeClient, 'get' | 'list'>, signal: AbortSignal | undefined) {
    this.#client = client;
    this.#signal = signal;
  }

  async assess(pod: V1Pod): Promise<Eligibility> {
    if (getControllerOf(pod)?.kind === 'StatefulSet')
      return { obstacle: { code: 'stateful-set', message: 'a StatefulSet never runs two copies of a pod' } };
    const replicaSet = await this.#ownerOf(pod, ReplicaSets);
    const deployment = replicaSet && (await this.#ownerOf(replicaSet, Deployments));
    if (
      !deployment ||
      !replicaSet.spec?.selector.matchLabels?.[HASH_LABEL] ||
      !pod.metadata?.labels?.[HASH_LABEL]
    )
      return { obstacle: { code: 'no-deployment', message: 'no Deployment manages it' } };
    const obstacle =
      declaredObstacle(deployment, replicaSet.spec.template?.spec) ??
      (isReady(pod) ? undefined : NOT_READY) ??
      (await this.#exclusiveVolume(pod)) ??
      (await this.#pinnedByAffinity(pod)) ??
      (await this.#selectedByHash(pod)) ??
      (await this.#brokenSpread(pod));
    return obstacle ? { obstacle } : { replicaSet, deployment };
  }

  /** The budgets of the pod's namespace. */
  budgets(pod: V1Pod): Promise<V1PodDisruptionBudget[]> {
    return this.#list(PodDisruptionBudgets, pod);
  }

  /** All that `podSelection` selects. */
  podsOf(replicaSet: V1ReplicaSet): Promise<V1Pod[]> {
    return this.#list(Pods, replicaSet, podSelection(replicaSet).labelSelector);
  }

  async #brokenSpread(pod: V1Pod): Promise<NoSurge | undefined> {
    for (const { labelSelector, maxSkew, topologyKey } of constraintsThatCount(pod)) {
      const counted = await this.#list(Pods, pod, labelSelector);
      // So few pods cannot exceed the skew, wherever they run.
      if (counted.filter((one) => !isTerminating(one) && !isFinished(one)).length <= maxSkew) continue;
      const message = `a surge could break its spread over ${topologyKey}; add ${HASH_LABEL} to the constraint's matchLabelKeys`;
      return { code: 'topology-spread', message };
    }
    return undefined;
  }

  async #pinnedByAffinity(pod: V1Pod): Promise<NoSurge | undefined> {
    const selector = selfAffinityByHost(pod);
    if (!selector) return undefined;
    const runsElsewhere = (other: V1Pod): boolean =>
      Boolean(other.spec?.nodeName) && other.spec?.nodeName !== pod.spec?.nodeName && !isFinished(other);
    if ((await this.#list(Pods, pod, selector)).some(runsElsewhere)) return undefined;
    return { code: 'pinned', message: 'its pod affinity allows a second copy only on this node' };
  }

  async #exclusiveVolume(pod: V1Pod): Promise<NoSurge | undefined> {
    for (const volume of pod.spec?.volumes ?? []) {
      if (await this.#isExclusive(pod, volume))
        return { code: 'exclusive-volume', message: `its volume ${volume.name} is ReadWriteOnce` };
    }
    return undefined;
  }

  async #isExclusive(pod: V1Pod, volume: V1Volume): Promise<boolean> {
    const name = volume.persistentVolumeClaim?.claimName;
    if (!name) return SINGLE_NODE_DISKS.some((disk) => volume[disk]);
    const modes = (await this.#get(PersistentVolumeClaims, pod, name))?.spec?.accessModes ?? [];
    return !modes.includes('ReadWriteMany') && String(modes) !== 'ReadOnlyMany';
  }

  /** Without the label, such a Service would drop the pod and such a budget would stop counting it. */
  async #selectedByHash(pod: V1Pod): Promise<NoSurge | undefined> {
    const labels = pod.metadata?.labels ?? {};
    const { [HASH_LABEL]: _hash, ...withoutHash } = labels;
    const [services, budgets] = await Promise.all([this.#list(Services, pod), this.budgets(pod)]);
    const service = services.find(
      ({ spec }) =>
        spec?.selector?.[HASH_LABEL] &&
        Object.entries(spec.selector).every(([key, value]) => labels[key] === value),
    );
    const before = budgetsOf(pod, budgets);
    const after = budgetsOf({ metadata: { labels: withoutHash } }, budgets);
    const budget = [...before, ...after].find((one) => before.includes(one) !== after.includes(one));
    const selecting = service
      ? `Service ${service.metadata?.name}`
      : budget && `budget ${budgetName(budget)}`;
    return selecting
      ? { code: 'selected-by-hash', message: `${selecting} selects on ${HASH_LABEL}` }
      : undefined;
  }

  async #ownerOf<T extends KubeObject>(child: KubeObject, resource: Resource<T>): Promise<T | undefined> {
    const reference = getControllerOf(child);
    if (reference?.kind !== resource.kind || reference.apiVersion !== resource.apiVersion) return undefined;
    const owner = await this.#get(resource, child, reference.name);
    return owner?.metadata?.uid === reference.uid && !owner.metadata.deletionTimestamp ? owner : undefined;
  }

  #get<T extends KubeObject>(
    resource: Resource<T>,
    { metadata }: KubeObject,
    name: string,
  ): Promise<T | undefined> {
    const namespace = metadata?.namespace;
    return this.#once(`${resource.plural}/${namespace}/${name}`, () =>
      getIfExists(this.#client, resource, { namespace, name }, { signal: this.#signal }),
    );
  }

  #list<T extends KubeObject>(
    resource: Resource<T>,
    { metadata }: KubeObject,
    labelSelector?: Selection['labelSelector'],
  ): Promise<T[]> {
    const namespace = metadata?.namespace;
    return this.#once(
      JSON.stringify([resource.plural, namespace, labelSelector]),
      async () =>
        (await this.#client.list(resource, { namespace, labelSelector, signal: this.#signal })).items,
    );
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    const forgetFailure = (error: unknown): never => {
      this.#reads.delete(key);
      throw error;
    };
    return getOrCreate(this.#reads, key, () => read().catch(forgetFailure)) as Promise<T>;
  }
}
