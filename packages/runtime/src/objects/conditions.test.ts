import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { isConditionTrue, removeCondition, setCondition } from './conditions.ts';

beforeEach(() => void vi.useFakeTimers({ now: new Date('2030-01-01T00:00:00.500Z') }));
afterEach(() => void vi.useRealTimers());

const ready = { type: 'Ready', status: true, reason: 'Done' };

it('moves the transition time only with the status', () => {
  const object = { metadata: { generation: 3 } };
  expect(setCondition(object, ready)).toBe(true);
  vi.advanceTimersByTime(60_000);
  expect(setCondition(object, ready)).toBe(false);
  expect(setCondition(object, { ...ready, message: 'All done' })).toBe(true);
  expect(object.status.conditions).toEqual([
    {
      ...ready,
      status: 'True',
      message: 'All done',
      observedGeneration: 3,
      lastTransitionTime: '2030-01-01T00:00:00Z',
    },
  ]);
  setCondition(object, { ...ready, status: 'Unknown' });
  expect(object.status.conditions).toMatchObject([
    { status: 'Unknown', lastTransitionTime: '2030-01-01T00:01:00Z' },
  ]);
});

it('keeps other conditions and their order', () => {
  const object = { status: { conditions: null } };
  for (const type of ['A', 'B', 'C', 'A']) setCondition(object, { ...ready, type });
  expect([removeCondition(object, 'B'), removeCondition(object, 'B'), removeCondition({}, 'B')]).toEqual([
    true,
    false,
    false,
  ]);
  expect(object.status.conditions.map(({ type }) => type)).toEqual(['A', 'C']);
});

it('does not trust a condition about an earlier generation', () => {
  const object = { metadata: { generation: 1 } };
  setCondition(object, ready);
  expect([isConditionTrue(object, 'Ready'), isConditionTrue(object, 'Other')]).toEqual([true, false]);
  object.metadata.generation++;
  expect(isConditionTrue(object, 'Ready')).toBe(false);
});

it.each([
  [{ type: '' }, 'needs a type'],
  [{ status: 'true' }, 'The status of condition Ready'],
  [{ reason: 'not ready' }, 'The reason of condition Ready'],
])('refuses %j', (change, message) => {
  expect(() => setCondition({}, { ...ready, ...change })).toThrow(message);
});

it('truncates a message to what the API server accepts', () => {
  const object = {};
  setCondition(object, { type: 'Ready', status: true, reason: 'Up', message: 'x'.repeat(40_000) });
  expect(object.status.conditions[0].message).toHaveLength(32_768);
});

it.each([[{ conditions: [] }], [undefined]])('refuses the status %j in place of its object', (status) => {
  expect(() => setCondition(status, ready)).toThrow('Pass the whole object');
  expect(() => removeCondition(status, 'Ready')).toThrow('Pass the whole object');
  expect(() => isConditionTrue(status, 'Ready')).toThrow('Pass the whole object');
});
