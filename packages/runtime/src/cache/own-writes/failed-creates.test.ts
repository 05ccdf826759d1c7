import { setImmediate } from 'node:timers/promises';
import { ConfigMaps, createClientFromTransport, parseSelector, sleep } from '@keelson/core';
import { expect, it } from 'vitest';
import { buildObjects, start } from '../../run.test-support.ts';
import { InformerCache } from '../informer-cache.ts';

const WEBHOOK_DOWN = 'Internal error occurred: failed calling webhook "a.example.com": connection refused';
const namespace = 'default';

/** A cache of 300 objects with a silent watch, on a server that answers every create with a 500. */
async function setUp(context, message) {
  const objects = buildObjects(300);
  const counts = { listed: 0, lists: 0, running: 0, mostAtOnce: 0 };
  const client = createClientFromTransport({
    async send({ method, query, body }) {
      if (method === 'POST') {
        const name = `new-${objects.length}`;
        const metadata = {
          ...JSON.parse(body).metadata,
          name,
          uid: name,
          resourceVersion: `${objects.length}`,
        };
        if (message !== WEBHOOK_DOWN) objects.push({ metadata });
        return { status: 500, headers: {}, body: JSON.stringify({ kind: 'Status', message }) };
      }
      const selector = parseSelector(query.get('labelSelector') ?? '');
      const items = objects.filter(({ metadata }) => selector.matches(metadata.labels));
      const list = JSON.stringify({ metadata: { resourceVersion: `${objects.length - 1}` }, items });
      counts.lists++;
      counts.listed += items.length;
      counts.mostAtOnce = Math.max(counts.mostAtOnce, ++counts.running);
      for (let turn = 0; turn < 20; turn++) await setImmediate();
      counts.running--;
      return { status: 200, headers: {}, body: list };
    },
    stream: ({ signal }) => sleep(Infinity, { signal }),
    close() {},
  });
  const cache = new InformerCache(client);
  start(cache, context);
  await cache.list(ConfigMaps);
  Object.assign(counts, { listed: 0, lists: 0 });
  const create = (labels, uid = 'owner') =>
    client
      .create(ConfigMaps, {
        metadata: { namespace, generateName: 'new-', labels, ownerReferences: [{ uid }] },
      })
      .catch(() => {});
  /** Ten workers, one turn apart, each create a child and count their children. */
  const work = (labelsOf) =>
    Promise.all(
      Array.from({ length: 10 }, async (_, worker) => {
        for (let turn = 0; turn < worker; turn++) await setImmediate();
        await create(labelsOf(worker), `o${worker}`);
        return (await cache.list(ConfigMaps, { namespace, ownerUid: `o${worker}` })).items.length;
      }),
    );
  return { cache, counts, create, work };
}

it('lists nothing after a create that a webhook kept from being stored', async (context) => {
  const { counts, work } = await setUp(context, WEBHOOK_DOWN);
  expect(await work(() => ({}))).toEqual(Array(10).fill(0));
  expect(counts.lists).toBe(0);
});

it('lists only objects with its labels after a create that may have been stored', async (context) => {
  const { counts, work } = await setUp(context, 'etcdserver: request timed out');
  expect(await work((worker) => ({ set: `s${worker}` }))).toEqual(Array(10).fill(1));
  expect(counts.listed).toBe(10);
});

it.for([{}, { 'not a key': 'a' }])(
  'runs one whole list at a time after creates with the labels %j',
  async (labels, context) => {
    const { counts, work } = await setUp(context, 'etcdserver: request timed out');
    expect(await work(() => labels)).toEqual(Array(10).fill(1));
    expect(counts).toMatchObject({ mostAtOnce: 1, lists: 2 });
  },
);

it('reads by name without waiting for such a create', async (context) => {
  const { cache, counts, create } = await setUp(context, 'etcdserver: request timed out');
  await create({});
  expect(await cache.find(ConfigMaps, { namespace, name: 'c1' })).toBeDefined();
  expect(counts.lists).toBe(0);
});
