import { ConfigMaps, parseSelector } from '@keelson/core';
import { Informer } from '@keelson/runtime';
import { beforeAll, expect, test } from 'vitest';
import { indexByLabels } from './label-index.ts';

const items = Array.from({ length: 2000 }, (_, index) => ({
  metadata: {
    namespace: index < 1990 ? 'a' : 'b',
    name: `object-${index}`,
    uid: String(index),
    labels: { team: 'all', id: String(index), ...(index < 3 && { rare: 'yes' }) },
  },
}));
const isIncluded = ({ metadata }) => metadata.uid !== '0';
let find;

beforeAll(async () => {
  const stop = new AbortController();
  const client = {
    list: async () => ({ items, resourceVersion: '1' }),
    async *watch() {
      yield* await new Promise((resolve) => stop.signal.addEventListener('abort', () => resolve([])));
    },
  };
  const informer = new Informer(client, ConfigMaps);
  find = indexByLabels(informer, 'labels', isIncluded);
  void informer.run(stop);
  await informer.synced();
  return () => stop.abort();
});

test.each([
  [{ matchLabels: { team: 'all', id: '7' } }, 1],
  [{ matchLabels: { id: '1995' } }, 0],
  [
    {
      matchLabels: { team: 'all' },
      matchExpressions: [{ key: 'id', operator: 'In', values: ['0', '1', '1', '2'] }],
    },
    2,
  ],
  [{ matchExpressions: [{ key: 'rare', operator: 'Exists' }] }, 2],
  [{ matchExpressions: [{ key: 'rare', operator: 'DoesNotExist' }] }, 1989],
])('%j misses nothing, and reads %d of 2,000 objects', (selector, count) => {
  const matches = ({ metadata }) =>
    metadata.namespace === 'a' && parseSelector(selector).matches(metadata.labels);
  expect(find('a', selector)).toHaveLength(count);
  expect(find('a', selector).filter(matches)).toEqual(items.filter(isIncluded).filter(matches));
});
