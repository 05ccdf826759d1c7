import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { countSlots, Slots } from './slots.ts';

it.each([
  [3, 10, 3],
  ['25%', 10, 2],
  ['5%', 10, 1],
  ['0%', 10, 1],
  ['100%', 7, 7],
])('%j of %i nodes is %i', (limit, nodes, slots) => {
  expect(countSlots(limit, nodes)).toBe(slots);
});

it.each([0, -1, 1.5, '2', '101%', '%', undefined])('refuses maxUnavailable %j', (limit) => {
  expect(() => countSlots(limit, 10)).toThrow('maxUnavailable must be');
});

it('never passes the limit or mixes groups, and never idles while a node could start', async () => {
  const names = ['a1', 'b1', 'a2', 'b2', 'a3', 'c1'];
  const step = fc.tuple(
    fc.constantFrom(...names),
    fc.constantFrom('down', 'up', 'held', 'failed', 'retired', 'returned', 'pending'),
  );
  const steps = fc.array(step, { minLength: 1, maxLength: 40, size: 'max' });
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 4 }), fc.boolean(), steps, (limit, isGrouped, script) => {
      const groupOf = (name) => (isGrouped ? name[0] : '');
      const slots = new Slots(names, limit, groupOf);
      const state = Object.fromEntries(names.map((name) => [name, 'pending']));
      const seen = {};
      const isTaken = (name) => ['running', 'failed'].includes(state[name]);
      const isOut = (name) =>
        isTaken(name) || (['down', 'held'].includes(seen[name]) && state[name] !== 'retired');
      const mayStart = (name) =>
        state[name] === 'pending' &&
        seen[name] !== 'held' &&
        names.filter(isTaken).every((other) => groupOf(other) === groupOf(name)) &&
        names.filter((other) => state[other] === 'running').length < limit &&
        (isOut(name) || names.filter(isOut).length < limit);
      for (const [name, what] of script) {
        if (['down', 'up', 'held'].includes(what)) {
          seen[name] = what;
          slots.see(name, { isUnavailable: what !== 'up', mayStart: what !== 'held' });
        } else if (state[name] === 'running') slots.set(name, (state[name] = what));
        for (let next; (next = slots.peek()); state[next] = 'running') {
          expect(mayStart(next)).toBe(true);
          slots.set(next, 'running');
        }
        expect(names.filter(mayStart)).toEqual([]);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('finishes a group before it starts the next', () => {
  const slots = new Slots(['a1', 'b1', 'a2', 'c1', 'b2'], 1, (name) => name[0]);
  const order = [];
  for (let next; (next = slots.peek()); order.push(next)) {
    slots.set(next, 'running');
    slots.set(next, 'returned');
  }
  expect(order).toEqual(['a1', 'a2', 'b1', 'b2', 'c1']);
});
