import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ConfigMaps, createClient, listWatch, Namespaces } from '@keelson/core';
import { createScope } from '@keelson/core/toolkit';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { startTunnelProxy } from '../support/tunnel-proxy.ts';

const env = useTestEnv();
const DEFAULT = { name: 'default' };
const BUSY = { status: 429, body: 'Too many requests, please try again later.' };

async function setUp(context) {
  const proxy = await proxyFor(env, context);
  const namespace = await createNamespace(env.client);
  const create = (name, client = env.client, options = {}) =>
    client.create(ConfigMaps, { metadata: { namespace, name, labels: { in: 'yes' } } }, options);
  const remove = (name) => env.client.delete(ConfigMaps, { namespace, name });
  const label = (name, labels) =>
    env.client.patch(ConfigMaps, { namespace, name }, { type: 'merge', body: { metadata: { labels } } });
  const lists = () => proxy.requests.filter(({ method, watch }) => method === 'GET' && !watch);

  /** Runs listWatch until the test ends, and resolves once it has synced. */
  async function follow(options, client = proxy.client) {
    const scope = createScope();
    const seen = { changes: [], errors: [] };
    const running = (async () => {
      for await (const event of listWatch(client, ConfigMaps, {
        namespace,
        signal: scope.signal,
        ...options,
      })) {
        if (event.type === 'error') seen.errors.push(event);
        else
          seen.changes.push(
            [event.type, event.object?.metadata.name, event.missed && 'missed'].filter(Boolean).join(' '),
          );
      }
    })().catch((error) => error);
    context.onTestFinished(async () => {
      scope.close('over');
      context.expect(await running).toBe('over');
    });
    await context.expect.poll(() => seen.changes).toContain('synced');
    seen.changes.length = 0;
    return seen;
  }
  return {
    expect: context.expect,
    proxy,
    client: proxy.client,
    namespace,
    create,
    remove,
    label,
    lists,
    follow,
  };
}

describe.concurrent('requests', () => {
  it('repeat a read after any passing fault, up to maxRetries', async (context) => {
    const { expect, proxy, client } = await setUp(context);
    proxy.loseReply({ times: 1 });
    proxy.fail({ times: 2 }, { status: 503 });
    expect(await client.get(Namespaces, DEFAULT)).toMatchObject({ metadata: DEFAULT });
    const rule = proxy.fail({}, { status: 502, body: '<html>' });
    await expect(client.get(Namespaces, DEFAULT, { maxRetries: 2 })).rejects.toMatchObject({ code: 502 });
    expect(rule.hits).toBe(3);
  });

  it('repeat a write that was turned away, once Retry-After has passed', async (context) => {
    const { expect, proxy, client, create } = await setUp(context);
    proxy.fail({ times: 1 }, { ...BUSY, headers: { 'retry-after': 1 } });
    await create('a', client);
    const [first, second] = proxy.requests;
    expect(second.receivedAtMs - first.receivedAtMs).toBeGreaterThan(990);
  });

  it('repeat a write that never left', async (context) => {
    const { expect, proxy, create } = await setUp(context);
    proxy.startOutage();
    await create('a', createClient(proxy.kubeConfig, { logger: { debug: () => void proxy.endOutage() } }));
    expect(proxy.requests).toHaveLength(1);
  });

  it('never repeat a write that may have happened', async (context) => {
    const { expect, proxy, client, create } = await setUp(context);
    await create('warm', client);
    proxy.loseReply({ times: 1 });
    proxy.fail({ times: 1 }, { status: 503 });
    await expect(create('a', client)).rejects.toMatchObject({ name: 'ConnectionError', requestSent: true });
    await expect(create('b', client)).rejects.toMatchObject({ code: 503 });
    expect(proxy.requests).toHaveLength(3);
  });

  it('report a Retry-After that is longer than the deadline at once', async (context) => {
    const { expect, proxy, client } = await setUp(context);
    proxy.fail({}, { ...BUSY, headers: { 'retry-after': 600 } });
    await expect(client.get(Namespaces, DEFAULT)).rejects.toMatchObject({ code: 429, retryAfterMs: 600_000 });
  });

  it('survive a keep-alive socket that the server has just closed', async (context) => {
    const { expect, proxy, client, create } = await setUp(context);
    for (let round = 0; round < 15; round++) {
      await create(`a${round}`, client, { maxRetries: 0 });
      proxy.cut();
      await client.get(Namespaces, DEFAULT, { maxRetries: 0 });
      proxy.cut();
    }
    expect(proxy.requests).toHaveLength(30);
  });

  it('end at their deadline, and do not try the other dead sockets next', async (context) => {
    const { expect, proxy, client } = await setUp(context);
    await Promise.all([1, 2, 3].map(() => client.get(Namespaces, DEFAULT)));
    proxy.freeze({ openOnly: true });
    await expect(client.get(Namespaces, DEFAULT, { timeoutMs: 100 })).rejects.toMatchObject({
      code: 'ETIMEDOUT',
    });
    expect(await client.get(Namespaces, DEFAULT)).toMatchObject({ metadata: DEFAULT });
  });

  it('end on an abort with its reason, also while they wait for a connection', async (context) => {
    const { expect, proxy, create } = await setUp(context);
    const client = createClient(proxy.kubeConfig, { maxConnections: 1 });
    const controller = new AbortController();
    const hold = proxy.hold({ times: 1 });
    const calls = ['a', 'b'].map((name) =>
      create(name, client, { signal: controller.signal }).catch((error) => error),
    );
    await hold.arrived;
    controller.abort('stop');
    expect(await Promise.all(calls)).toEqual(['stop', 'stop']);
    await create('c', client);
    expect(proxy.requests.map(({ body }) => JSON.parse(body).metadata.name)).toEqual(['a', 'c']);
  });

  it('are not starved by open watches, and close() ends those', async (context) => {
    const { expect, proxy, namespace } = await setUp(context);
    const client = createClient(proxy.kubeConfig, { maxConnections: 2 });
    const { resourceVersion } = await client.list(ConfigMaps, { namespace });
    const watches = Array.from({ length: 110 }, () =>
      client
        .watch(ConfigMaps, { namespace, resourceVersion })
        .next()
        .catch((error) => error.message),
    );
    await expect.poll(() => proxy.openWatches.length).toBe(110);
    await Promise.all(Array.from({ length: 20 }, () => client.get(Namespaces, DEFAULT)));
    expect(proxy.connections.total).toBe(112);
    client.close();
    expect(new Set(await Promise.all(watches))).toEqual(new Set(['The client is closed. Create a new one.']));
    await expect.poll(() => proxy.connections.open).toBe(0);
  });
});

