import {
  apply,
  childrenOf,
  ClientBackedDryRunGetter,
  createDryRunClient,
  createOrMutate,
  createOrRetain,
  createOrUpdate,
  TerminatingError,
} from '@keelson/apiclient';
import {
  ConfigMaps,
  createClient,
  CronJobs,
  CustomResourceDefinitions,
  Deployments,
  editObject,
  getControllerOf,
  getIfExists,
  Jobs,
  keyOf,
  Namespaces,
  NetworkPolicies,
  retry,
  Secrets,
  Services,
} from '@keelson/core';
import { describe, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';

const twoVersions = buildCrd('Gizmo');
twoVersions.spec.versions.push({ ...twoVersions.spec.versions[0], name: 'v2', storage: false });

const env = useTestEnv({
  crds: [buildCrd(), twoVersions],
  args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
});

const fieldManager = 'gadgets';
const byHand = { fieldManager: 'kubectl-edit' };
const template = { spec: buildPodSpec({ restartPolicy: 'Never' }) };

async function setUp() {
  const namespace = await createNamespace(env.client);
  const owner = await env.client.create(Gadgets, { metadata: { namespace, name: 'owner' } });
  return {
    owner,
    metadata: { namespace, name: 'web' },
    pass: (client = env.client, current = owner) => childrenOf(client, Gadgets, current, { fieldManager }),
  };
}

function deployment(container = {}, pod = {}, more = {}) {
  const { spec } = buildDeployment('', { containers: [{ name: 'app', image: 'app', ...container }], ...pod });
  return { spec: { ...spec, ...more } };
}
const podOf = ({ spec }) => spec.template.spec;
const appOf = (object) => podOf(object).containers[0];
const fromField = { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } };

