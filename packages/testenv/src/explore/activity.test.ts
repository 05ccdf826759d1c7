import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Activity } from './activity.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const QUIET_MS = 100;
const answered = async () => {};

function watchQuiet(activity) {
  const state = { isQuiet: false };
  void activity.waitForQuiet(QUIET_MS, new AbortController().signal).then(() => (state.isQuiet = true));
  return state;
}

it('is not quiet before the first request, nor while a request is open', async () => {
  const activity = new Activity(5000);
  const state = watchQuiet(activity);
  await vi.advanceTimersByTimeAsync(10 * QUIET_MS);
  let answer;
  void activity.track('create', undefined, () => new Promise((resolve) => (answer = resolve)));
  await vi.advanceTimersByTimeAsync(10 * QUIET_MS);
  expect(state.isQuiet).toBe(false);
  answer();
  await vi.advanceTimersByTimeAsync(2 * QUIET_MS);
  expect(state.isQuiet).toBe(true);
});

it('is not quiet for a second after a lost reply, which the operator may retry', async () => {
  const activity = new Activity(5000);
  await activity.track('create', undefined, answered);
  activity.expectRetry();
  const state = watchQuiet(activity);
  await vi.advanceTimersByTimeAsync(1000);
  expect(state.isQuiet).toBe(false);
  await vi.advanceTimersByTimeAsync(2 * QUIET_MS);
  expect(state.isQuiet).toBe(true);
});

it.for([
  ['polls one URL', () => '/pods', true],
  ['reads new URLs', (count) => `/pods/${count}`, false],
  ['writes', () => undefined, false],
])('an operator that %s', async ([, readUrl, isQuiet]) => {
  const activity = new Activity(5000);
  const state = watchQuiet(activity);
  for (let count = 0; count < 10; count++) {
    await activity.track('request', readUrl(count), answered);
    await vi.advanceTimersByTimeAsync(QUIET_MS / 2);
  }
  expect(state.isQuiet).toBe(isQuiet);
});
