import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { countPlaces, Places } from './places.ts';

it.each([
  [3, 10, 3],
  ['25%', 10, 2],
  ['5%', 10, 1],
  ['0%', 10, 1],
  ['100%', 7, 7],
])('%j of %i nodes is %i', (limit, nodes, places) => {
  expect(countPlaces(limit, nodes)).toBe(places);
});

it.each([0, -1, 1.5, '2', '101%', '%', undefined])('refuses maxUnavailable %j', (limit) => {
  expect(() => countPlaces(limit, 10)).toThrow('maxUnavailable must be');
});

it('never takes a node out past the limit, and never idles while one could start', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const step = fc.tuple(
    fc.constantFrom(...names),
    fc.constantFrom('down', 'up', 'failed', 'retired', 'returned'),
  );
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 4 }),
      fc.array(step, { minLength: 1, maxLength: 40 }),
      (limit, steps) => {
        const places = new Places(names, limit);
        const phase = Object.fromEntries(names.map((name) => [name, 'pending']));
        const down = {};
        const isOut = (name) =>
          ['running', 'failed'].includes(phase[name]) || (down[name] && phase[name] !== 'retired');
        const mayStart = (name) =>
          phase[name] === 'pending' &&
          names.filter((other) => phase[other] === 'running').length < limit &&
          (isOut(name) || names.filter(isOut).length < limit);
        for (const [name, what] of steps) {
          if (what === 'down' || what === 'up') places.see(name, (down[name] = what === 'down'));
          else if (phase[name] === 'running') places.finish(name, (phase[name] = what));
          for (let next; (next = places.peek()); phase[next] = 'running') {
            expect(mayStart(next)).toBe(true);
            places.start(next);
          }
          expect(names.filter(mayStart)).toEqual([]);
        }
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
