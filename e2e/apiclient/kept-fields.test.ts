import { apply, createOrUpdate } from '@keelson/apiclient';
import {
  ClusterRoles,
  CustomResourceDefinitions,
  defineResource,
  Deployments,
  Ingresses,
  keyOf,
  MutatingWebhookConfigurations,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  Secrets,
} from '@keelson/core';
import { describe, expect, test } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, buildDeployment, Gadgets } from './fixtures.ts';

const scalable = buildCrd();
const [version] = scalable.spec.versions;
version.subresources.scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
version.schema.openAPIV3Schema.properties.spec.properties.replicas = { type: 'integer' };

const env = useTestEnv({
  crds: [scalable],
  args: { apiServer: { 'enable-admission-plugins': 'TaintNodesByCondition' } },
});

const ApiServices = defineResource({
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
});
// No such Service exists, so the API server never calls out.
const service = { namespace: 'nowhere', name: 'none' };
const webhook = (caBundle) => ({
  name: 'edit.example.com',
  admissionReviewVersions: ['v1'],
  sideEffects: 'None',
  clientConfig: { service, caBundle },
});
const conversion = (caBundle) => ({
  strategy: 'Webhook',
  webhook: { conversionReviewVersions: ['v1'], clientConfig: { service, caBundle } },
});
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const source = { kind: 'PersistentVolumeClaim', name: 'original' };

describe.concurrent('createOrUpdate keeps what others own', () => {
  test.for([
    {
      resource: Nodes,
      theirs: () => ({
        spec: {
          podCIDR: '10.1.0.0/24',
          podCIDRs: ['10.1.0.0/24'],
          providerID: 'cloud://one',
          taints: [{ key: 'theirs', effect: 'NoSchedule' }],
          unschedulable: true,
        },
      }),
    },
    {
      resource: Secrets,
      metadata: { annotations: { 'kubernetes.io/service-account.name': 'app' } },
      content: { type: 'kubernetes.io/service-account-token' },
      theirs: () => ({ data: { token: 'dG9rZW4=' } }),
    },
    {
      resource: Ingresses,
      content: { spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } } } },
      theirs: () => ({ spec: { ingressClassName: 'default' } }),
    },
    {
      resource: MutatingWebhookConfigurations,
      content: { webhooks: [webhook('')] },
      theirs: (caBundle) => ({ webhooks: [webhook(caBundle)] }),
    },
    {
      resource: ApiServices,
      metadata: { name: 'v1.extension.example.com' },
      content: {
        spec: {
          group: 'extension.example.com',
          version: 'v1',
          groupPriorityMinimum: 1,
          versionPriority: 1,
          service,
        },
      },
      theirs: (caBundle) => ({ spec: { caBundle } }),
    },
    {
      resource: CustomResourceDefinitions,
      metadata: { name: 'gizmos.example.com' },
      content: { spec: { ...buildCrd('Gizmo').spec, conversion: conversion('') } },
      theirs: (caBundle) => ({ spec: { conversion: conversion(caBundle) } }),
    },
  ])('set later on a $resource.kind', async ({ resource, metadata, content, theirs }) => {
    const namespace = await createNamespace(env.client);
    const desired = { ...content, metadata: { namespace, name: 'subject', ...metadata } };
    const { object } = await createOrUpdate(env.client, resource, desired);
    const body = theirs(env.kubeConfig.getCurrentCluster().caData);
    await env.client.patch(resource, keyOf(object), { type: 'merge', body });

    expect(await createOrUpdate(env.client, resource, desired)).toMatchObject({
      outcome: 'unchanged',
      object: body,
    });
  });

  test.for([
    {
      resource: PersistentVolumeClaims,
      mine: claim,
      theirs: { storageClassName: 'fast', dataSource: source, dataSourceRef: source },
    },
    {
      resource: Pods,
      mine: buildPodSpec(),
      theirs: {
        nodeName: 'worker',
        serviceAccountName: 'app',
        imagePullSecrets: [{ name: 'registry' }],
        priorityClassName: 'system-node-critical',
      },
    },
  ])('set at the creation of a $resource.kind', async ({ resource, mine, theirs }) => {
    const metadata = { namespace: await createNamespace(env.client), name: 'subject' };
    await env.client.create(resource, { metadata, spec: { ...mine, ...theirs } });

    expect(await createOrUpdate(env.client, resource, { metadata, spec: mine })).toMatchObject({
      outcome: 'unchanged',
      object: { spec: theirs },
    });
  });

  test.for([
    { first: {}, scales: [3], expected: 3 },
    { first: {}, scales: [3, 4], expected: 4 },
    { first: { replicas: 1 }, scales: [3], expected: 3 },
    { first: { replicas: 1 }, scales: [], expected: 1 },
  ])('a custom resource made with $first and scaled to $scales', async ({ first, scales, expected }) => {
    const metadata = { namespace: await createNamespace(env.client), name: 'subject' };
    await createOrUpdate(env.client, Gadgets, { metadata, spec: first });
    for (const replicas of scales) {
      const body = { spec: { replicas } };
      await env.client.patch(Gadgets, metadata, { type: 'merge', body }, { subresource: 'scale' });
    }

    for (const size of [1, 2]) {
      const { object } = await createOrUpdate(env.client, Gadgets, { metadata, spec: { size } });
      expect([object.spec.size, object.spec.replicas]).toEqual([size, expected]);
    }
  });

  test('a debug container that was added to a Pod', async () => {
    const metadata = { namespace: await createNamespace(env.client), name: 'subject' };
    const desired = { metadata, spec: buildPodSpec() };
    await createOrUpdate(env.client, Pods, desired);
    const body = { spec: { ephemeralContainers: [{ name: 'debug', image: 'shell' }] } };
    await env.client.patch(Pods, metadata, { type: 'merge', body }, { subresource: 'ephemeralcontainers' });

    expect(await createOrUpdate(env.client, Pods, desired)).toMatchObject({
      outcome: 'unchanged',
      object: body,
    });
  });
});

