import { X509Certificate } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { coversHost, parseCertificates } from './pem.ts';
import { readPair, rotate } from './rotation.ts';

const DAY = 86_400_000;
const START = Date.UTC(2049, 11, 1);
const EMPTY = { 'ca.crt': '', 'tls.crt': '', 'tls.key': '', 'next.crt': '', 'next.key': '' };
const step = (stored, day, more = {}) =>
  rotate(stored, {
    host: 'a.b.svc',
    lifetimeMs: 90 * DAY,
    now: START + day * DAY,
    trustedForMs: undefined,
    ...more,
  });
const first = step(EMPTY, 0);
const staged = step(first, 60);

it.for(['a.b.svc', '127.0.0.1', '::1'])(
  'issues a serving certificate for %s, and stores no CA key',
  (host) => {
    const stored = step(EMPTY, 0, { host });
    const pair = readPair(stored, 'tls');
    const ca = new X509Certificate(stored['ca.crt']);
    expect([coversHost(pair, host), pair.leaf.checkIssued(ca), pair.leaf.ca, ca.ca]).toEqual([
      true,
      true,
      false,
      true,
    ]);
    expect(pair.expiresAt).toBe(START + 90 * DAY);
    expect(
      Object.values(stored)
        .join()
        .match(/BEGIN PRIVATE KEY/g),
    ).toHaveLength(1);
  },
);

it('adds the next CA with a third of the lifetime left, and serves it only once it has been trusted for a while', () => {
  expect(step(first, 59.9)).toBeUndefined();
  expect(staged['tls.crt']).toBe(first['tls.crt']);
  expect(parseCertificates(staged['ca.crt'])).toHaveLength(2);
  expect(step(staged, 89)).toBeUndefined();
  expect(step(staged, 61, { trustedForMs: 299_000 })).toBeUndefined();
  const promoted = {
    ...EMPTY,
    'ca.crt': staged['ca.crt'],
    'tls.crt': staged['next.crt'],
    'tls.key': staged['next.key'],
  };
  expect(step(staged, 61, { trustedForMs: 300_000 })).toEqual(promoted);
  expect(step(staged, 89.999, { trustedForMs: 0 })).toEqual(promoted);
  expect(step(staged, 91)).toEqual(promoted);
});

it.for([
  ['expired', first, 91],
  ['damaged', { ...first, 'tls.crt': first['tls.crt'].slice(0, 300) }, 1],
  ["another key's", { ...first, 'tls.key': staged['next.key'] }, 1],
  ['signed by no stored CA', { ...first, 'ca.crt': '' }, 1],
])('replaces a certificate at once that is %s', ([, stored, day]) => {
  expect(readPair(step(stored, day), 'tls').expiresAt).toBe(START + (day + 90) * DAY);
});

it('settles when replicas disagree on the address or the lifetime', () => {
  const other = { host: '::1', lifetimeMs: 3650 * DAY };
  const both = step(step(EMPTY, 0, other), 1);
  expect([step(both, 2), step(both, 2, other)]).toEqual([undefined, undefined]);
  expect(coversHost(readPair(step(both, 62), 'next'), '::1')).toBe(true);
});

it('never serves a certificate that the previous bundle lacks, and keeps the bundle small', async () => {
  const gaps = fc.array(fc.integer({ min: 1, max: 14 }), { minLength: 30, maxLength: 30 });
  const property = fc.asyncProperty(gaps, (days) => {
    let [stored, day] = [first, 0];
    for (const gap of days) {
      day += gap;
      const next = step(stored, day, { trustedForMs: gap * DAY }) ?? stored;
      expect(readPair({ ...next, 'ca.crt': stored['ca.crt'] }, 'tls').expiresAt).toBeGreaterThan(
        START + day * DAY,
      );
      expect(parseCertificates(next['ca.crt']).length).toBeLessThanOrEqual(2);
      stored = next;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});
