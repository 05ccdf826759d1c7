import { defineResource, fromWire, Pods } from '@keelson/core';
import * as fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { expect, it } from 'vitest';
import { patchFor } from './patch.ts';

const pod = {
  metadata: { creationTimestamp: null, deletionTimestamp: '2030-01-01T00:00:00Z' },
  spec: { future: { field: null }, containers: [{ name: 'a' }] },
  status: { conditions: [{ type: 'Ready', lastProbeTime: null }] },
};

it('holds only what the mutator changed', () => {
  const draft = fromWire(Pods, pod);
  expect(patchFor(Pods, pod, draft)).toEqual([]);
  draft.spec.containers[0].image = 'b';
  delete draft.spec.future.field;
  expect(patchFor(Pods, pod, draft)).toEqual([
    { op: 'add', path: '/spec/containers/0/image', value: 'b' },
    { op: 'remove', path: '/spec/future/field' },
  ]);
});

it('turns any spec into any other', async () => {
  const Things = defineResource({
    apiVersion: 'a.test/v1',
    kind: 'Thing',
    plural: 'things',
    namespaced: true,
  });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 1, '', 'a', false),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', '0', '', 'a/b', '~1', 'toJSON', 'length'), tie('value'), {
        noNullPrototype: true,
      }),
    ),
  }));
  const property = fc.asyncProperty(value, value, (before, after) => {
    const sent = { metadata: { creationTimestamp: null }, spec: before };
    const patch = patchFor(Things, sent, { ...fromWire(Things, sent), spec: after });
    expect(jsonPatch.applyPatch(structuredClone(sent), patch).newDocument).toEqual({ ...sent, spec: after });
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
