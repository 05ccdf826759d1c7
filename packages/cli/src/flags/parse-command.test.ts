import { expect, it } from 'vitest';
import { drainOptionsFor, isDryRun } from './drain-options.ts';
import { parseCommand } from './parse-command.ts';

async function read(line) {
  const { name, operands, flags } = await parseCommand(line.split(' '));
  return { nodes: operands, ...flags, plan: isDryRun(flags), options: drainOptionsFor(name, flags) };
}

it.each([
  [
    'node/a b',
    {
      nodes: ['a', 'b'],
      plan: false,
      options: {
        force: undefined,
        deleteAfterMs: undefined,
        timeoutMs: undefined,
        surge: undefined,
        settle: false,
      },
    },
  ],
  ['a --force=true --delete-emptydir-data=false', { options: { force: true, deleteEmptyDirData: false } }],
  ['a --force --no-force', { options: { force: false } }],
  [
    'a --grace-period -1 --timeout 1h30m',
    { options: { gracePeriodSeconds: -1, timeoutMs: 5_400_000, recoveryTimeoutMs: 5_400_000 } },
  ],
  ['a --timeout=0s --disable-eviction', { options: { timeoutMs: undefined, deleteAfterMs: 0 } }],
  ['--dry-run a', { nodes: ['a'], plan: true }],
  ['a --dry-run=server -o json', { plan: true, output: 'json' }],
  ['-l pool=a --max-unavailable 25%', { selector: 'pool=a', options: { maxUnavailable: '25%' } }],
  ['-l=pool=old -o=json', { selector: 'pool=old', output: 'json' }],
  ['-lpool=old -ojson --chunk-size=5', { selector: 'pool=old', output: 'json' }],
  ['a --dry-run=true', { plan: true }],
  ['a --dry-run=false', { plan: false }],
  ['a --force=1 --ignore-daemonsets=True --surge=F', { force: true, ignoreDaemonsets: true, surge: false }],
  ['a --timeout=.5m', { options: { timeoutMs: 30_000 } }],
  ['a --ignore_daemonsets --grace_period 5', { ignoreDaemonsets: true, gracePeriod: 5 }],
  ['a --skip-wait-for-delete-timeout -1', { options: { skipWaitForDeleteTimeoutSeconds: 0 } }],
  ['a --context --force=1', { context: '--force=1', options: { force: undefined } }],
  ['a --fail-on outage,slow --fail-on stranded', { failOn: ['outage', 'slow', 'stranded'] }],
  ['a --delete-memory-emptydir-data', { options: { deleteEmptyDirData: 'memory' } }],
])('reads drain %s', async (line, expected) => {
  expect(await read(`drain ${line}`)).toMatchObject(expected);
});

it.each([
  [
    '',
    {
      surge: { when: 'needed', otherwise: 'evict' },
      settle: true,
      keepCordoned: false,
      timeoutMs: 3_600_000,
      recoveryTimeoutMs: 600_000,
    },
  ],
  [' --surge --timeout=0', { surge: { when: 'always', otherwise: 'evict' }, timeoutMs: undefined }],
  [' --surge=false --settle=false --by zone', { surge: false, settle: false, groupBy: 'zone' }],
])('gives a roll its defaults:%s', async (line, expected) => {
  expect((await read(`roll a --run r --exec true${line}`)).options).toMatchObject(expected);
});

it.each([
  ['drain --force', 'Name the nodes, or give --selector.'],
  ['drain -l pool=a --surge false', 'as in --surge=false'],
  ['drain a -l pool=a', 'not both'],
  ['drain --selector=', '--selector is empty'],
  ['drain a --timeout 30', '--timeout must be like'],
  ['drain a --timeout', '--timeout'],
  ['drain a --grace-period soon', '--grace-period must be'],
  ['drain a --max-unavailable 0', '--max-unavailable must be'],
  ['drain a --dry-run=yes', '--dry-run must be one of'],
  ['drain a --force=yes', '--force must be true or false'],
  ['drain a --pod-selector a=(', 'Invalid label selector'],
  ['drain a --froce', '--froce'],
  ['plan a --fail-on outages', '--fail-on must be one of'],
  ['roll a --exec true', 'roll needs --run ID.'],
  ['roll a --run r', 'roll needs --exec COMMAND.'],
  ['roll a', 'roll needs --run ID and --exec COMMAND.'],
  ['roll a --run r --exec=', '--exec is empty'],
  ['roll a --run r/1 --exec true', '--run must be'],
  ['roll a --run r --exec true --lease roll', '--lease must be like'],
  ['roll a --run r --exec true --decommission', '--decommission'],
  ['status a', 'too many arguments'],
  ['types', 'FILE'],
  ['rol', 'Did you mean roll'],
])('refuses %s', async (line, message) => {
  await expect(parseCommand(line.split(' '))).rejects.toThrow(
    expect.objectContaining({ reason: 'usage', message: expect.stringContaining(message) }),
  );
});
