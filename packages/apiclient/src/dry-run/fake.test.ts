import { ConfigMaps, Deployments, getIfExists, metadataOf, Secrets } from '@keelson/core';
import { describe, expect, test } from 'vitest';
import { childrenOf } from '../children/children-of.ts';
import { KubeWaiter } from '../wait/kube-waiter.ts';
import { apply } from '../writes/apply.ts';
import { createOrUpdate } from '../writes/create-or.ts';
import { createDryRunClient } from './dry-run-client.ts';

const key = { namespace: 'default', name: 'a' };
const configMap = (metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { ...key, ...metadata },
  data: { a: 'old', seeded: 'stays' },
});
const merge = (body) => ({ type: 'merge', body });

describe('apply', () => {
  test('sets its fields over a seeded object, and later removes only those', async () => {
    const fake = createDryRunClient({ objects: [configMap()] });
    const applyData = async (data, fieldManager = 'mine') => {
      const { outcome, object } = await apply(fake, ConfigMaps, { metadata: key, data }, { fieldManager });
      return [outcome, object.data];
    };
    expect(await applyData({ a: 'new', b: '1' })).toEqual(['updated', { a: 'new', b: '1', seeded: 'stays' }]);
    expect((await applyData({ a: 'new', b: '1' }))[0]).toBe('unchanged');
    expect((await applyData({ b: '1' }, 'theirs'))[0]).toBe('unchanged');
    expect(await applyData(undefined)).toEqual(['updated', { b: '1', seeded: 'stays' }]);
    await expect(applyData({ b: '2' })).rejects.toMatchObject({
      code: 409,
      causes: [{ reason: 'FieldManagerConflict', message: 'conflict with "theirs"', field: '.data.b' }],
    });
  });

  test('merges containers by name, and replaces their arguments', async () => {
    const withContainers = (...containers) => ({
      metadata: key,
      spec: { template: { spec: { containers } } },
    });
    const sidecar = { name: 'sidecar', image: 'proxy' };
    const seeded = withContainers({ name: 'app', image: 'app:1', args: ['a'] }, sidecar);
    const fake = createDryRunClient({ objects: [{ apiVersion: 'apps/v1', kind: 'Deployment', ...seeded }] });
    const { object } = await apply(fake, Deployments, withContainers({ name: 'app', args: ['b'] }), {
      fieldManager: 'mine',
    });
    expect(object.spec).toEqual(withContainers({ name: 'app', image: 'app:1', args: ['b'] }, sidecar).spec);
  });

  test('serves childrenOf, also as its reader', async () => {
    const fake = createDryRunClient({ objects: [configMap()] });
    const owner = await fake.get(ConfigMaps, key);
    const pass = () => childrenOf(fake, ConfigMaps, owner, { fieldManager: 'mine', reader: fake });
    const secret = { metadata: { name: 'child' }, stringData: { a: '1' } };
    for (let round = 0; round < 2; round++) await pass().apply(Secrets, secret);
    expect(fake.actions.filter(({ verb }) => verb === 'patch')).toHaveLength(1);

    await fake.patch(Secrets, { ...key, name: 'child' }, merge({ data: { a: 'Mg==' } }));
    expect(await pass().apply(Secrets, secret)).toMatchObject({
      outcome: 'updated',
      object: { data: { a: 'MQ==' } },
    });
    await expect(pass().apply(metadataOf(Secrets), secret)).rejects.toThrow('without metadataOf');
    expect(await pass().prune([metadataOf(Secrets)])).toMatchObject([{ metadata: { name: 'child' } }]);
  });
});

describe('a finalizer', () => {
  const held = configMap({ finalizers: ['example.com/a', 'example.com/b'] });
  const setFinalizers = (fake, ...finalizers) =>
    fake.patch(ConfigMaps, key, merge({ metadata: { finalizers } }));

  test('keeps a deleted object until its last finalizer goes, and a watch shows each step', async () => {
    const fake = createDryRunClient({ objects: [held] });
    const { resourceVersion } = await fake.list(ConfigMaps);
    const terminating = await fake.delete(ConfigMaps, key);
    expect(terminating.metadata.deletionTimestamp).toBeInstanceOf(Date);
    expect(await fake.delete(ConfigMaps, key)).toEqual(terminating);
    await expect(setFinalizers(fake, 'example.com/new')).rejects.toMatchObject({ code: 422 });
    await setFinalizers(fake, 'example.com/b');
    await setFinalizers(fake);
    expect(await getIfExists(fake, ConfigMaps, key)).toBeUndefined();

    const types = [];
    for await (const { type } of fake.watch(ConfigMaps, { resourceVersion })) {
      if (types.push(type) === 3) break;
    }
    expect(types).toEqual(['MODIFIED', 'MODIFIED', 'DELETED']);
  });

  test('holds for the delete of a collection', async () => {
    const fake = createDryRunClient({ objects: [held, configMap({ name: 'free' })] });
    await fake.request({ method: 'DELETE', path: '/api/v1/namespaces/default/configmaps' });
    expect((await fake.list(ConfigMaps)).items).toMatchObject([
      { metadata: { name: 'a', deletionTimestamp: expect.any(Date) } },
    ]);
  });

  test('holds nothing with honorFinalizers: false', async () => {
    const fake = createDryRunClient({ objects: [held], honorFinalizers: false });
    await fake.delete(ConfigMaps, key);
    expect(await getIfExists(fake, ConfigMaps, key)).toBeUndefined();
  });
});

test('metadataOf shows only metadata, and a patch through it keeps the rest', async () => {
  const fake = createDryRunClient({ objects: [configMap()] });
  const partial = metadataOf(ConfigMaps);
  const { items, resourceVersion } = await fake.list(partial);
  const patched = await fake.patch(partial, key, merge({ metadata: { labels: { a: '1' } } }));
  const events = fake.watch(partial, { resourceVersion })[Symbol.asyncIterator]();
  const { value: event } = await events.next();
  await events.return();
  for (const object of [items[0], patched, event.object, await fake.get(partial, key)]) {
    expect(Object.keys(object)).toEqual(['apiVersion', 'kind', 'metadata']);
  }
  expect(await fake.get(ConfigMaps, key)).toMatchObject(configMap({ labels: { a: '1' } }));
});

const fail = () => {
  throw new Error('The disk is full');
};

test.for([
  { writer: { write: fail } },
  { writer: { write: async () => fail() } },
  { writer: { write() {} }, marshal: fail },
])('a log that fails does not fail the work (%#)', async (options) => {
  const fake = createDryRunClient(options);
  expect((await createOrUpdate(fake, ConfigMaps, configMap())).outcome).toBe('created');
  await expect(new KubeWaiter(fake, options).waitForApi()).resolves.toBeUndefined();
});
