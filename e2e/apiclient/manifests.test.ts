import { applyManifests, isRolledOut } from '@keelson/apiclient';
import { ConfigMaps, DaemonSets, Deployments, getIfExists, Namespaces, StatefulSets } from '@keelson/core';
import { describe, expect, it } from 'vitest';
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
