import { ConfigMaps, Namespaces } from '@keelson/core';
import { expect, it } from 'vitest';
import { Informer } from '../cache/informer.ts';
import { whenAborted } from '../when-aborted.ts';
import { toReferrers } from './to-referrers.ts';

const at = (key: string) => {
  const [name, namespace] = key.split('/').reverse();
  return { name, ...(namespace && { namespace }) };
};

async function informerOf(resource, namesByKey, { onTestFinished }) {
  const items = Object.entries(namesByKey).map(([key, names]) => ({
    metadata: { ...at(key), uid: key, resourceVersion: '1' },
    names,
  }));
  const client = {
    list: async () => ({ items, resourceVersion: '1' }),
    async *watch(_, { signal }) {
      yield* await whenAborted(signal).then(() => []);
    },
  };
  const informer = new Informer(client, resource);
  const stop = new AbortController();
  const running = informer.run({ signal: stop.signal });
  onTestFinished(() => (stop.abort(), running));
  await informer.synced();
  return informer;
}

it.for([
  ['shop/tls', ['shop/a', 'shop/b']],
  ['blog/tls', ['blog/a']],
  ['shop/other', []],
  ['cluster-wide', ['shop/b']],
])('maps %s to the objects that name it', async ([key, referrers], context) => {
  const names = {
    'shop/a': 'tls',
    'shop/b': ['tls', undefined, 'tls', 'cluster-wide'],
    'shop/c': undefined,
    'shop/d': 'blog/tls',
    'blog/a': ['tls'],
  };
  const informer = await informerOf(ConfigMaps, names, context);
  const map = toReferrers(informer, (object) => object.names);
  const second = toReferrers(informer, () => 'unrelated');
  expect(map({ metadata: at(key) })).toEqual(referrers.map(at));
  expect(second({ metadata: at(key) })).toEqual([]);
});

it('lets a cluster-scoped object name a namespaced one', async (context) => {
  const informer = await informerOf(Namespaces, { a: 'shop/tls', b: 'tls' }, context);
  expect(toReferrers(informer, (object) => object.names)({ metadata: at('shop/tls') })).toEqual([
    { name: 'a' },
  ]);
});

it('refuses a resource in place of an informer', () => {
  expect(() => toReferrers(ConfigMaps, () => 'tls')).toThrow('manager.informerFor');
});
