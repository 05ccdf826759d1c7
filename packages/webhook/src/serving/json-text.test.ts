import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { ExactJson } from './exact-json.ts';
import { countValues, cutOut } from './json-text.ts';

const values = fc.jsonValue({ stringUnit: fc.constantFrom(...'a"\\,[]{}é') });
const count = (value) =>
  Object.values(typeof value === 'object' ? (value ?? {}) : {}).reduce((sum, part) => sum + count(part), 1);

it('counts the values of any JSON, and cuts it apart', async () => {
  const property = fc.asyncProperty(fc.array(values), (list) => {
    const objects = list.map((value) => ({ value }));
    const json = Buffer.from(JSON.stringify({ objects }));
    expect(countValues(json)).toBe(count({ objects }));
    const { outline, parts } = cutOut(json, 3, list.length);
    expect(JSON.parse(outline)).toEqual({ objects: list.map((_, index) => [index]) });
    expect(parts.map(String)).toEqual(objects.map((object) => JSON.stringify(object)));
  });
  await fc.assert(property, { seed: 1 });
  expect(cutOut(Buffer.from('[{},{}]'), 2, 1)).toBeUndefined();
});

it('keeps the digits of integers that round to one double, wherever they move', () => {
  const numbers = [
    '9007199254740993',
    '9007199254740992',
    '-9223372036854775807',
    '-9223372036854775808',
    '"9007199254740993"',
    '0.12345678901234568',
    '7',
  ];
  const json = new ExactJson();
  expect(json.stringify(json.parse(`[${numbers.join()}]`).toReversed())).toBe(
    `[${numbers.toReversed().join()}]`,
  );
});
