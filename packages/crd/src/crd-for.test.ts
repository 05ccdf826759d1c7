import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { crdFor, defineCustomResource, immutable, listKeys, podTemplate, rule } from './index.ts';

const names = { group: 'example.com', kind: 'Thing', plural: 'things' };
const define = (version) => defineCustomResource({ ...names, versions: { v1: version } });
const versionOf = (version) => crdFor(define(version)).spec.versions[0];
const specOf = (spec) => versionOf({ spec }).schema.openAPIV3Schema.properties.spec;
const fieldOf = (field) => specOf(z.object({ field })).properties.field;
const valibot = (entries) => toStandardJsonSchema(v.object(entries));

describe('a field', () => {
  const shared = z.string().min(1).meta({ id: 'Shared', description: 'general' });

  it.for([
    ['a default', z.boolean().default(false), { type: 'boolean', default: false }],
    [
      'an exclusive bound',
      z.number().gt(1).max(2),
      { type: 'number', minimum: 1, exclusiveMinimum: true, maximum: 2 },
    ],
    ['a literal', z.literal('a'), { type: 'string', enum: ['a'] }],
    ['a union of literals', z.union([z.literal('a'), z.literal('b')]), { type: 'string', enum: ['a', 'b'] }],
    ['null', z.string().nullable(), { type: 'string', nullable: true }],
    [
      'a map',
      z.record(z.string(), z.boolean()),
      { type: 'object', additionalProperties: { type: 'boolean' } },
    ],
    ['a loose object', z.looseObject({}), { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }],
    ['a reference', shared.describe('special'), { type: 'string', minLength: 1, description: 'special' }],
    [
      'integer or string',
      z.union([z.int().min(0).max(9), z.string().regex(/%$/)]),
      { 'x-kubernetes-int-or-string': true, minimum: 0, maximum: 9, pattern: '%$' },
    ],
    [
      'rules that are added one by one',
      z.string().meta(rule('a', 'first')).max(3).meta(rule('b')).meta(immutable()).default('x'),
      {
        type: 'string',
        maxLength: 3,
        default: 'x',
        'x-kubernetes-validations': [
          { rule: 'a', message: 'first' },
          { rule: 'b' },
          { rule: 'self == oldSelf', message: 'is immutable' },
        ],
      },
    ],
  ])('keeps %s', ([, field, expected]) => {
    expect(fieldOf(field)).toEqual(expected);
  });

  const bounds = z.object({ min: z.int(), max: z.int() });
  const ordered = rule('self.min <= self.max');
  const range = bounds.meta(ordered);
  const tagged = (...shapes) =>
    z.discriminatedUnion(
      'type',
      shapes.map((shape, index) => z.object({ type: z.literal(`t${index}`), ...shape })),
    );

  it('keeps a rule that is added again after extend(), and leaves unrelated objects alone', () => {
    const extended = range.extend({ step: z.int() }).describe('a').meta(ordered).describe('b');
    const { properties } = specOf(z.object({ extended, range, bounds, picked: range.pick({ min: true }) }));
    expect(Object.values(properties).map((field) => field['x-kubernetes-validations']?.length)).toEqual([
      1,
      1,
      undefined,
      undefined,
    ]);
  });

  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });

  it.for([
    ['refine', z.string().refine(Boolean), /cannot run code/],
    ['refine under a wrapper', z.string().refine(Boolean).max(3).nullable().optional(), /cannot run code/],
    ['immutable without its call', z.string().default('a').meta(immutable), /Write immutable\(\)/],
    ['listKeys without its call', z.array(z.string()).meta(listKeys).optional(), /Write listKeys\(\)/],
    ['trim', z.string().trim(), /cannot run code/],
    ['transform', z.string().transform(Number), /cannot run zod's/],
    ['coerce', z.coerce.number(), /coerce/],
    ['catch', z.string().catch('a'), /catch/],
    ['a Date', z.date(), /no date type/],
    ['a random default', z.number().default(Math.random), /not constant/],
    ['a null default', z.string().nullable().default(null), /default of null/],
    [
      'a union of objects',
      z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]),
      /tells them apart/,
    ],
    ['float or string', z.union([z.number(), z.string()]), /only unions/],
    ['a default outside its bounds', z.int().min(5).default(1), /does not pass its own schema/],
    ['a default with an unknown field', z.object({}).default({ a: 1 }), /its schema lacks/],
    ['nested counts', z.string().regex(/(a{100}b){11}/), /count above 1000/],
    ["a script's short name", z.string().regex(/\p{sc=Grek}/u), /RE2 lacks/],
    ['a set with nulls', z.array(z.string().nullable()).meta(listKeys()), /cannot be null/],
    ['a costly immutable', z.record(z.string(), z.string().meta(immutable())), /too costly/],
    ['a rule on unknown values', z.array(z.unknown()).meta(immutable()), /CEL cannot read/],
    ['a custom check', z.custom((value) => value > 1), /cannot run zod's custom/],
    ['an extended object that had a rule', range.extend({ step: z.int() }), /rule\("self.min <= self.max"\)/],
    ['the same with another rule', range.extend({ unit: z.int() }).meta(rule('true')), /drops that marker/],
    ['a partial object that had a rule', range.partial().optional(), /drops that marker/],
    ['a default in one variant', tagged({ size: z.int().default(1) }, {}), /to every variant/],
    ['a field with two types', tagged({ size: z.int() }, { size: z.string() }), /different schemas/],
    ['a tuple', z.tuple([z.string()]), /tuple/],
    ['recursion', tree, /recursive/],
    ['a strict object', z.strictObject({}), /drops unknown fields/],
    ['fields beside a map', z.object({ a: z.string() }).catchall(z.boolean()), /both named fields/],
    ['restricted keys', z.record(z.string().max(3), z.string()), /restrict its keys/],
    ['a lookahead', z.string().regex(/(?=a)/), /lookahead/],
    ['a backreference', z.string().regex(/(a)\1/), /backreference/],
    ['a large count', z.string().regex(/a{1,1001}/), /count above 1000/],
    ['a flag', z.string().regex(/a/i), /flags/],
    ['the sticky flag', z.string().regex(/a/y), /flags/],
    ['a property escape without the u flag', z.string().regex(new RegExp('\\p{L}')), /without the u flag/],
    ['a restricted URL', z.url({ protocol: /^https$/ }), /does not check/],
    ['an unknown format', z.jwt(), /does not check/],
    [
      'a misspelt keyword',
      z.string().meta({ 'x-kubernetes-validation': [] }),
      /no "x-kubernetes-validation"/,
    ],
    [
      'an optional list key',
      z.array(z.object({ a: z.string().optional() })).meta(listKeys('a')),
      /its key "a"/,
    ],
    ['a set of objects', z.array(z.object({})).meta(listKeys()), /only scalars/],
    ['an immutable item of a plain list', z.array(z.string().meta(immutable())), /Give the list listKeys/],
    ['an immutable unknown value', z.unknown().meta(immutable()), /cannot compare/],
  ])('is refused with its path for %s', ([, field, reason]) => {
    expect(() => fieldOf(field)).toThrow(reason);
    expect(() => fieldOf(field)).toThrow('A CRD cannot express Thing v1.spec.field');
  });

  it("can be read by client-node's names, which stay out of JSON", () => {
    const field = fieldOf(z.enum(['a']).default('a').meta(immutable()));
    expect([field._enum, field._default, field.x_kubernetes_validations.length]).toEqual([['a'], 'a', 1]);
    expect(JSON.stringify(field)).not.toContain('_');
  });
});

