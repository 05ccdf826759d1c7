import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { idOf, Store } from './store.ts';

it('keeps every index equal to a scan, whenever it was added', async () => {
  const words = ['a', 'b', '__proto__'];
  const word = fc.constantFrom(...words);
  const object = fc.record({
    metadata: fc.record({ namespace: word, name: word, finalizers: fc.array(word) }),
  });
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), object), { size: 'medium' }), (steps) => {
      const store = new Store<(typeof steps)[0][1]>();
      store.addIndex('early', ({ metadata }) => metadata.finalizers);
      for (const [isDelete, object] of steps) store.set(idOf(object), isDelete ? undefined : object);
      store.addIndex('late', ({ metadata }) => metadata.finalizers);
      for (const value of words) {
        const scanned = store.list().filter(({ metadata }) => metadata.finalizers.includes(value));
        for (const index of ['early', 'late']) {
          expect(store.index(index).find(value)).toHaveLength(scanned.length);
          expect(store.index(index).count(value)).toBe(scanned.length);
          expect(new Set(store.index(index).find(value))).toEqual(new Set(scanned));
        }
      }
    }),
    { seed: 1 },
  );
});

it('refuses an unknown index and a second of one name', () => {
  const store = new Store();
  store.addIndex('node', () => []);
  expect(() => store.index('nodes')).toThrow('Add it, or use one of "node"');
  expect(() => store.addIndex('node', () => [])).toThrow('already an index named "node"');
});
