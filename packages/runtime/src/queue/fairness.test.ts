import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { PRIORITIES } from './lanes.ts';
import { WorkQueue } from './work-queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const SHARES = { change: 5, retry: 1, timer: 1, list: 2, failing: 1 };
const priority = fc.constantFrom(...PRIORITIES);

/** Works off the queue at once, and notes when each key ran. */
function work(queue, fails = (_key) => false) {
  const runs = [];
  void (async () => {
    for (let key; (key = await queue.get()) !== undefined; queue.done(key)) {
      runs.push({ key, at: performance.now() });
      if (fails(key)) queue.addRateLimited(key);
      else queue.forget(key);
    }
  })();
  return runs;
}

it('gives each priority its share of any ten starts, and a change at most one other start to wait for', async () => {
  const adds = fc.array(fc.tuple(fc.nat(60), priority), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.array(adds, { minLength: 40, maxLength: 120 }), async (rounds) => {
      const queue = new WorkQueue();
      // The model: keys in the order in which they reached their priority.
      const waiting = new Map();
      const starts = [];
      for (const round of rounds) {
        for (const [number, priority] of round) {
          const key = String(number);
          queue.add(key, { priority });
          if (waiting.has(key) && PRIORITIES.indexOf(waiting.get(key)) <= PRIORITIES.indexOf(priority))
            continue;
          waiting.delete(key);
          waiting.set(key, priority);
        }
        expect(queue.size).toBe(waiting.size);
        if (waiting.size === 0) continue;
        const key = await queue.get();
        const served = waiting.get(key);
        expect([...waiting].find(([, other]) => other === served)?.[0]).toBe(key);
        starts.push({ served, present: new Set(waiting.values()) });
        waiting.delete(key);
        queue.done(key);
      }
      const shortfalls = [[2, 'change', 1], ...PRIORITIES.map((name) => [10, name, SHARES[name]])].filter(
        ([length, name, share]) =>
          starts.some((_, first) => {
            const window = starts.slice(first, first + length).filter(({ present }) => present.has(name));
            return window.length === length && window.filter(({ served }) => served === name).length < share;
          }),
      );
      expect(shortfalls).toEqual([]);
    }),
    { seed: 3, numRuns: 200 },
  );
});

it.each([1, 2, 3, 4, 5])('hands out a change next, after %i keys of a first list', async (count) => {
  const queue = new WorkQueue();
  for (let key = 0; key < 10; key++) queue.add(String(key), { priority: 'list' });
  for (let key = 0; key < count; key++) await queue.get();
  queue.add('changed');
  expect(await queue.get()).toBe('changed');
});

it('puts a timer ahead of a long first list', async () => {
  const queue = new WorkQueue();
  for (let key = 0; key < 1000; key++) queue.add(String(key), { priority: 'list' });
  queue.addAfter('polled', 10);
  await vi.advanceTimersByTimeAsync(10);
  expect(await queue.get()).toBe('polled');
});

it.each([
  { failures: 1, afterMs: 0, withinMs: 10 },
  { failures: 1, afterMs: 120_000, withinMs: 10 },
  { failures: 2, afterMs: 120_000, withinMs: 220 },
])(
  'beside 500 keys that always fail, one that fails $failures times is done in $withinMs ms',
  async (test) => {
    const queue = new WorkQueue();
    let failures = 0;
    const runs = work(queue, (key) => key !== 'flaky' || failures++ < test.failures);
    for (let key = 0; key < 500; key++) queue.add(String(key));
    await vi.advanceTimersByTimeAsync(test.afterMs);
    queue.add('flaky');
    await vi.advanceTimersByTimeAsync(test.withinMs);
    expect(runs.filter(({ key }) => key === 'flaky')).toHaveLength(test.failures + 1);
    await queue.shutDown();
  },
);

it('still retries a key that has failed often, under a flood of keys that have failed less', async () => {
  const queue = new WorkQueue({ backoff: { maxMs: 0 }, rateLimit: { perSecond: 10 } });
  const runs = work(queue, (key) => key === 'chronic');
  for (let failures = 0; failures < 9; failures++) queue.addRateLimited('chronic');
  for (let key = 0; key < 100; key++) {
    for (let failures = 0; failures < 2; failures++) queue.addRateLimited(String(key));
    await vi.advanceTimersByTimeAsync(90);
  }
  expect(runs.filter(({ key }) => key === 'chronic').length).toBeGreaterThan(5);
  await queue.shutDown();
});

it('keeps all starts within maxRate, uses all of it, and leaves no timer', async () => {
  const limits = fc.record({
    perSecond: fc.integer({ min: 1, max: 40 }),
    burst: fc.integer({ min: 1, max: 10 }),
  });
  await fc.assert(
    fc.asyncProperty(limits, fc.integer({ min: 1, max: 5 }), async (maxRate, workers) => {
      const queue = new WorkQueue({ maxRate });
      const logs = Array.from({ length: workers }, () => work(queue, (key) => key.endsWith('0')));
      for (let key = 0; key < 200; key++) queue.add(String(key), { priority: PRIORITIES[key % 5] });
      await vi.advanceTimersByTimeAsync(2000);
      await queue.shutDown();
      const times = logs
        .flat()
        .map(({ at }) => at)
        .sort((a, b) => a - b);
      const excesses = times.flatMap((from, first) =>
        times.slice(first).map((to, index) => index + 1 - ((to - from) * maxRate.perSecond) / 1000),
      );
      expect(Math.max(...excesses)).toBeLessThanOrEqual(maxRate.burst + 1e-6);
      expect(times.length).toBeGreaterThanOrEqual(1.9 * maxRate.perSecond);
      expect(vi.getTimerCount()).toBe(0);
    }),
    { seed: 4, numRuns: 40 },
  );
});

it('gives the next start under maxRate to a change that came last', async () => {
  const queue = new WorkQueue({ maxRate: { perSecond: 1 } });
  const runs = [work(queue), work(queue)];
  for (const key of 'abc') queue.add(key, { priority: 'list' });
  await vi.advanceTimersByTimeAsync(500);
  queue.add('changed');
  await vi.advanceTimersByTimeAsync(500);
  expect(
    runs
      .flat()
      .map(({ key }) => key)
      .sort((a, b) => a.localeCompare(b)),
  ).toEqual(['a', 'changed']);
  await queue.shutDown();
});
