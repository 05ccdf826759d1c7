import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ConfigMaps, createClient, isNotFound, Namespaces, Secrets } from '@keelson/core';
import { KubeConfig } from '@kubernetes/client-node';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';

const env = useTestEnv();
const DEFAULT = { name: 'default' };
const ONCE = { maxRetries: 0 };

async function setUp(context) {
  const proxy = await proxyFor(env, context);
  const key = { namespace: await createNamespace(env.client), name: 'a' };
  const exists = () =>
    env.client.get(ConfigMaps, key).then(
      () => true,
      (error) => !isNotFound(error),
    );
  const create = () => proxy.client.create(ConfigMaps, { metadata: key }, ONCE);
  async function openWatch() {
    const { resourceVersion } = await env.client.list(ConfigMaps, key);
    const next = proxy.client
      .watch(ConfigMaps, { ...key, resourceVersion })
      [Symbol.asyncIterator]()
      .next();
    next.catch(() => {});
    await context.expect.poll(() => proxy.openWatches).toHaveLength(1);
    return { next };
  }
  return { proxy, key, exists, create, openWatch };
}

describe.concurrent('the fault proxy', () => {
  it('passes requests on over one connection, and logs them without credentials', async (context) => {
    const { expect } = context;
    const { proxy, key, create } = await setUp(context);
    await create();
    await proxy.client.list(ConfigMaps, { ...key, labelSelector: 'a=b' });
    const path = `/api/v1/namespaces/${key.namespace}/configmaps`;
    expect(proxy.requests).toMatchObject([
      { method: 'POST', path, status: 201, body: expect.stringContaining('"name":"a"') },
      { method: 'GET', path, status: 200, query: { labelSelector: 'a=b' }, watch: false },
    ]);
    expect(JSON.stringify(proxy.requests)).not.toContain(proxy.kubeConfig.getCurrentUser().token);
    expect(proxy.connections).toEqual({ open: 1, total: 1 });
    proxy.clearRequests();
    expect(proxy.requests).toEqual([]);
  });

  it('acts as the user that it was given, also for kubectl', async (context) => {
    const { expect } = context;
    const user = await env.createUser({
      rules: [{ apiGroups: [''], resources: ['namespaces'], verbs: ['get'] }],
    });
    const proxy = await proxyFor(user, context);
    await expect(proxy.client.list(Secrets)).rejects.toMatchObject({ code: 403 });
    const args = ['--kubeconfig', proxy.kubeconfigPath, 'get', '--raw', '/api/v1/namespaces/default'];
    expect((await promisify(execFile)(env.binaries.kubectl, args)).stdout).toContain('"name":"default"');
  });

  it('refuses a caller without its token', async (context) => {
    const { expect } = context;
    const proxy = await proxyFor(env, context);
    const stranger = new KubeConfig();
    stranger.loadFromClusterAndUser(proxy.kubeConfig.getCurrentCluster(), {
      name: 'stranger',
      token: 'wrong',
    });
    await expect(createClient(stranger).get(Namespaces, DEFAULT)).rejects.toMatchObject({ code: 401 });
  });

  it('answers for the server as often as told', async (context) => {
    const { expect } = context;
    const { proxy, exists, create } = await setUp(context);
    proxy.fail({ method: 'POST', times: 1 }, { status: 409 });
    const rule = proxy.fail(
      { path: /configmaps$/g, times: 2 },
      { status: 429, body: 'Busy', headers: { 'Retry-After': 3 } },
    );
    await expect(create()).rejects.toMatchObject({ code: 409, reason: 'Conflict' });
    await expect(create()).rejects.toMatchObject({ code: 429, retryAfterMs: 3000 });
    await expect(create()).rejects.toThrow('Busy');
    expect(await exists()).toBe(false);
    await create();
    expect(rule.hits).toBe(2);
  });

  it('delays a request', async (context) => {
    const { expect } = context;
    const { proxy, create } = await setUp(context);
    proxy.delay({ when: ({ body }) => body.includes('ConfigMap') }, 300);
    await create();
    expect(performance.now() - proxy.requests[0].receivedAtMs).toBeGreaterThan(290);
  });

  it.for([
    ['request', false],
    ['reply', true],
  ])('holds a %s until it is released', async ([stage, stored], context) => {
    const { expect } = context;
    const { proxy, exists, create } = await setUp(context);
    const hold = proxy.hold({ method: 'POST' }, { stage });
    const created = create();
    await hold.arrived;
    expect(await Promise.race([created, exists()])).toBe(stored);
    hold.release();
    expect(await created).toMatchObject({ kind: 'ConfigMap' });
  });

  it('loses the reply to a write that happened', async (context) => {
    const { expect } = context;
    const { proxy, exists, create } = await setUp(context);
    proxy.loseReply({ method: 'POST' });
    await expect(create()).rejects.toMatchObject({ code: 'ECONNRESET', requestSent: true });
    expect(await exists()).toBe(true);
    expect(proxy.requests[0].status).toBe(201);
  });

  it('fails new and open watches inside the stream', async (context) => {
    const { expect } = context;
    const { proxy, key, openWatch } = await setUp(context);
    const { next } = await openWatch();
    expect(proxy.endWatches({ path: 'secrets' })).toBe(0);
    expect(proxy.endWatches({}, { status: 410 })).toBe(1);
    await expect(next).rejects.toMatchObject({ code: 410, reason: 'Expired' });
    proxy.failWatch({}, { status: 500 });
    await expect(proxy.client.watch(ConfigMaps, key)[Symbol.asyncIterator]().next()).rejects.toMatchObject({
      code: 500,
    });
    expect(proxy.requests.map(({ status }) => status)).toEqual([200, 200, 200]);
  });

  it('cuts open connections', async (context) => {
    const { expect } = context;
    const { proxy, create, openWatch } = await setUp(context);
    const { next } = await openWatch();
    proxy.cut();
    await expect(next).rejects.toMatchObject({ code: 'ECONNRESET' });
    await create();
    expect(proxy.openWatches).toEqual([]);
  });

  it('passes nothing while frozen, and catches up on thaw', async (context) => {
    const { expect } = context;
    const { proxy, key, openWatch } = await setUp(context);
    const { next } = await openWatch();
    proxy.freeze();
    await env.client.create(ConfigMaps, { metadata: key });
    const read = proxy.client.get(Namespaces, DEFAULT, { timeoutMs: 300 });
    await expect(Promise.race([next, read])).rejects.toMatchObject({ code: 'ETIMEDOUT' });
    proxy.thaw();
    expect((await next).value.type).toBe('ADDED');
  });

  it('can freeze only the connections that are open', async (context) => {
    const { expect } = context;
    const { proxy, key, create, openWatch } = await setUp(context);
    const { next } = await openWatch();
    proxy.freeze({ openOnly: true });
    await create();
    expect(await Promise.race([next, proxy.client.get(ConfigMaps, key)])).toMatchObject({
      kind: 'ConfigMap',
    });
  });

  it('refuses connections during an outage, and clear() ends every fault', async (context) => {
    const { expect } = context;
    const { proxy, create } = await setUp(context);
    proxy.startOutage();
    await expect(create()).rejects.toMatchObject({ code: 'ECONNREFUSED', requestSent: false });
    proxy.fail({}, { status: 500 });
    proxy.freeze();
    await proxy.clear();
    expect(await create()).toMatchObject({ kind: 'ConfigMap' });
  });

  it('names a bad rule', async (context) => {
    const { expect } = context;
    const { proxy, create } = await setUp(context);
    expect(() => proxy.fail({}, { code: 500 })).toThrow('status must be');
    expect(() => proxy.loseReply({ times: 0 })).toThrow('times must be');
    expect(() => proxy.delay({}, -1)).toThrow('delayMs must be');
    proxy.loseReply({ when: () => JSON.parse('') });
    await expect(create()).rejects.toThrow('A rule of the fault proxy threw SyntaxError');
  });
});
