// What needs no API server: the event loop, memory, junk replies, the fake client and the bundle.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createDryRunClient } from '@keelson/apiclient';
import {
  ConfigMaps,
  createClientFromTransport,
  keyOf,
  KubeError,
  metadataOf,
  Secrets,
  sleep,
} from '@keelson/core';
import { cacheOver, Informer, Manager, WorkQueue } from '@keelson/runtime';
import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { recordingLogger, start } from './fixtures.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const buildObject = (index, data = { value: '1' }) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name: `c${index}`, uid: `u${index}`, resourceVersion: '1' },
  data,
});
const buildObjects = (count) => Array.from({ length: count }, (_, index) => buildObject(index));

/** Lists what `items` returns, and has watches that stay silent until `expire` is called. */
function listingClient(items) {
  let expire;
  return {
    expire: () => expire(new KubeError({ code: 410 })),
    list: async () => ({ items: items(), resourceVersion: '1' }),
    async *watch(_, { signal }) {
      yield* await Promise.race([sleep(Infinity, { signal }), new Promise((_, reject) => (expire = reject))]);
    },
  };
}

/** `work` holds the thread for this long. A busy machine can only lower how often it runs in one turn of the loop. */
function busyWork(durationMs, { onTestFinished }) {
  const counts = { total: 0, thisTurn: 0, mostInOneTurn: 0 };
  let ticker;
  const tick = () => {
    counts.thisTurn = 0;
    ticker = setImmediate(tick);
  };
  tick();
  onTestFinished(() => clearImmediate(ticker));
  const work = () => {
    counts.total++;
    counts.mostInOneTurn = Math.max(counts.mostInOneTurn, ++counts.thisTurn);
    for (const until = performance.now() + durationMs; performance.now() < until;);
  };
  return { counts, work };
}

describe('the event loop keeps turning', () => {
  it('under the workers of all controllers together', async (context) => {
    const { counts, work } = busyWork(4, context);
    const manager = new Manager({ client: listingClient(() => buildObjects(100)) });
    const reconcile = (key) => manager.cache.get(ConfigMaps, key).then(work);
    for (const name of 'abc') manager.addController({ name, for: ConfigMaps, concurrency: 100, reconcile });
    start(manager, context);
    await expect.poll(() => counts.total).toBe(300);
    expect(counts.mostInOneTurn).toBeLessThanOrEqual(3);
  });

  it('while many workers copy a long list at once', async (context) => {
    const { counts, work } = busyWork(0.25, context);
    const manager = new Manager({ client: listingClient(() => buildObjects(200)) });
    let isSlow = false;
    const transform = (object) => ({
      ...object,
      data: {
        get value() {
          return isSlow ? work() : undefined;
        },
      },
    });
    manager.informerFor(Secrets, { transform });
    manager.addController({
      name: 'lister',
      for: ConfigMaps,
      predicate: ({ object }) => /^c\d$/.test(object.metadata.name),
      concurrency: 10,
      async reconcile() {
        isSlow = true;
        await manager.cache.list(Secrets);
      },
    });
    start(manager, context);
    await expect.poll(() => counts.total).toBe(2000);
    // One slice of 10 ms holds 40 copies, and is checked after every 32.
    expect(counts.mostInOneTurn).toBeLessThanOrEqual(72);
  });

  it('while a first list is handed to subscribers, and replayed to a controller', async (context) => {
    const { counts, work } = busyWork(0.25, context);
    const manager = new Manager({ client: listingClient(() => buildObjects(1000)) });
    manager.informerFor(ConfigMaps).subscribe({ onAdd: work });
    manager.addController({ name: 'a', for: ConfigMaps, predicate: () => (work(), false), reconcile() {} });
    start(manager, context);
    await expect.poll(() => counts.total).toBe(2000);
    expect(counts.mostInOneTurn).toBeLessThan(150);
  });
});

