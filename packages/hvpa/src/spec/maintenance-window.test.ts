import { expect, test } from 'vitest';
import { isInside, parseTimeOfDay, untilWindowChanges } from './maintenance-window.ts';

test.each([
  ['100000+0000', '110000+0000', '09:59:59.999', false],
  ['100000+0000', '110000+0000', '10:00:00', true],
  ['100000+0000', '110000+0000', '11:00:00.999', true],
  ['100000+0000', '110000+0000', '11:00:01', false],
  ['100000+0000', '100000+0000', '10:00:00', true],
  ['100000+0000', '100000+0000', '10:00:01', false],
  ['230000+0000', '010000+0000', '00:00:00', true],
  ['230000+0000', '010000+0000', '12:00:00', false],
  ['003000+0100', '200000-0430', '23:30:00', true],
  ['003000+0100', '200000-0430', '00:30:01', false],
])('%s to %s at %s UTC: %s', (begin, end, time, expected) => {
  const window = { begin: parseTimeOfDay(begin), end: parseTimeOfDay(end) };
  expect(isInside(window, Date.parse(`2025-06-01T${time}Z`))).toBe(expected);
});

test.each([
  ['09:59:59.500', 500],
  ['10:59:00', 61_000],
  ['11:00:01', 23 * 3_600_000 - 1000],
])('at %s, a window from 10 to 11 changes in %i ms', (time, ms) => {
  const window = { begin: 10 * 3600, end: 11 * 3600 };
  expect(untilWindowChanges(window, Date.parse(`2025-06-01T${time}Z`))).toBe(ms);
});

test.each(['', '240000+0000', '106000+0000', '100060+0000', '100000', '100000Z', '10:00:00+0000'])(
  'refuses "%s"',
  (text) => {
    expect(() => parseTimeOfDay(text)).toThrow('must be a time of day');
  },
);
