import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { EventRecorder } from './event-recorder.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp() {
  const writes = [];
  const client = {
    create: async (_, event) => writes.push(event),
    patch: async (_, _key, { body }) => writes.push(body),
  };
  const recorder = new EventRecorder(client, { component: 'tester' });
  async function record(message, { name = 'a', type = 'Normal', thenWaitMs = 600 } = {}) {
    recorder.record(
      { apiVersion: 'v1', kind: 'Node', metadata: { name } },
      { type, reason: 'Step', message },
    );
    await vi.advanceTimersByTimeAsync(thenWaitMs);
  }
  return { writes, record };
}

it('writes 25 times for one object, then once in five minutes, with the whole count', async () => {
  const { writes, record } = setUp();
  for (let index = 0; index < 400; index++) await record('again');
  expect(writes).toHaveLength(25);
  await vi.advanceTimersByTimeAsync(61_000);
  await record('again');
  await record('again');
  expect(writes.slice(25)).toMatchObject([{ count: 401 }]);
});

it('still writes for another object, and a warning after many normal Events', async () => {
  const { writes, record } = setUp();
  for (let index = 0; index < 30; index++) await record('again');
  await record('other', { name: 'b' });
  await record('bad', { type: 'Warning' });
  expect(writes.slice(25).map(({ message }) => message)).toEqual(['other', 'bad']);
});

it('stops combining messages after ten quiet minutes', async () => {
  const { writes, record } = setUp();
  for (let index = 1; index <= 11; index++) await record(`step ${index}`);
  await vi.advanceTimersByTimeAsync(600_000);
  await record('later');
  expect(writes.slice(8).map(({ message, count }) => `${count} ${message}`)).toEqual([
    '1 step 9',
    '1 (combined from similar events): step 10',
    '2 (combined from similar events): step 11',
    '1 later',
  ]);
});

it('combines messages from the tenth with one reason', async () => {
  const { writes, record } = setUp();
  for (let index = 1; index <= 11; index++) await record(`step ${index}`);
  expect(writes.slice(8)).toMatchObject([
    { message: 'step 9', count: 1 },
    { message: '(combined from similar events): step 10', count: 1 },
    { message: '(combined from similar events): step 11', count: 2 },
  ]);
});
