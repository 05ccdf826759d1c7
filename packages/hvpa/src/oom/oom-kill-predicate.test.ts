import { expect, test } from 'vitest';
import { oomKillPredicate } from './oom-kill-predicate.ts';
import { trimPod } from './trim-pod.ts';

const pod = (status) => ({ spec: { nodeName: 'node' }, status });
const restarted = (restartCount, reason, name = 'app') =>
  pod({ containerStatuses: [{ name, restartCount, lastState: { terminated: { reason } } }] });

test.each([
  ['a new eviction', pod({}), pod({ reason: 'Evicted' }), true],
  ['an old eviction', pod({ reason: 'Evicted' }), pod({ reason: 'Evicted' }), false],
  ['a first OOM kill', pod(), restarted(1, 'OOMKilled'), true],
  ['another OOM kill', restarted(1, 'OOMKilled'), restarted(2, 'OOMKilled'), true],
  ['an OOM kill of another container', restarted(3, 'Error'), restarted(1, 'OOMKilled', 'sidecar'), true],
  ['the same OOM kill', restarted(1, 'OOMKilled'), restarted(1, 'OOMKilled'), false],
  ['an OOM kill without a new restart', restarted(1, 'Error'), restarted(1, 'OOMKilled'), false],
  ['an OOM kill before any restart', pod(), restarted(0, 'OOMKilled'), false],
  ['another kind of crash', restarted(1, 'OOMKilled'), restarted(2, 'Error'), false],
])('%s, trimmed or not', (_, before, after, expected) => {
  expect(oomKillPredicate.update(before, after)).toBe(expected);
  expect(oomKillPredicate.update(trimPod(before), trimPod(after))).toBe(expected);
});

test('every creation and deletion passes', () => {
  expect([oomKillPredicate.create({}), oomKillPredicate.delete({})]).toEqual([true, true]);
});
