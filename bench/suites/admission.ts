import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createOrRetain } from '@keelson/apiclient';
import { Namespaces, Pods, Secrets, ServiceAccounts, sleep, toWire } from '@keelson/core';
import { getFreePort, startTestEnv } from '@keelson/testenv';
import { WebhookServer } from '@keelson/webhook';
import type { V1Pod } from '@kubernetes/client-node';
import { compare, type Contender, elapsedMs } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { realisticPod } from '../support/realistic-pods.ts';

const TARGET = 1.2;
const BATCH = 100;
const host = '127.0.0.1';
const env = await startTestEnv();
const { client } = env;
const children: ChildProcess[] = [];
const base = { client, host, port: 0, reachedAt: { url: `https://${host}` } };
type Type = 'validate' | 'mutate';

/** Writes one certificate for both contenders, and returns its CA. */
async function issueCertificate(): Promise<string> {
  const secret = { namespace: 'default', name: 'bench' };
  const issuer = new WebhookServer({ ...base, name: 'issuer', certificate: { secret } });
  const controller = new AbortController();
  await Promise.all([issuer.run(controller), issuer.ready().then(() => controller.abort())]);
  const { data = {} } = await client.get(Secrets, secret);
  for (const [file, content] of Object.entries(data)) await writeFile(join(env.folder, file), atob(content));
  return atob(data['ca.crt'] ?? '');
}

/** Starts a contender, and registers it for one namespace per type of webhook. */
async function start(contender: string, ca: string): Promise<{ name: string; port: number }> {
  const [name, port] = [contender.toLowerCase(), await getFreePort()];
  const child = fork(join(import.meta.dirname, '../webhook/server.ts'), [
    contender,
    env.folder,
    String(port),
    env.kubeconfigPath,
  ]);
  children.push(child);
  await once(child, 'message', { signal: AbortSignal.timeout(60_000) });
  const reachedAt = { url: `https://${host}:${port}` };
  const description = new WebhookServer({ ...base, name, reachedAt, certificate: { folder: env.folder } });
  for (const type of ['validate', 'mutate'] as const) {
    const namespace = `${name}-${type}`;
    await client.create(Namespaces, { metadata: { name: namespace } });
    await createOrRetain(client, ServiceAccounts, { metadata: { namespace, name: 'default' } });
    description[type](Pods, () => {}, {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    });
  }
  const manifests = description.manifests();
  for (const { clientConfig } of manifests.flatMap(({ webhooks = [] }) => webhooks))
    clientConfig.caBundle = btoa(ca);
  await env.apply(manifests);
  return { name, port };
}

const stored = realisticPod(1);
const pod: V1Pod = {
  metadata: {
    name: 'web',
    labels: { ...stored.metadata?.labels },
    annotations: { ...stored.metadata?.annotations },
  },
  spec: {
    ...stored.spec,
    containers: stored.spec?.containers ?? [],
    serviceAccountName: 'default',
    serviceAccount: 'default',
  },
};

function batch(send: () => Promise<boolean>, size: number): Contender {
  return () =>
    elapsedMs(async () => {
      for (let sent = 0; sent < size; sent++)
        if (!(await send())) throw new Error('The webhook gave a wrong answer.');
    });
}

function throughApiServer({ name }: { name: string }, type: Type): Contender {
  const object = { ...pod, metadata: { ...pod.metadata, namespace: `${name}-${type}` } };
  return batch(async () => {
    const { metadata } = await client.create(Pods, object, { dryRun: true });
    return (metadata?.labels?.['admitted'] === 'yes') === (type === 'mutate');
  }, BATCH / 10);
}

function direct({ port }: { port: number }, type: Type, ca: string): Contender {
  const agent = new Agent({ keepAlive: true, ca });
  const object = { ...toWire(Pods, pod), apiVersion: 'v1', kind: 'Pod' };
  const review = { uid: 'a', operation: 'CREATE', namespace: 'default', userInfo: { username: 'a' }, object };
  const body = JSON.stringify({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: review,
  });
  return batch(async () => {
    const sent = request({ host, port, agent, method: 'POST', path: `/${type}.pods.v1?timeout=10s` }).end(
      body,
    );
    const { response } = JSON.parse(await text((await once(sent, 'response'))[0]));
    return response.allowed && Boolean(response.patch) === (type === 'mutate');
  }, BATCH);
}

try {
  const ca = await issueCertificate();
  const [keelson, bare] = [await start('Keelson', ca), await start('bare', ca)];
  await sleep(1000);
  const ratio = { of: 'Keelson', to: 'bare handler', target: TARGET };
  const rounds = { rounds: 101, warmUp: 30 };
  for (const type of ['validate', 'mutate'] as const) {
    const viaServer = {
      Keelson: throughApiServer(keelson, type),
      'bare handler': throughApiServer(bare, type),
    };
    report({
      workload: `${type}, ${BATCH / 10} pod creations through the API server`,
      unit: 'ms',
      figures: await compare(viaServer, rounds),
      ratio,
    });
    const straight = { Keelson: direct(keelson, type, ca), 'bare handler': direct(bare, type, ca) };
    report({
      workload: `${type}, ${BATCH} reviews sent straight to the webhook`,
      unit: 'ms',
      figures: await compare(straight, rounds),
      ratio,
    });
  }
} finally {
  for (const child of children) child.kill();
  await env.stop();
}
