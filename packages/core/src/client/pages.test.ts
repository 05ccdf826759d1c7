import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { readPage } from './pages.ts';

const call = { method: 'GET', path: '/api/v1/pods' } as const;
const metadata = { resourceVersion: '7', continue: 'next' };
const bodyOf = (items) => JSON.stringify({ kind: 'PodList', apiVersion: 'v1', metadata, items });

it('reads what JSON.parse reads, wherever an item looks like the start of another', async () => {
  const item = fc.record({ length: fc.nat(40_000), nested: fc.constantFrom(0, 0, 0, 2) });
  await fc.assert(
    fc.property(fc.array(item, { maxLength: 12 }), (shapes) => {
      const items = shapes.map(({ length, nested }, index) => ({
        metadata: { name: `${index}${'x'.repeat(length)}},{"metadata":` },
        templates: Array.from({ length: nested }, () => ({ metadata: {} })),
      }));
      const page = readPage(bodyOf(items), call);
      expect([page.metadata, [...page.items]]).toEqual([metadata, items]);
    }),
    { seed: 1 },
  );
});

it('refuses a large page that is cut short or damaged', () => {
  const body = bodyOf(
    Array.from({ length: 9 }, (_, index) => ({ metadata: { name: `${index}`.repeat(30_000) } })),
  );
  for (const damaged of [body.slice(0, -2), body.slice(0, 100_000), body.replace('"333', '333')]) {
    expect(() => [...readPage(damaged, call).items]).toThrow('is not JSON');
  }
});
