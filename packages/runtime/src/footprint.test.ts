import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { ConfigMaps, Secrets } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { Informer, Manager, WorkQueue } from './index.ts';
import { buildObjects, listingClient, start } from './run.test-support.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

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
