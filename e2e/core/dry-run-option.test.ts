import * as apiclient from '@keelson/apiclient';
import { ConfigMaps, editObject } from '@keelson/core';
import { installCrd, migrateStorage } from '@keelson/crd';
import * as drain from '@keelson/drain';
import * as nodeops from '@keelson/nodeops';
import { addFinalizer, mutateStatus, removeFinalizer } from '@keelson/runtime';
import { expect, test } from 'vitest';

const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'default', name: 'settings' } };
const owner = { metadata: { namespace: 'default', name: 'owner', uid: '1' } };
const options = { fieldManager: 'test', timeoutMs: 1000, dryRun: true };
const taint = { key: 'a', effect: 'NoSchedule' };
const condition = { type: 'A', status: 'True' };
const node = { metadata: { name: 'worker', uid: '1', resourceVersion: '1' } };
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
  ['patchNodeOnce', (client) => apiclient.patchNodeOnce(client, 'worker', () => {}, options)],
  ['cordonNode', (client) => drain.cordonNode(client, 'worker', options)],
  ['uncordonNode', (client) => drain.uncordonNode(client, 'worker', options)],
  ['drainNode', (client) => drain.drainNode(client, 'worker', options)],
  ['drainStep', (client) => drain.drainStep(client, 'worker', options)],
  ['drainNodes', (client) => drain.drainNodes(client, ['worker'], options)],
  ['moveStep', (client) => drain.moveStep(client, object, options)],
  ['abandonRun', (client) => drain.abandonRun(client, 'run', options)],
  ['addOrUpdateTaintOnNode', (client) => nodeops.addOrUpdateTaintOnNode(client, 'worker', taint, options)],
  ['removeTaintOffNode', (client) => nodeops.removeTaintOffNode(client, 'worker', taint, options)],
  [
    'patchNodeTaints',
    (client) =>
      nodeops.patchNodeTaints(client, 'worker', node, { ...node, spec: { taints: [taint] } }, options),
  ],
  [
    'addOrUpdateConditionsOnNode',
    (client) => nodeops.addOrUpdateConditionsOnNode(client, 'worker', condition, options),
  ],
  ['removeConditionFromNode', (client) => nodeops.removeConditionFromNode(client, 'worker', 'A', options)],
  ['installCrd', (client) => installCrd(client, {}, options)],
  ['migrateStorage', (client) => migrateStorage(client, ConfigMaps, options)],
  ['mutateStatus', (client) => mutateStatus(client, ConfigMaps, owner, () => {}, options)],
  ['addFinalizer', (client) => addFinalizer(client, ConfigMaps, owner, 'example.com/a', options)],
  ['removeFinalizer', (client) => removeFinalizer(client, ConfigMaps, owner, 'example.com/a', options)],
])('%s refuses dryRun before any request', async ([, call]) => {
  const client = apiclient.createDryRunClient({ resources: [ConfigMaps] });
  await expect(async () => call(client)).rejects.toThrow('createDryRunClient');
  expect(client.actions).toEqual([]);
});