describe.concurrent('listWatch', () => {
  it('reports changes in order, and an object that leaves the selector as deleted', async (context) => {
    const { expect, create, label, follow } = await setUp(context);
    const { changes } = await follow({ labelSelector: 'in' });
    await create('a');
    await label('a', { other: 'x' });
    await label('a', { in: null });
    await expect.poll(() => changes).toEqual(['added a', 'modified a', 'deleted a']);
  });

  it('resumes without a list after a cut, an in-stream 500 and a clean end', async (context) => {
    const { expect, proxy, create, lists, follow } = await setUp(context);
    const { changes, errors } = await follow();
    const faults = [() => proxy.cut(), () => proxy.endWatches({}, { status: 500 }), () => proxy.endWatches()];
    for (const [index, fault] of faults.entries()) {
      await expect.poll(() => proxy.openWatches).toHaveLength(1);
      fault();
      await create(`a${index}`);
      await expect.poll(() => changes).toHaveLength(index + 1);
    }
    expect(changes).toEqual(['added a0', 'added a1', 'added a2']);
    expect(errors.map(({ error }) => error.code)).toEqual(['ECONNRESET', 500]);
    expect(lists()).toHaveLength(1);
  });

  it('gives up on a silent connection and delivers the change', async (context) => {
    const { expect, proxy, create, follow } = await setUp(context);
    const { changes, errors } = await follow({ idleTimeoutMs: 3000 });
    await expect.poll(() => proxy.openWatches).toHaveLength(1);
    proxy.freeze({ openOnly: true });
    await create('a');
    await expect.poll(() => changes).toEqual(['added a']);
    expect(errors[0].error.message).toContain('was silent for 3000 ms');
  });

  it('after an outage and a 410, lists once and reports what it missed', async (context) => {
    const { expect, proxy, create, remove, label, lists, follow } = await setUp(context);
    for (const name of ['changed', 'deleted', 'recreated', 'same']) await create(name);
    const { changes, errors } = await follow({ backoff: { initialMs: 20, jitter: 0 } });
    await expect.poll(() => proxy.openWatches).toHaveLength(1);
    proxy.startOutage();
    await Promise.all([
      remove('deleted'),
      create('added'),
      label('changed', { a: 'b' }),
      remove('recreated').then(() => create('recreated')),
    ]);
    await expect.poll(() => errors.length).toBeGreaterThan(3);
    proxy.failWatch({ times: 1 }, { status: 410 });
    await proxy.endOutage();
    await expect
      .poll(() => changes)
      .toEqual([
        'deleted deleted missed',
        'added added missed',
        'modified changed missed',
        'deleted recreated missed',
        'added recreated missed',
        'synced',
      ]);
    expect(errors.slice(0, 4).map(({ retryInMs }) => retryInMs)).toEqual([20, 40, 80, 160]);
    expect(lists()).toHaveLength(2);
  });

  it('lists again if the server is behind its version, as after a restore of etcd', async (context) => {
    const { expect, proxy, client, create, follow } = await setUp(context);
    const versions = ['999999999'];
    const list = async (...args) => {
      const result = await client.list(...args);
      return { ...result, resourceVersion: versions.shift() ?? result.resourceVersion };
    };
    const seen = await follow({}, { ...client, list });
    await expect.poll(() => proxy.openWatches).toHaveLength(1);
    await create('a');
    proxy.cut();
    await expect.poll(() => seen.changes).toEqual(['added a missed', 'synced']);
  });

  it('backs off from a server that fails every stream', async (context) => {
    const { expect, proxy, follow } = await setUp(context);
    proxy.failWatch({}, { status: 500 });
    const { errors } = await follow({ backoff: { jitter: 0 } });
    await expect.poll(() => errors.length).toBeGreaterThan(3);
    const times = proxy.requests.filter(({ watch }) => watch).map(({ receivedAtMs }) => receivedAtMs);
    expect(times[3] - times[0]).toBeGreaterThan(1390);
  });

  it('throws a refusal of the first list, unless told to keep trying', async ({ expect }) => {
    const { client } = await env.createUser();
    await expect(listWatch(client, ConfigMaps).next()).rejects.toMatchObject({ code: 403 });
    expect((await listWatch(client, ConfigMaps, { keepTrying: true }).next()).value).toMatchObject({
      type: 'error',
      error: { code: 403 },
    });
  });

  it('closes its connection when the loop is left', async (context) => {
    const { expect, proxy, client, namespace, create } = await setUp(context);
    for await (const { type } of listWatch(client, ConfigMaps, { namespace })) {
      if (type === 'added') break;
      await create('a');
    }
    await expect.poll(() => proxy.openWatches).toEqual([]);
  });
});

