import { createDryRunClient } from '@keelson/apiclient';
import { ConfigMaps, KubeError } from '@keelson/core';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { createController, generationChanged, InformerCache, Manager, withFinalizer } from '../index.ts';
import { buildObject, buildObjects, listingClient, recordingLogger, start } from '../run.test-support.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const fakeClock = () =>
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'] });
/** Unlike `expect.poll`, it does not move a fake clock. */
async function until(isDone) {
  while (!isDone()) await new Promise(setImmediate);
}

describe('the order of reconciles', () => {
  it.for(['a manager', 'no manager'])(
    'with %s, a change goes before the first list',
    async (host, context) => {
      const client = createDryRunClient({ objects: buildObjects(200) });
      const names = [];
      const definition = {
        name: 'fair',
        for: ConfigMaps,
        async reconcile({ name }) {
          if (names.push(name) > 1) return;
          await client.create(ConfigMaps, { metadata: { namespace: 'default', name: 'new' } });
          const body = { data: { value: '2' } };
          await client.patch(ConfigMaps, { namespace: 'default', name: 'c99' }, { type: 'merge', body });
          await changed;
        },
      };
      const runner = host === 'a manager' ? new Manager({ client }) : new InformerCache(client);
      const changed = new Promise((onUpdate) => runner.informerFor(ConfigMaps).subscribe({ onUpdate }));
      if (runner instanceof Manager) runner.addController(definition);
      else start(createController(runner, definition), context);
      start(runner, context);
      await expect.poll(() => names.length).toBe(201);
      expect(names.slice(1, 4)).toEqual(expect.arrayContaining(['new', 'c99']));
    },
  );

  it('what was changed or deleted while the operator was down leads the first list', async (context) => {
    const objects = buildObjects(50).map((object) => ({ ...object, status: { observedGeneration: 2 } }));
    for (const { metadata } of objects) metadata.generation = 2;
    objects[20].metadata.generation = 3;
    objects[30].status = { conditions: [{ observedGeneration: 1 }] };
    objects[40].metadata.deletionTimestamp = new Date();
    objects[45].status = { conditions: [{ observedGeneration: 1 }, { observedGeneration: 2 }] };
    const manager = new Manager({ client: listingClient(() => objects) });
    const names = [];
    manager.addController({ name: 'a', for: ConfigMaps, reconcile: ({ name }) => void names.push(name) });
    start(manager, context);
    await expect.poll(() => names.slice(0, 4)).toEqual(['c20', 'c30', 'c40', 'c0']);
  });
});

describe('a reconcile that fails', () => {
  const later = Object.assign(new Error('Slow down'), { retryAfterMs: 5000 });
  it.for([
    ['an error', later, 5000],
    ['a cause', new Error('Cannot register', { cause: later }), 5000],
    ['the API server', new KubeError({ code: 429, details: { retryAfterSeconds: 5 } }), 5000],
    ['nothing valid', Object.assign(new Error('Odd'), { retryAfterMs: NaN }), 5],
  ])('is retried when %s says', async ([, error, delayMs], context) => {
    fakeClock();
    const logger = recordingLogger();
    const manager = new Manager({ client: listingClient(() => buildObjects(1)), logger });
    const times = [];
    manager.addController({
      name: 'outside',
      for: ConfigMaps,
      backoff: { jitter: 0 },
      reconcile: () => (times.push(performance.now()) === 1 ? Promise.reject(error) : undefined),
    });
    start(manager, context);
    await until(() => logger.lines.some(({ level }) => level === 'error'));
    await vi.advanceTimersToNextTimerAsync();
    await until(() => times.length === 2);
    expect(times[1] - times[0]).toBe(delayMs);
  });

  it('goes to standard error by default, on one line and without what hangs on the error', async (context) => {
    const written = vi.spyOn(console, 'error').mockImplementation(() => {});
    const manager = new Manager({ client: listingClient(() => buildObjects(1)) });
    const error = Object.assign(new Error('two\nlines', { cause: 'why' }), { headers: { token: 'hunter2' } });
    manager.addController({ name: 'loud', for: ConfigMaps, reconcile: () => Promise.reject(error) });
    start(manager, context);
    await expect.poll(() => written.mock.calls.length).toBeGreaterThan(0);
    const [[line]] = written.mock.calls;
    expect(line).not.toMatch(/\n|hunter2/);
    expect(JSON.parse(line)).toMatchObject({
      level: 'error',
      controller: 'loud',
      key: 'default/c0',
      err: { message: 'two\nlines', cause: { message: 'why' } },
    });
  });

  it('with conflicts is logged as an error once they are no longer routine', async (context) => {
    const logger = recordingLogger();
    const manager = new Manager({ client: listingClient(() => buildObjects(1)), logger });
    const reconcile = () => Promise.reject(new KubeError({ code: 409 }));
    manager.addController({ name: 'a', for: ConfigMaps, backoff: { maxMs: 1 }, reconcile });
    start(manager, context);
    await expect.poll(() => logger.lines.find(({ level }) => level === 'error')?.failures).toBe(6);
  });
});

