import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import vectors from '../../vectors/label-selectors.json' with { type: 'json' };
import { parseSelector } from './selector.ts';

describe('parseSelector', () => {
  it('parses, prints and matches as Go does', () => {
    for (const { selector, expected } of vectors.cases) {
      const name = JSON.stringify(selector);
      if (expected.error) {
        expect(() => parseSelector(selector), name).toThrow('Invalid label selector');
        continue;
      }
      const parsed = parseSelector(selector);
      expect(parsed.toString(), name).toBe(expected.string);
      for (const { labels, result } of expected.matches) expect(parsed.matches(labels), name).toBe(result);
    }
  });

  it('matches the same labels after a trip through its text', async () => {
    const key = fc.constantFrom('a', 'in', 'example.com/b', 'constructor');
    const value = fc.constantFrom('', 'x', 'notin', '1');
    const expression = fc.oneof(
      fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1 }) }),
      fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
    );
    const labels = fc.dictionary(key, value, { maxKeys: 2 });
    const selector = fc.record({
      matchLabels: labels,
      matchExpressions: fc.array(expression, { maxLength: 2 }),
    });
    await fc.assert(
      fc.property(selector, labels, (input, candidate) => {
        const parsed = parseSelector(input);
        expect(parseSelector(parsed.toString()).matches(candidate)).toBe(parsed.matches(candidate));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('does not mistake inherited properties for labels', () => {
    expect(parseSelector('constructor').matches({})).toBe(false);
  });

  it.each([
    ['a megabyte of text', 'a,'.repeat(500_000), 'longer than'],
    [
      'a huge object',
      { matchExpressions: [{ key: 'a', operator: 'In', values: Array(20_000).fill('x') }] },
      'more than',
    ],
    ['a flat map, which would match everything', { app: 'web' }, 'put labels under matchLabels'],
    ['a value that smuggles a clause', { matchLabels: { a: 'b,c=d' } }, 'is not a valid value for a'],
    ['a number as a value', { matchLabels: { a: 1 } }, 'is not a valid value for a'],
    ['a list', ['a=b'], 'an array'],
  ])('refuses %s', (_name, input, message) => {
    expect(() => parseSelector(input)).toThrow(message);
  });
});
