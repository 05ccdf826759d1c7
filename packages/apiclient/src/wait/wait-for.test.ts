import { inspect } from 'node:util';
import { KubeError, Pods, Secrets } from '@keelson/core';
import type { V1Deployment } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { createDryRunClient } from '../dry-run/dry-run-client.ts';
import { hasCondition, isDeleted, isDeletedOrReplaced } from './checks.ts';
import { isDeploymentRolledOut } from './rollout.ts';
import { KubeWaiter } from './kube-waiter.ts';
import { waitFor } from './wait-for.ts';

const key = { namespace: 'default', name: 'subject' };

test.for([
  { own: 2, ofStatus: 1, passes: true },
  { own: 1, ofStatus: 2, passes: false },
  { ofStatus: 2, passes: true },
  { ofStatus: 1, passes: false },
  { passes: true },
])(
  'at generation 2, a condition seen at $own in a status seen at $ofStatus: $passes',
  ({ own, ofStatus, passes }) => {
    const conditions = [{ type: 'Ready', status: 'True', observedGeneration: own }];
    const object = { metadata: { generation: 2 }, status: { observedGeneration: ofStatus, conditions } };
    expect(hasCondition('Ready')(object)).toBe(passes);
    expect([
      hasCondition('Ready', 'False')(object),
      hasCondition('Other')(object),
      hasCondition('Ready')(undefined),
    ]).not.toContain(true);
  },
);

test.for<[object, boolean]>([
  [{}, true],
  [{ observedGeneration: 1 }, false],
  [{ replicas: 3 }, false],
  [{ updatedReplicas: 1 }, false],
  [{ availableReplicas: 1 }, false],
])('a Deployment that is done but for %j is rolled out: %s', ([change, passes]) => {
  const status = { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...change };
  expect(
    isDeploymentRolledOut({ metadata: { generation: 2 }, spec: { replicas: 2 }, status } as V1Deployment),
  ).toBe(passes);
});

test('a replacement counts as the deletion of the object that it replaces', () => {
  const objects = [undefined, { metadata: { uid: 'new' } }, { metadata: { uid: 'old' } }];
  expect(objects.map(isDeletedOrReplaced('old'))).toEqual([true, true, false]);
});

test('slips that would end a wait at once are refused', async () => {
  const client = createDryRunClient();
  await expect(waitFor(client, Pods, { name: 'a' }, isDeleted)).rejects.toThrow('{ namespace, name }');
  await expect(waitFor(client, Pods, { ...key, name: '' }, isDeleted)).rejects.toThrow('{ namespace, name }');
  await expect(waitFor(client, Pods, key, (async () => false) as never)).rejects.toThrow('cannot be async');
  await expect(waitFor(client, Pods, key, hasCondition as never)).rejects.toThrow('Call this function');
});

test('an abort rejects with its reason', async () => {
  const controller = new AbortController();
  const client = createDryRunClient({
    prependReactors: [({ verb }) => (verb === 'watch' ? controller.abort('stop') : undefined)],
  });
  await expect(waitFor(client, Pods, key, Boolean, { signal: controller.signal })).rejects.toBe('stop');
});

test('the timeout of a wait on a Secret can be logged', async () => {
  const client = createDryRunClient({
    objects: [{ apiVersion: 'v1', kind: 'Secret', metadata: key, data: { a: 'aHVudGVy' } }],
  });
  const error = await waitFor(client, Secrets, key, isDeleted, { timeoutMs: 1000 }).catch((caught) => caught);
  expect(error.lastState.data).toEqual({ a: 'aHVudGVy' });
  expect(inspect(error, { depth: 9 }) + JSON.stringify(error)).not.toContain('aHVudGVy');
});

test('the half-way state of a relist is no success', async () => {
  const pod = (name: string, status: string) => ({
    metadata: { namespace: 'kube-system', name, resourceVersion: status },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status }] },
  });
  const lists = [
    [pod('a', 'False')],
    [pod('a', 'True'), pod('b', 'False')],
    [pod('a', 'True'), pod('b', 'True')],
  ];
  const client = createDryRunClient({
    prependReactors: [
      ({ verb }) =>
        verb === 'list'
          ? { items: lists.shift(), resourceVersion: '5' }
          : Promise.reject(new KubeError({ code: 410 })),
    ],
  });
  await new KubeWaiter(client).waitForPodsWithLabel('!other');
  expect(lists).toEqual([]);
});
