import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDryRunClient } from '@keelson/apiclient';
import { PersistentVolumeClaims, Secrets, StatefulSets } from '@keelson/core';
import { cacheOver } from '@keelson/runtime';
import { type Database, Databases } from '../src/api.ts';
import { runDatabase } from '../src/reconcile.ts';
import { applyDeletionPolicy } from '../src/storage.ts';

const { signal } = new AbortController();

async function setUp(changes: Partial<Database['spec']> = {}) {
  const client = createDryRunClient();
  const cluster = { client, cache: cacheOver(client) };
  const spec = { version: 17, storage: { size: '1Gi' }, ...changes } as const;
  const database = await client.create(Databases, { metadata: { namespace: 'default', name: 'shop' }, spec });
  return {
    client,
    run: () => runDatabase(cluster, database, false, signal),
    cleanUp: () => applyDeletionPolicy(cluster, database, signal),
  };
}

await test('starts no server before its certificate exists', async () => {
  const { client, run } = await setUp({ tls: { secretName: 'tls' } });
  assert.equal((await run()).reason, 'CertificateMissing');
  assert.deepEqual((await client.list(StatefulSets)).items, []);
});

await test('makes no new password for data that exists', async () => {
  const { client, run } = await setUp();
  assert.equal((await run()).reason, 'Starting');
  await client.delete(Secrets, { namespace: 'default', name: 'shop-password' });
  assert.equal((await run()).reason, 'PasswordMissing');
  assert.deepEqual((await client.list(Secrets)).items, []);
});

for (const [deletionPolicy, left] of [
  ['Retain', 1],
  ['Delete', 0],
] as const) {
  await test(`leaves ${left} claims under the policy ${deletionPolicy}`, async () => {
    const { client, run, cleanUp } = await setUp({ deletionPolicy });
    await run();
    await cleanUp();
    assert.equal((await client.list(PersistentVolumeClaims)).items.length, left);
  });
}