describe('memory', () => {
  it('a relist reuses unchanged objects, and a shared part goes with its last object', async (context) => {
    let count = 3;
    let transforms = 0;
    const client = listingClient(() => buildObjects(count));
    const transform = (object) => (transforms++, object);
    const informer = new Informer(client, ConfigMaps, { transform, backoff: { maxMs: 0 } });
    start(informer, context);
    await informer.synced();
    const shared = new WeakRef(informer.list()[0].data);
    expect(informer.list().every(({ data }) => data === shared.deref())).toBe(true);
    for (count of [2, 0]) {
      await nextTurn();
      client.expire();
      await expect.poll(() => informer.list().length).toBe(count);
    }
    expect(transforms).toBe(3);
    await expect
      .poll(() =>
        nextTurn()
          .then(() => collectGarbage())
          .then(() => shared.deref() === undefined),
      )
      .toBe(true);
  });

  it('aborted calls of queue.get leave nothing behind', async () => {
    const queue = new WorkQueue();
    const abortGets = async (count) => {
      for (let index = 0; index < count; index++) {
        const stop = new AbortController();
        const got = queue.get(stop);
        stop.abort('enough');
        await got.catch(() => {});
      }
      await nextTurn();
      collectGarbage();
      return process.memoryUsage().heapUsed;
    };
    const before = await abortGets(1000);
    expect((await abortGets(100_000)) - before).toBeLessThan(3e6);
    queue.add('a');
    expect(await queue.get()).toBe('a');
  });
});

describe('an informer reports a junk reply, caches none of it, and lists again', () => {
  const listOf = (items) => JSON.stringify({ metadata: { resourceVersion: '1' }, items });
  const badOwners = { metadata: { ...buildObject(9).metadata, ownerReferences: {} } };
  it.for(
    [
      ['a null item', listOf([null]), undefined],
      ['owner references that are not a list', listOf([badOwners]), undefined],
      ['an event with an empty object', listOf([]), '{"type":"ADDED","object":{}}\n'],
      ['a line of 40 MiB', listOf([]), 'x'.repeat(40 * 2 ** 20)],
    ].map(([name, list, line]) => ({ name, replies: () => [list, line] })),
  )('$name', async ({ replies }, context) => {
    let [list, line] = replies();
    const client = createClientFromTransport({
      async send() {
        const body = list;
        list = listOf([buildObject(1)]);
        return { status: 200, headers: {}, body };
      },
      async stream({ signal }) {
        async function* body(junk) {
          yield junk ?? (await sleep(Infinity, { signal }));
        }
        const response = { status: 200, headers: {}, body: body(line) };
        line = undefined;
        return response;
      },
      close() {},
    });
    const logger = recordingLogger();
    const informer = new Informer(client, ConfigMaps, { logger });
    const added = [];
    informer.subscribe({ onAdd: (object) => added.push(keyOf(object).name) });
    start(informer, context);
    await expect.poll(() => added).toEqual(['c1']);
    expect(logger.lines).toMatchObject([
      { level: 'warn', message: expect.stringContaining('Cannot watch configmaps') },
    ]);
  });
});

it('after a restore of etcd, the cache drops what was lost and shows own writes at lower versions', async (context) => {
  const at = (index, resourceVersion) => ({ metadata: { ...buildObject(index).metadata, resourceVersion } });
  const type = { apiVersion: 'v1', kind: 'ConfigMap' };
  let list = { metadata: { resourceVersion: '900' }, items: [at(1, '900')] };
  let created = at(2, '901');
  let restore;
  const client = createClientFromTransport({
    send: async ({ method }) => ({
      status: 200,
      headers: {},
      body: JSON.stringify(method === 'POST' ? { ...type, ...created } : list),
    }),
    async stream({ signal }) {
      async function* body() {
        yield await Promise.race([sleep(Infinity, { signal }), new Promise((send) => (restore = send))]);
      }
      return { status: 200, headers: {}, body: body() };
    },
    close() {},
  });
  const informer = new Informer(client, ConfigMaps, { backoff: { maxMs: 0 } });
  const versions = () => informer.list().map(({ metadata }) => metadata.resourceVersion);
  start(informer, context);
  await expect.poll(() => restore).toBeDefined();
  await client.create(ConfigMaps, { metadata: keyOf(created) });
  expect(versions()).toEqual(['900', '901']);

  list = { metadata: { resourceVersion: '5' }, items: [at(1, '5')] };
  const details = { causes: [{ reason: 'ResourceVersionTooLarge' }] };
  restore(`${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 504, details } })}\n`);
  await expect.poll(versions).toEqual(['5']);
  created = at(2, '6');
  await client.create(ConfigMaps, { metadata: keyOf(created) });
  expect(versions()).toEqual(['5', '6']);
});

