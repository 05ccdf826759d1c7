import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createScope } from './scope.ts';
import { sleep, untilAborted } from './sleep.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it.each([100, 2 ** 32])('a scope times out after %i ms, and no sooner', (timeoutMs) => {
  const scope = createScope({ timeoutMs });
  vi.advanceTimersByTime(timeoutMs - 1);
  expect(scope.signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect([scope.timedOut, scope.signal.reason.name]).toEqual([true, 'TimeoutError']);
});

it("a scope passes on its parent's reason, and does not call that a timeout", () => {
  const parent = new AbortController();
  const scope = createScope({ signal: parent.signal, timeoutMs: 100 });
  parent.abort('stop');
  vi.runAllTimers();
  expect([scope.timedOut, scope.signal.reason]).toEqual([false, 'stop']);
  expect(createScope(parent).signal.reason).toBe('stop');
});

it('any number of scopes share one listener, and closing leaves no timer', () => {
  const { signal } = new AbortController();
  const scopes = Array.from({ length: 50 }, () => createScope({ signal, timeoutMs: 100 }));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  for (const scope of scopes) scope.close();
  expect([vi.getTimerCount(), signal.aborted]).toEqual([0, false]);
});

it.each([-1, NaN, '5', null])('a scope refuses the timeout %o', (timeoutMs) => {
  expect(() => createScope({ timeoutMs })).toThrow('timeoutMs must be');
});

it('sleep rejects with the reason and leaves no timer', async () => {
  const controller = new AbortController();
  const sleeping = sleep(Infinity, controller);
  controller.abort('stop');
  await expect(sleeping).rejects.toBe('stop');
  await expect(sleep(1, controller)).rejects.toBe('stop');
  expect(vi.getTimerCount()).toBe(0);
});

it('untilAborted stops waiting, and swallows a failure that comes later', async () => {
  const late = sleep(10).then(() => Promise.reject(new Error('late')));
  await expect(untilAborted(late, AbortSignal.abort('stop'))).rejects.toBe('stop');
  await vi.runAllTimersAsync();
});
