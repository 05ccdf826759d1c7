import { Deployments, Nodes } from '@keelson/core';
import { expect, it } from 'vitest';
import { allOf, annotationsChanged, anyOf, generationChanged, labelsChanged } from './predicates.ts';
import { toOwner } from './watches.ts';

const reference = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: '1', controller: true };

it.each([
  ['a controller', Deployments, 'ns', {}, [{ namespace: 'ns', name: 'web' }]],
  ['another version', Deployments, 'ns', { apiVersion: 'apps/v2' }, [{ namespace: 'ns', name: 'web' }]],
  ['another group', Deployments, 'ns', { apiVersion: 'example.com/v1' }, []],
  ['another kind', Deployments, 'ns', { kind: 'StatefulSet' }, []],
  ['an owner that is no controller', Deployments, 'ns', { controller: false }, []],
  ['a cluster-scoped child of a namespaced kind', Deployments, undefined, {}, []],
  ['a cluster-scoped owner', Nodes, 'ns', { apiVersion: 'v1', kind: 'Node' }, [{ name: 'web' }]],
])('toOwner maps %s', (_, owner, namespace, change, keys) => {
  expect(toOwner(owner)({ metadata: { namespace, ownerReferences: [{ ...reference, ...change }] } })).toEqual(
    keys,
  );
});

const predicates = [generationChanged, labelsChanged, annotationsChanged];

it.each([
  [{ resourceVersion: '2' }, []],
  [{ labels: { b: '2', a: '1' } }, []],
  [{ generation: 2 }, [generationChanged]],
  [{ deletionTimestamp: new Date(0) }, [generationChanged]],
  [{ labels: { a: '1' } }, [labelsChanged]],
  [{ annotations: { a: '1' } }, [annotationsChanged]],
])('the update %j passes only its own predicate', (change, passing) => {
  const previous = { metadata: { generation: 1, labels: { a: '1', b: '2' } } };
  const object = { metadata: { ...previous.metadata, ...change } };
  expect(predicates.filter((passes) => passes({ type: 'modified', previous, object }))).toEqual(passing);
});

it.each(['added', 'deleted'] as const)('every predicate passes an object that is %s', (type) => {
  expect(predicates.map((passes) => passes({ type, object: {} }))).toEqual([true, true, true]);
});

it.each([
  [{}, false, false],
  [{ generation: 2 }, true, false],
  [{ labels: { a: '1' } }, true, false],
  [{ generation: 2, labels: { a: '1' } }, true, true],
])('the update %j passes anyOf: %s, and allOf: %s', (metadata, ...expected) => {
  const event = {
    type: 'modified',
    previous: { metadata: { generation: 1 } },
    object: { metadata: { generation: 1, ...metadata } },
  } as const;
  expect([anyOf, allOf].map((combine) => combine(generationChanged, labelsChanged)(event))).toEqual(expected);
});

it('anyOf and allOf refuse what is not a function', () => {
  expect(() => anyOf()).toThrow('one or more functions');
  expect(() => allOf([labelsChanged])).toThrow('one or more functions');
});
