import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { doItSlowly, SlowStartError } from './slow-start.ts';

it.each([
  [0, 1, undefined, []],
  [10, 1, undefined, [1, 2, 4, 3]],
  [10, 3, undefined, [3, 6, 1]],
  [2, 5, undefined, [2]],
  [12, 1, 3, [1, 2, 3, 3, 3]],
  [5, 8, 2, [2, 2, 1]],
])('runs %i calls from a batch of %i, capped at %s, as %j', async (count, first, maxBatchSize, sizes) => {
  const batches = [];
  let running = 0;
  const operation = async (index) => {
    if (running++ === 0) batches.push([]);
    batches.at(-1).push(index);
    await setImmediate();
    running--;
  };
  expect(await doItSlowly(count, first, operation, { maxBatchSize })).toBe(count);
  expect(batches.map((batch) => batch.length)).toEqual(sizes);
  expect(batches.flat()).toEqual([...Array(count).keys()]);
});

it('finishes the batch that fails, keeps every error, and skips the rest', async () => {
  const [thrown, rejected] = [new Error('thrown'), new Error('rejected')];
  const finished = [];
  const error = await doItSlowly(10, 1, (index) => {
    if (index === 3) throw thrown;
    return index === 5 ? Promise.reject(rejected) : setImmediate().then(() => finished.push(index));
  }).catch((failure) => failure);
  expect(error).toBeInstanceOf(SlowStartError);
  expect(error).toMatchObject({ successes: 5, failed: [3, 5], skipped: [7, 8, 9], cause: thrown });
  expect(error.errors).toEqual([thrown, rejected]);
  expect(error.message).toBe('Slow start stopped (5 succeeded, 2 failed, 3 skipped): thrown');
  expect(finished).toEqual([0, 1, 2, 4, 6]);
});

it('lets the running batch settle after an abort', async () => {
  const controller = new AbortController();
  const operation = async (index) => {
    if (index === 1) controller.abort('stop');
    await setImmediate();
  };
  const error = await doItSlowly(5, 1, operation, controller).catch((failure) => failure);
  expect(error).toMatchObject({ successes: 3, failed: [], skipped: [3, 4], errors: [], cause: 'stop' });
});

it('skips everything if it is aborted already', async () => {
  const operation = vi.fn();
  await expect(doItSlowly(2, 1, operation, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    skipped: [0, 1],
  });
  expect(operation).not.toHaveBeenCalled();
});

it.each([
  [-1, 1, {}, 'count'],
  [1.5, 1, {}, 'count'],
  [Infinity, 1, {}, 'count'],
  [1, 0, {}, 'initialBatchSize'],
  [1, undefined, {}, 'initialBatchSize'],
  [1, 1, { maxBatchSize: 0 }, 'maxBatchSize'],
])('refuses count %s, first batch %s and %j', async (count, first, options, name) => {
  await expect(doItSlowly(count, first, () => {}, options)).rejects.toThrow(`${name} must be an integer`);
});
