import * as fc from 'fast-check';
import * as v from 'valibot';
import { z } from 'zod';
import { numberFields, patternFields, unionOf } from './hard-fields.ts';

/** One field, written in both libraries, with values on both sides of what it allows. */
export interface Field {
  zod: z.ZodType;
  valibot: v.GenericSchema;
  values: fc.Arbitrary<unknown>;
}

const small = fc.integer({ min: -4, max: 4 });
const numbers = fc.oneof(
  { weight: 3, arbitrary: small },
  small.map((value) => value / 2),
);
const text = fc.string({ unit: fc.constantFrom(...'aab1%. \n\r\v\u00a0\u2028é['), maxLength: 4 });
const wrongType = fc.constantFrom(true, 1, 1.5, 'a', [], [1], {}, { a: 'a' });
const PATTERNS = [
  /^a+b?$/,
  /^\S+$/,
  /^\s*a/,
  /^.{2}$/,
  /^[^\s]\d?%?$/,
  /^[\s\S]{1,2}$/,
  /^(?<x>a|\u00e9)/,
  /[[.]$/,
  /^\p{L}+$/u,
  /a\b/,
  /^[a-zA-Z0-9\s-_]+$/,
];

const scalar: fc.Arbitrary<Field> = fc.oneof(
  fc.constant({ zod: z.boolean(), valibot: v.boolean(), values: fc.boolean() }),
  fc.tuple(numbers, fc.nat(6)).map(([min, span]) => ({
    zod: z
      .int()
      .min(min)
      .max(min + span),
    valibot: v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(min + span)),
    values: numbers,
  })),
  fc.tuple(numbers, fc.nat(6)).map(([min, span]) => ({
    zod: z
      .number()
      .gt(min)
      .lt(min + span + 1),
    valibot: v.pipe(v.number(), v.gtValue(min), v.ltValue(min + span + 1)),
    values: numbers,
  })),
  fc.constant({
    zod: z.int().multipleOf(2),
    valibot: v.pipe(v.number(), v.integer(), v.multipleOf(2)),
    values: numbers,
  }),
  fc.tuple(fc.nat(2), fc.nat(2)).map(([min, span]) => ({
    zod: z
      .string()
      .min(min)
      .max(min + span),
    valibot: v.pipe(v.string(), v.minLength(min), v.maxLength(min + span)),
    values: text,
  })),
  {
    weight: 3,
    arbitrary: fc.constantFrom(...PATTERNS).map((pattern) => ({
      zod: z.string().regex(pattern),
      // Valibot's converter refuses every flag.
      valibot: pattern.flags ? v.string() : v.pipe(v.string(), v.regex(pattern)),
      values: text,
    })),
  },
  fc.constant({
    zod: z.enum(['a', 'b']),
    valibot: v.picklist(['a', 'b']),
    values: fc.constantFrom('a', 'b', 'c'),
  }),
  fc.constant({
    zod: z.literal([1, 'a']),
    valibot: v.union([v.literal(1), v.literal('a')]),
    values: fc.constantFrom(1, 2, 'a', 'b'),
  }),
  fc.constant({
    zod: z.union([z.int().min(0), z.enum(['a', '1%', '.'])]),
    valibot: v.union([v.pipe(v.number(), v.integer(), v.minValue(0)), v.picklist(['a', '1%', '.'])]),
    values: fc.oneof(numbers, fc.constantFrom('a', '1%', '.', 'b', 'aa')),
  }),
  fc.constant({
    zod: z.uuid(),
    valibot: v.pipe(v.string(), v.uuid()),
    values: fc.oneof(fc.uuid(), text),
  }),
  fc.constant({
    zod: z.iso.datetime(),
    valibot: v.pipe(v.string(), v.isoTimestamp()),
    values: fc.constantFrom(
      '2024-02-29T10:00:00Z',
      '2024-02-29T10:00:00.5Z',
      '2024-13-01T10:00:00Z',
      '2024-02-29',
    ),
  }),
  fc.constant({ zod: z.unknown(), valibot: v.unknown(), values: fc.oneof(wrongType, fc.constant(null)) }),
);

// The server drops a null that a field does not allow, where the libraries refuse it. So only nullable fields get one.
const nullable = ({ zod, valibot, values }: Field): Field => ({
  zod: zod.nullable(),
  valibot: v.nullable(valibot),
  values: fc.option(values, { freq: 3 }),
});

function presence(field: Field, mode: string, candidates: unknown[]): Field {
  const { zod, valibot, values } = field;
  if (mode === 'required') return field;
  const fallback = candidates
    .map((value) => [zod.safeParse(value), v.safeParse(valibot, value)] as const)
    .find(([first, second]) => first.success && second.success && first.data !== null)?.[0].data;
  return mode === 'default' && fallback !== undefined
    ? { zod: zod.default(fallback), valibot: v.optional(valibot, fallback), values }
    : { zod: zod.optional(), valibot: v.optional(valibot), values };
}

function objectOf(fields: Field[]): Field {
  const each = <T>(pick: (field: Field) => T): Record<string, T> =>
    Object.fromEntries(fields.map((field, index) => [`f${index}`, pick(field)]));
  const sometimesAbsent = ({ values }: Field) => fc.option(values, { freq: 5, nil: undefined });
  return {
    zod: z.object(each(({ zod }) => zod)),
    valibot: v.object(each(({ valibot }) => valibot)),
    values: fc
      .record({ ...each(sometimesAbsent), unknown: fc.constantFrom(undefined, 1) })
      .map((value) => JSON.parse(JSON.stringify(value))),
  };
}

function fieldOf(depth: number): fc.Arbitrary<Field> {
  const inner = depth > 0 && fieldOf(depth - 1);
  const shape = !inner
    ? scalar
    : fc.oneof(
        { weight: 3, arbitrary: scalar },
        inner.map(({ zod, valibot, values }) => ({
          zod: z.array(zod).max(2),
          valibot: v.pipe(v.array(valibot), v.maxLength(2)),
          values: fc.array(values, { maxLength: 3 }),
        })),
        inner.map(({ zod, valibot, values }) => ({
          zod: z.record(z.string(), zod),
          valibot: v.record(v.string(), valibot),
          values: fc.dictionary(fc.constantFrom('a', 'b/c'), values, { maxKeys: 2, noNullPrototype: true }),
        })),
        objects(inner),
        fc.tuple(inner, inner).map(unionOf),
      );
  return fc.tuple(shape, fc.nat(3)).map(([field, dice]) => {
    // Valibot takes an array for an object, so containers get only scalars as a wrong type.
    const wrong = /^(object|record|variant)$/.test(field.valibot.type) ? fc.constantFrom(1, 'a') : wrongType;
    const values = fc.oneof({ weight: 9, arbitrary: field.values }, wrong);
    return dice === 0 ? nullable({ ...field, values }) : { ...field, values };
  });
}

function objects(fields: fc.Arbitrary<Field>): fc.Arbitrary<Field> {
  const member = fields.chain((field) =>
    fc
      .tuple(fc.constantFrom('required', 'optional', 'default'), fc.array(field.values, { minLength: 10 }))
      .map(([mode, candidates]) => presence(field, mode, candidates)),
  );
  return fc.array(member, { minLength: 1, maxLength: 2 }).map(objectOf);
}

export const anyField: fc.Arbitrary<Field> = fc.oneof(
  fieldOf(0),
  fieldOf(2),
  patternFields,
  fc.constantFrom(...numberFields),
);

/** Random objects of random fields. */
export const schemas: fc.Arbitrary<Field> = objects(fieldOf(2));
