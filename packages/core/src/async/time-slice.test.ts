import { afterEach, expect, it, vi } from 'vitest';
import { TimeSlice } from './time-slice.ts';

afterEach(() => void vi.useRealTimers());

it('gives tasks that pause together one slice, and not one each', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  const slice = new TimeSlice();
  const task = async () => {
    await slice.pause();
    const { isOver } = slice;
    vi.advanceTimersByTime(20);
    return isOver;
  };
  expect(await Promise.all([task(), task()])).toEqual([false, true]);
  expect(await task()).toBe(false);
});
