import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError } from '../errors/kube-error.ts';
import { Nodes } from '../objects/built-in-resources.ts';
import { listWatch } from './list-watch.ts';
import { Snapshot } from './snapshot.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const DOWN = new ConnectionError('down', { code: 'ECONNREFUSED', requestSent: false });
const EXPIRED = new KubeError({ code: 410 });
const BOOKMARK = { type: 'BOOKMARK', resourceVersion: '9' };

/** Plays one entry per watch: an error to throw, or an event after which the stream ends. */
async function play(script) {
  const calls = [];
  const pauses = [];
  const end = new Error('The script is over');
  const client = {
    list: async () => (calls.push('list'), { items: [], resourceVersion: '1' }),
    async *watch(_, { resourceVersion }) {
      calls.push(resourceVersion);
      const step = script.shift() ?? end;
      if (step instanceof Error) throw step;
      yield step;
    },
  };
  const running = (async () => {
    for await (const event of listWatch(client, Nodes, { backoff: { jitter: 0 } })) {
      if (event.type === 'error') pauses.push(event.retryInMs);
    }
  })().catch((error) => error);
  await vi.runAllTimersAsync();
  expect(await running).toBe(end);
  return { calls, pauses };
}

it('resumes from the last bookmark without a list', async () => {
  expect((await play([BOOKMARK, DOWN])).calls).toEqual(['list', '1', '9', '9']);
});

it('backs off up to 30 s, and starts afresh after a change', async () => {
  const { pauses } = await play([...Array(9).fill(DOWN), { type: 'ADDED', object: {} }, DOWN]);
  expect(pauses).toEqual([200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 400]);
});

it('relists promptly when an outage ends in a 410, but backs off if the 410s go on', async () => {
  const { calls, pauses } = await play([DOWN, DOWN, DOWN, EXPIRED, EXPIRED, EXPIRED]);
  expect(pauses).toEqual([200, 400, 800, 200, 400, 800]);
  expect(calls.filter((call) => call === 'list')).toHaveLength(4);
});

it('relists when the server is behind its version, after the pause that the server asks for', async () => {
  const details = { causes: [{ reason: 'ResourceVersionTooLarge' }], retryAfterSeconds: 1 };
  expect(await play([new KubeError({ code: 504, details })])).toEqual({
    calls: ['list', '1', 'list', '1'],
    pauses: [1000],
  });
});

it('the changes between any lists add up to the last one', async () => {
  const metadata = fc.record({
    name: fc.constantFrom('a', 'b', 'c'),
    uid: fc.constantFrom('1', '2'),
    resourceVersion: fc.constantFrom('1', '2'),
  });
  const list = fc.uniqueArray(fc.record({ metadata }), { selector: (object) => object.metadata.name });
  const property = fc.asyncProperty(fc.array(list), async (lists) => {
    const snapshot = new Snapshot();
    const mirror = new Map();
    for (const objects of lists) {
      const removals = (await snapshot.missingFrom(objects)).map((object) => snapshot.remove(object, true));
      const changes = objects.flatMap((object) => [...snapshot.put(object, true)]);
      for (const { type, object } of [...removals, ...changes]) {
        const { name, uid } = object.metadata;
        expect(mirror.get(name)?.metadata.uid).toBe(type === 'added' ? undefined : uid);
        if (type === 'deleted') mirror.delete(name);
        else mirror.set(name, object);
      }
      expect(mirror).toEqual(new Map(objects.map((object) => [object.metadata.name, object])));
    }
  });
  await fc.assert(property, { seed: 1 });
});
