import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { mapConcurrently } from './map-concurrently.ts';

it('keeps the order and the limit', async () => {
  let [running, most] = [0, 0];
  async function map(turns) {
    most = Math.max(most, ++running);
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    running--;
    return turns * 2;
  }
  expect(await mapConcurrently([5, 1, 3, 1, 2], map, { concurrency: 2 })).toEqual([10, 2, 6, 2, 4]);
  expect(most).toBe(2);
});

it.each(['failure', 'abort'])(
  'after a %s it starts nothing new, and lets running calls settle',
  async (cause) => {
    const controller = new AbortController();
    const error = new Error(cause);
    const finished = [];
    async function map(item) {
      if (item === 1) return cause === 'abort' ? controller.abort(error) : Promise.reject(error);
      await setImmediate();
      finished.push(item);
    }
    await expect(
      mapConcurrently([0, 1, 2, 3], map, { concurrency: 2, signal: controller.signal }),
    ).rejects.toBe(error);
    expect(finished).toEqual([0]);
  },
);
