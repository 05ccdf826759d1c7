import { ConnectionError, KubeError } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { ResourceVersionExpectations } from './resource-version-expectations.ts';
import { ScaleExpectations } from './scale-expectations.ts';
import { UpdateExpectations } from './update-expectations.ts';

const at = (revision, name = 'p') => ({
  metadata: { name, labels: { 'controller-revision-hash': revision } },
});
const version = (resourceVersion, uid = 'u') => ({ metadata: { name: 'p', uid, resourceVersion } });

// The three kinds behind one face, for what they share.
const kinds = {
  scale(options) {
    const all = new ScaleExpectations(options);
    return {
      all,
      expect: (key) => all.expect(key, 'delete', 'p'),
      observe: (key) => all.observe(key, 'delete', 'p'),
      check: (key) => all.check(key),
      delete: (key) => all.delete(key),
    };
  },
  update(options) {
    const all = new UpdateExpectations(undefined, options);
    return {
      all,
      expect: (key) => all.expect(key, 'new', at('old')),
      observe: (key) => all.observe(key, 'new', at('new')),
      check: (key) => all.check(key, 'new'),
      delete: (key) => all.delete(key),
    };
  },
  resourceVersion(options) {
    const all = new ResourceVersionExpectations(options);
    return {
      all,
      expect: (key) => all.expect(version('5', key)),
      observe: (key) => all.observe(version('5', key)),
      check: (key) => all.check(version('4', key)),
      delete: (key) => all.delete(version('4', key)),
    };
  },
};

describe.each(Object.entries(kinds))('%s expectations', (_name, create) => {
  it.each(['observe', 'delete'])('hold one key back until %s, and then keep nothing', (end) => {
    const kind = create();
    kind.expect('a');
    expect([kind.check('a').satisfied, kind.check('b').satisfied, kind.all.size]).toEqual([false, true, 1]);
    kind[end]('a');
    kind.observe('never expected');
    expect(kind.all.size).toBe(0);
    expect(kind.check('a')).toMatchObject({ satisfied: true, expired: false, unsatisfiedMs: 0 });
  });

  it('expire five minutes after the first check, and say so once', () => {
    let time = 0;
    const kind = create({ now: () => time });
    kind.expect('a');
    time = 50_000;
    const { missing, ...first } = kind.check('a');
    expect(first).toEqual({ satisfied: false, expired: false, unsatisfiedMs: 0, expiresInMs: 300_000 });
    time += 299_999;
    expect(kind.check('a')).toMatchObject({ satisfied: false, unsatisfiedMs: 299_999, expiresInMs: 1 });
    time += 1;
    expect(kind.check('a')).toMatchObject({
      satisfied: true,
      expired: true,
      unsatisfiedMs: 300_000,
      missing,
    });
    expect(kind.check('a')).toMatchObject({ satisfied: true, expired: false });
    expect(kind.all.size).toBe(0);
  });

  it('do not pile up for controllers that vanish without a word', () => {
    let time = 0;
    const kind = create({ now: () => time, timeoutMs: 10 });
    for (; time < 10_000; time++) kind.expect(`controller-${time}`);
    expect(kind.all.size).toBeLessThanOrEqual(31);
    expect(kind.check('controller-9980').satisfied).toBe(false);
  });

  it('refuse a bad timeout', () => {
    expect(() => create({ timeoutMs: -1 })).toThrow('timeoutMs must be');
  });
});

