import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  apply,
  ClientBackedDryRunGetter,
  createDryRunClient,
  createOrMutate,
  createOrUpdate,
  isCrdEstablished,
  isDeleted,
  KubeWaiter,
  patchNode,
  waitFor,
} from '@keelson/apiclient';
import {
  ConfigMaps,
  CustomResourceDefinitions,
  Deployments,
  keyOf,
  type KubeClient,
  type KubeObject,
  listWatch,
  makeApiClient,
  Namespaces,
  Nodes,
  type Patch,
  Pods,
  type Resource,
  toWire,
} from '@keelson/core';
import { drainNode } from '@keelson/drain';
import { CoreV1Api, CustomObjectsApi, KubernetesObjectApi } from '@kubernetes/client-node';
import { afterAll, describe, expect, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';

const folder = await mkdtemp(join(tmpdir(), 'keelson-audit-'));
const [policyFile, auditLog] = [join(folder, 'policy.json'), join(folder, 'audit.log')];
const policy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  rules: [{ level: 'Metadata', userGroups: ['audited'] }],
};
await writeFile(policyFile, JSON.stringify(policy));
afterAll(() => rm(folder, { recursive: true, force: true }));

const env = useTestEnv({
  crds: [buildCrd()],
  args: { apiServer: { 'audit-policy-file': policyFile, 'audit-log-path': auditLog } },
});

const READ_ONLY = { serverDryRun: false };
const dryRunOn = (client: KubeClient) =>
  createDryRunClient({ getter: new ClientBackedDryRunGetter(client, READ_ONLY) });
const namesOf = ({ items }: { items: KubeObject[] }) => items.map((item) => keyOf(item).name);

async function readAudit(): Promise<{ verb: string; objectRef?: { subresource?: string } }[]> {
  const lines = (await readFile(auditLog, 'utf8')).split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line)).filter(({ stage }) => stage === 'RequestReceived');
}

