import { Pods } from '@keelson/core';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseQuery, QueryPlanner } from './query.ts';
import { idOf, Store } from './store.ts';

const buildPod = (index, shift = 0) => ({
  metadata: {
    namespace: `ns-${index % 2}`,
    name: `pod-${index}`,
    labels: {
      app: `a${(index + shift) % 100}`,
      ...(index % 3 === 0 && { 'example.com/tier': index % 2 ? '' : 'web' }),
    },
    ownerReferences: [{ uid: `owner-${index % 50}` }],
  },
  spec: index % 7 === 0 ? {} : { nodeName: `n${(index + shift) % 20}` },
});

function fill(count) {
  const store = new Store();
  store.addIndex('namespace', ({ metadata }) => [metadata.namespace]);
  store.addIndex('ownerUid', ({ metadata }) => metadata.ownerReferences.map(({ uid }) => uid));
  const put = (pod) => store.set(idOf(pod), pod);
  for (let index = 0; index < count; index++) put(buildPod(index));
  return { store, put, planner: new QueryPlanner(store) };
}

it('finds what a scan finds, while objects change', async () => {
  const { store, put, planner } = fill(600);
  const labels = [
    'app=a1',
    'app==a2',
    'app!=a1',
    'app in (a1,a2,a1)',
    'app notin (a1)',
    'app',
    '!app',
    'example.com/tier=',
    'example.com/tier in (,web)',
    'constructor=a',
  ];
  const fields = ['spec.nodeName=n1', 'spec.nodeName=', 'spec.nodeName!=n1', 'metadata.name=pod-1'];
  const selection = fc.record({
    namespace: fc.constantFrom(undefined, 'ns-0', 'ns-1'),
    ownerUid: fc.constantFrom(undefined, undefined, 'owner-1'),
    labelSelector: fc.subarray(labels, { maxLength: 2 }).map(String),
    fieldSelector: fc.subarray(fields, { maxLength: 1 }).map(String),
  });
  await fc.assert(
    fc.asyncProperty(selection, fc.nat(599), fc.nat(9), async (selected, index, shift) => {
      const query = parseQuery(Pods, selected);
      const planning = planner.plan(query);
      put(buildPod(index, shift));
      const matching = (pods) =>
        pods
          .filter((pod) => query.matches(pod))
          .map(idOf)
          .sort();
      expect(matching((await planning)())).toEqual(matching(store.list()));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it.each([
  [{ labelSelector: 'app=a1' }, 100],
  [
    {
      namespace: 'ns-1',
      labelSelector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['a1', 'a3'] }] },
    },
    200,
  ],
  [{ fieldSelector: { 'metadata.name': 'pod-1' } }, 1],
  [{ ownerUid: 'owner-1' }, 200],
])('looks only at what %j returns', async (selection, count) => {
  expect((await fill(10_000).planner.plan(parseQuery(Pods, selection)))()).toHaveLength(count);
});

it('builds at most 16 indexes, and scans for any further label', async () => {
  const { planner } = fill(300);
  const candidates = [];
  for (let index = 0; index < 17; index++) {
    candidates.push((await planner.plan(parseQuery(Pods, { labelSelector: `key${index}=a` })))().length);
  }
  expect(candidates).toEqual([...Array(16).fill(0), 300]);
});

it.each([
  ['app=web', 'app=web', true],
  ['tier=a,app=web', 'app=web', true],
  ['app in (db,web)', 'app', true],
  ['app=web,!canary', '!canary,app in (db,web)', true],
  ['app=db', 'app=web', false],
  ['app in (db,web)', 'app=web', false],
  ['app=web', 'app=web,tier', false],
  ['tier=a', 'app!=db', false],
  ['', 'app', false],
])('a query for %j is within %j: %s', (labelSelector, cached, expected) => {
  expect(parseQuery(Pods, { labelSelector }).isWithin(cached)).toBe(expected);
});
