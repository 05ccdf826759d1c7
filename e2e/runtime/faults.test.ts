import { ConfigMaps, keyOf } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { putValue, start } from './fixtures.ts';

const env = useTestEnv();
const versionsOf = (objects) =>
  Object.fromEntries(
    objects.map(({ metadata }) => [metadata.name, `${metadata.uid} ${metadata.resourceVersion}`]),
  );

/** Runs a manager through a fault. `inject` must call `change` while the fault lasts. */
async function expectRecovery(context, inject, options = () => ({})) {
  const namespace = await createNamespace(env.client);
  for (const name of ['kept', 'edited', 'deleted', 'recreated']) await putValue(env.client, namespace, name);
  const proxy = await proxyFor(env, context);
  const manager = new Manager({ client: proxy.client, namespace, ...options(namespace) });
  const informer = manager.informerFor(ConfigMaps, { backoff: { maxMs: 1000 } });
  const lastReconciled = new Map();
  manager.addController({
    name: 'observer',
    for: ConfigMaps,
    async reconcile(key) {
      const object = await manager.cache.find(ConfigMaps, key);
      if (object) lastReconciled.set(key.name, object);
      else lastReconciled.delete(key.name);
    },
  });
  const running = start(manager, context);
  await context.expect.poll(() => [lastReconciled.size, proxy.openWatches.length]).toEqual([4, 1]);
  const deleted: string[] = [];
  informer.subscribe({ onDelete: (object) => deleted.push(keyOf(object).name) });

  await inject(proxy, async () => {
    for (const name of ['deleted', 'recreated']) await env.client.delete(ConfigMaps, { namespace, name });
    for (const name of ['edited', 'recreated', 'added']) await putValue(env.client, namespace, name, '2');
  });

  const live = versionsOf((await env.client.list(ConfigMaps, { namespace })).items);
  expect(Object.keys(live)).toEqual(['added', 'edited', 'kept', 'recreated']);
  await context.expect.poll(() => versionsOf(informer.list())).toEqual(live);
  await context.expect.poll(() => versionsOf([...lastReconciled.values()])).toEqual(live);
  expect(deleted.sort()).toEqual(['deleted', 'recreated']);
  expect(manager.isLeader).toBe(true);
  await running.stop();
}

describe.concurrent('the cache equals a live list, and every changed key is reconciled, after', () => {
  it('an expired watch', (context) =>
    expectRecovery(context, async (proxy, change) => {
      const relist = proxy.hold({ watch: false });
      proxy.endWatches({}, { status: 410, reason: 'Expired' });
      await relist.arrived;
      await change();
      relist.release();
    }));

  it('a frozen connection', (context) =>
    expectRecovery(
      context,
      async (proxy, change) => {
        proxy.freeze({ openOnly: true });
        await change();
      },
      () => ({ idleTimeoutMs: 4000 }),
    ));

  it('a run of 429s, whose Retry-After is heeded', (context) =>
    expectRecovery(context, async (proxy, change) => {
      const rule = proxy.fail(
        { times: 3 },
        { status: 429, body: 'Too many requests', headers: { 'retry-after': 1 } },
      );
      proxy.endWatches();
      await change();
      await context.expect.poll(() => rule.hits).toBe(3);
      const [first, , third] = proxy.requests.filter(({ status }) => status === 429);
      expect(third.receivedAtMs - first.receivedAtMs).toBeGreaterThan(1900);
    }));
});

it('recovers in the same way from a restart of the API server, and keeps its lease', (context) =>
  expectRecovery(
    context,
    async (proxy, change) => {
      const reads = proxy.hold({ path: '/configmaps' });
      await env.restartApiServer();
      await change();
      reads.release();
      const since = proxy.requests.length;
      await context.expect
        .poll(() =>
          proxy.requests.slice(since).some(({ method, status }) => method === 'PUT' && status === 200),
        )
        .toBe(true);
    },
    (namespace) => ({
      leaderElection: {
        namespace,
        name: 'lock',
        leaseDurationMs: 100_000,
        renewDeadlineMs: 90_000,
        retryPeriodMs: 250,
      },
    }),
  ));