describe.concurrent('a dry run that only reads a cluster', () => {
  test('sends no write by any route, as the audit log shows', async (context) => {
    const namespace = await createNamespace(env.client);
    const key = (name: string) => ({ namespace, name });
    for (const name of ['a', 'b', 'c', 'd']) await env.client.create(ConfigMaps, { metadata: key(name) });
    await env.client.create(Pods, buildPod(key('pod')));
    await env.client.create(Deployments, buildDeployment(namespace));
    await env.client.create(Nodes, {
      metadata: { name: 'audited', labels: { 'kubernetes.io/hostname': 'audited' } },
    });
    // The user may do anything, so only the dry run stands between these calls and the cluster.
    const user = await env.createUser({ groups: ['audited', 'system:masters'] });
    const dry = createDryRunClient({
      getter: await ClientBackedDryRunGetter.fromKubeconfig(user.kubeconfigPath, READ_ONLY),
    });
    const base = `/api/v1/namespaces/${namespace}`;

    for (const path of [
      'exec?command=ls',
      '%65xec',
      'attach',
      'portforward',
      'proxy',
      'proxy/quit',
      'log/more',
    ]) {
      for (const method of ['GET', 'POST'] as const) {
        if (method === 'POST' && path === 'log/more') continue;
        await expect(dry.request({ method, path: `${base}/pods/pod/${path}` })).rejects.toMatchObject({
          code: 405,
        });
      }
    }
    await expect(dry.get(Nodes, { name: 'audited' }, { subresource: 'proxy' })).rejects.toMatchObject({
      code: 405,
    });
    await expect(dry.request({ method: 'PUT', path: '/debug/flags/v', body: '4' })).rejects.toMatchObject({
      code: 405,
    });

    await createOrUpdate(dry, ConfigMaps, { metadata: key('a'), data: { a: '1' } });
    await apply(dry, Gadgets, { metadata: key('gadget') }, { fieldManager: 'test' });
    await patchNode(dry, 'audited', (node) => (node.spec = { unschedulable: true }));
    await dry.updateStatus(Pods, { ...(await dry.get(Pods, key('pod'))), status: { phase: 'Failed' } });
    await dry.patch(
      Deployments,
      key('web'),
      { type: 'merge', body: { spec: { replicas: 5 } } },
      { subresource: 'scale' },
    );
    await dry.request({
      method: 'POST',
      path: `${base}/pods/pod/binding`,
      body: { target: { name: 'audited' } },
    });
    await dry.evict(key('pod'));
    await waitFor(dry, Pods, key('pod'), isDeleted);
    await dry.request({ method: 'DELETE', path: `${base}/configmaps/b` });
    const coreApi = await makeApiClient(dry, CoreV1Api);
    await coreApi.createNamespacedSecret({ namespace, body: { metadata: { name: 'secret' } } });
    await coreApi.deleteNamespacedConfigMap({ ...key('c'), body: {} });
    await coreApi.patchNamespacedConfigMap({
      ...key('d'),
      body: [{ op: 'add', path: '/data', value: { d: '1' } }],
    });
    const objectApi = await makeApiClient(dry, KubernetesObjectApi);
    await objectApi.patch({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...key('d'), labels: { d: '1' } },
    });
    expect((await coreApi.listNamespacedConfigMap({ namespace })).items).toMatchObject([
      { data: { a: '1' } },
      { metadata: { labels: { d: '1' } }, data: { d: '1' } },
    ]);
    await coreApi.deleteCollectionNamespacedConfigMap({ namespace });
    const customApi = await makeApiClient(dry, CustomObjectsApi);
    await customApi.deleteNamespacedCustomObject({
      group: 'example.com',
      version: 'v1',
      plural: 'gadgets',
      ...key('gadget'),
    });
    await dry.delete(Namespaces, { name: namespace });
    await new KubeWaiter(dry).waitForApi();
    expect(namesOf(await dry.list(ConfigMaps, { namespace }))).toEqual([]);

    // One real write, last of all, shows that the log catches writes and has caught up.
    await user.client.create(ConfigMaps, { metadata: key('marker') });
    await context.expect.poll(async () => (await readAudit()).at(-1)?.verb).toBe('create');
    const earlier = (await readAudit()).slice(0, -1);
    expect(earlier.length).toBeGreaterThan(10);
    expect(
      earlier.filter(({ verb, objectRef }) => !/^(get|list|watch)$/.test(verb) || objectRef?.subresource),
    ).toEqual([]);
    expect(namesOf(await env.client.list(ConfigMaps, { namespace }))).toEqual(['a', 'b', 'c', 'd', 'marker']);
  });

  test('reads show the simulated state, and the server is unchanged', async () => {
    const namespace = await createNamespace(env.client);
    const real = await env.client.create(ConfigMaps, {
      metadata: { namespace, name: 'real' },
      data: { a: '1' },
    });
    const dry = dryRunOn(env.client);
    await dry.create(Namespaces, { metadata: { name: 'simulated' } });
    await dry.create(ConfigMaps, { metadata: { namespace: 'simulated', name: 'new' }, data: { b: '1' } });
    await createOrMutate(dry, ConfigMaps, real, (live) => {
      live.data = { a: '2' };
      live.metadata!.labels = { edited: 'yes' };
    });

    expect((await dry.get(ConfigMaps, { namespace: 'simulated', name: 'new' })).data).toEqual({ b: '1' });
    expect((await dry.get(ConfigMaps, keyOf(real))).data).toEqual({ a: '2' });
    expect(namesOf(await dry.list(ConfigMaps, { labelSelector: 'edited' }))).toEqual(['real']);
    expect(namesOf(await dry.list(ConfigMaps, { namespace, labelSelector: '!edited' }))).toEqual([]);
    expect(dry.actions.find(({ verb }) => verb === 'update')?.diff).toBe(
      '+ metadata.labels: {"edited":"yes"}\n~ data.a: "1" -> "2"',
    );
    expect(await env.client.get(ConfigMaps, keyOf(real))).toEqual(real);
    await expect(env.client.get(Namespaces, { name: 'simulated' })).rejects.toMatchObject({ code: 404 });
  });

  test('a simulated CRD can be found, listed and watched', async (context) => {
    const dry = dryRunOn(env.client);
    const type = { apiVersion: 'example.com/v1', kind: 'Gizmo' };
    await expect(dry.resourceFor(type)).rejects.toMatchObject({ code: 404 });
    await dry.create(CustomResourceDefinitions, buildCrd('Gizmo'));
    await waitFor(dry, CustomResourceDefinitions, { name: 'gizmos.example.com' }, isCrdEstablished);
    const Gizmos = await dry.resourceFor(type);
    const metadata = { namespace: 'default', name: 'first' };
    const waiting = waitFor(dry, Gizmos, metadata, Boolean);
    await context.expect.poll(() => dry.actions.at(-1)?.verb).toBe('watch');
    await dry.create(Gizmos, { metadata });
    expect(await waiting).toMatchObject({ ...type, metadata });
  });

  test('a watch mixes real and simulated changes, and resumes without a gap or a repeat', async (context) => {
    const [namespace, proxy] = [await createNamespace(env.client), await proxyFor(env, context)];
    const dry = dryRunOn(proxy.client);
    const create = (client: KubeClient, name: string) =>
      client.create(ConfigMaps, { metadata: { namespace, name } });
    const events = listWatch(dry, ConfigMaps, { namespace, signal: context.signal });
    async function next(): Promise<string> {
      const { value } = await events.next();
      if (value.type === 'error') return next();
      return value.type === 'synced' ? value.type : `${value.type} ${keyOf(value.object).name}`;
    }
    expect(await next()).toBe('synced');
    await create(env.client, 'real');
    expect(await next()).toBe('added real');
    await dry.delete(ConfigMaps, { namespace, name: 'real' });
    expect(await next()).toBe('deleted real');

    proxy.startOutage();
    await env.client.patch(
      ConfigMaps,
      { namespace, name: 'real' },
      { type: 'merge', body: { data: { hidden: '1' } } },
    );
    await create(env.client, 'meanwhile');
    await proxy.endOutage();
    expect(await next()).toBe('added meanwhile');
    await create(dry, 'simulated');
    expect(await next()).toBe('added simulated');
    await events.return(undefined as never);
    await context.expect.poll(() => proxy.openWatches.length).toBe(0);
  });

  test('a drain returns, lists its evictions and changes nothing', async () => {
    const namespace = await createNamespace(env.client);
    const node = await env.client.create(Nodes, { metadata: { name: 'drained' } });
    const ownerReferences = [
      { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web', uid: 'web', controller: true },
    ];
    for (const name of ['a', 'b', 'c']) {
      await env.client.create(Pods, buildPod({ namespace, name, ownerReferences, nodeName: 'drained' }));
    }
    const before = (await env.client.list(Pods, { namespace })).items;
    const dry = dryRunOn(env.client);

    // No kubelet runs here, so a drain that waited for real pods to go would time out.
    await drainNode(dry, 'drained', { timeoutMs: 60_000 });
    const evictions = dry.actions.filter(({ subresource }) => subresource === 'eviction');
    expect(evictions.map(({ name }) => String(name)).toSorted()).toEqual(['a', 'b', 'c']);
    expect(dry.actions.filter(({ unapplied }) => unapplied)).toEqual([]);
    expect((await dry.get(Nodes, keyOf(node))).spec?.unschedulable).toBe(true);
    expect(await env.client.get(Nodes, keyOf(node))).toEqual(node);
    expect((await env.client.list(Pods, { namespace })).items).toEqual(before);
  });
});

