import { ConfigMaps, defineResource, Deployments, Nodes, Pods, ServiceAccounts } from '@keelson/core';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { replacementFor } from './replacement.ts';

const Widgets = defineResource({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});

/** Takes `{ manager: ['spec.size', ...] }`. */
function owned(fieldsByManager) {
  return Object.entries(fieldsByManager).map(([manager, paths]) => {
    const fieldsV1 = {};
    for (const path of paths) path.split('.').reduce((set, name) => (set[`f:${name}`] ??= {}), fieldsV1);
    return { manager, operation: 'Update', fieldsV1 };
  });
}

function replace(resource, live, owners, manifest) {
  const stored = { ...live, metadata: { ...live.metadata, managedFields: owned(owners) } };
  const { replacement } = replacementFor(resource, stored, manifest, { manager: 'me', formerly: 'old' });
  const { managedFields: _, ...metadata } = replacement.metadata;
  return { ...replacement, metadata };
}

const data = { data: { a: '1', b: '1' } };

test.for([
  [
    'my key goes, and theirs stays',
    ConfigMaps,
    data,
    { me: ['data.a'], they: ['data.b'] },
    {},
    { data: { b: '1' } },
  ],
  [
    'a key that we share stays',
    ConfigMaps,
    data,
    { me: ['data.a', 'data.b'], they: ['data.b'] },
    {},
    { data: { b: '1' } },
  ],
  ["nobody's key stays", ConfigMaps, data, { me: ['data.a'] }, {}, { data: { b: '1' } }],
  ['all stays if no owner is recorded', ConfigMaps, data, {}, {}, data],
  [
    'a null from YAML erases nothing of theirs',
    ConfigMaps,
    data,
    { they: ['data.a', 'data.b'] },
    { data: null },
    data,
  ],
  [
    'a null is stored in a custom resource',
    Widgets,
    { spec: { a: 1 } },
    { they: ['spec.a'] },
    { spec: { a: null } },
  ],
  [
    'my replicas stay',
    Widgets,
    { spec: { replicas: 3 } },
    { me: ['spec.replicas'] },
    { spec: {} },
    { spec: { replicas: 3 } },
  ],
  [
    'replicas that are named win',
    Deployments,
    { spec: { replicas: 3 } },
    { they: ['spec.replicas'] },
    { spec: { replicas: 0 } },
  ],
  [
    'the status stays',
    Widgets,
    { status: { ok: true } },
    { me: ['status.ok'] },
    {},
    { status: { ok: true } },
  ],
  [
    'an atomic map is replaced whole',
    Widgets,
    { spec: { ref: { a: 1 } } },
    { me: ['spec.ref'] },
    { spec: { ref: { b: 1 } } },
  ],
  [
    'an empty list clears an atomic one',
    ServiceAccounts,
    { imagePullSecrets: [{ name: 'a' }] },
    { they: ['imagePullSecrets'] },
    { imagePullSecrets: [] },
  ],
  [
    'an injected volume stays',
    Pods,
    { spec: { volumes: [{ name: 'token' }] } },
    { me: ['spec.hostname'] },
    { spec: { volumes: [{ name: 'data' }] } },
    { spec: { volumes: [{ name: 'token' }, { name: 'data' }] } },
  ],
  [
    "under my former name, content is the manifest's, but labels and a cordon are not",
    Nodes,
    { metadata: { labels: { a: '1' } }, spec: { unschedulable: true, other: 1 } },
    { old: ['metadata.labels.a', 'spec.unschedulable', 'spec.other'] },
    {},
    { metadata: { labels: { a: '1' } }, spec: { unschedulable: true } },
  ],
  [
    'once I have a name of my own, the former is another',
    ConfigMaps,
    data,
    { me: ['data.a'], old: ['data.b'] },
    {},
    { data: { b: '1' } },
  ],
  [
    'an owner that is named is replaced in its place',
    Widgets,
    { metadata: { ownerReferences: [{ uid: 'a', name: 'old' }, { uid: 'b' }] } },
    {},
    { metadata: { ownerReferences: [{ uid: 'a', controller: true }] } },
    { metadata: { ownerReferences: [{ uid: 'a', controller: true }, { uid: 'b' }] } },
  ],
  [
    'a value of the wrong type is left to the server',
    Widgets,
    { metadata: { labels: { a: '1' } } },
    {},
    { metadata: { labels: 'a' } },
  ],
])('%s', ([, resource, live, owners, manifest, expected = manifest]) => {
  expect(replace(resource, live, owners, manifest)).toEqual({ metadata: {}, ...expected });
});

test("no other's label or finalizer is lost, and a repeat changes nothing", async () => {
  const key = fc.constantFrom('a', 'b', 'c', '__proto__', 'constructor');
  const labels = fc.array(fc.tuple(key, fc.string())).map((entries) => Object.fromEntries(entries));
  const object = fc.record({ metadata: fc.record({ labels, finalizers: fc.uniqueArray(key) }) });
  await fc.assert(
    fc.property(object, object, (live, desired) => {
      const once = replace(Widgets, live, {}, desired);
      const wanted = new Map([live, desired].flatMap(({ metadata }) => Object.entries(metadata.labels)));
      expect(new Map(Object.entries(once.metadata.labels))).toEqual(wanted);
      expect(once.metadata.finalizers).toEqual([
        ...new Set([...live.metadata.finalizers, ...desired.metadata.finalizers]),
      ]);
      expect(JSON.stringify(replace(Widgets, once, {}, desired))).toBe(JSON.stringify(once));
    }),
    { seed: 4 },
  );
});
