import { createOrUpdate } from '@keelson/apiclient';
import {
  CustomResourceDefinitions,
  defineResource,
  Ingresses,
  keyOf,
  MutatingWebhookConfigurations,
  Nodes,
  PersistentVolumeClaims,
  Pods,
  Secrets,
} from '@keelson/core';
import { describe, expect, test } from 'vitest';
import { createNamespace } from '../support/namespace.ts';
import { buildPodSpec } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Gadgets } from './fixtures.ts';

const scalable = buildCrd();
const [version] = scalable.spec.versions;
version.subresources.scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
version.schema.openAPIV3Schema.properties.spec.properties.replicas = { type: 'integer' };

const env = useTestEnv({ crds: [scalable] });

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
    { first: { replicas: 1 }, scales: [], expected: undefined },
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
