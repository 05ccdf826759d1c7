import { expect, it } from 'vitest';
import vectors from '../vectors/cloneset-storage.json' with { type: 'json' };
import { getPersistentVolumeClaims, updateStorage } from './storage.ts';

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
