import { execFile } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { mkdir, symlink, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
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
import { getFreePort, startFaultProxy } from '@keelson/testenv';
import { build as bundle } from 'esbuild';
import { describe, it } from 'vitest';
import { findTool } from '../release/tools.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { converters, createStage, servedCertificate } from './stage.ts';

const env = useTestEnv();
const fingerprintOf = ({ data }) => new X509Certificate(atob(data['tls.crt'])).fingerprint256;
const bundleOf = ({ webhooks }) => webhooks[0].clientConfig.caBundle;
const outcome = (promise) => promise.then(() => 'allowed', String);

async function startProxy({ onTestFinished }) {
  const proxy = await startFaultProxy(env);
  onTestFinished(() => proxy.stop());
  return proxy;
}

/** The files of a fresh certificate for the stage's address, as an issuer would write them. */
async function issueFiles({ start, namespace }, name) {
  const secret = { namespace, name };
  await (await start(() => {}, { name: `${namespace}-${name}`, certificate: { secret } })).stop();
  const { data } = await env.client.get(Secrets, secret);
  return Object.fromEntries(Object.entries(data).map(([file, content]) => [file, atob(content)]));
}

/** Swaps a symlink, as the kubelet does. */
async function mount(folder, files) {
  const target = `${folder}-${crypto.randomUUID()}`;
  await mkdir(target);
  for (const [file, content] of Object.entries(files)) await writeFile(join(target, file), content);
  await symlink(target, `${folder}.new`);
  await rename(`${folder}.new`, folder);
}

/** Sends rounds of requests, each round on new connections, until `isDone`. Resolves to the failures. */
async function sendLoad({ create, balancer }, isDone, resource, spec) {
  const failures = [];
  while (!(await isDone())) {
    const round = Array.from({ length: 4 }, () => outcome(create(spec, { dryRun: true }, resource)));
    failures.push(...(await Promise.all(round)).filter((result) => result !== 'allowed'));
    await balancer.hangUp();
  }
  return failures;
}

describe.concurrent('an issued certificate', () => {
  it('is rotated with its CA under load, with no failed request', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const { start, Databases, secret, unlucky, create } = stage;
    const add = (server) => {
      unlucky(server);
      server.convert(Databases, converters);
    };
    const replicas = await Promise.all(
      [1, 2, 3].map(() => start(add, { certificate: { secret, lifetimeMs: 30_000 } })),
    );
    const first = await env.client.get(Secrets, secret);
    const expiresAt = Date.parse(new X509Certificate(atob(first.data['ca.crt'])).validTo);

    expect(
      await sendLoad(stage, () => Date.now() > expiresAt + 1500, Databases.versions.v1alpha1, { size: 1 }),
    ).toEqual([]);
    await expect(create({ size: 13 }, {}, Databases.versions.v1alpha1)).rejects.toThrow('unlucky');
    for (const { server } of replicas) {
      expect(server.isReady).toBe(true);
      expect(await servedCertificate(server)).not.toBe(fingerprintOf(first));
    }
  });

  it('is the same on replicas that race to create it', async (context) => {
    const { expect } = context;
    const { launch, secret, unlucky, configuration, create } = await createStage(env, context);
    const proxy = await startProxy(context);
    const creates = proxy.hold({ method: 'POST', path: /secrets$/ });
    proxy.loseReply({ method: 'POST', path: /webhookconfigurations$/, times: 1 });
    const replicas = Array.from({ length: 5 }, () => launch(unlucky, { client: proxy.client }).server);
    await until(() => creates.hits === 5);
    creates.release();
    await Promise.all(replicas.map((server) => server.ready()));
    const stored = await env.client.get(Secrets, secret);
    expect(new Set(await Promise.all(replicas.map(servedCertificate)))).toEqual(
      new Set([fingerprintOf(stored)]),
    );
    expect(bundleOf(await configuration())).toBe(stored.data['ca.crt']);
    await expect(create({ replicas: 13 })).rejects.toThrow('unlucky');
  });

  it('is revoked by deleting the Secret', async (context) => {
    const { expect } = context;
    const { start, secret, unlucky, configuration, create } = await createStage(env, context);
    const replicas = await Promise.all([start(unlucky), start(unlucky)]);
    const revoked = atob(bundleOf(await configuration()));
    await env.client.delete(Secrets, secret);
    await expect.poll(async () => atob(bundleOf(await configuration()))).not.toContain(revoked);
    const fingerprint = fingerprintOf(await env.client.get(Secrets, secret));
    for (const { server } of replicas) await expect.poll(() => servedCertificate(server)).toBe(fingerprint);
    await expect.poll(() => outcome(create({ replicas: 13 }))).toContain('unlucky');
  });
});

