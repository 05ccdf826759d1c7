import { join } from 'node:path';
import {
  ConfigMaps,
  CustomResourceDefinitions,
  Leases,
  MutatingWebhookConfigurations,
  Nodes,
  Pods,
  Secrets,
  ServiceAccounts,
  Services,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { installCrd } from '@keelson/crd';
import { getFreePort } from '@keelson/testenv';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { issueFiles, mount } from './certificate-files.ts';
import { bundleOf, converters, createStage, outcome } from './stage.ts';

const env = useTestEnv();

describe.concurrent('registration', () => {
  it('is restored when it is deleted or loses its caBundle, also after an outage', async (context) => {
    const { expect } = context;
    const { start, unlucky, configuration, name } = await createStage(env, context);
    const proxy = await proxyFor(env, context);
    const { server } = await start(unlucky, { client: proxy.client });
    const { webhooks } = await configuration();
    await env.client.delete(ValidatingWebhookConfigurations, { name });
    await expect.poll(async () => (await configuration()).webhooks).toEqual(webhooks);

    proxy.startOutage();
    const body = [{ op: 'replace', path: '/webhooks/0/clientConfig/caBundle', value: 'Cg==' }];
    await env.client.patch(ValidatingWebhookConfigurations, { name }, { type: 'json', body });
    expect(server.isReady).toBe(true);
    await proxy.endOutage();
    await expect.poll(async () => (await configuration()).webhooks).toEqual(webhooks);
  });

  it("is the newest replica's during a rolling update", async (context) => {
    const { expect } = context;
    const { start, unlucky, configuration, name, Databases, secret } = await createStage(env, context);
    const old = await start((server) => {
      unlucky(server);
      server.mutate(Databases, () => {});
    });
    const latest = await start((server) => server.validate(Databases, () => [], { name: 'renamed' }));
    await latest.stop();
    // Replacing the certificate shows that the old replica has made another whole pass.
    const before = bundleOf(await configuration());
    await env.client.delete(Secrets, secret);
    await expect.poll(async () => bundleOf(await configuration())).not.toBe(before);
    expect((await configuration()).webhooks).toMatchObject([{ name: expect.stringMatching(/^renamed\./) }]);
    expect((await env.client.get(MutatingWebhookConfigurations, { name })).webhooks).toBeUndefined();
    expect(old.server.isReady).toBe(true);
  });

  it("does not overwrite someone else's Secret or configuration", async (context) => {
    const { expect } = context;
    const { start, build, unlucky, secret, configuration } = await createStage(env, context);
    const theirs = await env.client.create(Secrets, { metadata: secret, stringData: { password: 'a' } });
    await expect(start(unlucky)).rejects.toThrow('holds data that someone else wrote');
    expect(await env.client.get(Secrets, secret)).toEqual(theirs);

    await env.client.delete(Secrets, secret);
    const [applied] = await env.apply(build(unlucky).manifests());
    await expect(start(unlucky)).rejects.toThrow('has webhooks that someone else wrote');
    expect((await configuration()).metadata.resourceVersion).toBe(applied.metadata.resourceVersion);
  });

  it('needs only rights to named objects if empty ones exist, and says which right is missing', async (context) => {
    const { expect } = context;
    const { start, unlucky, secret, name, Databases, crdKey, create } = await createStage(env, context);
    const add = (server) => {
      unlucky(server);
      server.convert(Databases, converters);
    };
    const rule = (group, resource, resourceName, write) => ({
      apiGroups: [group],
      resources: [resource],
      resourceNames: [resourceName],
      verbs: ['get', 'list', 'watch', write],
    });
    const { client } = await env.createUser({
      rules: [
        rule('', 'secrets', secret.name, 'update'),
        rule('admissionregistration.k8s.io', 'validatingwebhookconfigurations', name, 'update'),
        rule('apiextensions.k8s.io', 'customresourcedefinitions', crdKey.name, 'patch'),
      ],
    });
    await expect(start(add, { client })).rejects.toThrow('cannot create resource "secrets"');
    await env.client.create(Secrets, { metadata: secret });
    await env.client.create(ValidatingWebhookConfigurations, { metadata: { name } });
    await start(add, { client });
    await expect(create({ size: 13 }, {}, Databases.versions.v1alpha1)).rejects.toThrow('unlucky');
  });

  it('can be left to GitOps, apart from the caBundle', async (context) => {
    const { expect } = context;
    const { launch, unlucky, Databases, reachedAt, create, configuration, lines } = await createStage(
      env,
      context,
    );
    await installCrd(env.client, Databases, { conversion: reachedAt });
    const add = (server) => {
      unlucky(server);
      server.mutate(Databases, () => new Promise(() => {}), {
        objectSelector: { matchLabels: { stuck: 'yes' } },
      });
      server.convert(Databases, converters);
    };
    const { server } = launch(add, { register: 'caBundle' });
    await expect.poll(() => lines.join()).toContain('Waiting for MutatingWebhookConfiguration');
    const [mutating, validating] = server.manifests();
    mutating.webhooks[0].timeoutSeconds = 3;
    const foreign = {
      ...validating.webhooks[0],
      name: 'a.b.example',
      rules: [],
      clientConfig: { url: 'https://127.0.0.1:1' },
    };
    validating.webhooks.push(foreign);
    await env.apply([mutating, validating]);
    await server.ready();
    await env.apply([mutating, validating]);

    await expect(create({ size: 13 }, {}, Databases.versions.v1alpha1)).rejects.toThrow('unlucky');
    expect((await configuration()).webhooks[1].clientConfig).toEqual(foreign.clientConfig);
    const metadata = { namespace: 'default', name: 'a', labels: { stuck: 'yes' } };
    await expect(env.client.create(Databases, { metadata }, { maxRetries: 0 })).rejects.toThrow(
      /did not finish in 2750 ms|deadline exceeded/,
    );
  });

  it('can be left to GitOps altogether', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const { 'ca.crt': ca, ...files } = await issueFiles(env, stage, 'files');
    const folder = join(env.folder, stage.name);
    await mount(folder, files);
    const proxy = await proxyFor(env, context);
    const { server } = await stage.start(stage.unlucky, {
      client: proxy.client,
      certificate: { folder },
      register: 'none',
    });
    const [manifest] = server.manifests();
    manifest.webhooks[0].clientConfig.caBundle = btoa(ca);
    await env.apply(manifest);
    await expect.poll(() => outcome(stage.create({ replicas: 13 }))).toContain('unlucky');
    expect(proxy.requests).toEqual([]);
  });
});