describe.for([{ requeueAfter: 10 }, { Requeue: true }, { requeueAfterMs: '10' }])(
  'the result %j',
  (result) => {
    it('fails a reconcile, which is retried', async (context) => {
      const logger = recordingLogger();
      const manager = new Manager({ client: listingClient(() => buildObjects(1)), logger });
      manager.addController({ name: 'go', for: ConfigMaps, reconcile: () => result });
      start(manager, context);
      await expect
        .poll(() => logger.lines.find(({ failures }) => failures === 2)?.err.message)
        .toContain('requeueAfterMs');
    });

    it('of cleanUp keeps the finalizer', async () => {
      const client = { get: vi.fn(), patch: vi.fn() };
      const metadata = { ...buildObject(0).metadata, finalizers: ['a.b/c'], deletionTimestamp: new Date() };
      const steps = { apply() {}, cleanUp: () => result };
      await expect(withFinalizer(client, ConfigMaps, { metadata }, 'a.b/c', steps)).rejects.toThrow(
        'requeueAfterMs',
      );
      expect(client.patch).not.toHaveBeenCalled();
    });
  },
);

it.for([
  { hung: 2, timeoutMs: undefined, reply: [503, 'stalled: controller stuck'] },
  { hung: 1, timeoutMs: undefined, reply: [200, 'ok'] },
  { hung: 2, timeoutMs: 3_600_000, reply: [200, 'ok'] },
])(
  'with $hung of 2 workers hung and a timeout of $timeoutMs, /healthz comes to say $reply',
  async (test, context) => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
    const logger = recordingLogger();
    const manager = new Manager({
      client: listingClient(() => buildObjects(test.hung)),
      logger,
      health: { port: 0 },
    });
    const finishers = [];
    const reconcile = () => new Promise((resolve) => finishers.push(resolve));
    manager.addController({
      name: 'stuck',
      for: ConfigMaps,
      concurrency: 2,
      timeoutMs: test.timeoutMs,
      reconcile,
    });
    start(manager, context);
    const probe = () =>
      fetch(`${manager.urls.health}/healthz`).then(async (reply) => [reply.status, await reply.text()]);
    await until(() => finishers.length === test.hung);
    vi.advanceTimersByTime(14 * 60_000);
    expect(logger.lines.at(-1)).toMatchObject({
      level: 'warn',
      key: 'default/c0',
      slowReconciles: test.hung,
    });
    expect(await probe()).toEqual([200, 'ok']);
    vi.advanceTimersByTime(2 * 60_000);
    expect(await probe()).toEqual(test.reply);
    for (const finish of finishers) finish();
    expect(await probe()).toEqual([200, 'ok']);
  },
);

it.each([
  ['data', { data: { a: '1' } }, { data: { a: '2' } }, true],
  ['a last key', { data: { a: '1' } }, {}, true],
  ['the spec', { spec: { type: 'ClusterIP' } }, { spec: { type: 'NodePort' } }, true],
  ['what is not cached', {}, {}, true],
  ['the status', { spec: {}, status: { a: 1 } }, { spec: {}, status: { a: 2 } }, false],
  ['a label', { spec: {} }, { spec: {}, metadata: { labels: { a: 'b' } } }, false],
])(
  'generationChanged, on a kind with no generation, judges a change of %s',
  (_, previous, object, passes) => {
    expect(generationChanged({ type: 'modified', previous, object })).toBe(passes);
  },
);
