import { expect, it } from 'vitest';
import { parseCommand } from './flags.ts';

it.each([
  [
    'node/a b',
    {
      nodes: ['a', 'b'],
      plan: false,
      options: { force: undefined, deleteAfterMs: undefined, timeoutMs: undefined },
    },
  ],
  ['a --force=true --delete-emptydir-data=false', { options: { force: true, deleteEmptyDirData: false } }],
  ['a --grace-period -1 --timeout 1h30m', { options: { gracePeriodSeconds: -1, timeoutMs: 5_400_000 } }],
  ['a --timeout=0s --disable-eviction', { options: { timeoutMs: undefined, deleteAfterMs: 0 } }],
  ['--dry-run a', { nodes: ['a'], plan: true }],
  ['a --dry-run=server -o json', { plan: true, json: true }],
  ['-l pool=a --max-unavailable 25%', { selector: 'pool=a', maxUnavailable: '25%' }],
])('reads %s', (line, expected) => {
  expect(parseCommand(line.split(' '))).toMatchObject(expected);
});

it.each([
  ['--force', 'Name the nodes'],
  ['a -l pool=a', 'not both'],
  ['--selector=', '--selector is empty'],
  ['a --timeout 30', '--timeout must be like'],
  ['a --grace-period soon', '--grace-period must be'],
  ['a --max-unavailable 0', '--max-unavailable must be'],
  ['a --dry-run=yes', '--dry-run must be one of'],
  ['a --pod-selector a=(', 'Invalid label selector'],
  ['a --froce', '--froce'],
])('refuses %s', (line, message) => {
  expect(() => parseCommand(line.split(' '))).toThrow(message);
});

it('takes a short flag with an equals sign, as kubectl does', () => {
  expect(parseCommand(['-l=pool=old', '-o=json'])).toMatchObject({ selector: 'pool=old', json: true });
});