describe.concurrent('certificate files', () => {
  it('are reloaded with no failed request, and bad ones are passed over', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const [first, second] = [await issueFiles(stage, 'first'), await issueFiles(stage, 'second')];
    const folder = join(env.folder, stage.name);
    const savedOnWindows = Object.entries(first).map(([file, text]) => [
      file,
      `\ufeff${text.replaceAll('\n', '\r\n')}`,
    ]);
    await mount(folder, Object.fromEntries(savedOnWindows));
    const { server } = await stage.start(stage.unlucky, { certificate: { folder } });

    await mount(folder, { ...first, 'tls.crt': second['tls.crt'] });
    await expect.poll(() => stage.lines.join()).toContain('the key does not match the certificate');
    await expect(stage.create({ replicas: 13 })).rejects.toThrow('unlucky');

    await mount(folder, second);
    const isRenewed = async () =>
      (await servedCertificate(server)) === new X509Certificate(second['tls.crt']).fingerprint256;
    expect(await sendLoad(stage, isRenewed)).toEqual([]);
    await expect(stage.create({ replicas: 13 })).rejects.toThrow('unlucky');
  });

  it('that are missing or for another address stop the start', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const folder = join(env.folder, stage.name);
    await expect(stage.start(stage.unlucky, { certificate: { folder } })).rejects.toThrow(/ENOENT.*tls\./);
    await mount(folder, await issueFiles(stage, 'files'));
    const reachedAt = { url: 'https://localhost' };
    await expect(stage.start(() => {}, { certificate: { folder }, reachedAt })).rejects.toThrow(
      'names lack localhost',
    );
  });
});

describe.concurrent('registration', () => {
  it('is restored when it is deleted or loses its caBundle, also after an outage', async (context) => {
    const { expect } = context;
    const { start, unlucky, configuration, name } = await createStage(env, context);
    const proxy = await startProxy(context);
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
    const { 'ca.crt': ca, ...files } = await issueFiles(stage, 'files');
    const folder = join(env.folder, stage.name);
    await mount(folder, files);
    const proxy = await startProxy(context);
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

it('runs on Node 20 from a plain ESM bundle, adds no global, and lets the process end', async ({
  expect,
}) => {
  const outfile = join(env.folder, 'operator.mjs');
  const contents = `
    import { readFileSync } from 'node:fs';
    import { z } from 'zod';
    const globals = () => [globalThis, Reflect, Symbol, Object.prototype].flatMap(Object.getOwnPropertyNames);
    const before = new Set(globals());
    const { createClient } = await import('@keelson/core');
    const { defineCustomResource, installCrd } = await import('@keelson/crd');
    const { WebhookServer } = await import('@keelson/webhook');
    const [cluster, user, port] = JSON.parse(readFileSync(process.argv[2], 'utf8'));
    const client = createClient({
      getCurrentCluster: () => cluster,
      applyToHTTPSOptions: async (options) => Object.assign(options, user),
    });
    const versions = { v1: { spec: z.object({ size: z.int().default(1) }) } };
    const Things = defineCustomResource({ group: 'bundle.test', kind: 'Thing', plural: 'things', versions });
    await installCrd(client, Things);
    const webhooks = new WebhookServer({
      client, name: 'bundle', host: '127.0.0.1', port, reachedAt: { url: 'https://127.0.0.1:' + port },
      certificate: { secret: { namespace: 'default', name: 'bundle' } },
    });
    webhooks.mutate(Things, ({ spec }) => spec.size++);
    const controller = new AbortController();
    const running = webhooks.run(controller);
    await webhooks.ready();
    const { spec } = await client.create(Things, { metadata: { namespace: 'default', name: 'a' } });
    controller.abort();
    await running;
    console.log(JSON.stringify([spec, globals().filter((name) => !before.has(name))]));`;
  await bundle({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
  const tls = {};
  await env.kubeConfig.applyToHTTPSOptions(tls);
  const user = {
    headers: tls.headers,
    ca: tls.ca?.toString(),
    cert: tls.cert?.toString(),
    key: tls.key?.toString(),
  };
  const settings = join(env.folder, 'operator.json');
  await writeFile(settings, JSON.stringify([env.kubeConfig.getCurrentCluster(), user, await getFreePort()]));
  const { stdout } = await promisify(execFile)(
    await findTool('node', /^v20\.(19|[2-9]\d)\./, 'nodejs=20'),
    [outfile, settings],
    { timeout: 100_000 },
  );
  expect(JSON.parse(stdout)).toEqual([{ size: 2 }, []]);
});
