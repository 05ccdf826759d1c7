import { inspect } from 'node:util';
import { expect, it } from 'vitest';
import { ConfigMaps, Nodes } from '../objects/built-in-resources.ts';
import { createClient, createClientFromTransport } from './create-client.ts';

const KEY = { namespace: 'n', name: 'a' };

/** A client whose every request is answered with 200 and these pieces of text. */
function answering(...pieces) {
  const sent = [];
  const client = createClientFromTransport({
    send: async (request) => (sent.push(request), { status: 200, headers: {}, body: pieces.join('') }),
    stream: async () => ({ status: 200, headers: {}, body: pieces }),
    close() {},
  });
  return { client, sent };
}

async function watchAll(...pieces) {
  const events = [];
  for await (const event of answering(...pieces).client.watch(Nodes, { resourceVersion: '1' }))
    events.push(event);
  return events;
}

it.each([
  [
    'an update without a version',
    (client) => client.update(ConfigMaps, { metadata: KEY }),
    'no metadata.resourceVersion',
  ],
  [
    'an object of another kind',
    (client) => client.create(ConfigMaps, { kind: 'Secret', metadata: KEY }),
    'kind is "Secret"',
  ],
  ['no object', (client) => client.create(ConfigMaps, null), 'Expected a ConfigMap'],
  ['no resource', (client) => client.list('pods'), 'Expected a resource'],
  [
    'an unknown patch type',
    (client) => client.patch(ConfigMaps, KEY, { type: 'constructor', body: {} }),
    'patch.type',
  ],
  [
    'a JSON Patch that is no list',
    (client) => client.patch(ConfigMaps, KEY, { type: 'json', body: {} }),
    'array of operations',
  ],
  [
    'a merge patch that is a list',
    (client) => client.patch(ConfigMaps, KEY, { type: 'merge', body: [] }),
    'must be an object',
  ],
  [
    'an apply without a manager',
    (client) => client.patch(ConfigMaps, KEY, { type: 'apply', body: {} }),
    'fieldManager',
  ],
  [
    'force without apply',
    (client) => client.patch(ConfigMaps, KEY, { type: 'merge', body: {} }, { force: true }),
    'force is only',
  ],
  [
    'a fractional grace period',
    (client) => client.evict(KEY, { gracePeriodSeconds: 0.5 }),
    'gracePeriodSeconds',
  ],
  ['a page size of 0', (client) => client.list(Nodes, { pageSize: 0 }), 'pageSize'],
  ['a bad selector', (client) => client.list(Nodes, { labelSelector: 'a in' }), 'selector'],
  ['an unknown method', (client) => client.request({ method: 'get', path: '/' }), 'method must be'],
  [
    'a dry-run DELETE whose body cannot carry it',
    (client) => client.request({ method: 'DELETE', path: '/a?dryRun=All', body: 'a: b' }),
    'JSON object',
  ],
  ['a short idle limit', (client) => client.watch(Nodes, { idleTimeoutMs: 10 }).next(), 'idleTimeoutMs'],
  [
    'an aborted signal',
    (client) => client.delete(ConfigMaps, KEY, { signal: AbortSignal.abort(new Error('stop')) }),
    'stop',
  ],
])('rejects %s before any request', async (_, call, message) => {
  const { client, sent } = answering('{}');
  await expect(call(client)).rejects.toThrow(message);
  expect(sent).toEqual([]);
});

it.each([
  '<html>hunter2',
  '"hunter2"',
  'null',
  '{"data":"hunter2"}',
  '{"kind":"Status","metadata":{"resourceVersion":"7"}}',
])('does not take %s for a list, or quote it', async (body) => {
  const error = await answering(body)
    .client.list(Nodes)
    .catch((caught) => caught);
  expect(error.code).toBe('EBADREPLY');
  expect(inspect(error)).not.toContain('hunter2');
});

it('reads a list that leaves out its items as empty, as Kubernetes 1.30 sends for some kinds', async () => {
  const { client } = answering('{"kind":"NodeList","apiVersion":"v1","metadata":{"resourceVersion":"7"}}');
  expect((await client.list(Nodes)).items).toEqual([]);
});

it('copies the options of a raw DELETE into its body, since the server then ignores the query', async () => {
  const { client, sent } = answering('{}');
  const query = { gracePeriodSeconds: 5, propagationPolicy: 'Orphan', orphanDependents: true };
  await client.request({ method: 'DELETE', path: '/a', query, body: { preconditions: { uid: 'u' } } });
  expect(JSON.parse(sent[0].body)).toEqual({ ...query, preconditions: { uid: 'u' } });
});

it('reads the same events wherever the stream is cut into pieces', async () => {
  const text =
    '{"type":"ADDED","object":{"a":1}}\n\n{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"7"}}}\n';
  for (let cut = 0; cut <= text.length; cut++) {
    expect(await watchAll(text.slice(0, cut), text.slice(cut))).toEqual([
      { type: 'ADDED', object: { a: 1 } },
      { type: 'BOOKMARK', resourceVersion: '7' },
    ]);
  }
});

it.each([
  ['ends inside an event', ['{"type":'], 'middle of an event'],
  ['sends something else', ['{"kind":"Status"}\n'], 'other than an event'],
  ['never ends its line', Array(33).fill('x'.repeat(2 ** 20)), 'over 32 MiB'],
])('fails a watch that %s', async (_, pieces, message) => {
  await expect(watchAll(...pieces)).rejects.toThrow(message);
});

it.each([
  [{}, 'must be a KubeConfig'],
  [{ getCurrentCluster: () => null }, 'no current cluster'],
  [{ getCurrentCluster: () => ({ server: 'host:6443' }) }, 'server in the kubeconfig must be a full URL'],
  [
    { getCurrentCluster: () => ({ server: 'https://host', proxyUrl: 'host' }) },
    'proxy-url in the kubeconfig',
  ],
])('says what is wrong with kubeconfig %#', (kubeConfig, message) => {
  expect(() => createClient(kubeConfig)).toThrow(message);
});