describe('ScaleExpectations', () => {
  it('keeps creates and deletes apart', () => {
    const scale = new ScaleExpectations();
    for (const name of ['a', 'b', 'b']) scale.expect('set', 'create', name);
    scale.expect('set', 'delete', 'a');
    scale.observe('set', 'create', 'a');
    expect(scale.check('set').missing).toEqual({ create: ['b'], delete: ['a'] });
    expect(() => scale.expect('set', 'Create', 'a')).toThrow('action must be');
  });

  it('does not expire a new expectation along with an old one', () => {
    let time = 0;
    const scale = new ScaleExpectations({ now: () => time, timeoutMs: 10 });
    scale.expect('set', 'create', 'old');
    scale.check('set');
    time = 10;
    scale.expect('set', 'create', 'new');
    expect(scale.check('set')).toMatchObject({ satisfied: false, expired: true, expiresInMs: 10 });
    expect(scale.check('set').missing.create).toEqual(['new']);
  });

  it('tracks a write whose event comes before its reply', async () => {
    const scale = new ScaleExpectations();
    await scale.track('set', 'create', 'early', async () => scale.observe('set', 'create', 'early'));
    expect(await scale.track('set', 'create', 'late', async () => 'reply')).toBe('reply');
    expect(scale.check('set').missing.create).toEqual(['late']);
  });

  it.each([
    ['a refusal', new KubeError({ code: 403 }), true],
    ['a bug', new TypeError('oops'), true],
    ['a lost reply', new ConnectionError('cut', { code: 'ECONNRESET', requestSent: true }), false],
    ['a server timeout', new KubeError({ code: 504 }), false],
    ['an unknown failure', new Error('gave up'), false],
    ['an abort', AbortSignal.abort().reason, false],
  ])('after %s, waits only if the write may have happened', async (_name, error, satisfied) => {
    const scale = new ScaleExpectations();
    await expect(scale.track('set', 'create', 'p', () => Promise.reject(error))).rejects.toBe(error);
    expect(scale.check('set').satisfied).toBe(satisfied);
  });
});

describe('UpdateExpectations', () => {
  it('waits until each object carries the revision, or is dropped', () => {
    const updates = new UpdateExpectations();
    for (const name of ['a', 'b', 'c']) updates.expect('set', 'v2', at('v1', name));
    updates.observe('set', 'v2', at('v1', 'a'));
    updates.observe('set', 'v2', at('v2', 'b'));
    updates.deleteObject('set', at('v1', 'c'));
    expect(updates.check('set', 'v2').missing).toEqual(['a']);
  });

  it('cares about one revision at a time', () => {
    const updates = new UpdateExpectations();
    updates.expect('set', 'v2', at('v1', 'a'));
    updates.expect('set', 'v3', at('v1', 'b'));
    expect(updates.check('set', 'v2').satisfied).toBe(true);
    expect(updates.check('set', 'v3').missing).toEqual(['b']);
    updates.observe('set', 'v4', at('v1', 'a'));
    expect(updates.size).toBe(0);
  });

  it('reads revisions through a given adapter', () => {
    const updates = new UpdateExpectations({
      equalToRevisionHash: (object, hash) => object.version === hash,
    });
    updates.expect('set', 'v2', at('v1'));
    updates.observe('set', 'v2', { ...at('v1'), version: 'v2' });
    expect(updates.check('set', 'v2').satisfied).toBe(true);
  });
});

describe('ResourceVersionExpectations', () => {
  it.each([
    ['10', '9', false],
    ['10', '10', true],
    ['9', '10', true],
    ['18446744073709551615', '18446744073709551614', false],
    ['10', 'opaque', false],
  ])('that await %s find %s recent enough: %s', (awaited, seen, satisfied) => {
    const versions = new ResourceVersionExpectations();
    versions.expect(version(awaited));
    expect(versions.check(version(seen)).satisfied).toBe(satisfied);
  });

  it('awaits the highest version', () => {
    const versions = new ResourceVersionExpectations();
    for (const awaited of ['9', '11', '10']) versions.expect(version(awaited));
    expect(versions.check(version('10')).missing).toBe('11');
  });

  it.each([version(undefined), version('-1'), version('18446744073709551616'), version('1', '')])(
    'refuses to await %j',
    (object) => {
      expect(() => new ResourceVersionExpectations().expect(object)).toThrow('numeric resourceVersion');
    },
  );
});
