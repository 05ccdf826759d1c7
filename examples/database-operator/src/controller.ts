import { CronJobs, metadataOf, PersistentVolumeClaims, Secrets, Services, StatefulSets } from '@keelson/core';
import { type Manager, toReferrers, withFinalizer } from '@keelson/runtime';
import { Databases } from './api.ts';
import { claimsOf, PodMonitors, secretsOf } from './objects.ts';
import { reconcileDatabase } from './reconcile.ts';
import { applyDeletionPolicy } from './storage.ts';

/** The controller alone. It needs no webhook for Databases that are written in v1. */
export function addDatabaseController(manager: Manager): void {
  manager.addController({
    name: 'databases',
    for: Databases,
    owns: [StatefulSets, Services, CronJobs, { resource: PodMonitors, optional: true }],
    watches: [
      { resource: metadataOf(Secrets), map: toReferrers(manager.informerFor(Databases), secretsOf) },
      { resource: PersistentVolumeClaims, map: toReferrers(manager.informerFor(Databases), claimsOf) },
    ],
    async reconcile(key, { signal }) {
      const database = await manager.cache.find(Databases, key, { signal });
      if (!database) return;
      await withFinalizer(manager.client, Databases, database, 'examples.keelson.dev/data', {
        apply: (current) => reconcileDatabase(manager, current, signal),
        cleanUp: (current) => applyDeletionPolicy(manager, current, signal),
        signal,
      });
    },
  });
}
