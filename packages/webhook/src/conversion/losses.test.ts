import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { digest } from './match-items.ts';
import { findLosses, restore } from './losses.ts';

const stored = (value) => JSON.parse(JSON.stringify(value));
const afterEdit = (was, became, edited, schema) =>
  restore(stored(edited), stored(findLosses(was, became, schema)), schema);

const [ann, bo] = [{ name: 'ann' }, { name: 'bo' }];
const [admin, reader] = [
  { ...ann, role: 'admin' },
  { ...bo, role: 'reader' },
];
const [web, dns] = [
  { port: 80, protocol: 'TCP' },
  { port: 53, protocol: 'UDP' },
];

it.for([
  ['a sibling is edited', { a: 1, b: 2 }, { a: 1 }, { a: 3 }, { a: 3, b: 2 }],
  ['the field is edited', { a: 'gold' }, { a: 'silver' }, { a: 'basic' }, { a: 'basic' }],
  ['the field is removed', { a: 'gold' }, { a: 'silver' }, {}, {}],
  ['its parent is removed', { a: { b: 1, c: 2 } }, { a: { b: 1 } }, {}, {}],
  ['its hidden parent is started', { a: { c: 2 } }, {}, { a: { b: 1 } }, { a: { b: 1, c: 2 } }],
  ['items are swapped', [admin, reader], [ann, bo], [bo, ann], [reader, admin]],
  ['an item is replaced', [admin], [ann], [bo], [bo]],
  ['an item is edited', [admin], [ann], [bo, { ...ann, a: 1 }], [bo, { ...admin, a: 1 }]],
  [
    'one item with no key goes, and another is edited',
    [
      { ...web, note: 'a' },
      { ...dns, note: 'b' },
    ],
    [web, dns],
    [{ ...dns, port: 54 }],
    [{ ...dns, port: 54, note: 'b' }],
  ],
  ['the only visible item is replaced', ['a', 'b', 'c'], ['a'], ['z'], ['z', 'b', 'c']],
  ['a hidden list is started', { a: [admin] }, {}, { a: [bo] }, { a: [admin, bo] }],
])('merges a loss with an edit where %s', ([, was, became, edited, expected]) => {
  expect(afterEdit(was, became, edited)).toEqual(expected);
});

it('does not repeat a list key that an edit has taken', () => {
  const schema = { 'x-kubernetes-list-map-keys': ['name'] };
  expect(afterEdit([admin, reader], [ann], [ann, bo], schema)).toEqual([admin, bo]);
});

it('gives back any value, whatever it became, if nothing was edited', async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 0, 1, '', 'a'),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom('a', 'name', '__proto__', 'constructor'), tie('value'), {
        noNullPrototype: true,
      }),
    ),
  }));
  const property = fc.asyncProperty(value, value, (left, right) => {
    const [was, became] = stored([{ spec: left }, { spec: right }]);
    expect(digest(afterEdit(was, became, became))).toBe(digest(was));
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

it('reads what it stores in clusters', () => {
  const annotations = [
    '{"path":["backup","bucket"],"parents":0,"was":"dumps"}',
    '{"path":["tier"],"parents":0,"was":"gold","became":"silver"}',
    '{"path":["users"],"parents":0,"items":[{"print":{"key":"9709202e09","fields":["f6cb3f759c"]},"index":0,"losses":[{"path":["role"],"parents":0,"was":"admin"}]}],"hidden":[{"index":1,"was":{"name":"bo"}}]}',
  ];
  expect(
    restore(
      { tier: 'silver', users: [{ ...ann }] },
      annotations.map((text) => JSON.parse(text)),
    ),
  ).toEqual({
    backup: { bucket: 'dumps' },
    tier: 'gold',
    users: [admin, bo],
  });
});
