import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { ConfigMaps, Deployments, Nodes } from '../objects/built-in-resources.ts';
import { defineResource } from '../objects/resource.ts';
import { checkRawPath, collectionPath, objectPath } from './paths.ts';
import { selectionQuery } from './selection.ts';

it('builds the paths of core, grouped and cluster-scoped kinds', () => {
  expect(collectionPath(ConfigMaps, undefined)).toBe('/api/v1/configmaps');
  expect(objectPath(Nodes, { name: 'a:B?c' })).toBe('/api/v1/nodes/a%3AB%3Fc');
  expect(objectPath(Deployments, { namespace: 'n', name: 'd' }, 'scale')).toBe(
    '/apis/apps/v1/namespaces/n/deployments/d/scale',
  );
});

it.each(['', '.', '..', 'a/b', '%2E%2E', '\ud800', 'x'.repeat(1025), null, 3])(
  'refuses bad segment %# everywhere',
  (bad) => {
    expect(() => objectPath(ConfigMaps, { namespace: 'n', name: bad })).toThrow('not a valid name');
    expect(() => collectionPath(ConfigMaps, bad)).toThrow('not a valid namespace');
    expect(() => objectPath(Nodes, { name: 'a' }, bad)).toThrow('not a valid subresource');
  },
);

it('says when a key does not fit the kind', () => {
  expect(() => objectPath(ConfigMaps, { name: 'a' })).toThrow('ConfigMap "a" is namespaced');
  expect(() => objectPath(Nodes, { namespace: 'n', name: 'a' })).toThrow('Node is cluster-scoped');
  expect(() => objectPath(Nodes, 'a')).toThrow('key must be an object');
});

it('any name is either refused or stays one segment', async () => {
  const names = fc.string({ unit: fc.constantFrom(...'./%\\?#; \n2eEü') });
  const property = fc.property(names, (name) => {
    fc.pre(!/^\.{0,2}$|[/%]/.test(name));
    const { pathname } = new URL(objectPath(Nodes, { name }), 'https://host');
    expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'api', 'v1', 'nodes', name]);
  });
  await fc.assert(property, { seed: 1 });
});

it.each(['/', '/version/', '/apis/apps/v1/', '/api/v1/nodes/a%3Ab', '/api/v1/nodes/a/proxy/'])(
  'accepts the raw path %s',
  (path) => {
    expect(() => checkRawPath(path)).not.toThrow();
  },
);

it.each([
  '',
  'api',
  '//host',
  '/api/v1/nodes/',
  '/api/v1/nodes/..',
  '/a/%2e%2E/b',
  '/a/b%2Fc',
  '/a b',
  '/a\r\nb',
  '/a#b',
  '/a\\b',
])('refuses the raw path %j', (path) => {
  expect(() => checkRawPath(path)).toThrow('not a safe request path');
});

it.each([{ apiVersion: '../v1' }, { plural: 'a/b' }, { kind: '' }, { namespaced: undefined }])(
  'refuses a resource with %o',
  (bad) => {
    expect(() => defineResource({ ...Nodes, ...bad })).toThrow(Object.keys(bad)[0]);
  },
);

it('keeps the value of a field selector from adding terms', () => {
  expect(selectionQuery({ fieldSelector: { 'a.b': 'x,c=\\' } }).fieldSelector).toBe('a.b=x\\,c\\=\\\\');
  expect(() => selectionQuery({ fieldSelector: { 'a,b': 'x' } })).toThrow('fieldSelector');
  expect(() => selectionQuery({ fieldSelector: { 'spec.nodeName': undefined } })).toThrow('fieldSelector');
});
