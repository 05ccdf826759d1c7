import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { shareAndFreeze } from './share.ts';

const partsOf = (value) =>
  typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(partsOf)] : [];

// Few keys and values, so that parts are often equal or nearly so.
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('null', '0', '-0', '1', '"1"', '""', 'false'),
    fc.array(tie('json'), { maxLength: 2 }).map((items) => `[${items.join()}]`),
    fc
      .array(fc.tuple(fc.constantFrom('a', 'b', '0', '__proto__', 'constructor'), tie('json')), {
        maxLength: 3,
      })
      .map((fields) => `{${fields.map(([key, value]) => `"${key}":${value as string}`).join()}}`),
  ),
}));

it('never changes what an object or its donor holds, and freezes every part', async () => {
  await fc.assert(
    fc.property(json, json, (ours, theirs) => {
      const [text, donorText] = [ours, theirs].map((value) => `{"spec":${value}}`);
      const donor = shareAndFreeze(JSON.parse(donorText), undefined, false);
      const shared = shareAndFreeze(JSON.parse(text), donor, false);
      expect(JSON.stringify(shared)).toBe(JSON.stringify(JSON.parse(text)));
      expect(JSON.stringify(donor)).toBe(JSON.stringify(JSON.parse(donorText)));
      expect(partsOf(shared).every(Object.isFrozen)).toBe(true);
      expect(new Set(partsOf(shared)).size).toBe(partsOf(shared).length);
      expect(shareAndFreeze(JSON.parse(text), shared, false)).toBe(shared);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('shares equal parts, but a Date only between versions of one object', () => {
  const build = (name) => ({ name, spec: { ports: [80] }, status: { since: new Date(0) } });
  const donor = shareAndFreeze(build('a'), undefined, false);
  const replica = shareAndFreeze(build('b'), donor, false);
  expect(replica.spec).toBe(donor.spec);
  expect(replica.status.since).not.toBe(donor.status.since);
  expect(shareAndFreeze(build('b'), donor, true).status).toBe(donor.status);
});

it('takes any depth, and what a transform may return', () => {
  const build = () => {
    let deep: object = { set: new Set([1]) };
    for (let depth = 0; depth < 50_000; depth++) deep = { deep };
    return { deep, set: new Set([Math.random()]), fixed: Object.freeze({ a: 'a' }) };
  };
  const object = build();
  const { set } = object;
  expect(shareAndFreeze(object, shareAndFreeze(build(), undefined, true), true).set).toBe(set);
});

it('leaves a read-only field as it is', () => {
  const build = () => ({
    spec: Object.defineProperties(
      {},
      { name: { get: () => 'a', enumerable: true }, ports: { value: [80], enumerable: true } },
    ),
  });
  const donor = shareAndFreeze(build(), undefined, false);
  expect(shareAndFreeze(build(), donor, false)).toEqual({ spec: { name: 'a', ports: [80] } });
});
