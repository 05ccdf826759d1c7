import { expect, it } from 'vitest';
import { summarizeStatus } from './status-summary.ts';

const KEY = { namespace: 'kube-system', name: 'keelson-roll' };
const HOLDER = 'run one on host (pid 1, abcd)';
const STATUS = {
  cordons: [{ node: 'a', owner: 'run', runId: 'one', retired: false }],
  runs: [
    {
      runId: 'one',
      finished: [],
      active: [{ node: 'a', phase: 'draining', since: '2026-01-01T00:00:00Z', failed: false }],
      pending: ['b', 'c'],
    },
  ],
  surges: [{ node: 'a', namespace: 'shop', name: 'web', replicaSet: 'web' }],
};
const summarize = (lease) => summarizeStatus(STATUS, lease, { paint: (_, text) => text }).join('\n');

it.each([HOLDER, 'a program'])('advises no uncordon while %s holds the Lease', (holder) => {
  const text = summarize({ ...KEY, holder, expired: false });
  expect(text).toContain('a: draining');
  expect(text).not.toContain('uncordon');
});

it.each([
  ['is free', KEY],
  ['has expired', { ...KEY, holder: HOLDER, expired: true, renewedAt: '2026-01-01T00:00:00Z' }],
  ["is another run's", { ...KEY, holder: 'run two on host (pid 2, abcd)', expired: false }],
  ['cannot be read', null],
])('names what is left and how to give it up if the Lease %s', (_, lease) => {
  expect(summarize(lease)).toMatch(
    /2 to come \(b, c\)\n.*a: last seen draining[^]*--run one, .*keelson uncordon --run one\n/,
  );
});
