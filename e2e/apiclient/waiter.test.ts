import {
  hasCondition,
  isCrdEstablished,
  isDeleted,
  KubeWaiter,
  waitFor,
  WaitTimeoutError,
} from '@keelson/apiclient';
import { ConfigMaps, CustomResourceDefinitions, keyOf, Pods, sleep } from '@keelson/core';
import { type FaultProxy, getFreePort } from '@keelson/testenv';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { describe, expect, test, type TestContext, vi } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod, type PodParts } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Gadgets } from './fixtures.ts';

const ports = { controllerManager: await getFreePort(), scheduler: await getFreePort() };
const env = useTestEnv({
  crds: [buildCrd()],
  controllerManager: true,
  scheduler: true,
  args: {
    controllerManager: { 'secure-port': ports.controllerManager, controllers: 'namespace-controller' },
    scheduler: { 'secure-port': ports.scheduler },
  },
});

const HASH = 'kubernetes.io/config.hash';
const newKey = async () => ({ namespace: await createNamespace(env.client), name: 'subject' });
const untilWatching = (proxy: FaultProxy, context: TestContext) =>
  context.expect.poll(() => proxy.openWatches.length).toBe(1);
const isDone = (configMap: V1ConfigMap | undefined) => configMap?.data?.['done'] === 'yes';
const systemPod = (parts: PodParts) =>
  env.client.create(Pods, buildPod({ namespace: 'kube-system', nodeName: 'cp', ...parts }));
const deleteSystemPod = (name: string) =>
  env.client.delete(Pods, { namespace: 'kube-system', name }, { gracePeriodSeconds: 0 });

function setReady(name: string, status: string) {
  const body = { status: { phase: 'Running', conditions: [{ type: 'Ready', status }] } };
  return env.client.patch(
    Pods,
    { namespace: 'kube-system', name },
    { type: 'merge', body },
    { subresource: 'status' },
  );
}

describe.concurrent('waitFor', () => {
  test('makes one list and one watch, nothing while idle, and leaves no watch open', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    const waiting = waitFor(proxy.client, ConfigMaps, metadata, isDone);
    await untilWatching(proxy, context);
    await env.client.create(ConfigMaps, { metadata: { ...metadata, name: 'other' }, data: { done: 'yes' } });
    // Idleness is what is under test: a poll would show up three times.
    await sleep(1500);
    await env.client.create(ConfigMaps, { metadata, data: { done: 'yes' } });
    expect(await waiting).toMatchObject({ metadata });
    expect(proxy.requests.map(({ watch }) => watch)).toEqual([false, true]);
    await context.expect.poll(() => proxy.openWatches.length).toBe(0);
  });

  test.for([
    { verbs: [], missing: 'list' },
    { verbs: ['list'], missing: 'watch' },
  ])('rejects with the 403 if it may not $missing', async ({ verbs, missing }) => {
    const user = await env.createUser({
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', ...verbs] }],
    });
    await expect(waitFor(user.client, ConfigMaps, await newKey(), isDone)).rejects.toMatchObject({
      code: 403,
      message: expect.stringContaining(`cannot ${missing}`),
    });
  });

  test('a Ready condition counts only at the current generation', async (context) => {
    const metadata = await newKey();
    const report = (observedGeneration: number) => {
      const body = { status: { conditions: [{ type: 'Ready', status: 'True', observedGeneration }] } };
      return env.client.patch(Gadgets, metadata, { type: 'merge', body }, { subresource: 'status' });
    };
    await env.client.create(Gadgets, { metadata, spec: { size: 1 } });
    await report(1);
    await waitFor(env.client, Gadgets, metadata, hasCondition('Ready'));
    await env.client.patch(Gadgets, metadata, { type: 'merge', body: { spec: { size: 2 } } });
    const check = vi.fn(hasCondition('Ready'));
    const waiting = waitFor(env.client, Gadgets, metadata, check);
    await context.expect.poll(() => check.mock.results).toEqual([{ type: 'return', value: false }]);
    await report(2);
    expect((await waiting)?.status?.conditions?.[0]?.observedGeneration).toBe(2);
  });

  test('a CRD is served once it is established', async () => {
    const crd = await env.client.create(CustomResourceDefinitions, buildCrd('Gizmo'));
    expect(isCrdEstablished(crd)).toBe(false);
    await waitFor(env.client, CustomResourceDefinitions, keyOf(crd), isCrdEstablished);
    expect((await env.client.list({ ...Gadgets, kind: 'Gizmo', plural: 'gizmos' })).items).toEqual([]);
  });

  test('a timeout gives the last state and the last error', async (context) => {
    const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
    await env.client.create(ConfigMaps, { metadata: { ...metadata, finalizers: ['example.com/hold'] } });
    await env.client.delete(ConfigMaps, metadata);
    proxy.fail({ watch: true }, { status: 503, message: 'down for repairs' });
    const error = await waitFor(proxy.client, ConfigMaps, metadata, isDeleted, { timeoutMs: 5000 }).catch(
      (caught) => caught,
    );
    expect(error).toBeInstanceOf(WaitTimeoutError);
    expect(error.message).toMatch(/terminating \(finalizers example.com\/hold\).*down for repairs/);
    expect([error.lastState.metadata.name, error.cause.code]).toEqual(['subject', 503]);
  });
});

