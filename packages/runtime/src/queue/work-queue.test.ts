import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { WorkQueue } from './work-queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Takes and finishes every key at once, and notes when. */
function drain(queue: WorkQueue, onKey = (_key: string) => {}) {
  const start = performance.now();
  const runs: [string, number][] = [];
  void (async () => {
    for (let key; (key = await queue.get()) !== undefined; queue.done(key)) {
      runs.push([key, performance.now() - start]);
      onKey(key);
    }
  })();
  return runs;
}

describe('WorkQueue', () => {
  it('hands out each waiting key once, in order', async () => {
    const queue = new WorkQueue();
    for (const key of ['a', 'b', 'a', '', 'b']) queue.add(key);
    expect(queue.size).toBe(3);
    expect([await queue.get(), await queue.get(), await queue.get()]).toEqual(['a', 'b', '']);
  });

  it('folds adds of one moment, even when a worker is waiting', async () => {
    const queue = new WorkQueue();
    const runs = drain(queue);
    queue.add('a');
    queue.add('a');
    await vi.runAllTimersAsync();
    expect(runs).toEqual([['a', 0]]);
  });

  it('holds back a key that is added while it runs', async () => {
    const queue = new WorkQueue();
    queue.add('a');
    await queue.get();
    queue.add('a');
    queue.add('a');
    expect(queue.size).toBe(0);
    queue.done('a');
    queue.done('a');
    expect(queue.size).toBe(1);
  });

  it('keeps the earliest of several delays, even beyond the range of setTimeout', async () => {
    const queue = new WorkQueue();
    const runs = drain(queue);
    for (const delayMs of [300, 100, 200]) queue.addAfter('a', delayMs);
    queue.addAfter('far', 2 ** 32);
    await vi.advanceTimersByTimeAsync(2 ** 33);
    expect(runs).toEqual([
      ['a', 100],
      ['far', 2 ** 32],
    ]);
  });

  it('doubles the pause of a failing key up to the cap, and starts over after forget', async () => {
    const queue = new WorkQueue({ backoff: { initialMs: 10, maxMs: 50, jitter: 0 } });
    const runs = drain(queue, (key) => queue.addRateLimited(key));
    queue.add('a');
    await vi.advanceTimersByTimeAsync(200);
    expect(runs.map(([, at]) => at)).toEqual([0, 10, 30, 70, 120, 170]);
    expect([queue.failures('a'), queue.failures('b')]).toEqual([6, 0]);
    queue.forget('a');
    expect([queue.failures('a'), vi.getTimerCount()]).toEqual([0, 0]);
  });

  it('waits at least as long as a retry asks', async () => {
    const queue = new WorkQueue();
    const runs = drain(queue);
    queue.addRateLimited('a', 4000);
    await vi.runAllTimersAsync();
    expect(runs).toEqual([['a', 4000]]);
  });

  it('limits the repeated retries of all keys together, but not fresh work', async () => {
    const queue = new WorkQueue({ backoff: { initialMs: 0 }, rateLimit: { perSecond: 10, burst: 2 } });
    const runs = drain(queue);
    for (const key of 'aabbccdd') queue.addRateLimited(key);
    await vi.advanceTimersByTimeAsync(50);
    queue.add('fresh');
    await vi.runAllTimersAsync();
    expect(Object.fromEntries(runs)).toEqual({ a: 0, b: 0, fresh: 50, c: 100, d: 200 });
  });

  it('shuts down once running keys are done, and leaves no timer', async () => {
    const queue = new WorkQueue();
    queue.add('running');
    await queue.get();
    const idle = queue.get();
    queue.add('running');
    queue.addAfter('later', 1000);
    queue.addRateLimited('failed');
    const onDown = vi.fn();
    void queue.shutDown().then(onDown);
    queue.addAfter('too late', 1000);
    expect(await idle).toBeUndefined();
    expect(onDown).not.toHaveBeenCalled();
    queue.done('running');
    await queue.shutDown();
    expect([await queue.get(), queue.size, vi.getTimerCount()]).toEqual([undefined, 0, 0]);
  });

  it('loses no key to a worker that has given up', async () => {
    const queue = new WorkQueue();
    const stop = new AbortController();
    const waiting = queue.get({ signal: stop.signal });
    stop.abort('enough');
    await expect(waiting).rejects.toBe('enough');
    queue.add('a');
    expect(await queue.get()).toBe('a');
  });

  it('names a bad argument', () => {
    expect(() => new WorkQueue({ backoff: { factor: 0 } })).toThrow('backoff.factor');
    expect(() => new WorkQueue({ rateLimit: { perSecond: 0, burst: 1 } })).toThrow('rateLimit.perSecond');
    expect(() => new WorkQueue({ maxRate: { perSecond: 1, burst: 0 } })).toThrow('maxRate.burst');
    expect(() => new WorkQueue().add('a', { priority: 'high' })).toThrow('priority');
    expect(() => new WorkQueue().addAfter('a', NaN)).toThrow('delayMs');
  });
});

