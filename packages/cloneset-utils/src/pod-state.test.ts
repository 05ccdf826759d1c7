import { expect, it } from 'vitest';
import { isPodActive, isRunningAndAvailable, isRunningAndReady } from './pod-state.ts';

const READY_AT = '2024-01-01T00:00:00Z';
const pod = (phase, status, lastTransitionTime) => ({
  status: { phase, conditions: [{ type: 'Ready', status, lastTransitionTime }] },
});

it.each([
  [{}, true, false],
  [pod('Pending', 'True'), true, false],
  [pod('Running', 'False'), true, false],
  [pod('Running', 'True'), true, true],
  [{ status: { phase: 'Running', conditions: null } }, true, false],
  [pod('Succeeded'), false, false],
  [pod('Failed'), false, false],
  [{ ...pod('Running', 'True'), metadata: { deletionTimestamp: READY_AT } }, false, true],
])('finds %j active: %s, running and ready: %s', (candidate, active, ready) => {
  expect(isPodActive(candidate)).toBe(active);
  expect(isRunningAndReady(candidate)).toBe(ready);
  expect(isRunningAndAvailable(candidate, 0)).toBe(ready);
});

it.each([READY_AT, new Date(READY_AT)])(
  'finds a pod available only once minReadySeconds have passed',
  (time) => {
    const due = Date.parse(READY_AT) + 10_000;
    expect(isRunningAndAvailable(pod('Running', 'True', time), 10, due)).toBe(false);
    expect(isRunningAndAvailable(pod('Running', 'True', time), 10, new Date(due + 1))).toBe(true);
    expect(isRunningAndAvailable(pod('Running', 'True'), 10, due + 1)).toBe(false);
  },
);