// Its webhooks cover the whole cluster, so it runs alone.
it('can start again behind a Service, although its own webhooks refuse everything', async (context) => {
  const { expect } = context;
  const { start, namespace, Databases, crdKey, name } = await createStage(env, context);
  const [elsewhere, vault] = [await createNamespace(env.client), await createNamespace(env.client)];
  const secret = { namespace: vault, name: 'certificate' };
  const port = await getFreePort();
  const spec = { type: 'ExternalName', externalName: '127.0.0.1' };
  await env.client.create(Services, { metadata: { namespace, name: 'hooks' }, spec });
  for (const home of [namespace, elsewhere])
    await env.client
      .create(ServiceAccounts, { metadata: { namespace: home, name: 'default' } })
      .catch(() => {});
  const kubelet = await env.createUser({
    name: 'system:node:a',
    rules: [{ apiGroups: [''], resources: ['nodes'], verbs: ['create'] }],
  });
  context.onTestFinished(async () => {
    await env.client.delete(ValidatingWebhookConfigurations, { name });
    await until(async () => (await outcome(attempt(ConfigMaps, elsewhere))) === 'allowed');
  });
  const add = (server) => {
    for (const resource of [Pods, Secrets, ConfigMaps, Leases, Nodes, CustomResourceDefinitions])
      server.validate(resource, () => ['no']);
    server.convert(Databases, converters);
  };
  const options = {
    port,
    reachedAt: { service: { namespace, name: 'hooks', port } },
    certificate: { secret },
  };
  const attempt = (resource, home, client = env.client) => {
    const pod = resource === Pods && { spec: { containers: [{ name: 'a', image: 'a' }] } };
    return client.create(
      resource,
      { metadata: { namespace: home, name: 'a' }, ...pod },
      { dryRun: true, maxRetries: 0 },
    );
  };

  await (await start(add, options)).stop();
  await expect(attempt(Pods, elsewhere)).rejects.toThrow('failed calling webhook');
  for (const resource of [Pods, Leases, Secrets]) await attempt(resource, namespace);
  await env.client
    .create(ServiceAccounts, { metadata: { namespace: 'kube-system', name: 'default' } })
    .catch(() => {});
  await attempt(Pods, 'kube-system');
  await attempt(Leases, 'kube-node-lease');
  await attempt(Nodes, undefined, kubelet.client);

  await env.client.delete(Secrets, secret);
  await start(add, options);
  const { data } = await env.client.get(Secrets, secret);
  expect(
    (await env.client.get(CustomResourceDefinitions, crdKey)).spec.conversion.webhook.clientConfig.caBundle,
  ).toBe(data['ca.crt']);
  for (const [resource, home] of [[Pods, elsewhere], [Secrets, vault], [Nodes]]) {
    await expect(attempt(resource, home)).rejects.toThrow('denied the request');
  }
  const unnamed = { metadata: { namespace: vault, generateName: 'a-' } };
  await expect(env.client.create(Secrets, unnamed)).rejects.toThrow('denied the request');
});
