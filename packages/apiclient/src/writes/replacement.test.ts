import {
  CustomResourceDefinitions,
  defineResource,
  Deployments,
  Pods,
  type Resource,
  Secrets,
  ServiceAccounts,
} from '@keelson/core';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Wire } from '../wire.ts';
import { replacementFor } from './replacement.ts';

const Widgets = defineResource({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});
const fieldsV1 = { 'f:spec': { 'f:replicas': {} } };
const written = { managedFields: [{ fieldsV1 }] };
const scaled = { managedFields: [{ fieldsV1, subresource: 'scale' }] };
const conversion = (clientConfig: object) => ({ spec: { conversion: { webhook: { clientConfig } } } });
const token = { type: 'kubernetes.io/service-account-token' };

test.for<[string, Resource, Wire, Wire, Wire?]>([
  [
    'replicas that are mentioned win',
    Deployments,
    { spec: { replicas: 3, template: {} } },
    { spec: { replicas: 0 } },
  ],
  ['replicas of what is no workload go', Widgets, { metadata: written, spec: { replicas: 3 } }, { spec: {} }],
  [
    'replicas that were scaled stay',
    Widgets,
    { metadata: scaled, spec: { replicas: 3 } },
    {},
    { spec: { replicas: 3 } },
  ],
  [
    'a dropped template does not come back',
    Widgets,
    { spec: { template: { metadata: { annotations: { a: '1' } } } } },
    { spec: {} },
  ],
  ['the status stays', Widgets, { status: { ok: true } }, {}, { status: { ok: true } }],
  [
    'an empty list clears pull secrets',
    ServiceAccounts,
    { imagePullSecrets: [{ name: 'a' }] },
    { imagePullSecrets: [] },
  ],
  [
    'a kind of the same name in another group has no rules',
    { ...Widgets, kind: 'ServiceAccount' },
    { secrets: [{ name: 'a' }] },
    {},
  ],
  [
    'an issued token stays',
    Secrets,
    { ...token, data: { token: 'dA==' } },
    token,
    { ...token, data: { token: 'dA==' } },
  ],
  ['the keys of another Secret go', Secrets, { data: { a: 'dA==' } }, {}],
  [
    'an injected bundle stays',
    CustomResourceDefinitions,
    conversion({ caBundle: 'Y2E=' }),
    conversion({}),
    conversion({ caBundle: 'Y2E=' }),
  ],
  [
    'a dropped conversion webhook goes',
    CustomResourceDefinitions,
    conversion({ caBundle: 'Y2E=' }),
    { spec: {} },
  ],
  [
    'of volumes, only the injected one stays',
    Pods,
    { spec: { volumes: [{ name: 'data' }, { name: 'kube-api-access-x' }] } },
    { spec: {} },
    { spec: { volumes: [{ name: 'kube-api-access-x' }] } },
  ],
  [
    'an owner that is mentioned is replaced in its place',
    Widgets,
    { metadata: { ownerReferences: [{ uid: 'a' }, { uid: 'b' }] } },
    { metadata: { ownerReferences: [{ uid: 'c' }, { uid: 'a', controller: true }] } },
    { metadata: { ownerReferences: [{ uid: 'a', controller: true }, { uid: 'b' }, { uid: 'c' }] } },
  ],
  [
    'a value of the wrong type is left to the server',
    Widgets,
    { metadata: { labels: { a: '1' } } },
    { metadata: { labels: 'a' } },
  ],
])('%s', ([, resource, live, desired, expected = desired]) => {
  expect(replacementFor(resource, live, desired)).toEqual(expected);
});

test('no label or finalizer is lost, and a repeat changes nothing', async () => {
  const key = fc.constantFrom('a', 'b', 'c', '__proto__', 'constructor');
  const labels = fc.array(fc.tuple(key, fc.string())).map((entries) => Object.fromEntries(entries));
  const object = fc.record({ metadata: fc.record({ labels, finalizers: fc.uniqueArray(key) }) });
  await fc.assert(
    fc.property(object, object, (live, desired) => {
      const once = replacementFor(Widgets, live, desired) as typeof live;
      const wanted = new Map([live, desired].flatMap(({ metadata }) => Object.entries(metadata.labels)));
      expect(new Map(Object.entries(once.metadata.labels))).toEqual(wanted);
      expect(once.metadata.finalizers).toEqual([
        ...new Set([...live.metadata.finalizers, ...desired.metadata.finalizers]),
      ]);
      expect(JSON.stringify(replacementFor(Widgets, once, desired))).toBe(JSON.stringify(once));
    }),
    { seed: 4 },
  );
});