describe.concurrent.for([
  { name: 'children.apply', write: ({ pass }, resource, object) => pass().apply(resource, object) },
  {
    name: 'createOrUpdate',
    write: (_scene, resource, object) => createOrUpdate(env.client, resource, object),
  },
])('$name', ({ write }) => {
  test.for([
    {
      edit: "a named port's number",
      resource: Services,
      content: { spec: { type: 'NodePort', ports: [{ name: 'http', port: 80 }] } },
      change: ({ spec }) => (spec.ports[0].port = 81),
    },
    {
      edit: "the only port's number",
      resource: Services,
      content: { spec: { ports: [{ port: 80 }] } },
      change: ({ spec }) => (spec.ports[0].port = 81),
    },
    {
      edit: "a Service's type",
      resource: Services,
      content: { spec: { type: 'ClusterIP', ports: [{ port: 80 }] } },
      change: ({ spec }) =>
        Object.assign(spec, { type: 'LoadBalancer', loadBalancerSourceRanges: ['10.0.0.0/8'] }),
    },
    {
      edit: "a container's port",
      content: deployment({ ports: [{ name: 'http', containerPort: 80 }] }),
      change: (live) => (appOf(live).ports[0].containerPort = 81),
    },
    {
      edit: 'a value into a reference',
      content: deployment({ env: [{ name: 'A', value: '1' }] }),
      change: (live) => (appOf(live).env = [{ name: 'A', valueFrom: fromField }]),
    },
    {
      edit: 'a reference into a value',
      content: deployment({ env: [{ name: 'A', valueFrom: fromField }] }),
      change: (live) => (appOf(live).env = [{ name: 'A', value: '1' }]),
    },
    {
      edit: "a volume's source",
      content: deployment(
        { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
        { volumes: [{ name: 'v', configMap: { name: 'a' } }] },
      ),
      change: (live) => (podOf(live).volumes = [{ name: 'v', emptyDir: {} }]),
    },
    {
      edit: "a probe's handler",
      content: deployment({ livenessProbe: { httpGet: { port: 80 } } }),
      change: (live) => (appOf(live).livenessProbe = { exec: { command: ['true'] } }),
    },
    {
      edit: 'the strategy',
      content: deployment({}, {}, { strategy: { type: 'Recreate' } }),
      change: ({ spec }) => (spec.strategy = { type: 'RollingUpdate' }),
    },
  ])(
    'repairs a hand edit of $edit, and keeps the rest of it',
    async ({ resource = Deployments, content, change }, { expect }) => {
      const scene = await setUp();
      const manifest = { metadata: scene.metadata, ...content };
      const { object: first } = await write(scene, resource, manifest);
      const edit = (live) => {
        change(live);
        live.metadata.labels = { theirs: '1' };
      };
      await editObject(env.client, resource, first, edit, byHand);

      const { outcome, object } = await write(scene, resource, manifest);
      expect([outcome, object.spec, object.metadata.labels]).toEqual([
        'updated',
        first.spec,
        { theirs: '1' },
      ]);
      expect((await write(scene, resource, manifest)).outcome).toBe('unchanged');
    },
  );

  test('changes to Recreate, and leaves the replicas to an autoscaler', async ({ expect }) => {
    const scene = await setUp();
    const { metadata } = scene;
    await write(scene, Deployments, { metadata, ...deployment({}, {}, { replicas: 10 }) });
    const next = { metadata, ...deployment({}, {}, { strategy: { type: 'Recreate' } }) };
    for (const expected of ['updated', 'unchanged']) {
      const { outcome, object } = await write(scene, Deployments, next);
      expect([outcome, object.spec.strategy, object.spec.replicas]).toEqual([
        expected,
        { type: 'Recreate' },
        10,
      ]);
    }
  });

  test("removes nobody's port or sidecar for the sake of a manifest that is refused", async ({ expect }) => {
    const scene = await setUp();
    const { metadata } = scene;
    const { object } = await write(scene, Deployments, {
      metadata,
      ...deployment({}, { volumes: [{ name: 'v', emptyDir: {} }] }),
    });
    const sidecar = { name: 'sidecar', image: 'proxy', volumeMounts: [{ name: 'v', mountPath: '/v' }] };
    const theirs = await editObject(
      env.client,
      Deployments,
      object,
      (live) => podOf(live).containers.push(sidecar),
      byHand,
    );
    for (const content of [deployment(), deployment({ image: undefined })])
      await expect(write(scene, Deployments, { metadata, ...content })).rejects.toMatchObject({ code: 422 });
    expect((await env.client.get(Deployments, metadata)).spec).toEqual(theirs.object.spec);
  });
});

describe.concurrent('a child', () => {
  test("is not repaired at another's cost by an apply without force", async ({ expect }) => {
    const { metadata } = await setUp();
    const manifest = { metadata, spec: { ports: [{ name: 'http', port: 80 }] } };
    const { object } = await apply(env.client, Services, manifest, { fieldManager });
    await editObject(env.client, Services, object, ({ spec }) => (spec.ports[0].port = 81), byHand);
    await expect(apply(env.client, Services, manifest, { fieldManager })).rejects.toThrow('Duplicate value');
  });

  test('that is terminating, or behind a failing webhook, does not hold the worker', async (context) => {
    const [{ metadata, pass }, proxy] = [await setUp(), await proxyFor(env, context)];
    const manifest = { metadata: { ...metadata, finalizers: ['example.com/hold'] } };
    await pass().apply(ConfigMaps, manifest);
    await env.client.delete(ConfigMaps, metadata);
    await context.expect(pass(proxy.client).apply(ConfigMaps, manifest)).rejects.toThrow(TerminatingError);
    context.expect(proxy.requests).toHaveLength(1);

    const failing = proxy.fail({ method: 'PATCH' }, { status: 500 });
    await context
      .expect(pass(proxy.client).apply(Secrets, { metadata }))
      .rejects.toMatchObject({ code: 500 });
    context.expect(failing.hits).toBe(4);
  });

  test.for(['Foreground', 'Orphan'])(
    'is not created while its owner is deleted with %s',
    async (propagationPolicy, { expect }) => {
      const { owner, metadata, pass } = await setUp();
      await pass().apply(Secrets, { metadata });
      const deleted = await env.client.delete(Gadgets, keyOf(owner), { propagationPolicy });
      await expect(pass(env.client, deleted).apply(ConfigMaps, { metadata })).rejects.toThrow(
        'is being deleted',
      );
      expect(await getIfExists(env.client, ConfigMaps, metadata)).toBeUndefined();
      expect(await pass(env.client, deleted).prune([Secrets])).toHaveLength(
        propagationPolicy === 'Orphan' ? 0 : 1,
      );
    },
  );

  test('is recreated only on request, and only for a manifest that can be created', async ({ expect }) => {
    const { metadata, pass } = await setUp();
    const job = (image) => ({
      metadata,
      spec: { template: { spec: { ...template.spec, containers: [{ name: 'app', image }] } } },
    });
    const { uid } = (await pass().apply(Jobs, job('app:1'))).object.metadata;
    await expect(pass().apply(Jobs, job('app:2'))).rejects.toThrow('immutable');
    await expect(pass().apply(Jobs, job(undefined), { recreate: true })).rejects.toThrow('Required value');
    await expect(pass().apply(Jobs, job('app:2'), { recreate: 'false' })).rejects.toThrow('true or false');
    expect(await pass().apply(Jobs, job('app:1'), { recreate: true })).toMatchObject({
      object: { metadata: { uid } },
    });

    const { outcome, object } = await pass().apply(Jobs, job('app:2'), { recreate: true });
    expect([outcome, appOf(object).image, object.metadata.uid === uid]).toEqual(['created', 'app:2', false]);
  });

  test("keeps the version of its owner's reference while that is served", async ({ expect }) => {
    const { metadata } = await setUp();
    const [V1, V2] = ['v1', 'v2'].map((name) => ({
      ...Gadgets,
      apiVersion: `example.com/${name}`,
      kind: 'Gizmo',
      plural: 'gizmos',
    }));
    await env.client.create(V1, { metadata });
    const { client } = await env.createUser({
      rules: [
        { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'create', 'patch'] },
        { apiGroups: ['example.com'], resources: ['gizmos/finalizers'], verbs: ['update'] },
      ],
    });
    async function referenceAfter(writer, resource) {
      const children = childrenOf(writer, resource, await env.client.get(resource, metadata), {
        fieldManager,
      });
      return getControllerOf((await children.apply(ConfigMaps, { metadata })).object).apiVersion;
    }
    await retry(() => referenceAfter(env.client, V1));
    expect(await referenceAfter(client, V2)).toBe(V1.apiVersion);

    await editObject(
      env.client,
      CustomResourceDefinitions,
      keyOf(twoVersions),
      ({ spec }) => (spec.versions[0].served = false),
    );
    await expect.poll(() => referenceAfter(env.client, V2)).toBe(V2.apiVersion);
  });
});

