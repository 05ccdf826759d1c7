import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCondition, isDeleted, isDeploymentRolledOut, waitFor } from '@keelson/apiclient';
import {
  CronJobs,
  CustomResourceDefinitions,
  Deployments,
  Events,
  findCondition,
  getIfExists,
  keyOf,
  Leases,
  MutatingWebhookConfigurations,
  Namespaces,
  PersistentVolumeClaims,
  Pods,
  Secrets,
  Services,
  StatefulSets,
  StorageClasses,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { defineCustomResource, installCrd } from '@keelson/crd';
import { getFreePort, simulateNodes } from '@keelson/testenv';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { Databases } from '../../examples/database-operator/src/api.ts';
import { PodMonitors } from '../../examples/database-operator/src/objects.ts';
import { startOperator } from '../support/operator-process.ts';
import { run } from '../support/run.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';

const EXAMPLE = join(import.meta.dirname, '../../examples/database-operator');
const OPERATOR = { namespace: 'database-operator', name: 'database-operator' };
const { v1alpha1 } = Databases.versions;

const env = useTestEnv({
  controllerManager: true,
  scheduler: true,
  args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
});
const MAIN = join(EXAMPLE, 'src/main.ts');
let account, scratch, nodes, port, webhookPort, operator;

const kubectl = (...args) =>
  run(
    env.binaries.kubectl,
    ['--kubeconfig', env.kubeconfigPath, '--cache-dir', join(scratch, 'cache'), ...args],
    { cwd: EXAMPLE },
  );
const patch = (resource, key, body) => env.client.patch(resource, key, { type: 'merge', body });
const wait = (resource, key, check) => waitFor(env.client, resource, key, check, { timeoutMs: 90_000 });
const http = (path) => fetch(`http://127.0.0.1:${port}${path}`).catch(() => undefined);

async function start() {
  operator = startOperator(
    MAIN,
    account.kubeconfigPath,
    '--installed',
    `--port=${port}`,
    `--webhook-port=${webhookPort}`,
  );
  await operator.logged('Starting workers');
  await until(async () => (await http('/readyz'))?.ok);
}

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'keelson-database-'));
  await writeFile(
    join(scratch, 'install.yaml'),
    await run(process.execPath, [MAIN, 'manifests', '--image=db:1']),
  );
  nodes = await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2'], bindClaims: true });
  await kubectl('apply', '--warnings-as-errors', '-f', join(scratch, 'install.yaml'), '-f', 'test-cluster');
  // Simulated pods run nothing, so the Service is pointed at the process that stands in for them.
  await patch(Services, OPERATOR, { spec: { type: 'ExternalName', externalName: '127.0.0.1' } });
  account = await env.createUser({ serviceAccount: OPERATOR });
  [port, webhookPort] = [await getFreePort(), await getFreePort()];
  await start();
});
afterAll(async () => {
  operator?.child.kill('SIGKILL');
  await nodes?.stop();
  await rm(scratch, { recursive: true });
});

/** A namespace that enforces the restricted level, for one Database called shop. */
async function setUp() {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const { name: namespace } = keyOf(
    await env.client.create(Namespaces, { metadata: { generateName: 'db-', labels } }),
  );
  const key = { namespace, name: 'shop' };
  const part = (name) => ({ namespace, name: `shop-${name}` });
  return {
    namespace,
    key,
    part,
    create: (spec = {}, metadata = key) =>
      env.client.create(Databases, { metadata, spec: { version: 17, storage: { size: '1Gi' }, ...spec } }),
    change: (spec) => patch(Databases, key, { spec }),
    ready: () => wait(Databases, key, hasCondition('Ready')),
    unready: async (reason) =>
      findCondition(
        await wait(Databases, key, (database) => findCondition(database, 'Ready')?.reason === reason),
        'Ready',
      ),
    password: async () => (await env.client.get(Secrets, part('password'))).data.password,
    remove: async () => {
      await env.client.delete(Databases, key);
      await wait(Databases, key, isDeleted);
    },
  };
}

