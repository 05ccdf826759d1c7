import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import quantities from '../../vectors/quantities.json' with { type: 'json' };
import arithmetic from '../../vectors/quantity-arithmetic.json' with { type: 'json' };
import { Quantity } from './quantity.ts';

describe('Quantity', () => {
  it('parses and prints as Go does, apart from its marked accidents', () => {
    for (const { input, expected, exact, quirks = [] } of quantities.cases) {
      if (expected.error) {
        expect(() => Quantity.parse(input), input).toThrow(TypeError);
        continue;
      }
      const quantity = Quantity.parse(input);
      expect(quantity.cmp(exact), input).toBe(0);
      if (!quirks.includes('echo') && !quirks.includes('lossy'))
        expect(String(quantity), input).toBe(expected.canonical);
      if (quirks.includes('rounding')) continue;
      if (expected.value) expect(String(quantity.value()), input).toBe(expected.value);
      if (expected.milliValue) expect(String(quantity.milliValue()), input).toBe(expected.milliValue);
    }
  });

  it('adds, subtracts and compares as Go does', () => {
    for (const { a, b, expected, quirks } of arithmetic.cases) {
      const left = Quantity.parse(a);
      expect(left.cmp(b), `${a} cmp ${b}`).toBe(expected.cmp);
      if (quirks) continue;
      expect([String(left.add(b)), String(left.sub(b))], `${a} and ${b}`).toEqual([
        expected.add,
        expected.sub,
      ]);
    }
  });

  const text = fc
    .tuple(
      fc.integer({ min: -99_999, max: 99_999 }),
      fc.nat(999),
      fc.constantFrom('', 'n', 'm', 'k', 'E', 'Ki', 'Ti', 'e7'),
    )
    .map(([whole, fraction, suffix]) => `${whole}.${fraction}${suffix}`);

  it('loses nothing by printing, or by adding and subtracting', async () => {
    await fc.assert(
      fc.property(text, text, (a, b) => {
        expect(Quantity.parse(String(Quantity.parse(a))).cmp(a)).toBe(0);
        expect(Quantity.parse(a).add(b).sub(b).cmp(a)).toBe(0);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it.each(['1e999999999', '1e-999999999', '9'.repeat(1_000_000)])('refuses absurd input %#', (input) => {
    expect(() => Quantity.parse(input)).toThrow(RangeError);
  });

  it('takes numbers, and refuses other values', () => {
    expect(JSON.stringify({ cpu: Quantity.parse(0.5) })).toBe('{"cpu":"500m"}');
    for (const input of [undefined, null, NaN, [1], {}])
      expect(() => Quantity.parse(input)).toThrow('is not a valid quantity');
  });
});