describe.concurrent('createOrUpdate', () => {
  test.for([
    {
      resource: Secrets,
      content: { stringData: { 'ca.crt': 'ca' } },
      theirs: { data: { 'tls.key': 'a2V5' } },
    },
    {
      resource: CronJobs,
      content: { spec: { schedule: '@daily', jobTemplate: { spec: { template } } } },
      theirs: { spec: { suspend: true } },
    },
    { resource: ConfigMaps, content: {}, theirs: { data: { leader: 'a' } } },
  ])(
    'keeps what another wrote to a $resource.kind, unless told to replace',
    async ({ resource, content, theirs }, { expect }) => {
      const { metadata } = await setUp();
      const manifest = { metadata, ...content };
      const { object: first } = await createOrUpdate(env.client, resource, manifest);
      await env.client.patch(resource, metadata, { type: 'merge', body: theirs }, byHand);
      expect(await createOrUpdate(env.client, resource, manifest)).toMatchObject({
        outcome: 'unchanged',
        object: theirs,
      });
      const { object } = await createOrUpdate(env.client, resource, manifest, { replace: true });
      expect([object.data, object.spec]).toEqual([first.data, first.spec]);
    },
  );

  test('removes a label that it wrote, and none that the same client or another program wrote', async (context) => {
    const name = await createNamespace(env.client);
    const other = createClient(env.kubeConfig, { userAgent: 'other/1.0' });
    context.onTestFinished(() => other.close());
    const enforce = 'pod-security.kubernetes.io/enforce';
    await createOrUpdate(env.client, Namespaces, { metadata: { name, labels: { [enforce]: 'privileged' } } });
    await editObject(env.client, Namespaces, { name }, ({ metadata }) => (metadata.labels.edited = '1'));
    await createOrUpdate(other, Namespaces, { metadata: { name, labels: { other: '1' } } });

    const { outcome, object } = await createOrUpdate(env.client, Namespaces, { metadata: { name } });
    context
      .expect([outcome, object.metadata.labels])
      .toEqual(['updated', { edited: '1', other: '1', 'kubernetes.io/metadata.name': name }]);
    const preview = createDryRunClient({ getter: new ClientBackedDryRunGetter(other) });
    const previewed = await createOrUpdate(preview, Namespaces, { metadata: { name } });
    context.expect(previewed.object.metadata.labels).not.toHaveProperty('other');
  });

  test('keeps a password that createOrRetain generated', async ({ expect }) => {
    const { metadata } = await setUp();
    await createOrRetain(env.client, Secrets, { metadata, stringData: { password: 'p' } });
    const { object } = await createOrUpdate(env.client, Secrets, { metadata, stringData: { host: 'h' } });
    expect(object.data).toEqual({ password: btoa('p'), host: btoa('h') });
  });

  test('refuses a misspelt rule, as createOrMutate does an edit of the status', async ({ expect }) => {
    const { owner, metadata } = await setUp();
    const spec = { podSelector: {}, ingress: [{ form: [{ podSelector: {} }] }] };
    await expect(createOrUpdate(env.client, NetworkPolicies, { metadata, spec })).rejects.toThrow(
      'ingress[0].form',
    );
    await expect(
      createOrMutate(env.client, Gadgets, owner, (live) => (live.status = { done: true })),
    ).rejects.toThrow("subresource: 'status'");
  });

  test('is previewed as the server judges it, or else marked', async ({ expect }) => {
    const { metadata } = await setUp();
    const service = { metadata, spec: { ports: [{ port: 80 }] } };
    const { object } = await createOrUpdate(env.client, Services, service);
    const moved = { metadata, spec: { ...service.spec, clusterIP: 'None' } };
    const preview = (options) =>
      createDryRunClient({ getter: new ClientBackedDryRunGetter(env.client, options) });

    expect(await createOrUpdate(preview(), Services, service)).toEqual({
      outcome: 'unchanged',
      changed: false,
      object,
    });
    await expect(createOrUpdate(preview(), Services, moved)).rejects.toMatchObject({ code: 422 });
    expect(await createOrUpdate(preview({ serverDryRun: false }), Services, moved)).toHaveProperty(
      'unverified',
    );
  });
});
