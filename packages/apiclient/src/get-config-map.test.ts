import { KubeError } from '@keelson/core';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { getConfigMapWithShortRetry } from './get-config-map.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('tries every 50 ms for 350 ms, and rejects with the last error', async () => {
  const start = Date.now();
  const times: number[] = [];
  const get = () =>
    Promise.reject(new KubeError({ code: 403, message: `try ${times.push(Date.now() - start)}` }));
  const reading = getConfigMapWithShortRetry({ get }, 'default', 'settings').catch((error) => error);
  await vi.runAllTimersAsync();
  expect(times).toEqual([0, 50, 100, 150, 200, 250, 300]);
  expect((await reading).message).toBe('try 7');
});

test('resolves as soon as a try succeeds', async () => {
  const get = vi
    .fn()
    .mockRejectedValueOnce(new KubeError({ code: 500 }))
    .mockResolvedValue({ data: { a: '1' } });
  const reading = getConfigMapWithShortRetry({ get }, 'default', 'settings');
  await vi.advanceTimersByTimeAsync(50);
  expect(await reading).toEqual({ data: { a: '1' } });
});