describe('WorkQueue, under any schedule', () => {
  const delay = fc.integer({ min: 0, max: 50 });
  const adds = fc.array(
    fc.record({ key: fc.constantFrom(...'abcde'), gapMs: delay, afterMs: fc.oneof(fc.constant(0), delay) }),
    { maxLength: 60, size: 'max' },
  );
  const jobs = fc.array(fc.record({ takesMs: delay, fails: fc.boolean() }), { maxLength: 60, size: 'max' });

  it('never runs a key twice at once, never loses an add, and retries until success', async () => {
    await fc.assert(
      fc.asyncProperty(adds, jobs, fc.integer({ min: 1, max: 6 }), async (adds, jobs, workers) => {
        const queue = new WorkQueue({ backoff: { maxMs: 100 }, rateLimit: { perSecond: 20, burst: 2 } });
        const owed = new Set<string>();
        const running = new Set<string>();
        let [runs, causes, overlaps] = [0, adds.length, 0];
        const work = async () => {
          for (let key; (key = await queue.get()) !== undefined; queue.done(key)) {
            if (running.has(key)) overlaps++;
            running.add(key);
            owed.delete(key);
            const { takesMs, fails } = jobs[runs++] ?? { takesMs: 1, fails: false };
            await new Promise((resolve) => setTimeout(resolve, takesMs));
            running.delete(key);
            if (fails) {
              causes++;
              owed.add(key);
              queue.addRateLimited(key);
            } else queue.forget(key);
          }
        };
        const working = Promise.all(Array.from({ length: workers }, work));
        for (const { key, gapMs, afterMs } of adds) {
          await vi.advanceTimersByTimeAsync(gapMs);
          owed.add(key);
          queue.addAfter(key, afterMs);
        }
        await vi.runAllTimersAsync();
        expect({ overlaps, owed: [...owed], waiting: queue.size }).toEqual({
          overlaps: 0,
          owed: [],
          waiting: 0,
        });
        expect(runs).toBeLessThanOrEqual(causes);
        await queue.shutDown();
        await working;
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('keeps repeated retries within the rate limit in every window', async () => {
    const limits = fc.record({
      perSecond: fc.integer({ min: 1, max: 40 }),
      burst: fc.integer({ min: 1, max: 10 }),
    });
    await fc.assert(
      fc.asyncProperty(limits, fc.integer({ min: 1, max: 30 }), async (rateLimit, keys) => {
        const queue = new WorkQueue({ backoff: { initialMs: 1, maxMs: 20, jitter: 0 }, rateLimit });
        const runs = drain(queue, (key) => queue.addRateLimited(key));
        for (let key = 0; key < keys; key += 0.5) queue.addRateLimited(String(Math.floor(key)));
        await vi.advanceTimersByTimeAsync(2000);
        await queue.shutDown();
        const excesses = runs.flatMap(([, from], first) =>
          runs.slice(first).map(([, to], index) => index + 1 - ((to - from) * rateLimit.perSecond) / 1000),
        );
        expect(Math.max(...excesses)).toBeLessThanOrEqual(rateLimit.burst + 1e-6);
        expect(runs.length).toBeGreaterThanOrEqual(rateLimit.perSecond);
      }),
      { seed: 2, numRuns: 50 },
    );
  });
});

it.each([
  ['throw', () => JSON.parse('')],
  ['reject', () => Promise.reject(new Error('broken'))],
])('hands out keys although its observers %s', async (_, fail) => {
  const queue = new WorkQueue({ observer: { onAdd: fail, onGet: fail } });
  const waiting = queue.get();
  queue.add('a');
  queue.add('b');
  expect([await queue.get(), await waiting].sort((a, b) => a.localeCompare(b))).toEqual(['a', 'b']);
});