describe.concurrent('under its generated roles', () => {
  it('has manifests whose pods meet the restricted level', async ({ expect }) => {
    const { spec } = await wait(Deployments, OPERATOR, isDeploymentRolledOut);
    const lax = { metadata: OPERATOR, spec: { ...spec.template.spec, securityContext: {} } };
    await expect(env.client.create(Pods, lax)).rejects.toThrow('violates PodSecurity "restricted');
  });

  it('runs the samples, repairs drift, and prunes a backup that is switched off', async ({ expect }) => {
    const { namespace, key, part, change, ready, password } = await setUp();
    await kubectl('apply', '-n', namespace, '-f', 'samples');
    const { spec, status } = await ready();
    await wait(v1alpha1, { namespace, name: 'blog' }, hasCondition('Ready'));
    expect(await kubectl('get', 'databases', '-n', namespace)).toMatch(/^shop +17 +True +Serving/m);
    expect(status).toMatchObject({ host: `shop-postgres.${namespace}.svc`, passwordSecret: 'shop-password' });
    expect((await env.client.get(PersistentVolumeClaims, part('data'))).status.phase).toBe('Bound');
    const first = await password();

    expect(spec.backup.schedule).toMatch(/^\d+ [0-4] \* \* \*$/);
    const backup = await env.client.get(CronJobs, part('backups'));
    expect(backup.spec.schedule).toBe(spec.backup.schedule);
    const dump = { metadata: key, spec: backup.spec.jobTemplate.spec.template.spec };
    await env.client.create(Pods, dump, { dryRun: true });
    expect((await change({ backup: { schedule: null } })).spec.backup).toEqual(spec.backup);

    await patch(StatefulSets, part('postgres'), { spec: { replicas: 0 } });
    await wait(StatefulSets, part('postgres'), (set) => set.spec.replicas === 1);
    await change({ backup: null, storage: { size: '20Gi' } });
    await wait(CronJobs, part('backups'), isDeleted);
    await wait(
      PersistentVolumeClaims,
      part('data'),
      (claim) => claim.spec.resources.requests.storage === '20Gi',
    );
    await ready();
    expect(await getIfExists(env.client, PersistentVolumeClaims, part('backups'))).toBeDefined();
    expect(await password()).toBe(first);
  });

  it('converts every field, and admits both versions by the same rules', async ({ expect }) => {
    const { namespace, key, create, change } = await setUp();
    await env.client.create(StorageClasses, {
      metadata: { name: namespace },
      provisioner: 'example.com/fixed',
    });
    const old = {
      version: 16,
      size: '2Gi',
      storageClass: namespace,
      backupSchedule: '0 3 * * *',
      tlsSecret: 'tls',
      monitoring: true,
      keepData: false,
    };
    await env.client.create(v1alpha1, { metadata: key, spec: old });
    expect((await env.client.get(Databases, key)).spec).toEqual({
      version: 16,
      storage: { size: '2Gi', className: namespace },
      backup: { schedule: '0 3 * * *' },
      tls: { secretName: 'tls' },
      monitoring: true,
      deletionPolicy: 'Delete',
    });
    expect((await env.client.get(v1alpha1, key)).spec).toEqual(old);

    await expect(patch(v1alpha1, key, { spec: { size: '1024Mi' } })).rejects.toThrow(
      'cannot shrink from 2Gi to 1024Mi',
    );
    await expect(change({ storage: { size: '3Gi' } })).rejects.toThrow('cannot expand volumes');
    await expect(change({ version: 17 })).rejects.toThrow('immutable');
    const other = { namespace, name: 'other' };
    await expect(create({ storage: { size: '1Gi', className: 'typo' } }, other)).rejects.toThrow(
      'StorageClass typo does not exist',
    );
    await expect(create({}, { namespace, name: 'a.b' })).rejects.toThrow('the name must start with a letter');
  });

  it('lets a manifest that is applied on the server move from v1alpha1 to v1', async ({ expect }) => {
    const { key, ready } = await setUp();
    const apply = (resource, spec) =>
      env.client.patch(
        resource,
        key,
        { type: 'apply', body: { metadata: key, spec } },
        { fieldManager: 'gitops' },
      );
    await apply(v1alpha1, { version: 17, size: '1Gi', backupSchedule: '0 3 * * *' });
    await ready();
    const { spec } = await apply(Databases, { version: 17, storage: { size: '2Gi' } });
    expect(spec).toEqual({
      version: 17,
      storage: { size: '2Gi' },
      monitoring: false,
      deletionPolicy: 'Retain',
    });
  });

  it('waits for a referenced Secret, and restarts the server when its certificate changes', async ({
    expect,
  }) => {
    const { namespace, part, create, ready, unready } = await setUp();
    await create({ tls: { secretName: 'tls' } });
    expect((await unready('CertificateMissing')).message).toContain('Create Secret tls');
    await expect
      .poll(async () => (await env.client.list(Events, { namespace })).items)
      .toContainEqual(expect.objectContaining({ type: 'Warning', reason: 'CertificateMissing' }));
    const metadata = { namespace, name: 'tls' };
    await env.client.create(Secrets, { metadata, stringData: { 'tls.crt': 'first', 'tls.key': 'key' } });
    await ready();
    const { uid } = (await env.client.get(Pods, part('postgres-0'))).metadata;
    await patch(Secrets, metadata, { stringData: { 'tls.crt': 'renewed' } });
    await wait(Pods, part('postgres-0'), (pod) => pod !== undefined && pod.metadata.uid !== uid);
  });

  it("follows Prometheus's CRD as it comes and goes", async ({ expect }) => {
    const { key, part, create, change, ready } = await setUp();
    await create({ monitoring: true });
    expect(findCondition(await ready(), 'Monitoring').reason).toBe('PodMonitorCrdMissing');
    const { kind, plural } = PodMonitors;
    const versions = { v1: { spec: z.looseObject({}) } };
    const crd = await installCrd(
      env.client,
      defineCustomResource({ group: 'monitoring.coreos.com', kind, plural, versions }),
    );
    await wait(Databases, key, hasCondition('Monitoring'));
    const { spec } = await env.client.get(PodMonitors, part('postgres'));
    expect((await env.client.get(Pods, part('postgres-0'))).metadata.labels).toMatchObject(
      spec.selector.matchLabels,
    );

    await change({ monitoring: false });
    await wait(PodMonitors, part('postgres'), isDeleted);
    expect(findCondition(await ready(), 'Monitoring')).toBeUndefined();
    await change({ monitoring: true });
    await wait(Databases, key, hasCondition('Monitoring'));
    await env.client.delete(CustomResourceDefinitions, keyOf(crd));
    await wait(Databases, key, hasCondition('Monitoring', 'False'));
    await ready();
  });

  it('keeps the data and its password for the next Database of that name, unless told to delete them', async ({
    expect,
  }) => {
    const { part, create, change, ready, unready, password, remove } = await setUp();
    await create({ backup: { schedule: '0 0 1 1 *' } });
    await ready();
    const { data, metadata } = await env.client.get(Secrets, part('password'));
    const { uid } = (await env.client.get(PersistentVolumeClaims, part('data'))).metadata;
    await remove();
    await wait(StatefulSets, part('postgres'), isDeleted);

    await create();
    await ready();
    expect(await password()).toBe(data.password);
    expect((await env.client.get(PersistentVolumeClaims, part('data'))).metadata.uid).toBe(uid);

    await env.client.delete(Secrets, part('password'));
    await unready('PasswordMissing');
    await env.client.create(Secrets, { metadata: { ...part('password'), labels: metadata.labels }, data });
    await ready();

    await change({ deletionPolicy: 'Delete' });
    await remove();
    expect(await getIfExists(env.client, Secrets, part('password'))).toBeUndefined();
    for (const name of ['data', 'backups']) await wait(PersistentVolumeClaims, part(name), isDeleted);
  });

  it("neither uses nor deletes someone else's claim", async ({ expect }) => {
    const { part, create, unready, remove } = await setUp();
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await env.client.create(PersistentVolumeClaims, { metadata: part('data'), spec });
    await env.client.create(Secrets, { metadata: part('password'), stringData: { password: 'theirs' } });
    await create({ deletionPolicy: 'Delete' });
    expect((await unready('ReconcileFailed')).message).toContain("Claim shop-data is not this Database's");
    expect(await getIfExists(env.client, StatefulSets, part('postgres'))).toBeUndefined();
    await remove();
    expect(
      (await env.client.get(PersistentVolumeClaims, part('data'))).metadata.deletionTimestamp,
    ).toBeUndefined();
    expect(await getIfExists(env.client, Secrets, part('password'))).toBeDefined();
  });
});

