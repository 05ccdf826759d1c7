import { createServer } from 'node:net';
import { ConfigMaps, Events, keyOf, Secrets, sleep } from '@keelson/core';
import {
  CacheSyncError,
  createController,
  generationChanged,
  InformerCache,
  Manager,
  TerminalError,
} from '@keelson/runtime';
import { Counter } from '@prometheus-io/client';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { putValue, recordingLogger, start } from './fixtures.ts';

const env = useTestEnv({ crds: buildCrd() });
const LOOPBACK = { host: '127.0.0.1', port: 0 };
const forever = (signal) => sleep(Infinity, { signal });

/** A manager for a new namespace that holds a ConfigMap for each name. */
async function setUp(names, options = {}) {
  const namespace = await createNamespace(env.client);
  for (const name of names) await putValue(env.client, namespace, name);
  const logger = recordingLogger();
  return { namespace, logger, manager: new Manager({ client: env.client, namespace, logger, ...options }) };
}

describe.concurrent('a controller', () => {
  it('reconciles for its kind, what that owns and what it watches, as predicates allow', async (context) => {
    const { namespace, manager } = await setUp([]);
    const reconciled: string[] = [];
    const controller = manager.addController({
      name: 'widgets',
      for: Widgets,
      predicate: generationChanged,
      owns: [ConfigMaps],
      watches: [{ resource: Secrets, map: (secret) => [{ namespace, name: secret.metadata.labels.widget }] }],
      reconcile: ({ name }) => void reconciled.push(name),
    });
    start(manager, context);
    await context.expect.poll(() => manager.isReady).toBe(true);
    const expectReconciles = async (...names) => {
      await context.expect.poll(() => reconciled.toSorted()).toEqual(names);
      reconciled.length = 0;
    };

    const widget = await env.client.create(Widgets, { metadata: { namespace, name: 'a' } });
    await expectReconciles('a');
    await env.client.updateStatus(Widgets, { ...widget, status: { size: 1 } });
    await env.client.create(Widgets, { metadata: { namespace, name: 'b' } });
    await expectReconciles('b');

    const ownedBy = (name, controller) => [
      { apiVersion: 'example.com/v1', kind: 'Widget', name, uid: name, controller },
    ];
    await env.client.create(ConfigMaps, {
      metadata: { namespace, name: 'loose', ownerReferences: ownedBy('b', false) },
    });
    const child = await env.client.create(ConfigMaps, {
      metadata: { namespace, name: 'child', ownerReferences: ownedBy('a', true) },
    });
    await expectReconciles('a');
    child.metadata.ownerReferences = ownedBy('b', true);
    await env.client.update(ConfigMaps, child);
    await expectReconciles('a', 'b');
    await env.client.delete(ConfigMaps, keyOf(child));
    await expectReconciles('b');

    await env.client.create(Secrets, { metadata: { namespace, name: 's', labels: { widget: 'c' } } });
    await expectReconciles('c');
    await env.client.delete(Widgets, keyOf(widget));
    await expectReconciles('a');
    controller.enqueue({ namespace, name: 'odd/name' });
    await expectReconciles('odd/name');
  });

  it('reconciles once for one update', async (context) => {
    const { namespace, manager } = await setUp(['a']);
    const reconciled: string[] = [];
    manager.addController({
      name: 'once',
      for: ConfigMaps,
      reconcile: ({ name }) => void reconciled.push(name),
    });
    start(manager, context);
    await context.expect.poll(() => reconciled).toEqual(['a']);
    await putValue(env.client, namespace, 'a', '2');
    await putValue(env.client, namespace, 'z');
    await context.expect.poll(() => reconciled.at(-1)).toBe('z');
    expect(reconciled).toEqual(['a', 'a', 'z']);
  });

  it('runs as many keys at once as it may, without a manager too', async (context) => {
    const { namespace } = await setUp('abcde');
    const cache = new InformerCache(env.client, { namespace });
    const finishers: (() => void)[] = [];
    const reconcile = () => new Promise<void>((resolve) => finishers.push(resolve));
    start(cache, context);
    start(createController(cache, { name: 'wide', for: ConfigMaps, concurrency: 3, reconcile }), context);
    for (const [finished, started] of [3, 4, 5, 5, 5].entries()) {
      await context.expect.poll(() => finishers.length).toBe(started);
      finishers[finished]();
    }
  });

  it('retries errors and timeouts, requeues when asked, stops at a terminal error, and counts all that', async (context) => {
    const { namespace, manager, logger } = await setUp(['error', 'requeue', 'terminal', 'timeout'], {
      metrics: LOOPBACK,
    });
    const calls = { error: 0, requeue: 0, terminal: 0, timeout: 0 };
    manager.addController({
      name: 'mixed',
      for: ConfigMaps,
      timeoutMs: 100,
      async reconcile({ name }, { signal }) {
        if (++calls[name] === 3) return;
        if (name === 'requeue') return { requeueAfterMs: 20 };
        if (name === 'timeout') await forever(signal);
        throw name === 'terminal' ? new TerminalError('bad spec') : new Error('flaky');
      },
    });
    manager.addController({ name: 'second', for: Widgets, reconcile() {} });
    new Counter({ name: 'my_total', help: 'Mine.', registers: [manager.registry] }).inc(7);
    start(manager, context);
    await context.expect.poll(() => calls).toEqual({ error: 3, requeue: 3, terminal: 1, timeout: 3 });

    const lines = (await (await fetch(`${manager.urls.metrics}/metrics`)).text()).split('\n');
    for (const line of [
      'controller_runtime_reconcile_total{controller="mixed",result="success"} 3',
      'controller_runtime_reconcile_total{controller="mixed",result="requeue_after"} 2',
      'controller_runtime_reconcile_total{controller="mixed",result="error"} 5',
      'controller_runtime_reconcile_errors_total{controller="mixed"} 5',
      'controller_runtime_reconcile_errors_total{controller="second"} 0',
      'controller_runtime_terminal_reconcile_errors_total{controller="mixed"} 1',
      'controller_runtime_reconcile_timeouts_total{controller="mixed"} 2',
      'controller_runtime_reconcile_time_seconds_count{controller="mixed"} 10',
      'controller_runtime_max_concurrent_reconciles{controller="mixed"} 1',
      'controller_runtime_active_workers{controller="mixed"} 0',
      'workqueue_adds_total{controller="mixed",name="mixed",priority="change"} 0',
      'workqueue_adds_total{controller="mixed",name="mixed",priority="list"} 4',
      'workqueue_adds_total{controller="mixed",name="mixed",priority="retry"} 2',
      'workqueue_adds_total{controller="mixed",name="mixed",priority="failing"} 2',
      'workqueue_adds_total{controller="mixed",name="mixed",priority="timer"} 2',
      'workqueue_retries_total{controller="mixed",name="mixed"} 6',
      'workqueue_depth{controller="mixed",name="mixed",priority="list"} 0',
      'my_total 7',
    ]) {
      expect(lines).toContain(line);
    }
    expect(logger.lines).toContainEqual(
      expect.objectContaining({ level: 'error', controller: 'mixed', key: `${namespace}/terminal` }),
    );
  });

  it('lets timers run while a reconcile keeps adding its own key', async (context) => {
    const { manager } = await setUp(['a']);
    let hasTicked = false;
    let spins = 0;
    const controller = manager.addController({
      name: 'busy',
      for: ConfigMaps,
      reconcile(key) {
        if (spins++ === 0) setTimeout(() => (hasTicked = true));
        if (!hasTicked && spins < 500_000) controller.enqueue(key);
      },
    });
    start(manager, context);
    await context.expect.poll(() => hasTicked).toBe(true);
    expect(spins).toBeLessThan(500_000);
  });
});

