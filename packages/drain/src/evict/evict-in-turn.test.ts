import { ConnectionError, KubeError } from '@keelson/core';
import { expect, it } from 'vitest';
import { evictInTurn } from './evict-in-turn.ts';

const podNamed = (name, metadata = {}, ready = 'True') => ({
  metadata: { namespace: 'shop', name, uid: name, ...metadata },
  status: { conditions: [{ type: 'Ready', status: ready }] },
});
const lostReply = new ConnectionError('The connection was reset.', { code: 'ECONNRESET', requestSent: true });

it.for([
  ['is still Ready', podNamed('b'), 'accepted'],
  ['is no longer Ready', podNamed('b', {}, 'False'), 'contested'],
  ['is terminating', podNamed('b', { deletionTimestamp: new Date() }), 'contested'],
  ['has been replaced', podNamed('b', { uid: 'new' }), 'contested'],
  ['is gone', new KubeError({ code: 404 }), 'contested'],
  ['may not be patched', new KubeError({ code: 403 }), 'accepted'],
  ['cannot be patched for now', new KubeError({ code: 503 }), 'error'],
  ['was patched with no reply', lostReply, 'contested'],
])('if the sibling %s', async ([, reply, kind]) => {
  const sent = [];
  const client = {
    patch: async () => (reply instanceof Error ? Promise.reject(reply) : reply),
    evict: async (_, { preconditions }) => void sent.push(preconditions),
  };
  const turn = { sibling: podNamed('b'), resourceVersion: '7' };
  expect(await evictInTurn(client, podNamed('a'), turn, {})).toMatchObject({ kind });
  expect(sent).toEqual(kind === 'accepted' ? [{ uid: 'a', resourceVersion: '7' }] : []);
});