describe.concurrent('a simulated patch gives what the server gives', () => {
  const container = (name: string, more = {}) => ({
    name,
    image: 'app:1',
    imagePullPolicy: 'Never',
    resources: {},
    terminationMessagePath: '/end',
    terminationMessagePolicy: 'File',
    ...more,
  });
  const variables = (...names: string[]) => names.map((name) => ({ name, value: name }));
  const inPod = (spec: object): Patch => ({ type: 'strategic', body: { spec: { template: { spec } } } });
  const inMetadata = (metadata: object): Patch => ({ type: 'strategic', body: { metadata } });
  const conditions = (...list: object[]): Patch => ({
    type: 'strategic',
    body: { status: { conditions: list } },
  });

  async function expectSame(resource: Resource, object: KubeObject, patch: Patch, subresource?: string) {
    const dry = dryRunOn(env.client);
    const results = [];
    for (const client of [dry, env.client]) {
      await client.patch(resource, keyOf(object), patch, { subresource });
      const { metadata, ...content } = await client.get(resource, keyOf(object));
      const changed = metadata?.resourceVersion !== object.metadata?.resourceVersion;
      results.push(
        toWire(resource, {
          ...content,
          changed,
          metadata: { ...metadata, resourceVersion: '', managedFields: [] },
        }),
      );
    }
    expect(dry.actions[0]?.unapplied).toBeUndefined();
    expect(results[0]).toEqual(results[1]);
  }

  test.for<[string, Patch, string?]>([
    ['an image', inPod({ containers: [{ name: 'b', image: 'app:2' }] })],
    ['the same image', inPod({ containers: [{ name: 'b', image: 'app:1' }] })],
    ['a new container', inPod({ containers: [container('d')] })],
    ['containers in another order', inPod({ containers: [{ name: 'c' }, container('d'), { name: 'a' }] })],
    ['a deleted container', inPod({ containers: [{ name: 'b', $patch: 'delete' }] })],
    [
      'variables and arguments',
      inPod({ containers: [{ name: 'a', env: variables('Y', 'W'), args: ['2'] }] }),
    ],
    ['tolerations', inPod({ tolerations: [{ key: 'new', operator: 'Exists' }] })],
    [
      'finalizers and labels',
      inMetadata({ finalizers: ['example.com/b'], labels: { old: null, constructor: 'x' } }),
    ],
    [
      'a merge patch',
      { type: 'merge', body: { spec: { template: { spec: { containers: [container('z')] } } } } },
    ],
    ['a JSON patch', { type: 'json', body: [{ op: 'remove', path: '/spec/template/spec/containers/1' }] }],
    ['a status through the main resource', { type: 'merge', body: { status: { replicas: 3 } } }],
    [
      'a spec through the status',
      { type: 'merge', body: { spec: { replicas: 3 }, status: { replicas: 3 } } },
      'status',
    ],
    ['the scale', { type: 'merge', body: { spec: { replicas: 3 } } }, 'scale'],
  ])('%s', async ([, patch, subresource]) => {
    const containers = [
      container('a', { env: variables('X', 'Y', 'Z'), args: ['1'] }),
      container('b'),
      container('c'),
    ];
    const desired = buildDeployment(await createNamespace(env.client), {
      containers,
      tolerations: [{ key: 'old', operator: 'Exists' }],
    });
    const metadata = { ...desired.metadata, finalizers: ['example.com/a'], labels: { old: 'x' } };
    await expectSame(
      Deployments,
      await env.client.create(Deployments, { ...desired, metadata }),
      patch,
      subresource,
    );
  });

  test.for<[string, Patch]>([
    ['added', conditions({ type: 'Draining', status: 'True' })],
    ['changed', conditions({ type: 'Ready', status: 'False', reason: null })],
    ['removed', conditions({ type: 'Ready', $patch: 'delete' })],
  ])("a node's condition is %s", async ([name, patch]) => {
    const status = {
      conditions: ['DiskPressure', 'Ready'].map((type) => ({ type, status: 'True', reason: 'Because' })),
    };
    await expectSame(Nodes, await env.client.create(Nodes, { metadata: { name }, status }), patch, 'status');
  });
});

