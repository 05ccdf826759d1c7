import { randomBytes } from 'node:crypto';
import { createOrRetain } from '@keelson/apiclient';
import {
  createSameNodeRanker,
  createSpreadConstraintsRanker,
  doItSlowly,
  getControllerKey,
  getPersistentVolumeClaims,
  INSTANCE_ID_LABEL,
  isPodActive,
  type Ranker,
  type ScaleAction,
  type ScaleExpectations,
} from '@keelson/cloneset-utils';
import { ControllerRefManager } from '@keelson/controller-ref';
import {
  formatKey,
  getControllerOf,
  keyOf,
  type KubeObject,
  mapConcurrently,
  PersistentVolumeClaims,
  Pods,
} from '@keelson/core';
import { type Informer, type Manager, toOwner } from '@keelson/runtime';
import type { V1Pod } from '@kubernetes/client-node';
import { type CloneSet, CloneSets } from './api.ts';
import { deleteObject } from './delete-object.ts';
import { buildPod, podKey } from './pod-template.ts';

/** A pass stops at this many creates, so that it soon notices a changed spec. */
const MOST_CREATES_PER_PASS = 250;
const MOST_WRITES_AT_ONCE = 32;

/** Claims, creates and deletes the pods of CloneSets, and tells `expectations` of each write and each event. */
export class Replicas {
  readonly #manager: Manager;
  readonly #expectations: ScaleExpectations;
  readonly #pods: Informer<V1Pod>;

  constructor(manager: Manager, expectations: ScaleExpectations) {
    this.#manager = manager;
    this.#expectations = expectations;
    this.#pods = manager.informerFor(Pods);
    this.#pods.addIndex('controller', (pod) => getControllerOf(pod)?.uid ?? orphanIndexValue(pod));
    this.#pods.subscribe({
      onAdd: (pod) => this.#observe('create', pod),
      onUpdate: (_old, pod) => {
        if (!isPodActive(pod)) this.#observe('delete', pod);
      },
      onDelete: (pod) => this.#observe('delete', pod),
    });
  }

  /** Adopts matching orphans and releases pods that no longer match. Resolves to the set's active pods. */
  async claim(set: CloneSet, signal: AbortSignal): Promise<V1Pod[]> {
    const candidates = [
      ...this.#pods.byIndex('controller', set.metadata.uid),
      ...this.#pods.byIndex('controller', orphanIndexValue(set)),
    ];
    const owned = await new ControllerRefManager({
      client: this.#manager.client,
      resource: Pods,
      controller: set,
      controllerResource: CloneSets,
      selector: set.spec.selector,
    }).claim(candidates, { signal });
    return owned.filter(isPodActive);
  }

  /** Creates up to `wanted` pods, each after its claims. Resolves to how many. */
  create(set: CloneSet, revision: string, wanted: number, signal: AbortSignal): Promise<number> {
    const { client } = this.#manager;
    const freeIds = this.#freeIds(set);
    const createOne = async (index: number): Promise<void> => {
      const pod = buildPod(set, revision, freeIds[index] ?? randomBytes(5).toString('hex'));
      for (const claim of getPersistentVolumeClaims(set, pod).values()) {
        await createOrRetain(client, PersistentVolumeClaims, claim, { signal });
      }
      // The name is ours to choose, so a create whose reply was lost can be repeated without making a second pod.
      await this.#track(set, 'create', pod, () => createOrRetain(client, Pods, pod, { signal }));
    };
    const count = Math.min(wanted, MOST_CREATES_PER_PASS);
    return doItSlowly(count, 1, createOne, { maxBatchSize: MOST_WRITES_AT_ONCE, signal });
  }

  /** Deletes pods and leaves their claims for later ones. */
  async delete(set: CloneSet, pods: V1Pod[], signal: AbortSignal): Promise<void> {
    const deleteOne = async (pod: V1Pod): Promise<void> => {
      // If the cache has seen it go meanwhile, the event that we would wait for has passed.
      const cached = this.#pods.get(keyOf(pod));
      if (!cached || !isPodActive(cached)) return;
      await this.#track(set, 'delete', pod, () => deleteObject(this.#manager.client, Pods, pod, signal));
    };
    await mapConcurrently(pods, deleteOne, { concurrency: MOST_WRITES_AT_ONCE, signal });
  }

  /** Ranks pods so that those which stay are spread as the template asks, or else over nodes. */
  async rank(set: CloneSet, pods: V1Pod[], signal: AbortSignal): Promise<Ranker> {
    const constraints = set.spec.template.spec.topologySpreadConstraints;
    if (!constraints?.length) return createSameNodeRanker(pods);
    return createSpreadConstraintsRanker(pods, constraints, this.#manager.cache, { signal });
  }

  /** The ids of claims that wait for a pod. An id is not free while its last pod is still terminating. */
  #freeIds(set: CloneSet): string[] {
    const claims = this.#manager.informerFor(PersistentVolumeClaims).byIndex('ownerUid', set.metadata.uid);
    const ids = new Set(claims.flatMap(({ metadata }) => metadata?.labels?.[INSTANCE_ID_LABEL] ?? []));
    for (const { metadata } of claims) {
      if (metadata?.deletionTimestamp) ids.delete(metadata.labels?.[INSTANCE_ID_LABEL] ?? '');
    }
    return [...ids].filter((id) => !this.#pods.get(podKey(set, id)));
  }

  #track(set: CloneSet, action: ScaleAction, pod: V1Pod, write: () => Promise<unknown>): Promise<unknown> {
    return this.#expectations.track(getControllerKey(set), action, keyOf(pod).name, write);
  }

  #observe(action: ScaleAction, pod: V1Pod): void {
    for (const owner of toOwner(CloneSets)(pod)) {
      this.#expectations.observe(formatKey(owner), action, keyOf(pod).name);
    }
  }
}

/** The index value for the pods without a controller in this object's namespace. */
function orphanIndexValue({ metadata }: KubeObject): string {
  return `orphans/${metadata?.namespace}`;
}
