import { quote } from '@keelson/core/toolkit';

const MILLIS_PER_UNIT = new Map([
  ['ns', 1e-6],
  ['us', 1e-3],
  ['\u00b5s', 1e-3],
  ['\u03bcs', 1e-3],
  ['ms', 1],
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
]);
const PARTS = /(\d+(?:\.\d*)?|\.\d+)([^\d.]+)/gy;
// Go counts nanoseconds in 64 bits, which hold about 292 years.
const LONGEST_MS = 2 ** 63 / 1e6;

/** The milliseconds in a Go duration such as `1h30m`. */
export function parseDuration(text: string): number {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0;
  let millis = 0;
  let length = 0;
  for (const [part, number, unit = ''] of unsigned.matchAll(PARTS)) {
    millis += Number(number) * (MILLIS_PER_UNIT.get(unit) ?? NaN);
    length += part.length;
  }
  if (length === 0 || length < unsigned.length || !(millis <= LONGEST_MS)) {
    throw new TypeError(`must be a duration such as "90s" or "1h30m", but is ${quote(text)}`);
  }
  return text.startsWith('-') ? -millis : millis;
}
