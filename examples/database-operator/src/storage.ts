// The claims and the password have no owner reference, so that garbage collection can never take the data.
import { createOrMutate, createOrRetain } from '@keelson/apiclient';
import {
  getIfExists,
  keyOf,
  metadataOf,
  PersistentVolumeClaims,
  Quantity,
  type Resource,
  Secrets,
} from '@keelson/core';
import type { Manager } from '@keelson/runtime';
import type { Database } from './api.ts';
import { claimFor, DATABASE_LABEL, namesOf, passwordFor } from './objects.ts';

export type Cluster = Pick<Manager, 'client' | 'cache'>;

/** PostgreSQL stores the password with its data, so a new one is of use only while there is no data. */
export async function ensurePassword({ client, cache }: Cluster, database: Database, signal: AbortSignal) {
  const secret = passwordFor(database);
  if (await cache.find(metadataOf(Secrets), keyOf(secret), { signal })) return true;
  const data = await cache.find(PersistentVolumeClaims, keyOf(claimFor(database, 'data')), { signal });
  if (data && !data.metadata.deletionTimestamp) return false;
  await createOrRetain(client, Secrets, secret, { signal });
  return true;
}

/** Creates the claim, or expands it. It may be one that an earlier Database of this name has left. */
export async function ensureClaim(
  { client }: Cluster,
  database: Database,
  part: 'data' | 'backups',
  signal: AbortSignal,
): Promise<void> {
  const { name } = keyOf(database);
  const { size } = database.spec.storage;
  await createOrMutate(
    client,
    PersistentVolumeClaims,
    claimFor(database, part),
    ({ metadata, spec, status }) => {
      if (metadata?.deletionTimestamp) throw new Error(`Claim ${metadata.name} is being deleted.`);
      if (metadata?.labels?.[DATABASE_LABEL] !== name) {
        throw new Error(
          `Claim ${metadata?.name} is not this Database's. To use it, label it ${DATABASE_LABEL}=${name}.`,
        );
      }
      // The API server lets only a bound claim grow.
      const requests = status?.phase === 'Bound' && spec?.resources?.requests;
      if (requests && Quantity.parse(size).cmp(requests['storage'] ?? 0) > 0) requests['storage'] = size;
    },
    { signal },
  );
}

/** The password goes last, so that no data is ever left without it. */
export async function applyDeletionPolicy({ client }: Cluster, database: Database, signal: AbortSignal) {
  if (database.spec.deletionPolicy === 'Retain') return;
  const { namespace, name } = keyOf(database);
  const { data, backups, password } = namesOf(database);
  const parts: [Resource, string][] = [
    [PersistentVolumeClaims, data],
    [PersistentVolumeClaims, backups],
    [Secrets, password],
  ];
  for (const [resource, part] of parts) {
    const key = { namespace, name: part };
    const { metadata } = (await getIfExists(client, metadataOf(resource), key, { signal })) ?? {};
    if (metadata?.labels?.[DATABASE_LABEL] !== name) continue;
    await client.delete(resource, key, { preconditions: { uid: metadata.uid }, signal });
  }
}
