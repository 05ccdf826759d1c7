import type { V1Deployment, V1Pod, V1ReplicaSet, V1Volume } from '@kubernetes/client-node';
import {
  Deployments,
  getControllerOf,
  getIfExists,
  type KubeClient,
  type KubeObject,
  PersistentVolumeClaims,
  PodDisruptionBudgets,
  ReplicaSets,
  type Resource,
  Services,
} from '@keelson/core';
import { remember } from '../maps.ts';
import { budgetName, selects } from '../pods/budgets.ts';
import { isReady } from '../pods/pod-facts.ts';
import { HASH_LABEL } from './record.ts';

export type Eligibility = { replicaSet: V1ReplicaSet; deployment: V1Deployment } | { obstacle: string };

/** The one obstacle that can pass by itself. */
export const NOT_READY = 'it is not Ready, so it serves nothing';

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
    const kind = getControllerOf(pod)?.kind;
    if (kind === 'StatefulSet') return { obstacle: 'a StatefulSet never runs two copies of a pod' };
    const replicaSet = await this.#ownerOf(pod, ReplicaSets);
    const deployment = replicaSet && (await this.#ownerOf(replicaSet, Deployments));
    if (
      !deployment ||
      !replicaSet.spec?.selector.matchLabels?.[HASH_LABEL] ||
      !pod.metadata?.labels?.[HASH_LABEL]
    ) {
      return { obstacle: 'no Deployment manages it' };
    }
    if (deployment.spec?.strategy?.type === 'Recreate')
      return { obstacle: 'its Deployment uses the Recreate strategy' };
    if (replicaSet.spec.template?.spec?.nodeName) return { obstacle: 'its template binds it to this node' };
    if (!isReady(pod)) return { obstacle: NOT_READY };
    const obstacle = (await this.#exclusiveVolume(pod)) ?? (await this.#selectedByHash(pod));
    return obstacle ? { obstacle } : { replicaSet, deployment };
  }

  async #exclusiveVolume(pod: V1Pod): Promise<string | undefined> {
    for (const volume of pod.spec?.volumes ?? []) {
      if (await this.#isExclusive(pod, volume)) return `its volume ${volume.name} is ReadWriteOnce`;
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
  async #selectedByHash(pod: V1Pod): Promise<string | undefined> {
    const labels = pod.metadata?.labels ?? {};
    const { [HASH_LABEL]: _hash, ...withoutHash } = labels;
    const [services, budgets] = await Promise.all([
      this.#list(Services, pod),
      this.#list(PodDisruptionBudgets, pod),
    ]);
    const service = services.find(
      ({ spec }) =>
        spec?.selector?.[HASH_LABEL] &&
        Object.entries(spec.selector).every(([key, value]) => labels[key] === value),
    );
    if (service) return `Service ${service.metadata?.name} selects on ${HASH_LABEL}`;
    const budget = budgets.find(
      (candidate) => selects(candidate, labels) !== selects(candidate, withoutHash),
    );
    return budget && `budget ${budgetName(budget)} selects on ${HASH_LABEL}`;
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

  #list<T extends KubeObject>(resource: Resource<T>, { metadata }: KubeObject): Promise<T[]> {
    const namespace = metadata?.namespace;
    return this.#once(
      `${resource.plural}/${namespace}`,
      async () => (await this.#client.list(resource, { namespace, signal: this.#signal })).items,
    );
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    const forgetFailure = (error: unknown): never => {
      this.#reads.delete(key);
      throw error;
    };
    return remember(this.#reads, key, () => read().catch(forgetFailure)) as Promise<T>;
  }
}