describe.concurrent.for([
  { name: 'createOrUpdate', write: (resource, object) => createOrUpdate(env.client, resource, object) },
  {
    name: 'apply',
    write: (resource, object) => apply(env.client, resource, object, { fieldManager: 'test' }),
  },
])('$name leaves a filled-in placeholder alone', ({ name, write }) => {
  const subject = name.toLowerCase();
  const crd = buildCrd(`Sample${subject}`);
  const apiService = {
    group: `${subject}.example.com`,
    version: 'v1',
    groupPriorityMinimum: 1,
    versionPriority: 1,
  };
  const claimRef = { namespace: 'default', name: 'data' };
  const volume = {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Gi' },
    hostPath: { path: '/data' },
  };

  test.for([
    {
      resource: MutatingWebhookConfigurations,
      mine: { webhooks: [webhook('Cg==')] },
      theirs: (caBundle) => ({ webhooks: [webhook(caBundle)] }),
    },
    {
      resource: ApiServices,
      mine: {
        metadata: { name: `v1.${apiService.group}` },
        spec: { ...apiService, service, caBundle: 'XG4=' },
      },
      theirs: (caBundle) => ({ spec: { caBundle } }),
    },
    {
      resource: CustomResourceDefinitions,
      mine: { ...crd, spec: { ...crd.spec, conversion: conversion('Cg==') } },
      theirs: (caBundle) => ({ spec: { conversion: conversion(caBundle) } }),
    },
    {
      resource: ClusterRoles,
      mine: { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { a: 'b' } }] }, rules: [] },
      theirs: () => ({ rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] }),
    },
    {
      resource: PersistentVolumes,
      mine: { spec: { ...volume, claimRef } },
      theirs: () => ({ spec: { claimRef: { ...claimRef, kind: 'PersistentVolumeClaim', uid: 'bound' } } }),
    },
    {
      resource: PersistentVolumeClaims,
      mine: { spec: { ...claim, volumeName: '' } },
      theirs: () => ({ spec: { volumeName: 'bound' } }),
    },
  ])('of a $resource.kind', async ({ resource, mine, theirs }) => {
    const desired = { metadata: { namespace: 'default', name: subject }, ...mine };
    const { object } = await write(resource, desired);
    const body = theirs(env.kubeConfig.getCurrentCluster().caData);
    await env.client.patch(resource, keyOf(object), { type: 'merge', body });

    expect(await write(resource, desired)).toMatchObject({ outcome: 'unchanged', object: body });
  });
});

describe.concurrent('what built-in admission fills in is no change', () => {
  test("a pod's limits, overhead, node selector and expanded label keys", async () => {
    const namespace = await createNamespace(env.client);
    const limits = [
      { type: 'Container', default: { cpu: '1', memory: '1Gi' }, defaultRequest: { cpu: '100m' } },
    ];
    await env.apply([
      { apiVersion: 'v1', kind: 'LimitRange', metadata: { namespace, name: 'limits' }, spec: { limits } },
      {
        apiVersion: 'node.k8s.io/v1',
        kind: 'RuntimeClass',
        metadata: { name: 'sandbox' },
        handler: 'sandbox',
        overhead: { podFixed: { cpu: '50m' } },
        scheduling: {
          nodeSelector: { sandbox: 'yes' },
          tolerations: [{ key: 'sandbox', operator: 'Exists' }],
        },
      },
    ]);
    const term = {
      topologyKey: 'zone',
      labelSelector: { matchLabels: { app: 'web' } },
      matchLabelKeys: ['hash'],
    };
    const desired = {
      metadata: { namespace, name: 'subject', labels: { app: 'web', hash: 'one' } },
      spec: {
        runtimeClassName: 'sandbox',
        nodeSelector: { disk: 'fast' },
        initContainers: [{ name: 'init', image: 'init' }],
        containers: [{ name: 'app', image: 'app', resources: { limits: { memory: '2Gi' } } }],
        affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
        topologySpreadConstraints: [{ ...term, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }],
      },
    };
    const { object } = await createOrUpdate(env.client, Pods, desired);
    expect(object.spec).toMatchObject({
      overhead: { cpu: '50m' },
      containers: [{ resources: { limits: { cpu: '1' } } }],
    });
    expect((await createOrUpdate(env.client, Pods, desired)).outcome).toBe('unchanged');
  });

  test("a node's not-ready taint, beside taints of its own", async () => {
    const withTaint = (key) => ({
      metadata: { name: 'tainted' },
      spec: { taints: [{ key, effect: 'NoSchedule' }] },
    });
    await createOrUpdate(env.client, Nodes, withTaint('old'));
    expect((await createOrUpdate(env.client, Nodes, withTaint('old'))).outcome).toBe('unchanged');
    const { object } = await createOrUpdate(env.client, Nodes, withTaint('new'));
    expect(object.spec.taints.map(({ key }) => key)).toEqual(['node.kubernetes.io/not-ready', 'new']);
  });
});

