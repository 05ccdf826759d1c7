import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply, ClientBackedDryRunGetter, createDryRunClient, createOrUpdate } from '@keelson/apiclient';
import {
  ConfigMaps,
  CustomResourceDefinitions,
  Deployments,
  getIfExists,
  keyOf,
  makeApiClient,
  metadataOf,
  Namespaces,
  PodDisruptionBudgets,
  Pods,
  retry,
  Secrets,
  ServiceAccounts,
  Services,
} from '@keelson/core';
import { CoreV1Api } from '@kubernetes/client-node';
import { afterAll, describe, test } from 'vitest';
import { createNamespace } from '../support/namespace.ts';
import { buildPod } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';
import { buildInstall } from './install.ts';

const folder = await mkdtemp(join(tmpdir(), 'keelson-audit-'));
const [policyFile, auditLog] = [join(folder, 'policy.json'), join(folder, 'audit.log')];
const rules = [{ level: 'Request', userGroups: ['audited'], omitStages: ['RequestReceived'] }];
await writeFile(policyFile, JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules }));
afterAll(() => rm(folder, { recursive: true, force: true }));

const env = useTestEnv({
  crds: [buildCrd()],
  args: {
    apiServer: {
      'audit-policy-file': policyFile,
      'audit-log-path': auditLog,
      'enable-admission-plugins': 'ServiceAccount',
    },
  },
});

const options = { fieldManager: 'installer' };
const WRITES = { createOrUpdate, apply };
const merge = (body) => ({ type: 'merge', body });
const previewOn = (client, more = {}) =>
  createDryRunClient({ getter: new ClientBackedDryRunGetter(client), ...more });
const entriesOf = (dry, field) =>
  dry.actions.filter((action) => action[field]).map((action) => [action.resource.kind, action[field]]);

/** Resolves to the outcome for each kind. */
async function install(client, write, manifests) {
  const outcomes = {};
  for (const manifest of manifests) {
    // Discovery and admission learn of a new CRD, account or class a moment after its creation.
    const resource = await retry(() => client.resourceFor(manifest), PATIENTLY);
    outcomes[manifest.kind] = (
      await retry(() => write(client, resource, manifest, options), PATIENTLY)
    ).outcome;
  }
  return outcomes;
}
const PATIENTLY = {
  backoff: { attempts: 60, maxMs: 500 },
  shouldRetry: (error) => error.code === 403 || error.code === 404,
};
const all = (manifests, outcome) => Object.fromEntries(manifests.map(({ kind }) => [kind, outcome]));

