import { ConfigMaps, createClientFromTransport, keyOf, sleep } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { buildObject, recordingLogger, start } from '../run.test-support.ts';
import { Informer } from './informer.ts';

describe('an informer reports a junk reply, caches none of it, and lists again', () => {
  const listOf = (items) => JSON.stringify({ metadata: { resourceVersion: '1' }, items });
  const badOwners = { metadata: { ...buildObject(9).metadata, ownerReferences: {} } };
  it.for(
    [
      ['a null item', listOf([null]), undefined],
      ['owner references that are not a list', listOf([badOwners]), undefined],
      ['an event with an empty object', listOf([]), '{"type":"ADDED","object":{}}\n'],
      ['a line of 40 MiB', listOf([]), 'x'.repeat(40 * 2 ** 20)],
    ].map(([name, list, line]) => ({ name, replies: () => [list, line] })),
  )('$name', async ({ replies }, context) => {
    let [list, line] = replies();
    const client = createClientFromTransport({
      async send() {
        const body = list;
        list = listOf([buildObject(1)]);
        return { status: 200, headers: {}, body };
      },
      async stream({ signal }) {
        async function* body(junk) {
          yield junk ?? (await sleep(Infinity, { signal }));
        }
        const response = { status: 200, headers: {}, body: body(line) };
        line = undefined;
        return response;
      },
      close() {},
    });
    const logger = recordingLogger();
    const informer = new Informer(client, ConfigMaps, { logger });
    const added = [];
    informer.subscribe({ onAdd: (object) => added.push(keyOf(object).name) });
    start(informer, context);
    await expect.poll(() => added).toEqual(['c1']);
    expect(logger.lines).toMatchObject([
      { level: 'warn', message: expect.stringContaining('Cannot watch configmaps') },
    ]);
  });
});

it('after a restore of etcd, the cache drops what was lost and shows own writes at lower versions', async (context) => {
  const at = (index, resourceVersion) => ({ metadata: { ...buildObject(index).metadata, resourceVersion } });
  const type = { apiVersion: 'v1', kind: 'ConfigMap' };
  let list = { metadata: { resourceVersion: '900' }, items: [at(1, '900')] };
  let created = at(2, '901');
  let restore;
  const client = createClientFromTransport({
    send: async ({ method }) => ({
      status: 200,
      headers: {},
      body: JSON.stringify(method === 'POST' ? { ...type, ...created } : list),
    }),
    async stream({ signal }) {
      async function* body() {
        yield await Promise.race([sleep(Infinity, { signal }), new Promise((send) => (restore = send))]);
      }
      return { status: 200, headers: {}, body: body() };
    },
    close() {},
  });
  const informer = new Informer(client, ConfigMaps, { backoff: { maxMs: 0 } });
  const versions = () => informer.list().map(({ metadata }) => metadata.resourceVersion);
  start(informer, context);
  await expect.poll(() => restore).toBeDefined();
  await client.create(ConfigMaps, { metadata: keyOf(created) });
  expect(versions()).toEqual(['900', '901']);

  list = { metadata: { resourceVersion: '5' }, items: [at(1, '5')] };
  const details = { causes: [{ reason: 'ResourceVersionTooLarge' }] };
  restore(`${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 504, details } })}\n`);
  await expect.poll(versions).toEqual(['5']);
  created = at(2, '6');
  await client.create(ConfigMaps, { metadata: keyOf(created) });
  expect(versions()).toEqual(['5', '6']);
});
