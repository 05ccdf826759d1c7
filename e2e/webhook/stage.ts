import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { ValidatingWebhookConfigurations } from '@keelson/core';
import { defineCustomResource, installCrd } from '@keelson/crd';
import { WebhookServer } from '@keelson/webhook';
import { z } from 'zod';
import { createNamespace } from '../support/namespace.ts';

const HOST = '127.0.0.1';

export const bundleOf = ({ webhooks }) => webhooks[0].clientConfig.caBundle;
export const outcome = (promise) => promise.then(() => 'allowed', String);

function defineDatabases(group: string) {
  const status = z.object({ phase: z.string().optional() });
  return defineCustomResource({
    group,
    kind: 'Database',
    plural: 'databases',
    storage: 'v1',
    versions: {
      v1alpha1: { spec: z.object({ size: z.int() }), status },
      v1beta1: { spec: z.object({ instances: z.object({ count: z.int() }) }), status },
      v1: { spec: z.looseObject({ replicas: z.int().default(1), tier: z.string().optional() }), status },
    },
  });
}

export const converters = {
  v1alpha1: {
    toStorage: ({ spec }) => ({ spec: { replicas: spec.size } }),
    fromStorage: ({ spec }) => ({ spec: { size: spec.replicas } }),
  },
  v1beta1: {
    toStorage: async ({ spec }) => ({ spec: { replicas: spec.instances.count } }),
    fromStorage: async ({ spec }) => ({ spec: { instances: { count: spec.replicas } } }),
  },
};

/** Stands in for a Service: it spreads connections over the replicas that listen. */
async function startBalancer(replicas: Set<WebhookServer>) {
  const clients = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const ports = [...replicas].flatMap(({ port }) => port ?? []);
    if (ports.length === 0) return void client.destroy();
    const backend = connect({ host: HOST, port: ports[turn++ % ports.length], noDelay: true });
    clients.add(client.on('close', () => clients.delete(client)));
    for (const [from, to] of [
      [client, backend],
      [backend, client],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  await once(server.listen(0, HOST), 'listening');
  return {
    port: server.address().port,
    clients,
    /** Makes the API server shake hands again. Call it while no request is under way. */
    hangUp: () =>
      Promise.all([...clients].map((client) => new Promise((resolve) => client.end().on('close', resolve)))),
    close() {
      for (const client of clients) client.destroy();
      server.close();
    },
  };
}

/** A namespace, a CRD and an address that no other test uses. Its servers stop when the test ends. */
export async function createStage(env, { onTestFinished }) {
  const name = `test-${randomUUID().slice(0, 8)}`;
  const namespace = await createNamespace(env.client);
  const Databases = defineDatabases(`${name}.example.com`);
  const replicas = new Set<WebhookServer>();
  const balancer = await startBalancer(replicas);
  const stops = [];
  onTestFinished(async () => {
    await Promise.allSettled(stops.map((stop) => stop()));
    balancer.close();
  });
  const lines: string[] = [];
  const log = (fields, message) =>
    lines.push(`${message} ${JSON.stringify(fields)} ${fields.err?.stack ?? ''}`);
  const secret = { namespace, name: 'certificate' };
  const reachedAt = { url: `https://${HOST}:${balancer.port}` };

  await installCrd(env.client, Databases, { conversion: reachedAt });

  function build(addWebhooks, options = {}) {
    const logger = { debug: log, info: log, warn: log, error: log };
    const server = new WebhookServer({
      client: env.client,
      name,
      host: HOST,
      port: 0,
      reachedAt,
      certificate: { secret },
      logger,
      ...options,
    });
    addWebhooks(server);
    replicas.add(server);
    return server;
  }

  function launch(addWebhooks, options = {}) {
    const server = build(addWebhooks, options);
    const controller = new AbortController();
    const running = server.run({ signal: controller.signal });
    running.catch(() => {});
    const stop = () => {
      controller.abort();
      return running;
    };
    stops.push(stop);
    return { server, running, stop };
  }

  async function start(addWebhooks, options = {}) {
    const replica = launch(addWebhooks, options);
    await replica.server.ready({ timeoutMs: 60_000 });
    return replica;
  }

  return {
    name,
    namespace,
    secret,
    reachedAt,
    Databases,
    crdKey: { name: `databases.${name}.example.com` },
    balancer,
    replicas,
    lines,
    build,
    launch,
    start,
    /** Limits a webhook on a built-in kind to this test. */
    here: { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } },
    create: (spec = {}, options = {}, resource = Databases) =>
      env.client.create(
        resource,
        { metadata: { namespace, generateName: 'db-' }, spec },
        { maxRetries: 0, ...options },
      ),
    configuration: () => env.client.get(ValidatingWebhookConfigurations, { name }),
    /** Denies a Database of 13 replicas. */
    unlucky: (server) => server.validate(Databases, ({ spec }) => (spec.replicas === 13 ? ['unlucky'] : [])),
  };
}

/** The fingerprint of the certificate that a server presents now. */
export async function servedCertificate({ port }: WebhookServer): Promise<string> {
  const socket = connectTls({ host: HOST, port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { fingerprint256 } = socket.getPeerCertificate();
  socket.destroy();
  return fingerprint256;
}