test('a simulated apply removes, keeps and orders fields as the server does', async () => {
  const namespace = await createNamespace(env.client);
  const key = { namespace, name: 'web' };
  const variables = (...names) => names.map((name) => ({ name, value: name }));
  const manifest = (labels, container, more = {}) => ({
    ...buildDeployment(namespace, { containers: [{ name: 'app', image: 'app:1', ...container }], ...more }),
    metadata: { ...key, labels },
  });
  const probe = { readinessProbe: { tcpSocket: { port: 80 } } };
  const ports = (...numbers) => numbers.map((containerPort) => ({ containerPort }));
  const first = manifest(
    { a: '1', b: '1', shared: '1' },
    { env: variables('A', 'B'), ports: ports(80, 81), ...probe },
  );
  const theirs = {
    metadata: { ...key, labels: { shared: '1' } },
    spec: { template: { spec: { containers: [{ name: 'app', env: variables('THEIRS') }] } } },
  };
  await apply(env.client, Deployments, first, { fieldManager: 'mine' });
  await apply(env.client, Deployments, theirs, { fieldManager: 'theirs' });
  const dry = dryRunOn(env.client);
  const steps = [
    first,
    manifest({ a: '2' }, { env: variables('B', 'A', 'C'), ports: ports(81) }, { nodeSelector: { a: '1' } }),
    manifest(undefined, {}, { nodeSelector: { b: '1' } }),
  ];
  async function run(client) {
    const results = [];
    for (const step of steps) {
      const { outcome, object } = await apply(client, Deployments, step, { fieldManager: 'mine' });
      results.push([outcome, object.metadata.labels, object.spec]);
    }
    return results;
  }
  const simulated = await run(dry);
  expect(simulated).toEqual(await run(env.client));
});
