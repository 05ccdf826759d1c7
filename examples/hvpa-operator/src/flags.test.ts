import { expect, test } from 'vitest';
import { readFlags } from './flags.ts';

const DEFAULT_LISTENER = ['--host=0.0.0.0', '--port=9569'];

test.each([
  ['', false, DEFAULT_LISTENER],
  ['--enable-detailed-metrics --leader-elect', true, [...DEFAULT_LISTENER, '--installed']],
  ['-enable-detailed-metrics=true --leader-elect=false', true, DEFAULT_LISTENER],
  ['--metrics-bind-address 127.0.0.1:80', false, ['--host=127.0.0.1', '--port=80']],
  ['--metrics-bind-address=[::1]:80', false, ['--host=::1', '--port=80']],
  ['--metrics-bind-address=0 --namespace x', false, ['--namespace', 'x']],
  ['--port=80', false, ['--port=80']],
  ['manifests --image a', false, ['manifests', '--image', 'a']],
])('reads "%s"', (line, enableDetailedMetrics, args) => {
  expect(readFlags(line.split(' ').filter(Boolean))).toEqual({ enableDetailedMetrics, args });
});

test.each(['--metrics-bind-address=9569', '--metrics-bind-address', '--leader-elect=yes'])(
  'refuses %s',
  (arg) => {
    expect(() => readFlags([arg])).toThrow(`${arg.split('=')[0]} must be`);
  },
);
