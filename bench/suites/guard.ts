import { type ChildProcess, execFile, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createOrRetain, isDeploymentRolledOut, waitFor } from '@keelson/apiclient';
import {
  Deployments,
  findCondition,
  keyOf,
  listWatch,
  Namespaces,
  PodDisruptionBudgets,
  Pods,
  Secrets,
  ServiceAccounts,
  sleep,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { getFreePort, simulateNodes, startTestEnv } from '@keelson/testenv';
import type { V1Pod } from '@kubernetes/client-node';
import { OPT_OUT_LABEL } from '../../examples/eviction-guard/src/webhook.ts';
import { compare, type Contender, elapsedMs } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { realisticPod } from '../support/realistic-pods.ts';

const START_MS = 3000;
const host = '127.0.0.1';
const env = await startTestEnv({ controllerManager: true, scheduler: true });
const { client, kubeconfigPath } = env;
const nodes = await simulateNodes(client, { readyAfterMs: START_MS });
const children: ChildProcess[] = [];

async function startGuard(): Promise<void> {
  const port = await getFreePort();
  const main = join(import.meta.dirname, '../../examples/eviction-guard/src/main.ts');
  const flags = [`--kubeconfig=${kubeconfigPath}`, `--host=${host}`, `--port=${port}`, '--log-level=warn'];
  flags.push('--namespace=default', `--webhook-url=https://${host}:${await getFreePort()}`);
  const guard = spawn(process.execPath, [main, ...flags], { stdio: 'inherit' });
  children.push(guard);
  while (!(await fetch(`http://${host}:${port}/readyz`).catch(() => undefined))?.ok) {
    if (guard.exitCode !== null) throw new Error('The guard has ended.');
    await sleep(100);
  }
}

/** A bare HTTPS handler for one namespace, with the guard's certificate and rules. It allows every eviction. */
async function startPeer(namespace: string): Promise<void> {
  const { data = {} } = await client.get(Secrets, {
    namespace: 'default',
    name: 'eviction-guard-local-webhooks',
  });
  for (const [file, content] of Object.entries(data)) await writeFile(join(env.folder, file), atob(content));
  const port = await getFreePort();
  const peer = fork(join(import.meta.dirname, '../webhook/server.ts'), ['bare', env.folder, String(port)]);
  children.push(peer);
  await once(peer, 'message', { signal: AbortSignal.timeout(60_000) });
  const { webhooks = [] } = await client.get(ValidatingWebhookConfigurations, {
    name: 'eviction-guard-local',
  });
  await client.create(ValidatingWebhookConfigurations, {
    metadata: { name: 'peer' },
    webhooks: webhooks.map((webhook) => ({
      ...webhook,
      failurePolicy: 'Fail',
      clientConfig: { ...webhook.clientConfig, url: `https://${host}:${port}/validate` },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    })),
  });
}

const addNode = (pool: string, suffix: string) =>
  nodes.addNode({ name: `${pool}-${suffix}`, labels: { pool } });

/** A namespace with a node of its own, and 20 single replicas on that. */
async function addWorkloads(namespace: string, { isGuarded }: { isGuarded: boolean }): Promise<V1Pod[]> {
  await client.create(Namespaces, {
    metadata: { name: namespace, labels: { [OPT_OUT_LABEL]: String(!isGuarded) } },
  });
  await createOrRetain(client, ServiceAccounts, { metadata: { namespace, name: 'default' } });
  await addNode(namespace, 'a');
  const containers = (realisticPod(1).spec?.containers ?? []).map(
    ({ volumeMounts: _mounts, resources: _resources, ...rest }) => rest,
  );
  const add = async (name: string): Promise<void> => {
    const [metadata, labels] = [{ namespace, name }, { app: name }];
    const template = { metadata: { labels }, spec: { containers, nodeSelector: { pool: namespace } } };
    await client.create(Deployments, { metadata, spec: { selector: { matchLabels: labels }, template } });
    await waitFor(client, Deployments, metadata, isDeploymentRolledOut);
  };
  await Promise.all(Array.from({ length: 20 }, (_, index) => add(`app-${index}`)));
  await addNode(namespace, 'b');
  return (await client.list(Pods, { namespace })).items;
}

/** Gives each pod a budget and a sibling on another node, and times dry runs of their evictions. */
async function passingEvictions(namespace: string, options: { isGuarded: boolean }): Promise<Contender> {
  const pods = await addWorkloads(namespace, options);
  await kubectl('cordon', `${namespace}-a`);
  const addSibling = async (name: string): Promise<void> => {
    const metadata = { namespace, name };
    const spec = { minAvailable: 1, selector: { matchLabels: { app: name } } };
    await client.create(PodDisruptionBudgets, { metadata, spec });
    await client.patch(Deployments, metadata, { type: 'merge', body: { spec: { replicas: 2 } } });
    await waitFor(
      client,
      PodDisruptionBudgets,
      metadata,
      (budget) => budget?.status?.disruptionsAllowed === 1,
    );
  };
  await Promise.all(pods.map((pod) => addSibling(appOf(pod))));
  return () =>
    elapsedMs(async () => {
      for (const pod of pods) await client.evict(keyOf(pod), { dryRun: true, maxRetries: 0 });
    });
}

/** Drains the namespace's node, and adds up the time for which each workload has no Ready pod. */
async function drain(namespace: string): Promise<{ downS: number; tookS: number }> {
  const ready = new Map<string, Set<string>>();
  const downSince = new Map<string, number>();
  const left = new Set<string>();
  let downMs = 0;
  let draining: Promise<number> | undefined;
  for await (const event of listWatch(client, Pods, { namespace, signal: AbortSignal.timeout(100_000) })) {
    if (event.type === 'synced') draining ??= elapsedMs(() => kubectl('drain', `${namespace}-a`));
    if (!('object' in event)) continue;
    const { object: pod } = event;
    const [app, { name }, now] = [appOf(pod), keyOf(pod), performance.now()];
    const isLive = event.type !== 'deleted' && !pod.metadata?.deletionTimestamp;
    const serving = ready.get(app) ?? new Set();
    ready.set(app, serving);
    if (isLive && findCondition(pod, 'Ready')?.status === 'True') serving.add(name);
    else serving.delete(name);
    if (!isLive) left.add(app);
    downMs += now - (downSince.get(app) ?? now);
    if (serving.size === 0) downSince.set(app, now);
    else downSince.delete(app);
    if (draining && left.size === ready.size && downSince.size === 0) break;
  }
  return { downS: downMs / 1000, tookS: ((await draining) ?? NaN) / 1000 };
}

function appOf({ metadata }: V1Pod): string {
  return metadata?.labels?.['app'] ?? '';
}

function kubectl(...args: string[]): Promise<unknown> {
  const flags = [`--kubeconfig=${kubeconfigPath}`, `--cache-dir=${env.folder}`];
  return promisify(execFile)(env.binaries.kubectl, [...flags, ...args]);
}

try {
  await startGuard();
  await startPeer('peer');
  const [guard, peer] = await Promise.all([
    passingEvictions('guard', { isGuarded: true }),
    passingEvictions('peer', { isGuarded: false }),
    addWorkloads('with', { isGuarded: true }),
    addWorkloads('without', { isGuarded: false }),
  ]);
  report({
    workload: '20 evictions that need no surge',
    unit: 'ms',
    figures: await compare({ guard, 'allowing webhook': peer }, { rounds: 51, warmUp: 30 }),
    ratio: { of: 'guard', to: 'allowing webhook', target: 1.2 },
  });
  const [guarded, plain] = [await drain('with'), await drain('without')];
  report({
    workload: 'kubectl drain of 20 single replicas, their downtime in all',
    unit: 's',
    figures: { 'with the guard': guarded.downS, without: plain.downS },
  });
  report({
    workload: 'The time of that drain',
    unit: 's',
    figures: { 'with the guard': guarded.tookS, without: plain.tookS },
  });
} finally {
  for (const child of children) child.kill('SIGKILL');
  await nodes.stop();
  await env.stop();
}
