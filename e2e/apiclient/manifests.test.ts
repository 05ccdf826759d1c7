import { apply, applyManifests, createOrUpdate, isRolledOut } from '@keelson/apiclient';
import {
  ConfigMaps,
  CustomResourceDefinitions,
  DaemonSets,
  Deployments,
  getIfExists,
  Namespaces,
  StatefulSets,
} from '@keelson/core';
import { crdFor, defineCustomResource, UnsafeUpgradeError } from '@keelson/crd';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { buildCrd } from '../support/widgets.ts';
import { createNamespace } from '../support/namespace.ts';
import { run } from '../support/run.ts';
import { useTestEnv } from '../support/test-env.ts';

const env = useTestEnv();
const options = { fieldManager: 'installer' };
const configMap = (metadata, data = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
const namespaceNamed = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

describe.concurrent('applyManifests', () => {
  it('writes CRDs and namespaces before what needs them, and changes nothing the second time', async () => {
    const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', ...buildCrd() };
    const { group, names, versions } = crd.spec;
    const custom = { apiVersion: `${group}/${versions[0].name}`, kind: names.kind, metadata: { name: 'a' } };
    const install = () =>
      applyManifests(env.client, [custom, namespaceNamed('shop'), crd], { ...options, namespace: 'shop' });
    expect(await install()).toMatchObject(
      [crd.kind, 'Namespace', names.kind].map((kind) => ({ outcome: 'created', object: { kind } })),
    );
    expect((await install()).map(({ outcome }) => outcome)).toEqual(Array(3).fill('unchanged'));
  });

  it.for([
    ['unknown-kind', { apiVersion: 'v1', kind: 'Nothing', metadata: { name: 'a' } }, 'Nothing'],
    ['no-name', configMap({ namespace: 'default' }), 'has no metadata.name'],
    ['no-namespace', configMap({ name: 'a' }), 'ConfigMap a has no namespace'],
  ])('refuses before any write: %s', async ([name, bad, message]) => {
    await expect(applyManifests(env.client, [namespaceNamed(name), bad], options)).rejects.toThrow(message);
    expect(await getIfExists(env.client, Namespaces, { name })).toBeUndefined();
  });

  it("takes another manager's field only with force", async () => {
    const metadata = { namespace: 'default', name: 'shared' };
    await env.client.create(ConfigMaps, configMap(metadata, { size: 'theirs' }));
    const ours = configMap(metadata, { size: 'ours' });
    await expect(applyManifests(env.client, ours, options)).rejects.toMatchObject({ code: 409 });
    expect(await applyManifests(env.client, ours, { ...options, force: true })).toMatchObject([
      { object: ours },
    ]);
  });
});

describe.concurrent('a CRD over a live one', () => {
  const [narrow, wide] = [z.object({ size: z.int() }), z.object({ size: z.int(), bucket: z.string() })];
  const define = (kind, versions) =>
    defineCustomResource({
      group: 'example.com',
      kind,
      plural: `${kind.toLowerCase()}s`,
      storage: 'v1',
      versions,
    });
  const conversion = { url: 'https://127.0.0.1:1' };
  const writes = [
    ['Manifest', (crd, more = {}) => applyManifests(env.client, crd, { ...options, ...more })],
    [
      'Applied',
      (crd, more = {}) => apply(env.client, CustomResourceDefinitions, crd, { ...options, ...more }),
    ],
    ['Updated', (crd, more = {}) => createOrUpdate(env.client, CustomResourceDefinitions, crd, more)],
  ];

  it.for(writes)('loses a field only with allowDataLoss: %s', async ([kind, write]) => {
    const [old, next] = [wide, narrow].map((spec) => crdFor(define(kind, { v1: { spec } })));
    const read = async () => (await env.client.get(CustomResourceDefinitions, old.metadata)).spec;
    await write(next);
    await write(old);
    const before = await read();
    await expect(write(next)).rejects.toThrow(/v1 .spec.bucket is removed.*allowDataLoss/);
    expect(await read()).toEqual(before);
    await write(next, { allowDataLoss: true });
    expect(JSON.stringify(await read())).not.toContain('bucket');
  });

  it.for(writes)("drops no conversion that it needs, and counts on another's: %s", async ([kind, write]) => {
    const [Own, Other] = ['Own', 'Other'].map((prefix) =>
      define(prefix + kind, { v1: { spec: wide }, v2: { spec: narrow } }),
    );
    await expect(write(crdFor(Own))).rejects.toThrow('no webhook converts');
    await write(crdFor(Own, { conversion }));
    await expect(write(crdFor(Own))).rejects.toThrow('no webhook converts');

    const { metadata, spec } = crdFor(Other, { conversion });
    await write(crdFor(define(Other.kind, { v1: { spec: wide } })));
    const patch = { type: 'merge', body: { spec: { conversion: spec.conversion } } };
    await env.client.patch(CustomResourceDefinitions, metadata, patch, { fieldManager: 'webhooks' });
    await write(crdFor(Other));
    const stored = await env.client.get(CustomResourceDefinitions, metadata);
    expect([stored.spec.conversion.strategy, stored.spec.versions.length]).toEqual(['Webhook', 2]);
  });

  it('is refused before applyManifests writes anything, and can still get a label', async () => {
    const [first, old, next] = [
      ['First', wide],
      ['Second', wide],
      ['Second', narrow],
    ].map(([kind, spec]) => crdFor(define(kind, { v1: { spec } })));
    await applyManifests(env.client, old, options);
    await expect(applyManifests(env.client, [first, next], options)).rejects.toThrow(UnsafeUpgradeError);
    expect(await getIfExists(env.client, CustomResourceDefinitions, first.metadata)).toBeUndefined();
    const labelled = { metadata: { name: old.metadata.name, labels: { a: 'b' } } };
    const { outcome } = await apply(env.client, CustomResourceDefinitions, labelled, {
      fieldManager: 'other',
    });
    expect(outcome).toBe('updated');
  });
});

describe.concurrent('isRolledOut', () => {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app' }] } };
  const counts = { replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3 };
  const daemons = {
    desiredNumberScheduled: 3,
    updatedNumberScheduled: 3,
    numberReady: 3,
    numberAvailable: 3,
  };
  const partition = { updateStrategy: { rollingUpdate: { partition: 2 } } };
  const bare = { updateStrategy: { type: 'RollingUpdate' } };

  /** No controller runs here, so the status stays as it is written. */
  async function store(resource, spec, status) {
    const key = { namespace: await createNamespace(env.client), name: 'web' };
    const replicas = resource === DaemonSets ? undefined : 3;
    await env.client.create(resource, {
      metadata: key,
      spec: { replicas, selector: { matchLabels: labels }, template, ...spec },
    });
    const body = { status: { observedGeneration: 1, ...(replicas ? counts : daemons), ...status } };
    return env.client.patch(resource, key, { type: 'merge', body }, { subresource: 'status' });
  }

  it.for(
    [
      [Deployments, {}, {}, true],
      [Deployments, {}, { replicas: 4 }, false],
      [StatefulSets, {}, {}, true],
      [StatefulSets, {}, { observedGeneration: 0 }, false],
      [StatefulSets, {}, { readyReplicas: 2, availableReplicas: 2 }, false],
      [StatefulSets, {}, { updatedReplicas: 2 }, false],
      [StatefulSets, partition, { updatedReplicas: 1 }, true],
      [StatefulSets, partition, { updatedReplicas: 0 }, false],
      [StatefulSets, bare, { currentRevision: 'a', updateRevision: 'b' }, false],
      [DaemonSets, {}, {}, true],
      [DaemonSets, {}, { updatedNumberScheduled: 2 }, false],
      [DaemonSets, {}, { numberAvailable: 2 }, false],
    ].map(([resource, ...rest]) => [resource.kind, ...rest, resource]),
  )('agrees with kubectl on a %s with %j and %j: %s', async ([kind, spec, status, expected, resource]) => {
    const workload = await store(resource, spec, status);
    const flags = ['--kubeconfig', env.kubeconfigPath, '-n', workload.metadata.namespace, '--watch=false'];
    const said = await run(env.binaries.kubectl, ['rollout', 'status', `${kind}/web`, ...flags]);
    const verdicts = [
      isRolledOut(workload),
      isRolledOut({ ...workload, kind: undefined }),
      !/^waiting/i.test(said),
    ];
    expect(verdicts).toEqual([expected, expected, expected]);
  });

  it('waits under OnDelete until every pod is new, and refuses other kinds', async () => {
    const onDelete = { updateStrategy: { type: 'OnDelete' } };
    expect(isRolledOut(await store(StatefulSets, onDelete, { updatedReplicas: 2 }))).toBe(false);
    expect(
      isRolledOut(await store(StatefulSets, onDelete, { currentRevision: 'a', updateRevision: 'b' })),
    ).toBe(true);
    expect(() => isRolledOut({ kind: 'Job', status: {} })).toThrow('got the kind "Job"');
  });
});
