import * as apiclient from '@keelson/apiclient';
import {
  apply,
  createOrMutate,
  createOrRetain,
  createOrUpdate,
  isDeploymentRolledOut,
  waitFor,
} from '@keelson/apiclient';
import {
  ClusterRoles,
  ConfigMaps,
  Deployments,
  Jobs,
  keyOf,
  type KubeObject,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  ReplicaSets,
  type Resource,
  Secrets,
  ServiceAccounts,
  Services,
  sleep,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { simulateNodes } from '@keelson/testenv';
import { describe, expect, test } from 'vitest';
import { createNamespace } from '../support/namespace.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';

const env = useTestEnv({
  crds: [buildCrd()],
  controllerManager: true,
  args: { apiServer: { 'enable-admission-plugins': 'ServiceAccount' } },
});

const merge = (resource: Resource, object: KubeObject, body: object) =>
  env.client.patch(resource, keyOf(object), { type: 'merge', body });

async function namespaceForPods() {
  const namespace = await createNamespace(env.client);
  await waitFor(env.client, ServiceAccounts, { namespace, name: 'default' }, Boolean);
  return namespace;
}

describe.concurrent('with the controllers running', () => {
  test('a minimal Deployment is created once, and repeats change nothing', async () => {
    const namespace = await namespaceForPods();
    const resources = { requests: { cpu: '0.5', memory: '1024Mi' } };
    const desired = buildDeployment(namespace, {
      containers: [{ name: 'app', image: 'app', resources, env: [] }],
    });
    const outcomes = [];
    for (let round = 0; round < 3; round++) {
      outcomes.push((await apiclient.createOrUpdateDeployment(env.client, desired)).outcome);
      await waitFor(env.client, Deployments, keyOf(desired), (live) => live?.status?.replicas === 1);
    }
    expect(outcomes).toEqual(['created', 'unchanged', 'unchanged']);
    expect((await env.client.get(Deployments, keyOf(desired))).metadata?.generation).toBe(1);
    expect((await env.client.list(ReplicaSets, { namespace })).items).toHaveLength(1);
  });

  test('a scale and a restart by others survive, and a new image rolls out', async ({ onTestFinished }) => {
    const nodes = await simulateNodes(env.client, { nodes: ['rollout'] });
    onTestFinished(() => nodes.stop());
    const namespace = await namespaceForPods();
    const desired = buildDeployment(namespace, { nodeName: 'rollout' });
    await createOrUpdate(env.client, Deployments, desired);
    await merge(Deployments, desired, {
      spec: { replicas: 2, template: { metadata: { annotations: { restartedAt: 'noon' } } } },
    });
    await waitFor(env.client, Deployments, keyOf(desired), isDeploymentRolledOut);
    expect((await createOrUpdate(env.client, Deployments, desired)).outcome).toBe('unchanged');

    const next = buildDeployment(namespace, {
      nodeName: 'rollout',
      containers: [{ name: 'app', image: 'app:2' }],
    });
    expect((await createOrUpdate(env.client, Deployments, next)).outcome).toBe('updated');
    await waitFor(env.client, Deployments, keyOf(desired), isDeploymentRolledOut);
    const pods = (await env.client.list(Pods, { namespace })).items.filter(
      (pod) => !pod.metadata?.deletionTimestamp,
    );
    expect(pods.map((pod) => pod.spec?.containers[0]?.image)).toEqual(['app:2', 'app:2']);
  });

  test('a key that the manifest drops goes, while metadata that others added stays', async () => {
    const namespace = await createNamespace(env.client);
    const owner = await env.client.create(ConfigMaps, { metadata: { namespace, name: 'owner' } });
    const metadata = { namespace, name: 'settings', labels: { mine: '1' }, finalizers: ['example.com/mine'] };
    await createOrUpdate(env.client, ConfigMaps, { metadata, data: { a: '1', b: '2' } });
    const theirs = {
      annotations: { theirs: 'yes' },
      finalizers: ['example.com/theirs', 'example.com/mine'],
      ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: owner.metadata?.uid }],
    };
    await merge(ConfigMaps, { metadata }, { metadata: { ...theirs, labels: { theirs: '1' } } });

    const { outcome, object } = await createOrUpdate(env.client, ConfigMaps, { metadata, data: { a: '3' } });
    expect(outcome).toBe('updated');
    expect(object.data).toEqual({ a: '3' });
    expect(object.metadata).toMatchObject({ ...theirs, labels: { mine: '1', theirs: '1' } });
    expect((await createOrUpdate(env.client, ConfigMaps, { metadata, data: { a: '3' } })).outcome).toBe(
      'unchanged',
    );
  });

  const webhook = {
    name: 'check.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'nowhere', name: 'none' }, caBundle: '' },
  };
  const injected = {
    webhooks: [{ ...webhook, clientConfig: { ...webhook.clientConfig, caBundle: 'Y2E=' } }],
  };
  test.for<{ resource: Resource; content: object; byOthers?: object }>([
    { resource: Services, content: { spec: { type: 'NodePort', ports: [{ port: 80 }] } } },
    { resource: Secrets, content: { stringData: { password: 'hunter2' } } },
    { resource: Pods, content: buildPod({ spec: { initContainers: [{ name: 'init', image: 'app' }] } }) },
    { resource: Jobs, content: { spec: { template: { spec: buildPodSpec({ restartPolicy: 'Never' }) } } } },
    { resource: Gadgets, content: { spec: { size: 1 } } },
    {
      resource: ServiceAccounts,
      content: {},
      byOthers: { secrets: [{ name: 'a' }], imagePullSecrets: [{ name: 'b' }] },
    },
    { resource: ValidatingWebhookConfigurations, content: { webhooks: [webhook] }, byOthers: injected },
  ])('a repeat changes nothing for a $resource.kind', async ({ resource, content, byOthers }) => {
    const desired = { ...content, metadata: { namespace: await namespaceForPods(), name: 'subject' } };
    const { outcome, object } = await createOrUpdate(env.client, resource, desired);
    expect(outcome).toBe('created');
    if (byOthers) await merge(resource, object, byOthers);
    expect(await createOrUpdate(env.client, resource, desired)).toMatchObject({
      outcome: 'unchanged',
      object: byOthers ?? {},
    });
  });

  test('an aggregated ClusterRole keeps the rules that its controller gathered', async () => {
    const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
    await apiclient.createOrUpdateClusterRole(env.client, {
      metadata: { name: 'part', labels: { into: 'whole' } },
      rules,
    });
    const whole = {
      metadata: { name: 'whole' },
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { into: 'whole' } }] },
      rules: [],
    };
    await apiclient.createOrUpdateClusterRole(env.client, whole);
    await waitFor(env.client, ClusterRoles, { name: 'whole' }, (role) => role?.rules?.length === 1);
    expect(await apiclient.createOrUpdateClusterRole(env.client, whole)).toMatchObject({
      outcome: 'unchanged',
      object: { rules },
    });
  });

  test('a bound claim and its volume stay bound', async () => {
    const accessModes = ['ReadWriteOnce'];
    const volume = {
      metadata: { name: 'disk' },
      spec: { accessModes, capacity: { storage: '1Gi' }, hostPath: { path: '/data' } },
    };
    await createOrUpdate(env.client, PersistentVolumes, volume);
    await waitFor(
      env.client,
      PersistentVolumes,
      keyOf(volume),
      (live) => live?.status?.phase === 'Available',
    );
    const claim = {
      metadata: { namespace: await createNamespace(env.client), name: 'data' },
      spec: { accessModes, resources: { requests: { storage: '1024Mi' } } },
    };
    await createOrUpdate(env.client, PersistentVolumeClaims, claim);
    await waitFor(
      env.client,
      PersistentVolumeClaims,
      keyOf(claim),
      (live) => live?.status?.phase === 'Bound',
    );
    expect((await createOrUpdate(env.client, PersistentVolumeClaims, claim)).outcome).toBe('unchanged');
    expect((await createOrUpdate(env.client, PersistentVolumes, volume)).outcome).toBe('unchanged');
  });

  test('each per-kind function writes its own kind', async () => {
    const { client } = env;
    const namespace = await createNamespace(client);
    const metadata = { namespace, name: 'per-kind' };
    const workload = { ...buildDeployment(namespace), metadata };
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' };
    const writes = {
      ClusterRole: () => apiclient.createOrUpdateClusterRole(client, { metadata }),
      ClusterRoleBinding: () => apiclient.createOrUpdateClusterRoleBinding(client, { metadata, roleRef }),
      ConfigMap: () => apiclient.createOrUpdateConfigMap(client, { metadata }),
      DaemonSet: () => apiclient.createOrUpdateDaemonSet(client, { metadata, spec: workload.spec! }),
      Deployment: () => apiclient.createOrRetainDeployment(client, workload),
      Role: () => apiclient.createOrUpdateRole(client, { metadata }),
      RoleBinding: () => apiclient.createOrUpdateRoleBinding(client, { metadata, roleRef }),
      Secret: () => apiclient.createOrUpdateSecret(client, { metadata }),
      ServiceAccount: () => apiclient.createOrUpdateServiceAccount(client, { metadata }),
    };
    for (const [kind, write] of Object.entries(writes)) {
      expect(await write()).toMatchObject({ outcome: 'created', object: { kind } });
      expect(await write()).toMatchObject({ outcome: 'unchanged', object: { kind } });
    }
    const retained = await apiclient.createOrRetainConfigMap(client, { metadata, data: { a: '1' } });
    expect([retained.outcome, retained.object.data]).toEqual(['unchanged', undefined]);
  });

  test('a mutator that only respells a quantity changes nothing', async () => {
    const withCpu = (cpu: string) => [{ name: 'app', image: 'app', resources: { requests: { cpu } } }];
    const desired = buildDeployment(await createNamespace(env.client), { containers: withCpu('500m') });
    await createOrRetain(env.client, Deployments, desired);
    const { outcome } = await createOrMutate(env.client, Deployments, desired, (live) => {
      live.spec!.template.spec!.containers = withCpu('0.5');
    });
    expect(outcome).toBe('unchanged');
  });

  test('a repeated apply changes nothing, though the server respells what it stores', async () => {
    const namespace = await createNamespace(env.client);
    const resources = { requests: { cpu: '0.5' } };
    const deployment = buildDeployment(namespace, {
      containers: [{ name: 'app', image: 'app', resources, env: [] }],
    });
    const secret = { metadata: { namespace, name: 'web' }, stringData: { password: 'hunter2' } };
    const applyBoth = async () => [
      (await apply(env.client, Deployments, deployment, { fieldManager: 'test' })).outcome,
      (await apply(env.client, Secrets, secret, { fieldManager: 'test' })).outcome,
    ];
    expect(await applyBoth()).toEqual(['created', 'created']);
    // The server stamps each manager's entry in whole seconds, which would hide a new stamp.
    await sleep(1100);
    expect(await applyBoth()).toEqual(['unchanged', 'unchanged']);
  });

  test('apply tells its outcomes apart, removes what it dropped, and names a field that another owns', async () => {
    const metadata = { namespace: await createNamespace(env.client), name: 'applied' };
    const labelled = { metadata: { ...metadata, labels: { a: '1' } }, spec: { size: 1 } };
    const mine = { fieldManager: 'mine' };
    expect((await apply(env.client, Gadgets, labelled, mine)).outcome).toBe('created');
    expect((await apply(env.client, Gadgets, labelled, mine)).outcome).toBe('unchanged');
    const { outcome, object } = await apply(env.client, Gadgets, { metadata, spec: { size: 1 } }, mine);
    expect([outcome, object.metadata?.labels]).toEqual(['updated', undefined]);

    const rival = { metadata, spec: { size: 2 } };
    await expect(apply(env.client, Gadgets, rival, { fieldManager: 'rival' })).rejects.toThrow(
      /conflict with "mine".*\.spec\.size/,
    );
    const forced = await apply(env.client, Gadgets, rival, { fieldManager: 'rival', force: true });
    expect(forced).toMatchObject({ outcome: 'updated', object: { spec: { size: 2 } } });
  });
});
