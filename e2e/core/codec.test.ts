import {
  cloneObject,
  ConfigMaps,
  createClient,
  CustomResourceDefinitions,
  keyOf,
  Leases,
  NetworkPolicies,
  Pods,
  retryOnConflict,
} from '@keelson/core';
import { beforeEach, describe, expect, it } from 'vitest';
import { createNamespace } from '../support/namespace.ts';
import { buildPod } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';

const env = useTestEnv({ crds: buildCrd() });
const rawGet = async (path) => (await client.request({ method: 'GET', path })).json();
let client, namespace, key;

beforeEach(async () => {
  ({ client } = env);
  namespace = await createNamespace(client);
  key = { namespace, name: 'a' };
});

describe('the codec', () => {
  it.each([
    ['pod', Pods, buildPod({})],
    ['custom resource', Widgets, { spec: { from: '2024-01-01T00:00:00Z', list: [null, 1.5] } }],
  ])('gives the same %s by create, get, list and watch', async (_, resource, object) => {
    const { resourceVersion } = await client.list(resource, { namespace });
    const created = await client.create(resource, { ...object, metadata: key });
    expect(created.metadata.creationTimestamp).toBeInstanceOf(Date);
    expect(await client.get(resource, key)).toStrictEqual(created);
    expect((await client.list(resource, { namespace })).items).toStrictEqual([created]);
    for await (const event of client.watch(resource, { namespace, resourceVersion })) {
      expect(event).toStrictEqual({ type: 'ADDED', object: created });
      break;
    }
  });

  it.each(['from', '_from'])(
    'keeps the peers of a NetworkPolicy written as %s, through a watch and back',
    async (field) => {
      const peers = [{ podSelector: { matchLabels: { a: 'b' } } }];
      await client.create(NetworkPolicies, {
        metadata: key,
        spec: { podSelector: {}, ingress: [{ [field]: peers }] },
      });
      for await (const { object } of client.watch(NetworkPolicies, { namespace })) {
        expect(object.spec.ingress).toEqual([{ _from: peers }]);
        await client.update(NetworkPolicies, object);
        break;
      }
      const stored = await rawGet(`/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies/a`);
      expect(stored.spec.ingress).toEqual([{ from: peers }]);
    },
  );

  it("keeps a CRD's enums, defaults and rules", async () => {
    const text = {
      type: 'string',
      enum: ['a'],
      default: 'a',
      'x-kubernetes-validations': [{ rule: 'self == "a"' }],
    };
    const schema = {
      type: 'object',
      properties: { default: text, list: { type: 'array', maxItems: 3, items: text } },
    };
    const crd = buildCrd('Gadget');
    crd.spec.versions[0].schema.openAPIV3Schema = schema;
    const [read] = await env.installCrds(crd);
    await retryOnConflict(async () =>
      client.update(CustomResourceDefinitions, await client.get(CustomResourceDefinitions, keyOf(read))),
    );
    const stored = await rawGet(
      '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.example.com',
    );
    expect(stored.spec.versions[0].schema.openAPIV3Schema).toEqual(schema);
  });

  it('writes Lease times from plain dates, and keeps the microseconds of others', async () => {
    const lease = await client.create(Leases, {
      metadata: key,
      spec: { acquireTime: '2024-01-01T00:00:00.123456Z', renewTime: new Date(1) },
    });
    expect((await client.update(Leases, cloneObject(lease))).metadata.resourceVersion).toBe(
      lease.metadata.resourceVersion,
    );
    await client.patch(Leases, key, { type: 'merge', body: { spec: { renewTime: new Date(2) } } });
    await client.patch(Leases, key, {
      type: 'json',
      body: [{ op: 'add', path: '/spec/renewTime', value: new Date(3) }],
    });
    expect((await rawGet(`/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases/a`)).spec).toEqual({
      acquireTime: '2024-01-01T00:00:00.123456Z',
      renewTime: '1970-01-01T00:00:00.003000Z',
    });
  });

  it("sends a field that it does not know, and passes on the server's warning", async () => {
    const warnings = [];
    const listening = createClient(env.kubeConfig, { onWarning: (warning) => warnings.push(warning) });
    const object = { metadata: key, füture: 1, other: 2 };
    await expect(listening.create(ConfigMaps, object)).rejects.toMatchObject({
      code: 400,
    });
    await listening.create(ConfigMaps, object, { fieldValidation: 'Warn' });
    expect(warnings).toEqual(['unknown field "füture"', 'unknown field "other"']);
  });
});
