import { expect, it } from 'vitest';
import { namesIn } from '../find-nodes.ts';
import { drainOptionsFor, isDryRun } from './drain-options.ts';
import { parseCommand } from './parse-command.ts';

async function read(line) {
  const { name, operands, flags } = await parseCommand(line.split(' '));
  return { nodes: namesIn(operands), ...flags, plan: isDryRun(flags), options: drainOptionsFor(name, flags) };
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
        settle: undefined,
      },
    },
  ],
  ['a --force=true --delete-emptydir-data=false', { options: { force: true, deleteEmptyDirData: false } }],
  ['a --force --no-force', { options: { force: false } }],
  ['a --grace-period -1 --timeout 1h30m', { options: { gracePeriodSeconds: -1, timeoutMs: 5_400_000 } }],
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
  [
    'a --allow-downtime=lasting --ignore-missing',
    { options: { allowDowntime: 'lasting', ignoreMissing: true } },
  ],
  [
    'a --leave-load-balancers 30s --wait-for-volume-detach',
    { options: { leaveLoadBalancers: { delayMs: 30_000 }, waitForVolumeDetach: true } },
  ],
  [
    'a -n shop --request-timeout 5 --as me --as-group x --as-group y',
    { requestTimeout: 5000, as: 'me', asGroup: ['x', 'y'] },
  ],
  ['a --delete-memory-emptydir-data', { options: { deleteEmptyDirData: 'memory' } }],
])('reads drain %s', async (line, expected) => {
  expect(await read(`drain ${line}`)).toMatchObject(expected);
});

it.each(['drain a', 'drain a --decommission', 'roll a --run r --exec true --await-reboot'])(
  'leaves the defaults of %s to the library',
  async (line) => {
    const { options } = await read(line);
    const shared = [
      'allowDowntime',
      'surge',
      'settle',
      'doNotDisrupt',
      'timeoutMs',
      'recoveryTimeoutMs',
      'waitForVolumeDetach',
    ];
    expect(shared.filter((name) => options[name] !== undefined)).toEqual([]);
  },
);

it.each([
  ['-l pool=a', { pool: 'pool=a', ignoreMissing: true }],
  ['-l image=old --pool pool=a --lease ops/roll', { pool: 'pool=a', recordNamespace: 'ops' }],
  ['a --surge=false --settle=false --by zone', { surge: false, settle: false, groupBy: 'zone' }],
])('reads roll %s', async (line, expected) => {
  expect((await read(`roll ${line} --run r --exec true --await-reboot=false`)).options).toMatchObject(
    expected,
  );
});

it.each([
  '--context drain -n shop drain a',
  '--context=drain -nshop drain a',
  '-n=shop drain --context drain a',
])('takes global flags before the command: %s', async (line) => {
  expect(await read(line)).toMatchObject({ nodes: ['a'], context: 'drain', namespace: 'shop' });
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
  ['roll a --run r --exec true', 'roll needs --await-reboot if'],
  ['drain a --allow-downtime', '--allow-downtime'],
  ['cordon', 'Name the nodes'],
  ['uncordon --force', 'Name the nodes'],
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
