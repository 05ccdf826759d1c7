import { randomInt } from 'node:crypto';
import { getIfExists, type KubeClient, Quantity, StorageClasses } from '@keelson/core';
import type { WebhookServer } from '@keelson/webhook';
import { Databases } from './api.ts';

export function addDatabaseWebhooks(webhooks: WebhookServer, client: KubeClient): void {
  // A schema's default is the same for all, and every backup would start in the same minute.
  webhooks.mutate(Databases, ({ spec }, { oldObject }) => {
    if (!spec?.backup) return;
    spec.backup.schedule ??= oldObject?.spec.backup?.schedule ?? `${randomInt(60)} ${randomInt(5)} * * *`;
  });

  webhooks.validate(Databases, async ({ spec }, { oldObject, signal, warn }) => {
    if (spec.deletionPolicy === 'Delete' && oldObject?.spec.deletionPolicy !== 'Delete') {
      warn('deleting this Database will also delete its data and backups');
    }
    const { size, className } = spec.storage;
    const growth = oldObject && Quantity.parse(size).cmp(oldObject.spec.storage.size);
    if (growth === -1) return [`storage cannot shrink from ${oldObject?.spec.storage.size} to ${size}`];
    if (growth === 0 || !className) return [];
    const storageClass = await getIfExists(client, StorageClasses, { name: className }, { signal });
    if (!storageClass) return [`StorageClass ${className} does not exist`];
    return growth && !storageClass.allowVolumeExpansion
      ? [`StorageClass ${className} cannot expand volumes`]
      : [];
  });

  // Server-side apply also converts copies that lack one manager's fields, hence `storage?.`.
  webhooks.convert(
    Databases,
    {
      v1alpha1: {
        toHub: ({ spec }) => ({
          spec: {
            version: spec.version,
            storage: { size: spec.size, className: spec.storageClass },
            backup: spec.backupSchedule ? { schedule: spec.backupSchedule } : undefined,
            tls: spec.tlsSecret ? { secretName: spec.tlsSecret } : undefined,
            monitoring: spec.monitoring,
            deletionPolicy: spec.keepData === false ? 'Delete' : 'Retain',
          },
        }),
        fromHub: ({ spec }) => ({
          spec: {
            version: spec.version,
            size: spec.storage?.size,
            storageClass: spec.storage?.className,
            backupSchedule: spec.backup?.schedule,
            tlsSecret: spec.tls?.secretName,
            monitoring: spec.monitoring,
            keepData: spec.deletionPolicy !== 'Delete',
          },
        }),
      },
    },
    { hub: 'v1' },
  );
}
