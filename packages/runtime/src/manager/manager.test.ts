import { createDryRunClient } from '@keelson/apiclient';
import { ConfigMaps, metadataOf, Secrets } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { cacheOver, Gauge, Manager } from '../index.ts';
import { buildObject, recordingLogger, start } from '../run.test-support.ts';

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
        await ensureSecret(client, manager.cache);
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

it('refuses a client whose writes it cannot observe', () => {
  const { observe: _, ...client } = createDryRunClient();
  expect(() => new Manager({ client })).toThrow('no observe method');
});

it("serves the process's metrics from every manager, beside one of the program's own", async () => {
  const managers = [1, 2].map(() => new Manager({ client: createDryRunClient() }));
  new Gauge({ name: 'nodejs_heap_size_used_bytes', help: 'Mine.', registers: [managers[1].registry] }).set(7);
  for (const manager of managers) await manager.run({ signal: AbortSignal.abort() });
  const [first, second] = await Promise.all(managers.map(({ registry }) => registry.metrics()));
  for (const name of [
    'nodejs_heap_size_used_bytes',
    'process_cpu_seconds_total',
    'nodejs_eventloop_lag_p99_seconds',
  ])
    for (const text of [first, second]) expect(text).toMatch(new RegExp(`^${name} \\d`, 'm'));
  expect(second).toContain('nodejs_heap_size_used_bytes 7\n');
});