describe.concurrent('a manager', () => {
  it('is ready, and reconciles, only once every cache has synced', async (context) => {
    const proxy = await proxyFor(env, context);
    const hold = proxy.hold({ path: '/secrets' });
    const { manager } = await setUp(['a'], { client: proxy.client, health: LOOPBACK });
    let calls = 0;
    for (const name of ['one', 'two']) {
      manager.addController({
        name,
        for: ConfigMaps,
        owns: [Secrets],
        reconcile() {
          calls++;
        },
      });
    }
    const running = start(manager, context);
    const statusOf = async (path) => (await fetch(manager.urls.health + path)).status;
    await context.expect.poll(() => manager.informerFor(ConfigMaps).hasSynced).toBe(true);
    expect(await Promise.all(['/healthz', '/readyz', '/metrics'].map(statusOf))).toEqual([200, 503, 404]);
    expect(calls).toBe(0);
    hold.release();
    await context.expect.poll(() => calls).toBe(2);
    expect(await statusOf('/readyz?verbose')).toBe(200);
    await context.expect.poll(() => proxy.openWatches).toHaveLength(2);
    await running.stop();
    await expect(statusOf('/healthz')).rejects.toThrow('fetch failed');
    await context.expect.poll(() => proxy.openWatches).toEqual([]);
  });

  it('lets a running reconcile finish on a stop, with its cache and its Events, and starts no other', async (context) => {
    const { namespace, manager } = await setUp('ab');
    const gate = Promise.withResolvers<void>();
    const steps: string[] = [];
    manager.addController({
      name: 'slow',
      for: ConfigMaps,
      async reconcile(key, { signal }) {
        steps.push(`start ${key.name}`);
        await gate.promise;
        const object = await manager.cache.get(ConfigMaps, key, { signal });
        manager.eventRecorderFor('slow').record(object, { reason: 'Done', message: 'Done' });
        steps.push(`end ${key.name}`);
      },
    });
    const running = start(manager, context);
    await context.expect.poll(() => steps).toEqual(['start a']);
    const stopped = running.stop();
    await context.expect.poll(() => manager.isReady).toBe(false);
    gate.resolve();
    await stopped;
    expect(steps).toEqual(['start a', 'end a']);
    expect((await env.client.list(Events, { namespace })).items).toMatchObject([{ reason: 'Done' }]);
    expect(manager.urls).toEqual({});
  });

  it.for([
    ['aborts a reconcile after the grace period', true, undefined],
    [
      'names a controller that ignores the abort',
      false,
      expect.stringContaining('aborted: controller stuck'),
    ],
  ])('%s', async ([, heedsSignal, outcome], context) => {
    const { manager } = await setUp(['a'], { gracePeriodMs: 100 });
    const started = Promise.withResolvers<AbortSignal>();
    manager.addController({
      name: 'stuck',
      for: ConfigMaps,
      reconcile(_, { signal }) {
        started.resolve(signal);
        return heedsSignal ? forever(signal) : new Promise(() => {});
      },
    });
    const running = start(manager, context);
    const signal = await started.promise;
    expect(await running.stop().catch(({ message }) => message)).toEqual(outcome);
    expect(signal.reason.message).toContain('grace period of 100 ms');
  });

  it('counts the requests of its client', async (context) => {
    const proxy = await proxyFor(env, context);
    const { namespace, manager } = await setUp(['a'], { client: proxy.client });
    new Counter({
      name: 'rest_client_request_duration_seconds',
      help: 'Mine.',
      registers: [manager.registry],
    }).inc(7);
    start(manager, context);
    proxy.fail({ method: 'GET', times: 1 }, { status: 503 });
    await proxy.client.get(ConfigMaps, { namespace, name: 'a' });
    proxy.loseReply({ method: 'DELETE' });
    await expect(proxy.client.delete(ConfigMaps, { namespace, name: 'a' })).rejects.toThrow('no response');
    const host = `host="${new URL(proxy.url).host}"`;
    expect(
      (await manager.registry.metrics()).split('\n').filter((line) => line.startsWith('rest_client')),
    ).toEqual([
      'rest_client_request_duration_seconds 7',
      `rest_client_requests_total{code="503",method="GET",${host}} 1`,
      `rest_client_requests_total{code="200",method="GET",${host}} 1`,
      `rest_client_requests_total{code="<error>",method="DELETE",${host}} 1`,
      `rest_client_request_retries_total{code="200",method="GET",${host}} 1`,
    ]);
  });

  it('gives up on a cache that does not load within syncTimeoutMs', async (context) => {
    const proxy = await proxyFor(env, context);
    proxy.hold({ path: '/configmaps' });
    const { manager } = await setUp([], { client: proxy.client, syncTimeoutMs: 100 });
    manager.addController({ name: 'held', for: ConfigMaps, reconcile() {} });
    await expect(start(manager, context).done).rejects.toThrow(/configmaps .* timed out waiting/);
  });

  it('names a missing permission', async (context) => {
    const { manager } = await setUp([], { client: (await env.createUser()).client });
    manager.addController({ name: 'denied', for: ConfigMaps, reconcile() {} });
    const { done } = start(manager, context);
    await expect(done).rejects.toThrow(CacheSyncError);
    await expect(done).rejects.toThrow(/configmaps in namespace .*Grant "list" and "watch"/);
  });

  it('takes additions while it runs, and stops when one fails', async (context) => {
    const { manager } = await setUp(['a']);
    const { done } = start(manager, context);
    await context.expect.poll(() => manager.isReady).toBe(true);
    await new Promise((resolve) =>
      manager.addController({ name: 'late', for: ConfigMaps, reconcile: resolve }),
    );
    manager.add({ run: () => Promise.reject(new Error('broken')) });
    await expect(done).rejects.toThrow('broken');
  });

  it('resolves when it is stopped before it has synced', async (context) => {
    const { manager } = await setUp([]);
    manager.addController({ name: 'early', for: ConfigMaps, reconcile() {} });
    await expect(start(manager, context).stop()).resolves.toBeUndefined();
  });

  it('refuses a bad set-up in plain words', async (context) => {
    const taken = createServer();
    await new Promise((resolve) => taken.listen(0, '127.0.0.1', resolve));
    context.onTestFinished(() => void taken.close());
    const { manager } = await setUp([], { metrics: { ...LOOPBACK, port: taken.address().port } });
    const valid = { name: 'a', for: ConfigMaps, reconcile() {} };
    expect(() => manager.addController({ ...valid, concurrency: 0 })).toThrow('concurrency');
    expect(() => manager.addController({ ...valid, for: undefined })).toThrow('Expected a resource');
    expect(() => manager.addController({ ...valid, watches: [Secrets] })).toThrow('a map function');
    manager.addController(valid);
    expect(() => manager.addController(valid)).toThrow('already a controller named "a"');
    expect(() => new Manager({ client: env.client, health: { port: NaN } })).toThrow('health.port');
    await expect(manager.run()).rejects.toThrow('Cannot listen on 127.0.0.1');
    await expect(manager.run()).rejects.toThrow('has already been run');
  });
});
