import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { createClientFromTransport } from '../client/create-client.ts';
import { getIfExists } from '../client/get-if-exists.ts';
import { isNotFound, isTransient } from '../errors/predicates.ts';
import { Pods } from '../objects/built-in-resources.ts';
import { listWatch } from './list-watch.ts';

const pod = (name, metadata = {}) => ({ metadata: { name, uid: name, resourceVersion: '5', ...metadata } });
const reply = (body, status = 200, headers = {}) => ({
  status,
  headers,
  body: typeof body === 'string' ? body : JSON.stringify(body),
});
const page = (items, metadata = {}) => reply({ metadata: { resourceVersion: '50', ...metadata }, items });
const event = (object) => `${JSON.stringify({ type: 'ADDED', object })}\n`;

/** Each watch plays the next entry of `streams` and ends. After the last, watches stay silent. */
function standIn(send, streams = []) {
  return createClientFromTransport({
    send: async (request) => send(request),
    async stream({ signal }) {
      const pieces = streams.shift();
      const body = (async function* () {
        if (pieces) yield* pieces;
        else await new Promise((resolve) => signal.addEventListener('abort', resolve));
      })();
      return { status: 200, headers: {}, body };
    },
    close() {},
  });
}

describe('listWatch', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
  afterEach(() => vi.useRealTimers());

  async function follow(client, forMs = 10_000) {
    const seen = [];
    const stop = new AbortController();
    const running = (async () => {
      for await (const { type, object, error } of listWatch(client, Pods, { signal: stop.signal }))
        seen.push([type, object?.metadata.name ?? error?.code].join(' ').trim());
    })().catch((error) => error);
    await vi.advanceTimersByTimeAsync(forMs);
    stop.abort('over');
    expect(await running).toBe('over');
    return seen;
  }

  const JUNK = [
    null,
    'text',
    {},
    { metadata: [] },
    { metadata: { name: 7 } },
    pod('x', { ownerReferences: {} }),
    pod('x', { ownerReferences: [null] }),
    pod('x', { finalizers: 'a' }),
    pod('x', { labels: [] }),
  ];

  it.each(JUNK)('reports the event %j, and lists again', async (junk) => {
    const client = standIn(() => page([pod('a')]), [[event(junk)]]);
    expect(await follow(client)).toEqual(['added a', 'synced', 'error EBADREPLY', 'synced']);
  });

  it.each(JUNK)('reports the list item %j, first or later, and lists again', async (junk) => {
    const pages = [page([junk]), page([pod('a')]), page([junk]), page([pod('b')])];
    expect(await follow(standIn(() => pages.shift(), [['nonsense\n']]))).toEqual([
      'error EBADREPLY',
      'added a',
      'synced',
      'error EBADREPLY',
      'error EBADREPLY',
      'deleted a',
      'added b',
      'synced',
    ]);
  });

  it.each([
    ['in pieces', () => Array(40).fill('x'.repeat(2 ** 20))],
    ['whole', () => [event(pod('x', { annotations: { a: 'x'.repeat(40 * 2 ** 20) } }))]],
  ])('reports a line of 40 MiB that comes %s, and lists again', async (_, pieces) => {
    expect(await follow(standIn(() => page([]), [pieces()]))).toEqual([
      'synced',
      'error EBADREPLY',
      'synced',
    ]);
  });

  it('lists again when the versions have gone down, as after a restore of etcd', async () => {
    const pages = [page([pod('a')])];
    const client = standIn(() => pages.shift() ?? page([pod('b')], { resourceVersion: '9' }), [[]]);
    expect(await follow(client)).toEqual([
      'added a',
      'synced',
      'error 410',
      'deleted a',
      'added b',
      'synced',
    ]);
  });

  it('asks for one object, once, to learn that a quiet server has not gone back', async () => {
    const limits = [];
    const send = ({ query }) => (limits.push(query.get('limit')), page([], { resourceVersion: '100' }));
    expect(await follow(standIn(send, [[]]), 100_000)).toEqual(['synced']);
    expect(limits).toEqual(['500', '1']);
  });
});

describe('a paged list', () => {
  it('starts over in pages when its token expires', async () => {
    const queries = [];
    const pages = [
      page([pod('old')], { continue: 't' }),
      reply({ kind: 'Status', reason: 'Expired' }, 410),
      page([pod('a')], { continue: 't' }),
      page([pod('b')]),
    ];
    const { items } = await standIn(({ query }) => (queries.push(String(query)), pages.shift())).list(Pods);
    expect(items.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
    expect(queries).toEqual(['limit=500', 'limit=500&continue=t', 'limit=500', 'limit=500&continue=t']);
  });

  it.each([[['a', 'a']], [['a', 'b', 'a']], [[7]]])('refuses the tokens %j', async (tokens) => {
    const client = standIn(() => page([], { continue: tokens.shift() }));
    await expect(client.list(Pods)).rejects.toMatchObject({ code: 'EBADREPLY' });
  });
});

describe('a 404', () => {
  const read = (response) =>
    getIfExists(
      standIn(() => response),
      Pods,
      { namespace: 'a', name: 'b' },
      { maxRetries: 0 },
    );

  it.each([
    reply('404 page not found\n', 404),
    reply('<html>Not Found</html>', 404, { server: 'nginx' }),
    reply({ message: 'no Route matched' }, 404, { server: 'kong' }),
    reply('', 404, { server: 'envoy' }),
  ])('from a gateway is a transient error: %j', async (response) => {
    const error = await read(response).catch((caught) => caught);
    expect([error?.code, isNotFound(error), isTransient(error)]).toEqual([404, false, true]);
    expect(error.message).toContain('in front of the API server');
  });

  it.each([
    reply({ kind: 'Status', code: 404 }, 404, { date: 'now' }),
    reply({ reason: 'NotFound' }, 404, { date: 'now' }),
    reply('404 page not found\n', 404, { 'audit-id': '1' }),
    reply('', 404),
    reply({}, 404),
  ])('from the API server or a fake means that the object is gone: %j', async (response) => {
    expect(await read(response)).toBeUndefined();
  });
});