it('stops cleanly, and starts again although its own webhooks are down', async () => {
  const { key, create, change, ready, password } = await setUp();
  await create();
  await ready();
  const first = await password();
  const metrics = await (await http('/metrics')).text();
  expect(metrics).toMatch(/^keelson_webhook_requests_total\{.*result="allowed"\} [1-9]/m);
  expect(metrics).toMatch(/^controller_runtime_reconcile_total\{.*\} [1-9]/m);

  expect(await operator.stop()).toBe(0);
  const firstLog = operator.log;
  expect((await env.client.get(Leases, OPERATOR)).spec.holderIdentity).toBeFalsy();
  await expect(change({ monitoring: true })).rejects.toThrow('failed calling webhook');

  const { data } = await env.client.get(Secrets, { ...OPERATOR, name: 'database-operator-webhooks' });
  // An upgrade applies the manifests again. That must not erase what the operator has registered.
  await kubectl('apply', '-f', join(scratch, 'install.yaml'));
  expect((await env.client.get(Secrets, { ...OPERATOR, name: 'database-operator-webhooks' })).data).toEqual(
    data,
  );
  const crd = await env.client.get(CustomResourceDefinitions, { name: 'databases.examples.keelson.dev' });
  expect(crd.spec.conversion.webhook.clientConfig.caBundle).toBeTruthy();
  for (const resource of [MutatingWebhookConfigurations, ValidatingWebhookConfigurations])
    expect((await env.client.get(resource, { name: OPERATOR.name })).webhooks).toHaveLength(1);

  await start();
  await change({ monitoring: true });
  await ready();
  expect((await env.client.get(v1alpha1, key)).spec.size).toBe('1Gi');
  expect(await password()).toBe(first);
  const log = firstLog + operator.log;
  expect(log).not.toMatch(/is forbidden: User|cannot set blockOwnerDeletion/);
  for (const secret of [first, atob(first)]) expect(log).not.toContain(secret);
});
