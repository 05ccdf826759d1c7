import { ConfigMaps, KubeError, Secrets } from '@keelson/core';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { expect, test, vi } from 'vitest';
import { createDryRunClient } from '../dry-run/dry-run-client.ts';
import { apply } from './apply.ts';
import { createOrMutate, createOrUpdate } from './create-or.ts';
import type { Mutator } from '../index.ts';

const metadata = { namespace: 'default', name: 'settings' };
const stored = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { a: '1' } };

test.for<[string, Mutator<V1ConfigMap>, string]>([
  ['throws', () => Promise.reject(new Error('no')), 'no'],
  [
    'throws what would pass if a write threw it',
    () => Promise.reject(new KubeError({ code: 409 })),
    'Conflict',
  ],
  ['renames', (object) => (object.metadata!.name = 'other'), 'changed its name or namespace'],
  ['moves', (object) => (object.metadata!.namespace = 'other'), 'changed its name or namespace'],
  ['returns a copy', (object) => ({ ...object, data: {} }), 'Edit the argument itself'],
])('a mutator that %s writes nothing', async ([, mutator, message]) => {
  const client = createDryRunClient({ objects: [stored] });
  await expect(createOrMutate(client, ConfigMaps, stored, mutator)).rejects.toThrow(message);
  expect(client.actions.map(({ verb }) => verb)).toEqual(['get']);
});

test('the mutator runs only on an existing object, and no change means no write', async () => {
  const [client, mutator] = [createDryRunClient(), vi.fn()];
  await createOrMutate(client, ConfigMaps, stored, mutator);
  expect(mutator).not.toHaveBeenCalled();
  expect((await createOrMutate(client, ConfigMaps, stored, mutator)).outcome).toBe('unchanged');
  expect(client.actions.map(({ verb }) => verb)).toEqual(['get', 'create', 'get']);
});

test('a mutator cannot drop the guard', async () => {
  const client = createDryRunClient({
    objects: [{ ...stored, metadata: { ...metadata, resourceVersion: '7' } }],
  });
  await createOrMutate(
    client,
    ConfigMaps,
    stored,
    (object) => (object.metadata = { ...metadata, labels: { a: '1' } }),
  );
  expect(client.actions[1]?.object?.metadata?.resourceVersion).toBe('7');
});

test('an abort ends a mutator that hangs', async () => {
  const controller = new AbortController();
  const hang = () => new Promise(() => controller.abort('stop'));
  const client = createDryRunClient({ objects: [stored] });
  await expect(createOrMutate(client, ConfigMaps, stored, hang, { signal: controller.signal })).rejects.toBe(
    'stop',
  );
});

test('an object that was read elsewhere can be given as it is, and is not changed', async () => {
  const exported = {
    metadata: Object.freeze({ ...metadata, uid: 'elsewhere', resourceVersion: '1' }),
    data: { a: '2' },
  };
  const result = await createOrUpdate(
    createDryRunClient({ objects: [stored] }),
    ConfigMaps,
    Object.freeze(exported),
  );
  expect(result).toMatchObject({ outcome: 'updated', object: { data: { a: '2' } } });
});

test('a limit on attempts ends the call with the last error', async () => {
  const client = createDryRunClient({
    prependReactors: [() => Promise.reject(new KubeError({ code: 503 }))],
  });
  const backoff = { attempts: 3, initialMs: 0 };
  await expect(createOrUpdate(client, ConfigMaps, stored, { backoff })).rejects.toMatchObject({ code: 503 });
  expect(client.actions).toHaveLength(3);
});

test('bad input is refused before any request', async () => {
  const client = createDryRunClient();
  await expect(createOrUpdate(client, ConfigMaps, { metadata: { generateName: 'a-' } })).rejects.toThrow(
    'metadata.name',
  );
  await expect(createOrUpdate(client, ConfigMaps, { metadata: { name: 'a' } })).rejects.toThrow(
    'pass its namespace',
  );
  await expect(createOrUpdate(client, Secrets, stored)).rejects.toThrow('kind is "ConfigMap"');
  await expect(createOrUpdate(client, ConfigMaps, stored, { timeoutMs: -1 })).rejects.toThrow('timeoutMs');
  await expect(createOrMutate(client, ConfigMaps, stored, {} as never)).rejects.toThrow('mutator must be');
  await expect(apply(client, ConfigMaps, stored, undefined as never)).rejects.toThrow('fieldManager');
  expect(client.actions).toEqual([]);
});