describe('other libraries', () => {
  const expected = specOf(
    z.object({
      size: z.number().min(1).default(3),
      tier: z.enum(['a', 'b']),
      note: z.string().nullable().optional(),
      labels: z.record(z.string(), z.string()),
    }),
  );
  const sorted = (spec) => ({ ...spec, required: spec.required.toSorted() });

  it('give the same CRD', () => {
    const fromValibot = valibot({
      size: v.optional(v.pipe(v.number(), v.minValue(1)), 3),
      tier: v.picklist(['a', 'b']),
      note: v.nullish(v.string()),
      labels: v.record(v.string(), v.string()),
    });
    const fromArkType = type({
      size: 'number >= 1 = 3',
      tier: "'a' | 'b'",
      'note?': 'string | null',
      labels: 'Record<string, string>',
    });
    expect(sorted(specOf(fromValibot))).toEqual(sorted(expected));
    expect(sorted(specOf(fromArkType))).toEqual(sorted(expected));
  });

  it('give the same pod template, and the same union', () => {
    const template = fieldOf(z.custom().meta(podTemplate()));
    const fromValibot = valibot({
      field: v.pipe(
        v.custom(() => true),
        v.metadata(podTemplate()),
      ),
    });
    for (const spec of [fromValibot, type({ field: type('object').configure(podTemplate()) })])
      expect(specOf(spec).properties.field).toEqual(template);
    const union = z.union([
      z.object({ type: z.literal('a'), a: z.string() }),
      z.object({ type: z.literal('b') }),
    ]);
    const { field } = specOf(
      type({ field: type({ type: "'a'", a: 'string' }).or({ type: "'b'" }) }),
    ).properties;
    expect(field).toEqual(fieldOf(union));
  });

  it('take markers', () => {
    const fromValibot = specOf(valibot({ field: v.pipe(v.string(), v.metadata(immutable())) }));
    const fromArkType = specOf(type({ field: type('string').configure(immutable()) }));
    expect(fromValibot.properties.field).toEqual(fieldOf(z.string().meta(immutable())));
    expect(fromArkType).toEqual(fromValibot);
  });

  it.for([
    ['a Valibot check', valibot({ field: v.pipe(v.string(), v.check(Boolean)) })],
    ['a Valibot transform', valibot({ field: v.pipe(v.string(), v.transform(Number)) })],
    ['a Valibot trim', valibot({ field: v.pipe(v.string(), v.trim()) })],
    ['a Valibot default out of bounds', valibot({ field: v.optional(v.pipe(v.number(), v.minValue(5)), 1) })],
    ['a Valibot Date', valibot({ field: v.date() })],
    ['an ArkType predicate', type({ field: type('string').narrow(Boolean) })],
    ['an ArkType morph', type({ field: type('string').pipe(Number) })],
  ])('have %s refused with its path', ([, spec]) => {
    expect(() => specOf(spec)).toThrow('A CRD cannot express Thing v1.spec.field');
  });
});