describe.concurrent('a preview', () => {
  test.for([
    { first: 'createOrUpdate', next: 'createOrUpdate' },
    { first: 'apply', next: 'apply' },
    { first: 'createOrUpdate', next: 'apply' },
  ])(
    'through $next, of an install by $first, shows only real changes',
    async ({ first, next }, { expect }) => {
      const name = `${first[0]}-${next[0]}`;
      const manifests = buildInstall(name);
      await install(env.client, WRITES[first], manifests);

      const same = previewOn(env.client);
      expect(await install(same, WRITES[next], manifests)).toEqual(all(manifests, 'unchanged'));
      expect([...entriesOf(same, 'diff'), ...entriesOf(same, 'unverified')]).toEqual([]);

      let log = '';
      const changed = previewOn(env.client, { writer: { write: (text) => (log += text) } });
      const upgrade = buildInstall(name, { image: 'app:2', password: 'swordfish' }).filter(({ kind }) =>
        ['Secret', 'Service', 'Deployment'].includes(kind),
      );
      await install(changed, WRITES[next], upgrade);
      expect(entriesOf(changed, 'diff')).toEqual([
        ['Secret', '~ data.password: "<redacted>" -> "<redacted>"'],
        ['Deployment', '~ spec.template.spec.containers[0].image: "app:1" -> "app:2"'],
      ]);
      expect(log).not.toMatch(new RegExp(`swordfish|${btoa('swordfish')}`));
      expect(await install(changed, WRITES[next], upgrade)).toEqual(all(upgrade, 'unchanged'));
    },
  );

  test.for(Object.keys(WRITES))(
    'through %s, of a new install, marks what the server cannot judge',
    async (write, { expect }) => {
      const name = `new-${write[0]}`;
      const [dry, manifests] = [previewOn(env.client), buildInstall(name)];
      expect(await install(dry, WRITES[write], manifests)).toEqual(all(manifests, 'created'));

      const namespaced = manifests.filter(({ metadata }) => metadata.namespace);
      expect(entriesOf(dry, 'unverified')).toEqual(
        namespaced.map(({ kind }) => [
          kind,
          expect.stringContaining(kind.startsWith('Thing') ? 'CRD' : `Namespace ${name},`),
        ]),
      );
      const storageClass = await dry.get(await dry.resourceFor(manifests[3]), { name });
      expect(storageClass.reclaimPolicy).toBe('Delete');
      expect(await getIfExists(env.client, Namespaces, { name })).toBeUndefined();
    },
  );

  test('refuses what the server refuses, and remembers none of it', async ({ expect }) => {
    const namespace = await createNamespace(env.client);
    const key = { namespace, name: 'web' };
    const deployment = buildDeployment(namespace);
    await apply(env.client, Deployments, deployment, options);
    await env.client.create(ServiceAccounts, { metadata: { namespace, name: 'default' } });
    const pod = await retry(() => env.client.create(Pods, buildPod(key)), PATIENTLY);
    await env.client.updateStatus(Pods, { ...pod, status: { phase: 'Running' } });
    await env.client.create(PodDisruptionBudgets, { metadata: key, spec: { selector: {}, minAvailable: 1 } });
    const dry = previewOn(env.client);
    const rival = { metadata: key, spec: { template: { metadata: { labels: { app: 'other' } } } } };
    // Another kind's object of that name does not make up for a missing namespace or account.
    await dry.create(Secrets, { metadata: { namespace, name: 'absent' } });
    const misspelt = { metadata: key, date: {} };

    for (const [write, code] of [
      [() => createOrUpdate(dry, Deployments, buildDeployment(namespace, {}, 'other')), 422],
      [() => apply(dry, Deployments, rival, { fieldManager: 'rival' }), 409],
      [() => dry.create(ConfigMaps, misspelt), 400],
      [() => dry.create(ConfigMaps, { metadata: { namespace: 'absent', name: 'a' } }), 404],
      [
        () => dry.create(Pods, buildPod({ namespace, name: 'b', spec: { serviceAccountName: 'absent' } })),
        403,
      ],
      [() => dry.evict(key), 429],
    ]) {
      await expect(write(), String(write)).rejects.toMatchObject({ code });
    }
    for (const resource of [Deployments, ConfigMaps, Pods]) {
      const itemsIn = async (client) => (await client.list(resource, { namespace })).items;
      expect(await itemsIn(dry)).toEqual(await itemsIn(env.client));
    }
  });

  test('builds each write on the earlier ones, and still has the server judge it', async ({ expect }) => {
    const namespace = await createNamespace(env.client);
    const key = { namespace, name: 'web' };
    await env.client.create(Deployments, buildDeployment(namespace));
    const dry = previewOn(env.client);
    const sidecar = { spec: { template: { spec: { containers: [{ name: 'sidecar', image: 'proxy' }] } } } };

    await Promise.all(
      ['a', 'b', 'c'].map((label) =>
        dry.patch(metadataOf(Deployments), key, merge({ metadata: { labels: { [label]: '1' } } })),
      ),
    );
    await dry.patch(Deployments, key, { type: 'strategic', body: sidecar });
    await dry.patch(Deployments, key, merge({ spec: { replicas: 4 } }), { subresource: 'scale' });
    await dry.updateStatus(Deployments, { ...(await dry.get(Deployments, key)), status: { replicas: 4 } });
    await expect(dry.patch(Deployments, key, merge({ spec: { replicas: -1 } }))).rejects.toMatchObject({
      code: 422,
    });

    expect(await dry.get(Deployments, key)).toMatchObject({
      metadata: { labels: { a: '1', b: '1', c: '1' }, generation: 3 },
      spec: {
        replicas: 4,
        template: { spec: { containers: [{ name: 'sidecar', imagePullPolicy: 'Always' }, {}] } },
      },
      status: { replicas: 4 },
    });
    expect(entriesOf(dry, 'unverified')).toEqual([]);
  });

  test('marks a write that depends on a simulated account, schema, create or delete', async ({ expect }) => {
    const namespace = await createNamespace(env.client);
    const key = { namespace, name: 'a' };
    await env.client.create(ConfigMaps, { metadata: key });
    const dry = previewOn(env.client);
    const crd = buildCrd();
    crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.shape = { type: 'string' };

    await dry.create(ServiceAccounts, { metadata: { namespace, name: 'app' } });
    await dry.create(Pods, buildPod({ ...key, spec: { serviceAccountName: 'app' } }));
    await createOrUpdate(dry, CustomResourceDefinitions, crd);
    expect((await dry.create(Gadgets, { metadata: key, spec: { shape: 'round' } })).spec).toEqual({
      shape: 'round',
    });
    await dry.patch(Pods, key, merge({ metadata: { labels: { a: '1' } } }));
    await dry.delete(ConfigMaps, key);
    await dry.create(ConfigMaps, { metadata: key });
    expect(entriesOf(dry, 'unverified')).toEqual([
      ['Pod', `it depends on ServiceAccount ${namespace}/app, which exists only in the dry run`],
      ['Gadget', 'its CRD is new or changed in the dry run'],
      ['Pod', 'the object exists only in the dry run'],
      ['ConfigMap', 'the object was deleted only in the dry run'],
    ]);
  });

  test('marks a binding of a simulated role and a pod of a simulated class, and needs the right to write', async ({
    expect,
  }) => {
    const namespace = await createNamespace(env.client);
    const metadata = { namespace, name: 'simulated' };
    await env.client.create(ServiceAccounts, { metadata: { namespace, name: 'default' } });
    const resources = ['pods', 'roles', 'rolebindings', 'clusterroles', 'priorityclasses', 'runtimeclasses'];
    const user = await env.createUser({ rules: [{ apiGroups: ['*'], resources, verbs: ['get', 'create'] }] });
    const dry = previewOn(user.client);
    const rbac = 'rbac.authorization.k8s.io/v1';
    const binding = (kind) => ({
      apiVersion: rbac,
      kind: 'RoleBinding',
      roleRef: { kind, name: kind.toLowerCase() },
    });
    for (const [index, manifest] of [
      { apiVersion: rbac, kind: 'Role', metadata: { namespace, name: 'role' } },
      { apiVersion: rbac, kind: 'ClusterRole', metadata: { name: 'clusterrole' } },
      { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata, value: 1 },
      { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata, handler: 'a' },
      binding('Role'),
      binding('ClusterRole'),
      buildPod({ namespace, name: 'a', spec: { priorityClassName: 'simulated' } }),
      buildPod({ namespace, name: 'b', spec: { runtimeClassName: 'simulated' } }),
    ].entries()) {
      const object = { metadata: { namespace, name: `binding-${index}` }, ...manifest };
      await retry(async () => dry.create(await dry.resourceFor(manifest), object), PATIENTLY);
    }
    expect(entriesOf(dry, 'unverified').map(([, why]) => why.split(' ')[3])).toEqual([
      'Role',
      'ClusterRole',
      'PriorityClass',
      'RuntimeClass',
    ]);
    await env.client.create(Pods, buildPod(metadata));
    await expect(dry.delete(Pods, metadata)).rejects.toMatchObject({ code: 403 });
  });

  test('stores nothing by any route, as the audit log and the versions show', async ({ expect }) => {
    const [name, manifests] = ['audited', buildInstall('audited')];
    await install(env.client, apply, manifests);
    const key = { namespace: name, name };
    const resources = await Promise.all(manifests.map((manifest) => env.client.resourceFor(manifest)));
    const readAll = () =>
      Promise.all(resources.map((resource, index) => env.client.get(resource, keyOf(manifests[index]))));
    const before = await readAll();
    // The user may do anything, so only the dry run stands between these calls and the cluster.
    const user = await env.createUser({ groups: ['audited', 'system:masters'] });
    const getter = await ClientBackedDryRunGetter.fromKubeconfig(user.kubeconfigPath, { serverDryRun: true });
    const dry = createDryRunClient({ getter });
    const base = `/api/v1/namespaces/${name}`;

    const relabelled = manifests.map((one) => ({
      ...one,
      metadata: { ...one.metadata, labels: { next: '1' } },
    }));
    expect(await install(dry, apply, relabelled)).toEqual(all(manifests, 'updated'));
    await install(dry, createOrUpdate, manifests);
    await dry.create(ConfigMaps, { metadata: { namespace: name, generateName: 'new-' } });
    await dry.patch(Deployments, key, merge({ spec: { replicas: 5 } }), { subresource: 'scale' });
    await dry.updateStatus(Services, await dry.get(Services, key));
    await dry.request({
      method: 'POST',
      path: `${base}/pods/${name}/binding`,
      body: { target: { name: 'n' } },
    });
    await dry.request({ method: 'POST', path: `${base}/serviceaccounts/${name}/token`, body: {} });
    await dry.evict(key);
    await dry.request({ method: 'DELETE', path: `${base}/services/${name}?dryRun=All`, body: {} });
    await (await makeApiClient(dry, CoreV1Api)).deleteNamespacedSecret({ ...key, body: {} });
    await dry.request({ method: 'DELETE', path: `${base}/configmaps` });
    await dry.delete(Namespaces, { name });
    expect(await getIfExists(dry, Secrets, key)).toBeUndefined();

    // One real write, last of all, shows that the check catches it and that the log has caught up.
    await user.client.create(ConfigMaps, { metadata: { namespace: name, name: 'marker' } });
    const readWrites = async () =>
      (await readFile(auditLog, 'utf8'))
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ verb }) => !/^(get|list|watch)$/.test(verb));
    const isStored = ({ verb, requestURI, requestObject }) =>
      verb.startsWith('delete')
        ? requestObject?.dryRun?.[0] !== 'All'
        : !(requestURI.includes('dryRun=All') || requestObject?.deleteOptions?.dryRun);
    await expect
      .poll(async () => (await readWrites()).some(({ objectRef }) => objectRef.name === 'marker'))
      .toBe(true);
    const writes = await readWrites();
    expect(writes.filter(isStored).map(({ objectRef }) => objectRef.name)).toEqual(['marker']);
    expect(new Set(writes.map(({ verb }) => verb))).toEqual(new Set(['create', 'update', 'patch', 'delete']));
    expect(await readAll()).toEqual(before);
  });
});