describe('over the fake client', () => {
  const key = { namespace: 'default', name: 'c1' };
  async function ensureSecret(client, cache) {
    const { name, uid } = (await cache.get(ConfigMaps, key)).metadata;
    if ((await cache.list(metadataOf(Secrets), { ownerUid: uid })).items.length > 0) return;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid, controller: true }];
    await client.create(Secrets, { metadata: { namespace: 'default', generateName: 's-', ownerReferences } });
  }
  const newFake = () =>
    createDryRunClient({ objects: [buildObject(1), { apiVersion: 'v1', kind: 'Secret', metadata: key }] });
  const creates = ({ actions }) => actions.filter(({ verb }) => verb === 'create');

  it('a reconciler runs on cacheOver with nothing started', async () => {
    const client = newFake();
    for (let pass = 0; pass < 2; pass++) await ensureSecret(client, cacheOver(client));
    expect(creates(client)).toHaveLength(1);
    expect(await cacheOver(client).find(ConfigMaps, { ...key, name: 'absent' })).toBeUndefined();
  });

  it.for([
    ['throws', () => JSON.parse('')],
    ['rejects', () => Promise.reject(new Error('broken'))],
  ])('a whole manager runs, also with a logger that %s', async ([, fail], context) => {
    const client = newFake();
    const logger = { debug: fail, info: fail, warn: fail, error: fail };
    const manager = new Manager({ client, logger, leaderElection: key, health: { port: 0 } });
    let passes = 0;
    manager.addController({
      name: 'secrets',
      for: ConfigMaps,
      owns: [metadataOf(Secrets)],
      async reconcile() {
        await ensureSecret(client, manager.reader);
        if (++passes < 3) throw new Error('flaky');
      },
    });
    const running = start(manager, context);
    await expect.poll(() => passes).toBeGreaterThanOrEqual(3);
    await running.stop();
    expect(creates(client).filter(({ resource }) => resource.kind === 'Secret')).toHaveLength(1);
  });

  it('/readyz names the checks that fail, and keeps their errors to the log', async (context) => {
    const logger = recordingLogger();
    const manager = new Manager({ client: newFake(), logger, health: { port: 0 } });
    let isUp = false;
    manager.addReadyCheck('false', () => isUp);
    manager.addReadyCheck('throws', async () => isUp || JSON.parse('private'));
    manager.addReadyCheck('hangs', () => (isUp ? undefined : new Promise(() => {})));
    expect(() => manager.addReadyCheck('false', () => true)).toThrow('already a ready check');
    start(manager, context);
    await expect.poll(() => manager.isReady).toBe(true);
    const probe = () =>
      fetch(`${manager.urls.health}/readyz`).then(async (reply) => [reply.status, await reply.text()]);
    expect(await probe()).toEqual([503, 'failing: false, throws, hangs']);
    expect(logger.lines).toContainEqual(
      expect.objectContaining({ check: 'throws', err: expect.any(SyntaxError) }),
    );
    isUp = true;
    expect(await probe()).toEqual([200, 'ok']);
  });

  it('a runnable without leadership that fails stops the manager', async (context) => {
    const manager = new Manager({ client: newFake() });
    const { done } = start(manager, context);
    await expect.poll(() => manager.isReady).toBe(true);
    manager.add({ run: () => Promise.reject(new Error('broken')) }, { needsLeadership: false });
    await expect(done).rejects.toThrow('broken');
  });
});

it('a manager runs from a plain ESM bundle, and leaves no global behind', async ({ onTestFinished }) => {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-bundle-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const contents = `
    import { createDryRunClient } from '@keelson/apiclient';
    import { Counter, Manager } from '@keelson/runtime';
    const manager = new Manager({ client: createDryRunClient() });
    new Counter({ name: 'my_total', help: 'Mine.', registers: [manager.registry] }).inc(7);
    await manager.run({ signal: AbortSignal.abort() });
    console.log(await manager.registry.metrics(), 'require' in globalThis);`;
  const outfile = join(folder, 'main.mjs');
  const stdin = { contents, resolveDir: import.meta.dirname };
  await build({ stdin, outfile, bundle: true, format: 'esm', platform: 'node' });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile], { cwd: folder });
  expect(stdout).toMatch(/my_total 7\n[^]* false\n$/);
});

it.for([{ requeueAfter: 10 }, { requeue: true }])('warns of the result %j', async (result, context) => {
  const logger = recordingLogger();
  const manager = new Manager({ client: createDryRunClient({ objects: buildObjects(1) }), logger });
  manager.addController({ name: 'go', for: ConfigMaps, reconcile: () => result });
  start(manager, context);
  await expect
    .poll(() => logger.lines.find(({ level }) => level === 'warn')?.message, { timeout: 5000 })
    .toContain('Return { requeueAfterMs }');
});
