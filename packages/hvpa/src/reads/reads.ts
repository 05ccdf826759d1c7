import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import { isControlledBy } from '@keelson/controller-ref';
import {
  getControllerOf,
  getIfExists,
  keyOf,
  type KubeObject,
  type ObjectKey,
  type Resource,
} from '@keelson/core';
import type { Informer, Manager } from '@keelson/runtime';
import { type Hvpa, Hvpas } from '../api/hvpa.ts';
import { isSuspect } from '../oom/out-of-memory.ts';
import type { Pass } from '../pass.ts';
import { indexByLabels } from './label-index.ts';

/** Where a pass looks things up. What it gets may be shared, and must not be edited. */
export interface Reads {
  hvpa(key: ObjectKey, pass: Pass): Promise<Hvpa | undefined>;
  /** At least the Hvpa's own children of this kind, and the orphans that the selector matches. */
  candidates<T extends KubeObject>(
    resource: Resource<T>,
    hvpa: Hvpa,
    selector: V1LabelSelector,
    pass: Pass,
  ): Promise<T[]>;
  /** At least the watched pods that the selector matches and that were OOM-killed or evicted. */
  suspects(namespace: string, selector: V1LabelSelector): V1Pod[];
}

/** Asks the server each time. It watches no pods. */
export const LIVE_READS: Reads = {
  hvpa: (key, { client, signal }) => getIfExists(client, Hvpas, key, { signal }),
  // No selector: a child that has stopped matching it must be found too, to be released.
  candidates: async (resource, hvpa, _selector, { client, signal }) =>
    (await client.list(resource, { namespace: keyOf(hvpa).namespace, signal })).items,
  suspects: () => [],
};

/** Answers from the indexes of the manager's informers, at a cost that other Hvpas do not add to. */
export function cachedReads(
  manager: Manager,
  childResources: readonly Resource[],
  pods: Informer<V1Pod>,
): Reads {
  const isOrphan = (child: KubeObject): boolean => !getControllerOf(child);
  const findOrphans = new Map(
    childResources.map((resource) => [
      resource,
      indexByLabels(manager.informerFor(resource), 'hvpa-orphans', isOrphan),
    ]),
  );
  return {
    async hvpa(key, { signal }) {
      const informer = manager.informerFor(Hvpas);
      await informer.synced({ signal });
      return informer.get(key);
    },
    async candidates<T extends KubeObject>(
      resource: Resource<T>,
      hvpa: Hvpa,
      selector: V1LabelSelector,
      { signal }: Pass,
    ) {
      const { namespace = '', uid = '' } = hvpa.metadata ?? {};
      const informer = manager.informerFor(resource);
      await informer.synced({ signal });
      const children = (informer.byIndex('ownerUid', uid) as T[]).filter(
        (child) => isControlledBy(child, hvpa) && keyOf(child).namespace === namespace,
      );
      return [...children, ...((findOrphans.get(resource)?.(namespace, selector) ?? []) as T[])];
    },
    suspects: indexByLabels(pods, 'hvpa-suspects', isSuspect),
  };
}
