import { expect, it } from 'vitest';
import vectors from '../vectors/cloneset-storage.json' with { type: 'json' };
import { getPersistentVolumeClaims, INSTANCE_ID_LABEL, updateStorage } from './storage.ts';

it('builds claims and volumes as Go does, and leaves the set alone', () => {
  for (const [index, input] of vectors.cases.entries()) {
    const name = `${index} ${input.name}`;
    const { cloneSet, pod } = structuredClone(input);
    expect(Object.fromEntries(getPersistentVolumeClaims(cloneSet, pod)), name).toEqual(input.expected.claims);
    expect(pod, name).toEqual(input.pod);
    updateStorage(cloneSet, pod);
    updateStorage(cloneSet, pod);
    expect(pod.spec.volumes, name).toEqual(input.expected.volumes);
    expect(cloneSet, name).toEqual(input.cloneSet);
  }
});

it.for([undefined, ''])('refuses the instance id %j, which pods would share', (id) => {
  const cloneSet = {
    metadata: { name: 'web' },
    spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] },
  };
  const pod = { metadata: { labels: { [INSTANCE_ID_LABEL]: id } } };
  for (const call of [getPersistentVolumeClaims, updateStorage])
    expect(() => call(cloneSet, pod)).toThrow(`Set its label ${INSTANCE_ID_LABEL}`);
  expect(pod).not.toHaveProperty('spec');
});