it('a quiet watch is ended by the server before the idle limit', async (context) => {
  const { expect, proxy, client, namespace } = await setUp(context);
  for await (const event of client.watch(ConfigMaps, { namespace, idleTimeoutMs: 6000 }))
    expect(event.type).toBe('BOOKMARK');
  expect(proxy.requests.map(({ watch }) => watch)).toEqual([false, true]);
});

it.for(['directly', 'through a tunnel'])(
  'after 200 reconnects and 500 reads %s, few sockets are open and the process exits by itself',
  async (route, context) => {
    const { expect, proxy, namespace } = await setUp(context);
    const proxyUrl = route === 'directly' ? undefined : (await startTunnelProxy(proxy.url, context)).url;
    let mostOpen = 0;
    const measure = () => (mostOpen = Math.max(mostOpen, proxy.connections.open)) > 0;
    proxy.loseReply({ watch: true, times: 100, when: measure });
    proxy.failWatch({ when: measure }, { status: 500 });
    const { caData } = proxy.kubeConfig.getCurrentCluster();
    const program = `
    import { ConfigMaps, createClient, listWatch, Namespaces } from '@keelson/core';
    const [cluster, credentials] = JSON.parse(process.env.ACCESS);
    const client = createClient({
      getCurrentCluster: () => cluster,
      applyToHTTPSOptions: async (options) => Object.assign(options, credentials),
    });
    let errors = 0;
    for await (const { type } of listWatch(client, ConfigMaps, { namespace: '${namespace}', backoff: { initialMs: 0 } })) {
      if (type === 'error' && ++errors === 200) break;
    }
    for (let read = 0; read < 500; read++) await client.get(Namespaces, { name: 'default' });
    const doneAt = Date.now();
    process.on('exit', () => console.log(Date.now() - doneAt));`;
    const credentials = {
      ca: atob(caData),
      headers: { authorization: `Bearer ${proxy.kubeConfig.getCurrentUser().token}` },
    };
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ['--input-type=module', '-e', program],
      {
        cwd: import.meta.dirname,
        env: { ACCESS: JSON.stringify([{ server: proxy.url, proxyUrl }, credentials]) },
      },
    );
    // An idle socket that held the process would do so for 30 s.
    expect(Number(stdout)).toBeLessThan(15_000);
    expect(stderr).toBe('');
    expect(proxy.requests.length).toBeGreaterThan(700);
    expect(mostOpen).toBeLessThan(10);
    expect(proxy.connections.total).toBeLessThan(220);
  },
);

it('listWatch survives a restart of the API server, whose real 410 makes it list again', async (context) => {
  const { expect, create, follow } = await setUp(context);
  const { changes, errors } = await follow({ backoff: { maxMs: 500 } }, env.client);
  // The new server's history starts at the newest write, which this watch has not seen.
  await createNamespace(env.client);
  const codes = () => errors.map(({ error }) => error.code);
  await env.restartApiServer({ whileDown: () => expect.poll(codes).toContain('ECONNREFUSED') });
  await expect.poll(() => changes).toEqual(['synced']);
  await create('a');
  await expect.poll(() => changes).toEqual(['synced', 'added a']);
  expect(codes()).toContain(410);
});
