import { KubeError } from '@keelson/core';
import { expect, test } from 'vitest';
import { sampleHvpa } from '../sample.test-support.ts';
import { createChild } from './create-child.ts';
import { VPA } from './vpa-kind.ts';

test('tries 100 different names, and then says that all are taken', async () => {
  const names = new Set();
  const client = {
    async create(_resource, { metadata }) {
      names.add(metadata.name);
      throw new KubeError({ code: 409, reason: 'AlreadyExists' });
    },
    get: async (_resource, metadata) => ({ metadata }),
  };
  const hvpa = { ...sampleHvpa(), metadata: { namespace: 'shop', name: 'web', uid: 'uid' } };
  await expect(createChild(VPA, hvpa, { client })).rejects.toThrow('All 100 names');
  expect(names.size).toBe(100);
});
