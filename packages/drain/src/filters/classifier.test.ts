import { expect, it } from 'vitest';
import { createClassifier } from './classifier.ts';
import { doNotDisruptFilter } from './opt-outs.ts';

const owned = { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', controller: true }] };
const refusalsOf = async (pod, options) =>
  (await createClassifier({}, options, (same) => same)([pod]))[0].status.refusals;

it.each([
  [['Memory'], undefined, ['memory-empty-dir']],
  [['Memory', 'HugePages-2Mi'], 'memory', undefined],
  [['Memory', undefined], 'memory', ['empty-dir']],
  [[''], false, ['empty-dir']],
  [[''], true, undefined],
])(
  'emptyDir media %j with deleteEmptyDirData %j give the refusals %j',
  async (media, deleteEmptyDirData, refusals) => {
    const volumes = media.map((medium) => ({ emptyDir: { medium } }));
    expect(await refusalsOf({ metadata: owned, spec: { volumes } }, { deleteEmptyDirData })).toEqual(
      refusals,
    );
  },
);

it.each([
  ['true', true],
  ['2h', true],
  ['0.5h45m', true],
  ['99999999999999999h', true],
  ['5m', false],
  ['-2h', false],
  ['2', false],
  ['2d', false],
  ['2h ', false],
  ['True', false],
  ['', false],
])('do-not-disrupt %j, an hour after the start, protects: %s', async (value, protects) => {
  const metadata = { ...owned, annotations: { 'karpenter.sh/do-not-disrupt': value } };
  const pod = { metadata, status: { startTime: new Date(Date.now() - 3_600_000) } };
  expect(await refusalsOf(pod, { filters: [doNotDisruptFilter()] })).toEqual(
    protects ? ['do-not-disrupt'] : undefined,
  );
});

it('a do-not-disrupt duration protects a pod that has not started', async () => {
  const metadata = { ...owned, annotations: { 'karpenter.sh/do-not-disrupt': '1s' } };
  expect(await refusalsOf({ metadata }, { filters: [doNotDisruptFilter()] })).toEqual(['do-not-disrupt']);
});
