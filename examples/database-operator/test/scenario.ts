import assert from 'node:assert/strict';
import { findCondition } from '@keelson/core';
import type { ScenarioContext } from '@keelson/testenv';
import { Databases } from '../src/api.ts';

/** A Database from its creation to its deletion. */
export async function scenario({ client, namespace, settled }: ScenarioContext): Promise<void> {
  const metadata = { namespace, name: 'shop' };
  const [storage, backup] = [{ size: '1Gi' }, { schedule: '0 3 * * *' }];
  await client.create(Databases, {
    metadata,
    spec: { version: 17, storage, backup, deletionPolicy: 'Delete' },
  });
  await settled();
  // No controller runs its StatefulSet here, so this is as far as it gets.
  assert.equal(findCondition(await client.get(Databases, metadata), 'Ready')?.reason, 'Starting');
  await client.patch(Databases, metadata, { type: 'merge', body: { spec: { backup: null } } });
  await settled();
  await client.delete(Databases, metadata);
}
