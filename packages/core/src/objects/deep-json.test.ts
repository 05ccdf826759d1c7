import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { fromWire } from '../codec/decode.ts';
import { toWire } from '../codec/encode.ts';
import { ConfigMaps } from './built-in-resources.ts';
import { cloneObject } from './clone.ts';
import { copyDeepJson, isSameJson, stringifyJson } from './deep-json.ts';

const nest = (depth, leaf) => `${'{"a":['.repeat(depth / 2)}${leaf}${']}'.repeat(depth / 2)}`;

it('copies any JSON as JSON itself does', async () => {
  for (const value of await fc.sample(fc.jsonValue(), { seed: 1, numRuns: 500 }))
    expect(JSON.stringify(copyDeepJson([value]))).toBe(JSON.stringify([value]));
});

it.each([600, 3000, 9990])('copies, writes and compares %i levels', (depth) => {
  const text = nest(depth, '{"__proto__":1,"":null}');
  const object = JSON.parse(text);
  for (const copy of [cloneObject(object), toWire(ConfigMaps, object), fromWire(ConfigMaps, object)])
    expect(stringifyJson(copy)).toBe(text);
  expect(isSameJson(object, JSON.parse(nest(depth, '{"":null,"__proto__":1}')))).toBe(true);
  expect(isSameJson(object, JSON.parse(nest(depth, '{"":null,"__proto__":2}')))).toBe(false);
});

it('refuses a cycle that branches, and a deep NaN', () => {
  const cycle = {};
  Object.assign(cycle, { left: cycle, right: cycle });
  expect(() => cloneObject(cycle)).toThrow('circular');
  const deep = Array.from({ length: 600 }).reduce((inner) => ({ inner }), NaN);
  expect(() => toWire(ConfigMaps, deep)).toThrow('NaN');
});