describe('a definition', () => {
  const spec = z.object({ size: z.int().default(1) });

  it.for([
    [{ group: 'example' }, /group must be a domain/],
    [{ plural: 'Things' }, /plural/],
    [{ versions: {} }, /at least one/],
    [{ versions: { V1: { spec } } }, /not a valid version name/],
    [{ versions: { v1: { spec: {} } } }, /versions.v1.spec must be a Standard Schema/],
    [{ versions: { v1: { spec, rule: [] } } }, /unknown option "rule"/],
    [{ versions: { v1: { spec }, v2: { spec } } }, /storage must be one of v1, v2/],
    [{ storage: 'v2' }, /storage must be one of v1/],
  ])('is refused for a wrong option (%#)', ([change, message]) => {
    expect(() => defineCustomResource({ ...names, versions: { v1: { spec } }, ...change })).toThrow(message);
  });

  it.for([
    [{ columns: [{ name: 'Size', jsonPath: '.spec.sise' }] }, /v1.spec.sise: .* no such field/],
    [{ columns: [{ name: 'Size', jsonPath: 'spec.size' }] }, /must start with a dot/],
    [{ scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' } }, /v1.status.size/],
    [{ status: z.object({ conditions: z.string() }), conditions: true }, /Keep one/],
    [{ spec: z.string() }, /must be an object/],
    [
      { scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.spec.size' } },
      /a field of the status/,
    ],
    [{ selectableFields: ['.spec'] }, /must be a string, integer or boolean/],
  ])('gives no CRD for a wrong path or shape (%#)', ([version, message]) => {
    expect(() => versionOf({ spec, ...version })).toThrow(message);
  });

  it('parses an object with no cluster', () => {
    const Things = define({
      spec,
      status: z.object({ ready: z.boolean().default(false) }),
      conditions: true,
    });
    expect(Things.parse({ metadata: { name: 'a' }, status: { conditions: [] } })).toEqual({
      apiVersion: 'example.com/v1',
      kind: 'Thing',
      metadata: { name: 'a' },
      spec: { size: 1 },
      status: { ready: false, conditions: [] },
    });
    expect(() => Things.parse({ spec: { size: 'big' } })).toThrow(/The Thing is invalid: spec.size: /);
  });
});
