import { inspect } from 'node:util';
import { Deployments, Nodes } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import {
  AlreadyOwnedError,
  ClaimError,
  getControllerOf,
  isControlledBy,
  setControllerReference,
} from './index.ts';

const owner = { metadata: { namespace: 'shop', name: 'web', uid: 'ours' } };
const reference = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  name: 'web',
  uid: 'ours',
  controller: true,
  blockOwnerDeletion: true,
};
const child = (ownerReferences) => ({ metadata: { namespace: 'shop', name: 'c', ownerReferences } });

describe('setControllerReference', () => {
  it.each([
    ['no owners', null, [reference]],
    ['another owner', [{ uid: 'x' }], [{ uid: 'x' }, reference]],
    ['a plain reference to the owner', [{ uid: 'ours' }], [reference]],
    ['the reference already', [reference], [reference]],
  ])('leaves one controller reference on an object with %s', (_name, before, after) => {
    const object = child(before);
    setControllerReference(owner, object, Deployments);
    expect(object.metadata.ownerReferences).toEqual(after);
    expect(isControlledBy(object, owner)).toBe(true);
  });

  it('does not take an object from another owner of the same name', () => {
    const object = child([{ ...reference, uid: 'old' }]);
    expect(() => setControllerReference(owner, object, Deployments)).toThrow(AlreadyOwnedError);
    expect(isControlledBy(object, owner)).toBe(false);
  });

  it.each([{ namespace: 'other', name: 'c' }, { name: 'c' }])(
    'refuses a namespaced owner for %j',
    (metadata) => {
      expect(() => setControllerReference(owner, { metadata }, Deployments)).toThrow(
        'same metadata.namespace',
      );
    },
  );

  it('lets a cluster-scoped owner control anything', () => {
    const object = {};
    setControllerReference({ metadata: { name: 'n', uid: 'u' } }, object, Nodes, {
      blockOwnerDeletion: false,
    });
    expect(getControllerOf(object)).toMatchObject({ kind: 'Node', uid: 'u', blockOwnerDeletion: false });
  });
});

it('counts no orphan as controlled by an owner without a UID', () => {
  expect(isControlledBy(child(), {})).toBe(false);
});

it('keeps claimed objects out of a logged ClaimError', () => {
  const error = new ClaimError([{ data: { password: 'aHVudGVyMg==' } }], [new Error('refused')]);
  expect(error.claimed).toHaveLength(1);
  expect(inspect(error, { depth: null }) + JSON.stringify(error)).not.toContain('aHVudGVyMg');
});

it.each([
  [{ kind: 'ConfigMap', apiVersion: 'v1' }, true],
  [{ kind: 'Deployment', apiVersion: 'example.com/v1' }, true],
  [{ kind: 'Deployment', apiVersion: 'apps/v1beta2' }, false],
  [{ kind: '', apiVersion: '' }, false],
])('an owner of the type %j contradicts Deployments: %s', (type, isRefused) => {
  const set = () =>
    setControllerReference({ ...owner, ...type }, { metadata: { namespace: 'shop' } }, Deployments);
  if (isRefused) expect(set).toThrow('Pass the resource of the owner');
  else expect(set).not.toThrow();
});