describe.concurrent('apply', () => {
  const options = { fieldManager: 'test' };
  const newKey = async () => ({ namespace: await createNamespace(env.client), name: 'web' });
  const twice = [{ name: 'app', image: 'app', env: [{ name: 'A' }, { name: 'A' }] }];

  test.for([
    {
      mistake: 'a misspelt field',
      resource: Deployments,
      content: { spec: { replica: 1 } },
      says: 'replica',
    },
    { mistake: 'a string for a number', resource: Gadgets, content: { spec: { size: '1' } }, says: 'size' },
    {
      mistake: 'an env name twice',
      resource: Pods,
      content: { spec: { containers: twice } },
      says: 'duplicate',
    },
    {
      mistake: 'a misspelt field of a Secret',
      resource: Secrets,
      content: { date: {} },
      says: 'not declared',
    },
    {
      mistake: 'a number in stringData',
      resource: Secrets,
      content: { stringData: { a: 1 } },
      says: 'typed',
    },
  ])('sends $mistake once, and rejects with the reason', async ({ resource, content, says }, context) => {
    const proxy = await proxyFor(env, context);
    const desired = { metadata: await newKey(), ...content };
    const error = await apply(proxy.client, resource, desired, { ...options, timeoutMs: 20_000 }).catch(
      (e) => e,
    );
    expect([error.name, error.message]).toEqual(['KubeError', expect.stringContaining(says)]);
    expect(proxy.requests.map(({ method }) => method)).toEqual(['GET', 'PATCH']);
  });

  test.for(['apply', 'a plain apply patch'])('removes a key of stringData that %s wrote', async (first) => {
    const metadata = await newKey();
    const body = { metadata, stringData: { a: 'é', b: '2' }, data: { c: 'Mw==' } };
    if (first === 'apply') await apply(env.client, Secrets, body, options);
    else await env.client.patch(Secrets, metadata, { type: 'apply', body }, options);
    await env.client.patch(Secrets, metadata, { type: 'merge', body: { data: { theirs: 'eA==' } } });

    const { outcome, object } = await apply(
      env.client,
      Secrets,
      { ...body, stringData: { a: 'é' } },
      options,
    );
    expect([outcome, object.data]).toEqual(['updated', { a: 'w6k=', c: 'Mw==', theirs: 'eA==' }]);
  });

  test('takes over from createOrUpdate of the same manager the fields that it names', async () => {
    const metadata = await newKey();
    const manifest = (labels, image) => ({
      ...buildDeployment(metadata.namespace, { containers: [{ name: 'app', image }] }),
      metadata: { ...metadata, labels },
    });
    const patch = (body, fieldManager) =>
      env.client.patch(Deployments, metadata, { type: 'merge', body }, { fieldManager });
    await createOrUpdate(env.client, Deployments, manifest({ a: '1', b: '1', same: '1' }, 'app:1'), options);
    await patch({ metadata: { finalizers: ['example.com/mine'] } }, 'test');
    await patch({ metadata: { labels: { theirs: '1' } }, spec: { replicas: 4 } }, 'someone');

    const { object } = await apply(
      env.client,
      Deployments,
      manifest({ a: '2', same: '1' }, 'app:2'),
      options,
    );
    expect(object.metadata.labels).toEqual({ a: '2', b: '1', same: '1', theirs: '1' });
    expect([object.metadata.finalizers, object.spec.replicas]).toEqual([['example.com/mine'], 4]);

    // What the same manager patches stays, and is no conflict either.
    await patch({ metadata: { labels: { a: '3', patched: '1' } } }, 'test');
    const again = await apply(env.client, Deployments, manifest({ a: '2' }, 'app:2'), options);
    expect(again.object.metadata.labels).toEqual({ a: '2', b: '1', theirs: '1', patched: '1' });
    await expect(apply(env.client, Deployments, manifest({ theirs: '2' }, 'app:2'), options)).rejects.toThrow(
      'conflict with "someone"',
    );
  });
});
