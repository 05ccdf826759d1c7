import { KubeError } from '@keelson/core';
import { describe, expect, it, vi } from 'vitest';
import { AdoptionRefusedError, BaseControllerRefManager, recheckDeletionTimestamp } from './index.ts';

const DELETED = { deletionTimestamp: '2024-01-01T00:00:00Z' };
const owner = (metadata) => ({ kind: 'Widget', metadata: { name: 'w', uid: 'ours', ...metadata } });
const child = (uid, app, metadata) => ({
  metadata: { name: 'c', labels: { app }, ownerReferences: uid && [{ uid, controller: true }], ...metadata },
});
const managerWith = (options) =>
  new BaseControllerRefManager({ controller: owner(), selector: 'app=web', ...options });
const handlers = () => ({ adopt: vi.fn(), release: vi.fn() });

describe('claimObject', () => {
  it.each([
    ["another's matching child", owner(), child('theirs', 'web'), false, undefined],
    ["another's other child", owner(), child('theirs', 'db'), false, undefined],
    ['our matching child', owner(), child('ours', 'web'), true, undefined],
    ['our terminating child', owner(), child('ours', 'web', DELETED), true, undefined],
    ['our child that strayed', owner(), child('ours', 'db'), false, 'release'],
    ['a stray child of a deleted owner', owner(DELETED), child('ours', 'db'), false, undefined],
    ['a matching orphan', owner(), child(null, 'web'), true, 'adopt'],
    [
      'one with only a plain owner',
      owner(),
      child(null, 'web', { ownerReferences: [{ uid: 'x' }] }),
      true,
      'adopt',
    ],
    ['an orphan, for a deleted owner', owner(DELETED), child(null, 'web'), false, undefined],
    ['a terminating orphan', owner(), child(null, 'web', DELETED), false, undefined],
    ['an unrelated orphan', owner(), child(null, 'db'), false, undefined],
  ])('settles %s', async (_name, controller, object, owned, action) => {
    const canAdopt = vi.fn();
    const { adopt, release } = handlers();
    expect(await managerWith({ controller, canAdopt }).claimObject(object, { adopt, release })).toBe(owned);
    expect(adopt.mock.calls).toEqual(action === 'adopt' ? [[object]] : []);
    expect(release.mock.calls).toEqual(action === 'release' ? [[object]] : []);
    expect(canAdopt).toHaveBeenCalledTimes(action === 'adopt' ? 1 : 0);
  });

  it('lets a given match overrule the selector', async () => {
    expect(await managerWith().claimObject(child(null, 'db'), { ...handlers(), match: () => true })).toBe(
      true,
    );
  });

  it.each([child(null, 'web'), child('ours', 'db')])('takes only a 404 for "not owned"', async (object) => {
    const claimWith = (code) => {
      const fail = () => Promise.reject(new KubeError({ code }));
      return managerWith().claimObject(object, { adopt: fail, release: fail });
    };
    expect(await claimWith(404)).toBe(false);
    await expect(claimWith(403)).rejects.toMatchObject({ code: 403 });
  });
});

describe('canAdopt', () => {
  it.each([
    ['returns false', () => false, 'canAdopt returned false'],
    ['rejects with a 404', () => Promise.reject(new KubeError({ code: 404 })), 'NotFound'],
    ['throws at once', () => JSON.parse(''), 'JSON'],
  ])('runs once for concurrent claims, and stops them all if it %s', async (_name, check, message) => {
    const canAdopt = vi.fn(check);
    const manager = managerWith({ canAdopt });
    const writes = handlers();
    const claim = () => expect(manager.claimObject(child(null, 'web'), writes)).rejects.toThrow(message);
    await Promise.all([claim(), claim(), claim()]);
    await expect(manager.canAdopt()).rejects.toBeInstanceOf(AdoptionRefusedError);
    expect(canAdopt).toHaveBeenCalledTimes(1);
    expect(writes.adopt).not.toHaveBeenCalled();
  });

  it('is not spoiled for others by one caller that aborts', async () => {
    const { promise, resolve } = Promise.withResolvers();
    const manager = managerWith({ canAdopt: () => promise });
    const impatient = new AbortController();
    const [first, second] = [manager.canAdopt({ signal: impatient.signal }), manager.canAdopt()];
    impatient.abort('enough');
    await expect(first).rejects.toBe('enough');
    resolve();
    await expect(second).resolves.toBeUndefined();
  });

  it.each([
    ['it is being deleted', () => owner(DELETED)],
    ['it has been deleted and recreated', () => owner({ uid: 'new' })],
    ['it has been deleted', () => Promise.reject(new KubeError({ code: 404 }))],
    ['reading it failed: Forbidden', () => Promise.reject(new KubeError({ code: 403 }))],
  ])('from recheckDeletionTimestamp refuses because %s', async (why, read) => {
    const manager = managerWith({ canAdopt: recheckDeletionTimestamp(read) });
    await expect(manager.canAdopt()).rejects.toThrow(`Widget "w" cannot adopt: ${why}`);
  });

  it('from recheckDeletionTimestamp can be called on its own', async () => {
    await expect(recheckDeletionTimestamp(() => owner())()).resolves.toBeUndefined();
    await expect(recheckDeletionTimestamp(() => owner(DELETED))()).rejects.toThrow('being deleted');
  });
});

describe('the constructor', () => {
  it.each(['', ' ', {}, { matchLabels: {}, matchExpressions: [] }])(
    'needs an opt-in for the selector %j',
    (selector) => {
      expect(() => managerWith({ selector })).toThrow('pass allowEmptySelector: true');
      expect(managerWith({ selector, allowEmptySelector: true }).selector.matches({ a: 'b' })).toBe(true);
    },
  );

  it.each([null, undefined])('refuses %s as a selector, which would release every child', (selector) => {
    expect(() => managerWith({ selector })).toThrow('The selector of Widget "w" is missing');
  });

  it('refuses a controller that was never stored', () => {
    expect(() => managerWith({ controller: { metadata: { name: 'w' } } })).toThrow('metadata.uid');
  });
});
