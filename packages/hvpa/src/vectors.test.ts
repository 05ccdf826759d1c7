import { readFileSync } from 'node:fs';
import { Quantity } from '@keelson/core';
import { describe, expect, test } from 'vitest';
import { convertHpaV2beta1ToV2, convertHpaV2ToV2beta1, decideScaling, validateHvpa } from './index.ts';

const load = (name) =>
  JSON.parse(readFileSync(new URL(`../vectors/${name}.json`, import.meta.url), 'utf8')).cases;

const byValue = (amounts = {}) =>
  Object.fromEntries(
    Object.entries(amounts).map(([name, text]) => [name, Quantity.parse(text).milliValue()]),
  );
const sizes = (containers) =>
  containers.map(({ name, resources }) => ({
    name,
    requests: byValue(resources?.requests),
    limits: byValue(resources?.limits),
  }));

describe('the outputs of the Go controller', () => {
  test.each(load('hvpa-scaling'))('scaling case %#', ({ expected, ...input }) => {
    const untouched = structuredClone(input);
    const { replicas, containers, vpaWeight, hpaScaled, vpaScaled, blockedScaling } = decideScaling(input);
    expect({
      replicas,
      containers: sizes(containers),
      vpaWeight,
      hpaScaled,
      vpaScaled,
      blockedReasons: blockedScaling.map(({ reason }) => reason).toSorted(),
    }).toEqual({ ...expected, containers: sizes(expected.containers) });
    expect(validateHvpa(input.hvpa)).toEqual([]);
    expect(input).toEqual(untouched);
  });

  test.each(load('hpa-conversion'))('conversion case %#, $direction', ({ direction, input, expected }) => {
    const untouched = structuredClone(input);
    const convert = direction === 'v2beta1-to-v2' ? convertHpaV2beta1ToV2 : convertHpaV2ToV2beta1;
    expect(convert(input)).toStrictEqual(expected);
    expect(input).toEqual(untouched);
  });
});
