import { randomBytes } from 'node:crypto';
import { createOrRetain } from '@keelson/apiclient';
import {
  createSameNodeRanker,
  createSpreadConstraintsRanker,
  doItSlowly,
  getPersistentVolumeClaims,
  INSTANCE_ID_LABEL,
  isPodActive,
  type Ranker,
} from '@keelson/cloneset-utils';
import { ControllerRefManager, isControlledBy } from '@keelson/controller-ref';
import { getControllerOf, mapConcurrently, PersistentVolumeClaims, Pods } from '@keelson/core';
import { type Informer, type Manager } from '@keelson/runtime';
import type { V1Pod } from '@kubernetes/client-node';
import { type CloneSet, CloneSets } from './api.ts';
import { deleteObject } from './delete-object.ts';
import { buildPod, podKey } from './pod-template.ts';

/** A pass stops at this many creates, so that it soon notices a changed spec. */
const MAX_CREATES_PER_PASS = 250;
const MAX_WRITES_AT_ONCE = 32;

/** Claims, creates and deletes the pods of CloneSets. */
export class Replicas {
  readonly #manager: Manager;
  readonly #pods: Informer<V1Pod>;

  constructor(manager: Manager) {
    this.#manager = manager;
    this.#pods = manager.informerFor(Pods);
    this.#pods.addIndex('orphans', (pod) => (getControllerOf(pod) ? undefined : pod.metadata?.namespace));
  }

  /** Adopts matching orphans and releases pods that no longer match. Resolves to the set's active pods. */
  async claim(set: CloneSet, signal: AbortSignal): Promise<V1Pod[]> {
    const { namespace, uid: ownerUid } = set.metadata;
    // The cache shows all of our own writes, even one whose reply was lost, so this count never lags behind them.
    const children = await this.#manager.cache.list(Pods, { namespace, ownerUid, signal });
    const candidates = [
      ...children.items.filter(getControllerOf),
      ...this.#pods.byIndex('orphans', namespace),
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

  /** Creates the pods that `active` lacks, each after its claims. Resolves to how many. */
  async create(set: CloneSet, revision: string, active: V1Pod[], signal: AbortSignal): Promise<number> {
    const { client } = this.#manager;
    const { freeIds, holders } = this.#idleClaims(set, active);
    await this.delete(
      holders.filter(({ metadata }) => !metadata?.deletionTimestamp),
      signal,
    );
    const createOne = async (index: number): Promise<void> => {
      const pod = buildPod(set, revision, freeIds[index] ?? randomBytes(5).toString('hex'));
      for (const claim of getPersistentVolumeClaims(set, pod).values()) {
        await createOrRetain(client, PersistentVolumeClaims, claim, { signal });
      }
      // The name is ours to choose, so a create whose reply was lost can be repeated without making a second pod.
      await createOrRetain(client, Pods, pod, { signal });
    };
    // A replacement waits until the old pod has gone, or it would start on empty claims.
    const missing = set.spec.replicas - active.length;
    const count = Math.min(missing, Math.max(freeIds.length, missing - holders.length), MAX_CREATES_PER_PASS);
    return doItSlowly(count, 1, createOne, { maxBatchSize: MAX_WRITES_AT_ONCE, signal });
  }

  /** Deletes pods and leaves their claims for later ones. */
  async delete(pods: V1Pod[], signal: AbortSignal): Promise<void> {
    const deleteOne = (pod: V1Pod): Promise<void> => deleteObject(this.#manager.client, Pods, pod, signal);
    await mapConcurrently(pods, deleteOne, { concurrency: MAX_WRITES_AT_ONCE, signal });
  }

  /** Ranks pods so that those which stay are spread as the template asks, or else over nodes. */
  async rank(set: CloneSet, pods: V1Pod[], signal: AbortSignal): Promise<Ranker> {
    const constraints = set.spec.template.spec.topologySpreadConstraints;
    if (!constraints?.length) return createSameNodeRanker(pods);
    return createSpreadConstraintsRanker(pods, constraints, this.#manager.cache, { signal });
  }

  /** The ids of claims that wait for a pod, and the finished or terminating pods that still hold others. */
  #idleClaims(set: CloneSet, active: V1Pod[]): { freeIds: string[]; holders: V1Pod[] } {
    const claims = this.#manager.informerFor(PersistentVolumeClaims).byIndex('ownerUid', set.metadata.uid);
    const ids = new Set(claims.flatMap(({ metadata }) => metadata?.labels?.[INSTANCE_ID_LABEL] ?? []));
    for (const { metadata } of claims) {
      if (metadata?.deletionTimestamp) ids.delete(metadata.labels?.[INSTANCE_ID_LABEL] ?? '');
    }
    const activeUids = new Set(active.map(({ metadata }) => metadata?.uid));
    return {
      freeIds: [...ids].filter((id) => !this.#pods.get(podKey(set, id))),
      holders: [...ids]
        .flatMap((id) => this.#pods.get(podKey(set, id)) ?? [])
        .filter((pod) => isControlledBy(pod, set) && !activeUids.has(pod.metadata?.uid) && !isPodActive(pod)),
    };
  }
}
