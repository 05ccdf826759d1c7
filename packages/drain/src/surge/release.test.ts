import { expect, it } from 'vitest';
import { cameAfter, readSurgeRecord } from '../facts/surge-record.ts';
import { releasePod } from './release.ts';

const replicaSet = { metadata: { name: 'web-1', uid: 'rs' } };
const deployment = { metadata: { name: 'web', uid: 'web' } };
const podAt = (name, second) => ({
  metadata: {
    namespace: 'default',
    name,
    uid: name,
    resourceVersion: '1',
    creationTimestamp: new Date(second * 1000),
    labels: { 'pod-template-hash': '1' },
    ownerReferences: [{ kind: 'ReplicaSet', name: 'web-1', uid: 'rs', controller: true }],
  },
});

it.each([
  ['in the same second', 1],
  ['later', 2],
])('does not take a surged sibling that was created %s for the replacement', async (_when, second) => {
  const [pod, sibling] = [podAt('a', 1), podAt('b', second)];
  const client = {
    get: async () => pod,
    patch: async (_resource, _key, { body }) => ({ metadata: { annotations: body.metadata.annotations } }),
  };
  const released = [{ pod: sibling, record: { readyPods: 2 } }];
  const record = readSurgeRecord(
    await releasePod(client, pod, { replicaSet, deployment }, { members: [pod], released }),
  );
  expect([sibling, podAt('c', second)].map((each) => cameAfter(record, each))).toEqual([false, true]);
});
