import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sampleHvpa } from '../sample.test-support.ts';
import { summarize } from './problems.ts';
import { validateHvpa } from './validate-hvpa.ts';

test.each([
  ['a missing minReplicas', {}],
  ['a target without apiVersion', { 'spec.targetRef.apiVersion': undefined }],
  ['a target in the extensions group', { 'spec.targetRef.apiVersion': 'extensions/v1beta1' }],
  [
    'intervals in any order',
    { 'spec.weightBasedScalingIntervals': [{ startReplicaCount: 9, lastReplicaCount: 2 }, {}] },
  ],
  ['a mode without its window', { 'spec.hpa.scaleUp.updatePolicy.updateMode': 'MaintenanceWindow' }],
])('accepts %s', (_, edits) => {
  expect(validateHvpa(sampleHvpa(edits))).toEqual([]);
});

test.each([
  ['spec.targetRef', undefined, 'is required'],
  ['spec.targetRef', { apiVersion: 'batch/v1', kind: 'Job', name: 'a' }, '"batch/v1 Job" cannot be scaled'],
  ['spec.targetRef', { apiVersion: 'apps.kruise.io/v1', kind: 'StatefulSet', name: 'a' }, 'cannot be scaled'],
  ['spec.targetRef.name', '', 'must be the name'],
  ['spec.vpa', undefined, 'is required'],
  ['spec.hpa.selector', undefined, 'is required'],
  ['spec.vpa.selector', {}, 'must not be empty'],
  ['spec.vpa.selector', { matchLabels: { a: 'c' } }, 'does not match'],
  ['spec.vpa.selector', { matchExpressions: [{ key: 'a', operator: 'Is' }] }, 'is not a valid operator'],
  ['spec.hpa.template.metadata.labels', { a: 'b', 'a b': 'c' }, '"a b" is not a valid key'],
  ['spec.hpa.template.metadata.labels', { a: 'b', c: 1 }, '1 is not a valid value'],
  ['spec.hpa.template.metadata.annotations', 'text', 'must be a map'],
  ['spec.hpa.template.metadata.annotations', { 'a\n': '' }, '"a\\n" is not a valid key'],
  ['spec.hpa.template.metadata.annotations', { a: true }, 'must be a string'],
  ['spec.hpa.template.metadata.annotations', { a: 'x'.repeat(300_000) }, '256 KiB'],
  ['spec.hpa.template.metadata.ownerReferences', [{ uid: 'a' }], 'must not be set'],
  ['spec.hpa.template.spec.minReplicas', 0, 'of at least 1, but is 0'],
  ['spec.hpa.template.spec.maxReplicas', undefined, 'but is not set'],
  ['spec.hpa.scaleDown.updatePolicy.updateMode', '', 'must be Auto, Off or MaintenanceWindow'],
  ['spec.vpa.scaleUp.stabilizationDuration', '1d', 'must be a duration'],
  ['spec.hpa.scaleUp.minChange.cpu.value', 'much', '"much"'],
  ['spec.vpa.scaleDown.minChange.memory.percentage', -1, 'of at least 0'],
  ['spec.vpa.limitsRequestsGapScaleParams.memory.value', '1GB', '"1GB"'],
])('names %s (case %#)', (path, value, problem) => {
  const problems = validateHvpa(sampleHvpa({ [path]: value }));
  expect(problems).toEqual([expect.stringContaining(problem)]);
  expect(problems[0].split(': ')[0]).toBe(path);
});

test('reports all problems at once', () => {
  const edits = {
    'spec.hpa.template.spec.minReplicas': 11,
    'spec.weightBasedScalingIntervals': [{ vpaWeight: 101 }],
    'spec.maintenanceTimeWindow': { begin: 'dusk', end: 'dawn' },
  };
  expect(validateHvpa(sampleHvpa(edits))).toHaveLength(4);
  expect(validateHvpa({})).toEqual(
    expect.arrayContaining(['targetRef', 'hpa', 'vpa'].map((field) => `spec.${field}: is required`)),
  );
});

test('shows ten problems, and counts the rest', () => {
  expect(summarize(Array(12).fill('x'))).toBe(`${'x; '.repeat(10)}and 2 more`);
});

test("never throws, whatever a template's metadata holds", async () => {
  const metadata = fc.dictionary(fc.constantFrom('labels', 'annotations', 'ownerReferences'), fc.jsonValue());
  await fc.assert(
    fc.property(metadata, (value) => {
      expect(validateHvpa(sampleHvpa({ 'spec.hpa.template.metadata': value }))).not.toEqual([]);
    }),
    { seed: 1 },
  );
});

test.for(['0', '-0', '+90s', '-1m', '1.5h30m', '.5s1.s', '1000µs'])('takes the Go duration %s', (text) => {
  expect(validateHvpa(sampleHvpa({ 'spec.vpa.scaleUp.stabilizationDuration': text }))).toEqual([]);
});
