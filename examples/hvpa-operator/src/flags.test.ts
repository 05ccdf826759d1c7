import { expect, test } from 'vitest';
import { readFlags } from './flags.ts';

const DEFAULT_LISTENER = ['--bind-address=0.0.0.0', '--metrics-port=9569'];

test.each([
  ['', false, DEFAULT_LISTENER],
  ['--enable-detailed-metrics --leader-elect', true, [...DEFAULT_LISTENER, '--leader-elect']],
  ['-enable-detailed-metrics=true --leader-elect=false', true, DEFAULT_LISTENER],
  ['--metrics-bind-address 127.0.0.1:80', false, ['--bind-address=127.0.0.1', '--metrics-port=80']],
  ['--metrics-bind-address=[::1]:80', false, ['--bind-address=::1', '--metrics-port=80']],
  ['--metrics-bind-address=0 --leader-elect-namespace x', false, ['--leader-elect-namespace', 'x']],
  ['--metrics-port=80', false, ['--metrics-port=80']],
])('reads "%s"', (line, enableDetailedMetrics, sharedArgs) => {
  expect(readFlags(line.split(' ').filter(Boolean))).toEqual({ enableDetailedMetrics, sharedArgs });
});

test.each(['--metrics-bind-address=9569', '--metrics-bind-address', '--leader-elect=yes'])(
  'refuses %s',
  (arg) => {
    expect(() => readFlags([arg])).toThrow(`${arg.split('=')[0]} must be`);
  },
);
