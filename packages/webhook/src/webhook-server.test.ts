import { createClientFromTransport, defineResource, Pods } from '@keelson/core';
import { expect, it } from 'vitest';
import { WebhookServer } from './index.ts';

const secret = { namespace: 'home', name: 'certificate' };
const client = createClientFromTransport({
  send: () => Promise.reject(new Error('no request is expected')),
  close() {},
});
const create = (options = {}) =>
  new WebhookServer({
    client,
    name: 'operator',
    host: '127.0.0.1',
    port: 0,
    reachedAt: { service: { namespace: 'home', name: 'hooks' } },
    certificate: { secret },
    ...options,
  });
const allow = () => {};
const Things = defineResource({ apiVersion: 'a.test/v1', kind: 'Thing', plural: 'things', namespaced: true });

it.for([
  [{ client: undefined }, 'needs a client'],
  [{ name: 'My Operator' }, 'name must be a Kubernetes name'],
  [{ port: '9443' }, 'port must be an integer'],
  [{ host: '' }, 'host must be an address'],
  [{ reachedAt: {} }, 'reachedAt must be either'],
  [{ reachedAt: { url: 'http://127.0.0.1' } }, 'reachedAt.url must look like'],
  [{ reachedAt: { url: 'https://127.0.0.1/hooks' } }, 'no path'],
  [{ reachedAt: { service: { name: 'hooks' } } }, 'reachedAt.service.namespace'],
  [{ certificate: { secret, folder: 'a' } }, 'certificate must be either'],
  [{ certificate: { secret, lifetimeMs: 365 } }, 'from 10 seconds'],
  [{ register: false }, 'register must be one of'],
  [{ register: 'none' }, 'must publish its CA'],
])('refuses the options %j', ([options, message]) => {
  expect(() => create(options)).toThrow(message);
});

it.for([
  [(server) => server.validate('pods', allow), 'needs a resource'],
  [(server) => server.validate(Pods), 'needs a function'],
  [(server) => server.validate(Pods, allow, { timeoutMs: 30_000 }), 'at most 29000'],
  [(server) => server.validate(Pods, allow, { operations: [] }), 'at least one'],
  [(server) => server.validate(Pods, allow, { name: 'a/b' }), 'name must look like'],
  [(server) => server.validate(Pods, allow, { subresource: 'exec' }), 'subresource must be one of'],
  [(server) => server.validate(Things, allow, { subresource: 'eviction' }), 'Only Pods'],
  [(server) => server.validate(Pods, allow, { subresource: 'eviction', operations: ['DELETE'] }), 'CREATE'],
  [(server) => server.validate(Things, allow, { subresource: 'scale', objectSelector: {} }), 'has no labels'],
  [
    (server) => server.convert({ ...Things, versions: { v1: {} } }, {}, { hub: 'v2' }),
    'hub must be one of v1',
  ],
  [(server) => server.convert(Things, { v2: { toStorage: allow } }, { hub: 'v1' }), '{ toHub, fromHub }'],
  [(server) => server.mutate(Pods, allow, { operations: ['DELETE'] }), 'one of CREATE, UPDATE,'],
  [(server) => [1, 2].map(() => server.mutate(Pods, allow)), 'Give this one a name'],
  [
    (server) => server.convert({ ...Things, versions: { v1: {}, v2: {} } }, {}),
    'Version v2 of Thing needs a converter',
  ],
  [(server) => server.convert(Things, { v1: {} }), 'is the hub'],
])('refuses a wrong webhook (%#)', ([add, message]) => {
  expect(() => add(create())).toThrow(message);
});

it('runs once, and takes no webhook afterwards', async () => {
  const server = create();
  await expect(server.ready({ timeoutMs: 1 })).rejects.toThrow('Call run() first');
  await server.run({ signal: AbortSignal.abort() });
  expect(() => server.validate(Pods, allow)).toThrow('before run()');
  await expect(server.run()).rejects.toThrow('has been run');
});

it('registers its metrics once, although a registry is given twice', () => {
  const names = [];
  const registry = { registerMetric: ({ name }) => names.push(name) };
  const server = create({ registry });
  expect(() => server.setupWithManager({ registry })).toThrow('needs a Manager');
  server.setupWithManager({ registry, add() {}, addReadyCheck() {} });
  expect(names).toHaveLength(3);
});

it('exempts its own namespace for what it is made of, but not for custom resources', () => {
  const server = create();
  const namespaceSelector = { matchExpressions: [{ key: 'team', operator: 'Exists' }] };
  for (const resource of [Pods, Things]) server.validate(resource, allow, { namespaceSelector });
  expect(
    server
      .manifests()[0]
      .webhooks.map((webhook) => webhook.namespaceSelector.matchExpressions.map(({ key }) => key)),
  ).toEqual([['team', 'kubernetes.io/metadata.name'], ['team']]);
});

it.for([
  [{}, ['kube-system', 'kube-node-lease']],
  [
    { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kube-system' } } },
    ['kube-node-lease'],
  ],
  [{ systemNamespaces: true }, undefined],
])('exempts the system namespaces unless they are asked for: %j', ([options, exempt]) => {
  const server = create({ reachedAt: { url: 'https://127.0.0.1:9443' } });
  server.validate(Pods, allow, options);
  expect(server.manifests()[0].webhooks[0].namespaceSelector?.matchExpressions[0].values).toEqual(exempt);
});
