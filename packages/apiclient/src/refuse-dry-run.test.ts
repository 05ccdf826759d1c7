import { ConfigMaps, editObject } from '@keelson/core';
import { expect, test } from 'vitest';
import * as apiclient from './index.ts';

const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'default', name: 'settings' } };
const owner = { metadata: { namespace: 'default', name: 'owner', uid: '1' } };
const options = { fieldManager: 'test', timeoutMs: 1000, dryRun: true };
const childrenOf = (client: apiclient.DryRunClient, given = { fieldManager: 'test' }) =>
  apiclient.childrenOf(client, ConfigMaps, owner, given);

test.for<[string, (client: apiclient.DryRunClient) => unknown]>([
  ['createOrUpdate', (client) => apiclient.createOrUpdate(client, ConfigMaps, object, options)],
  ['createOrMutate', (client) => apiclient.createOrMutate(client, ConfigMaps, object, () => {}, options)],
  ['createOrRetain', (client) => apiclient.createOrRetain(client, ConfigMaps, object, options)],
  ['apply', (client) => apiclient.apply(client, ConfigMaps, object, options)],
  ['applyManifests', (client) => apiclient.applyManifests(client, [object], options)],
  ['patchNode', (client) => apiclient.patchNode(client, 'worker', () => {}, options)],
  ['editObject', (client) => editObject(client, ConfigMaps, object, () => {}, options)],
  ['childrenOf', (client) => childrenOf(client, options)],
  ['children.apply', (client) => childrenOf(client).apply(ConfigMaps, object, options as object)],
  ['children.prune', (client) => childrenOf(client).prune([ConfigMaps], options as object)],
])('%s refuses dryRun before any request', async ([, call]) => {
  const client = apiclient.createDryRunClient({ resources: [ConfigMaps] });
  await expect(async () => call(client)).rejects.toThrow('createDryRunClient');
  expect(client.actions).toEqual([]);
});
