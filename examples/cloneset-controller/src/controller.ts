import { isDeepStrictEqual } from 'node:util';
import {
  ControllerRevisions,
  getControllerOf,
  keyOf,
  type ObjectKey,
  PersistentVolumeClaims,
  Pods,
} from '@keelson/core';
import {
  type Manager,
  mutateStatus,
  type ObjectContext,
  reconcileObject,
  type ReconcileResult,
} from '@keelson/runtime';
import type { V1Pod } from '@kubernetes/client-node';
import { type CloneSet, CloneSets } from './api.ts';
import { choosePodsToDelete, statusOf } from './decisions.ts';
import { checkSelector } from './pod-template.ts';
import { Replicas } from './replicas.ts';
import { revisionOf, syncHistory } from './revisions.ts';

/** Keeps the pods of every CloneSet at the number and the revision that it asks for. */
export function addCloneSetController(manager: Manager): void {
  const sets = manager.informerFor(CloneSets);
  const replicas = new Replicas(manager);

  manager.addController({
    name: 'cloneset',
    for: CloneSets,
    owns: [Pods, PersistentVolumeClaims, ControllerRevisions],
    watches: [{ resource: Pods, map: setsThatMightAdopt }],
    concurrency: 4,
    // The garbage collector removes the children of a deleted set.
    reconcile: reconcileObject(manager, CloneSets, { apply: sync, condition: false }),
  });

  function setsThatMightAdopt(pod: V1Pod): ObjectKey[] {
    return getControllerOf(pod) ? [] : sets.byIndex('namespace', pod.metadata?.namespace ?? '').map(keyOf);
  }

  async function sync(set: CloneSet, { signal, recordEvent }: ObjectContext): Promise<ReconcileResult> {
    const revision = revisionOf(set);
    checkSelector(set, revision);

    const pods = await replicas.claim(set, signal);

    await syncHistory(manager, set, revision, pods, signal);
    const status = statusOf(set, revision, pods);
    if (!isDeepStrictEqual(status, set.status)) {
      await mutateStatus(manager.client, CloneSets, set, (draft) => (draft.status = status), { signal });
    }

    if (pods.length < set.spec.replicas) {
      const count = await replicas.create(set, revision, pods, signal);
      if (count > 0)
        recordEvent({ reason: 'CreatedPods', message: `Created ${count} of revision ${revision}` });
    } else if (pods.length > set.spec.replicas || status.updatedReplicas < pods.length) {
      const ranker = await replicas.rank(set, pods, signal);
      const chosen = choosePodsToDelete(set, revision, pods, ranker);
      await replicas.delete(chosen, signal);
      if (chosen.length > 0) recordEvent({ reason: 'DeletedPods', message: `Deleted ${chosen.length}` });
    }

    // No event tells that a pod has been ready for long enough.
    const isWarmingUp = status.availableReplicas < status.readyReplicas;
    return isWarmingUp ? { requeueAfterMs: set.spec.minReadySeconds * 1000 } : {};
  }
}
