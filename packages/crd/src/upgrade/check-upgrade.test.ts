import { expect, it } from 'vitest';
import { z } from 'zod';
import { checkUpgrade, crdFor, defineCustomResource, immutable, listKeys, rule } from '../index.ts';

const names = { group: 'example.com', kind: 'Thing', plural: 'things' };
const crdOf = (versions, storage = 'v1', options = {}) =>
  crdFor(defineCustomResource({ ...names, storage, versions }), options);
const withField = (a) => crdOf({ v1: { spec: z.object({ id: z.string(), ...(a && { a }) }) } });
const summary = (problems) =>
  problems.map(({ code, path, losesData }) => [code, path, losesData && 'loses'].filter(Boolean).join(' '));
const [text, whole] = [z.string(), z.int()];
const item = z.object({ name: text });

it.for([
  ['an added optional field', undefined, text.optional(), []],
  ['an added field with a default', undefined, text.default('a'), []],
  ['a wider type', whole, z.number(), []],
  ['looser checks', z.enum(['a']).meta(rule('true')), z.enum(['a', 'b']).optional(), []],
  ['an object that becomes a map', item, z.record(text, text), []],
  ['an object that becomes open', item, z.looseObject({}), []],
  ['a removed field', text, undefined, ['field-removed .spec.a loses']],
  ["an item's removed field", z.array(item), z.array(z.object({})), ['field-removed .spec.a[].name loses']],
  ['an object that closes', z.looseObject({}), z.object({}), ['field-removed .spec.a.* loses']],
  ["a map's changed values", z.record(text, text), z.record(text, whole), ['type-changed .spec.a.* loses']],
  ['a narrower type', z.number(), whole, ['type-changed .spec.a loses']],
  ['a null that is dropped', text.nullable(), text, ['type-changed .spec.a loses']],
  ['a required field', undefined, text, ['newly-required .spec.a']],
  ['a tighter bound', text.max(9), text.max(8), ['tightened .spec.a']],
  ['a bound that becomes exclusive', whole.min(0), whole.gt(0), ['tightened .spec.a']],
  ['a shorter enum', z.enum(['a', 'b']).nullable(), z.enum(['a']).nullable(), ['tightened .spec.a']],
  ['a pattern', text, text.regex(/a/), ['tightened .spec.a']],
  ['a rule', text, text.meta(immutable()), ['tightened .spec.a']],
  ['another default', text.default('a'), text.default('b'), ['default-changed .spec.a']],
  ['list keys', z.array(item), z.array(item).meta(listKeys('name')), ['merge-changed .spec.a']],
])('judges %s', ([, before, after, expected]) => {
  expect(summary(checkUpgrade(withField(before), withField(after)))).toEqual(expected);
  expect(checkUpgrade(withField(after), JSON.parse(JSON.stringify(withField(after))))).toEqual([]);
});

const [v1, wider] = [{ spec: item }, { spec: item.extend({ b: text.optional() }) }];
const conversion = { url: 'https://127.0.0.1' };
const storedIn = (storedVersions, crd) => ({ ...crd, status: { storedVersions } });

it.for([
  ['a version with other fields', undefined, crdOf({ v1, v2: wider }), ['conversion-missing .spec.b loses']],
  [
    'a version with fewer fields',
    undefined,
    crdOf({ v1: wider, v2: v1 }),
    ['conversion-missing .spec.b loses'],
  ],
  ['the same with a webhook', crdOf({ v1 }), crdOf({ v1, v2: wider }, 'v1', { conversion }), []],
  ['a removed storage version', crdOf({ v1 }), crdOf({ v2: v1 }, 'v2'), ['version-removed loses']],
  [
    'a version that still holds objects',
    storedIn(['v1', 'v2'], crdOf({ v1, v2: v1 }, 'v2')),
    crdOf({ v2: v1 }, 'v2'),
    ['version-removed loses'],
  ],
  ['a migrated version', storedIn(['v1'], crdOf({ v1beta1: v1, v1 })), crdOf({ v1 }), ['version-removed']],
  ['a newer version', crdOf({ v1, v2alpha1: v1 }), crdOf({ v1 }), ['version-removed loses']],
  ['a withdrawn version', crdOf({ v1, v2: { ...v1, served: false } }), crdOf({ v1 }), []],
  [
    'a removed status',
    crdOf({ v1: { ...v1, conditions: true } }),
    crdOf({ v1 }),
    ['subresource-removed', 'field-removed .status loses'],
  ],
  [
    'another scope',
    crdOf({ v1 }),
    crdFor(defineCustomResource({ ...names, namespaced: false, versions: { v1 } })),
    ['identity-changed loses'],
  ],
])('judges %s', ([, live, next, expected]) => {
  expect(summary(checkUpgrade(live, next))).toEqual(expected);
});

it('names the argument that is no CRD', () => {
  expect(() => checkUpgrade({ spec: {} }, crdOf({ v1 }))).toThrow('The live CRD needs');
});
