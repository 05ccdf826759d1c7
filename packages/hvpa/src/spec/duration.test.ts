import { expect, test } from 'vitest';
import { parseDuration } from './duration.ts';

test.each([
  ['0', 0],
  ['-0', 0],
  ['+90s', 90_000],
  ['-1m', -60_000],
  ['1h30m', 5_400_000],
  ['1.5h', 5_400_000],
  ['.5s1.s', 1500],
  ['2ms1000us1000µs1000μs1000000ns', 6],
])('%s is %d ms', (text, millis) => {
  expect(parseDuration(text)).toBeCloseTo(millis);
});

test.each(['', '-', '5', '00', 's', '.s', '1d', '1h30', '1 h', ' 1h', '1h-1m', '1e3s', '1.2.3s', '3000000h'])(
  'refuses "%s"',
  (text) => {
    expect(() => parseDuration(text)).toThrow('must be a duration');
  },
);
