import {
  CronJobs,
  metadataOf,
  PersistentVolumeClaims,
  Secrets,
  Services,
  StatefulSets,
  StorageClasses,
} from '@keelson/core';
import { crdFor } from '@keelson/crd';
import { type Operator, reconcileObject, toReferrers } from '@keelson/runtime';
import { WebhookServer } from '@keelson/webhook';
import { Databases } from './api.ts';
import { claimsOf, PodMonitors, secretsOf } from './objects.ts';
import { reportMonitoring, runDatabase } from './reconcile.ts';
import { applyDeletionPolicy } from './storage.ts';
import { addDatabaseWebhooks } from './webhooks.ts';

export const operator: Operator = {
  name: 'database-operator',
  crds: [crdFor(Databases)],
  rules: [
    // The data and the password are written, but not owned.
    { resource: PersistentVolumeClaims, verbs: ['create', 'update', 'delete'] },
    { resource: Secrets, verbs: ['create', 'delete'] },
    // For admission.
    { resource: StorageClasses, verbs: ['get'] },
  ],
  setup(manager) {
    const databases = manager.informerFor(Databases);
    manager.addController({
      name: 'databases',
      for: Databases,
      owns: [StatefulSets, Services, CronJobs, { resource: PodMonitors, optional: true }],
      watches: [
        { resource: metadataOf(Secrets), map: toReferrers(databases, secretsOf) },
        { resource: PersistentVolumeClaims, map: toReferrers(databases, claimsOf) },
      ],
      reconcile: reconcileObject(manager, Databases, {
        async apply(database, { signal }) {
          const hasPrometheus = manager.informerFor(PodMonitors).isServed;
          const outcome = await runDatabase(manager, database, hasPrometheus, signal);
          await reportMonitoring(manager, database, hasPrometheus, signal);
          return outcome;
        },
        cleanUp: (database, { signal }) => applyDeletionPolicy(manager, database, signal),
        finalizer: 'examples.keelson.dev/data',
      }),
    });
    addDatabaseWebhooks(manager.webhooks(WebhookServer), manager.client);
  },
};