describe.concurrent('KubeWaiter', () => {
  const flag = (port: number | string) => ({ extraArgs: { 'secure-port': String(port) } });
  const liveConfig = () => ({
    apiServer: flag(new URL(env.url).port),
    controllerManager: flag(ports.controllerManager),
    scheduler: { extraArgs: [{ name: 'secure-port', value: String(ports.scheduler) }] },
  });

  test('finds the real control plane healthy', async () => {
    const lines: string[] = [];
    await new KubeWaiter(env.client, {
      writer: { write: (line) => lines.push(line) },
    }).waitForControlPlaneComponents(liveConfig());
    expect(lines.toSorted()).toEqual(
      ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map(
        (name) => `[apiclient] ${name} is healthy\n`,
      ),
    );
  });

  test('names each component that is down, and no other', async () => {
    const config = {
      ...liveConfig(),
      controllerManager: flag(await getFreePort()),
      scheduler: flag(await getFreePort()),
    };
    const error = await new KubeWaiter(env.client, { timeoutMs: 5000 })
      .waitForControlPlaneComponents(config)
      .catch((caught) => caught);
    expect(error).toBeInstanceOf(WaitTimeoutError);
    expect(error.message.split('\n')).toEqual([
      expect.stringMatching(/kube-controller-manager.*ECONNREFUSED/),
      expect.stringMatching(/kube-scheduler.*ECONNREFUSED/),
    ]);
  });

  test('an empty match is no success, and neither is a pod that is not Ready', async (context) => {
    const proxy = await proxyFor(env, context);
    const settled = vi.fn();
    const waiting = new KubeWaiter(proxy.client).waitForPodsWithLabel('app=dns').then(settled);
    await untilWatching(proxy, context);
    await systemPod({ name: 'dns-1', labels: { app: 'dns' } });
    await systemPod({ name: 'dns-2', labels: { app: 'dns' } });
    await setReady('dns-1', 'True');
    await setReady('dns-2', 'False');
    await expect(
      new KubeWaiter(env.client).waitForPodsWithLabel('app=dns', { timeoutMs: 4000 }),
    ).rejects.toThrow(/1 of 2 are not ready; dns-2: (generation 1, )?phase Running, Ready=False/);
    expect(settled).not.toHaveBeenCalled();
    await setReady('dns-2', 'True');
    await waiting;
  });

  test('waits for a pod to disappear', async (context) => {
    const proxy = await proxyFor(env, context);
    await systemPod({ name: 'leaving' });
    const waiting = new KubeWaiter(proxy.client).waitForPodToDisappear('leaving');
    await untilWatching(proxy, context);
    await deleteSystemPod('leaving');
    await expect(waiting).resolves.toBeUndefined();
  });

  test('reads the hashes of static pods, and does not take a missing pod for a new hash', async () => {
    const lines: string[] = [];
    const waiter = new KubeWaiter(env.client, { writer: { write: (line) => lines.push(line) } });
    const hashes = { 'kube-apiserver': 'a1', 'kube-controller-manager': 'c1', 'kube-scheduler': 's1' };
    const reading = waiter.waitForStaticPodControlPlaneHashes('cp');
    for (const [name, hash] of Object.entries(hashes))
      await systemPod({ name: `${name}-cp`, annotations: { [HASH]: hash } });
    expect(await reading).toEqual(hashes);

    const changing = waiter.waitForStaticPodHashChange('cp', 'kube-scheduler', 's1');
    expect(await waiter.waitForStaticPodSingleHash('cp', 'kube-scheduler')).toBe('s1');
    await deleteSystemPod('kube-scheduler-cp');
    await systemPod({ name: 'kube-scheduler-cp', annotations: { [HASH]: 's2' } });
    await changing;
    expect(lines.at(-1)).toContain('has the hash s2');
  });
});

test('waits outlast a restart of the API server, whether they began before it or during it', async (context) => {
  const [metadata, proxy] = [await newKey(), await proxyFor(env, context)];
  const user = await env.createUser({
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'watch'] }],
  });
  const waits: Promise<unknown>[] = [waitFor(proxy.client, ConfigMaps, metadata, isDone)];
  await untilWatching(proxy, context);
  await env.restartApiServer({
    whileDown: () =>
      void waits.push(
        waitFor(user.client, ConfigMaps, metadata, isDone),
        new KubeWaiter(user.client).waitForApi(),
      ),
  });
  await env.client.create(ConfigMaps, { metadata, data: { done: 'yes' } });
  expect(await Promise.all(waits)).toMatchObject([{ metadata }, { metadata }, undefined]);
});
