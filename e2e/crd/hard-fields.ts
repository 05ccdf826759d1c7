import { immutable, listKeys, rule } from '@keelson/crd';
import * as fc from 'fast-check';
import * as v from 'valibot';
import { z } from 'zod';
import type { Field } from './agreement.ts';

const BOUNDS = [-1e30, -2.5, -1, -0.1, 0, 0.1, 1, 2.5, 1e30];
const NUMBERS = [-1e31, -3, -2.5, -2, -1, -0.5, -0.1, 0, 0.1, 0.25, 0.3, 1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 1e31];
const CHECKS = { min: v.minValue, max: v.maxValue, gt: v.gtValue, lt: v.ltValue, multipleOf: v.multipleOf };

/** Every form of number: whole or not, with each kind of bound, factor and literal. */
export const numberFields: Field[] = [false, true].flatMap((isWhole) => {
  // The libraries differ on whether 1e31 is an integer, and on what it is a multiple of.
  const field = (check, limit): Field => ({
    zod: (isWhole ? z.int() : z.number())[check](limit),
    valibot: v.pipe(v.number(), ...(isWhole ? [v.integer()] : []), CHECKS[check](limit)),
    values: fc.constantFrom(
      ...NUMBERS.filter((value) => Math.abs(value) < 1e30 || (!isWhole && check !== 'multipleOf')),
    ),
  });
  return [
    ...['min', 'max', 'gt', 'lt'].flatMap((check) => BOUNDS.map((bound) => field(check, bound))),
    ...[0.25, 1.5, 2, 2.5].map((factor) => field('multipleOf', factor)),
  ];
});
for (const members of [
  [1, 2.5],
  [0, 2],
  [1, 'a'],
]) {
  const values = fc.constantFrom(0, 0.5, 1, 1.5, 2, 2.5, 97, 'a');
  numberFields.push({
    zod: z.literal(members),
    valibot: v.union(members.map((member) => v.literal(member))),
    values,
  });
}

const member = fc.constantFrom(...String.raw`a z 9 _ - - ^ [ . \s \S \d \w \W \- \] \b \0 \x41`.split(' '));
const characterClass = fc
  .tuple(fc.constantFrom('', '^'), fc.array(member, { minLength: 1, maxLength: 5 }))
  .map(([start, members]) => `[${start}${members.join('')}]`);
const count = fc.constantFrom('', '+', '*?', '{2}', '{01,2}', '{0,40}', '{,2}');
const piece = fc
  .tuple(
    fc.oneof({ weight: 4, arbitrary: characterClass }, fc.constantFrom('a', '-', '.', '\\s', ']')),
    count,
  )
  .map((parts) => parts.join(''));

export const patternFields: fc.Arbitrary<Field> = fc
  .tuple(piece, count)
  .map(([inner, outer]) => `^(?:${inner})${outer}$`)
  .filter((source) => {
    try {
      return Boolean(new RegExp(source));
    } catch {
      return false;
    }
  })
  .map((source) => ({
    zod: z.string().regex(new RegExp(source)),
    valibot: v.pipe(v.string(), v.regex(new RegExp(source))),
    values: fc.string({ unit: fc.constantFrom(...'amzA9_-^[]. \u00a0\b'), minLength: 1, maxLength: 2 }),
  }));

/** A tagged union of two objects. The values have no field of the other variant, which only the server refuses. */
export function unionOf([first, second]: Field[]): Field {
  const some = ({ values }: Field) => fc.option(values, { freq: 4, nil: undefined });
  return {
    zod: z.discriminatedUnion('type', [
      z.object({ type: z.literal('a'), a: first.zod }),
      z.object({ type: z.enum(['b', 'c']), 'b-c': second.zod.optional() }),
    ]),
    valibot: v.variant('type', [
      v.object({ type: v.literal('a'), a: first.valibot }),
      v.object({ type: v.picklist(['b', 'c']), 'b-c': v.optional(second.valibot) }),
    ]),
    values: fc
      .oneof(
        fc.record({ type: fc.constant('a'), a: some(first) }),
        fc.record({ type: fc.constantFrom('b', 'c', 'd', undefined), 'b-c': some(second) }),
      )
      .map((value) => JSON.parse(JSON.stringify(value))),
  };
}

const WRAPPERS = [
  (schema) => schema.meta(immutable()),
  (schema) => schema.meta(immutable()),
  (schema) => schema.nullable(),
  (schema) => schema.meta(listKeys()),
  (schema) => z.array(schema),
  (schema) => z.array(schema).meta(listKeys()),
  (schema) => z.record(z.string(), schema),
  (schema) => z.object({ name: z.string(), value: schema.optional() }),
  (schema) => z.array(z.object({ name: z.string(), value: schema })).meta(listKeys('name')),
  (schema) =>
    z
      .array(z.object({ name: z.string(), value: schema }))
      .max(20)
      .meta(listKeys('name')),
  (schema) => z.object({ value: schema }).meta(rule('true')).extend({ more: z.int() }),
];

/** Any field with markers, containers and defaults piled on it, whether or not a CRD can express the result. */
export function decorated(fields: fc.Arbitrary<Field>): fc.Arbitrary<z.ZodType> {
  return fields.chain(({ zod, values }) =>
    fc
      .tuple(
        fc.option(values, { freq: 2, nil: undefined }),
        fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 3 }),
      )
      .map(([fallback, wrappers]) =>
        wrappers.reduce((schema, wrap) => wrap(schema), fallback === undefined ? zod : zod.default(fallback)),
      ),
  );
}
