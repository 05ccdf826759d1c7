import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError } from '../errors/kube-error.ts';
import { backoffDelay } from './backoff.ts';
import { retry, retryOnConflict } from './retry.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

async function failWith(error, options, run = retry) {
  const start = Date.now();
  const times = [];
  const operation = () => {
    times.push(Date.now() - start);
    return Promise.reject(error);
  };
  const outcome = run(operation, options).catch((caught) => caught);
  await vi.runAllTimersAsync();
  return { times, outcome: await outcome };
}

describe('retry', () => {
  it('pauses exponentially up to the cap, then rejects with the last error untouched', async () => {
    const error = Object.freeze(new Error('no'));
    const { times, outcome } = await failWith(error, { backoff: { attempts: 5, maxMs: 300, jitter: 0 } });
    expect(times).toEqual([0, 100, 300, 600, 900]);
    expect(outcome).toBe(error);
  });

  it.each([
    ['a 503', new KubeError({ code: 503 }), 20],
    ['a conflict', new KubeError({ code: 409 }), 20],
    ['a reset', new ConnectionError('', { code: 'ECONNRESET', requestSent: true }), 20],
    ['a thrown string', 'text', 20],
    ['a 404', new KubeError({ code: 404 }), 1],
    ['a bad certificate', new ConnectionError('', { code: 'CERT_HAS_EXPIRED', requestSent: false }), 1],
    ['a TypeError', new TypeError('bug'), 1],
  ])('knows whether %s is worth another try', async (_, error, tries) => {
    const { times, outcome } = await failWith(error);
    expect(times).toHaveLength(tries);
    expect(outcome).toBe(error);
  });

  it('lets shouldRetry overrule that, and reports each pause', async () => {
    const [error, onRetry] = [new TypeError('x'), vi.fn()];
    await failWith(error, { shouldRetry: () => true, onRetry, backoff: { attempts: 2, jitter: 0 } });
    expect(onRetry.mock.calls).toEqual([[{ error, attempt: 1, delayMs: 100 }]]);
  });

  it('waits as long as the server asks', async () => {
    const busy = new KubeError({ code: 429 }, { retryAfterMs: 7000 });
    expect((await failWith(busy, { backoff: { attempts: 2 } })).times).toEqual([0, 7000]);
  });

  it('rejects with the reason of an abort during a pause, or before the first try', async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, backoff: { jitter: 0 } };
    setTimeout(() => controller.abort('stop'), 150);
    expect(await failWith(new Error('no'), options)).toEqual({ times: [0, 100], outcome: 'stop' });
    expect(await failWith(new Error('no'), options)).toEqual({ times: [], outcome: 'stop' });
  });

  it('counts a success even if the signal aborted meanwhile', async () => {
    const controller = new AbortController();
    expect(await retry(() => (controller.abort(), 'written'), { signal: controller.signal })).toBe('written');
  });

  it.each([{ attempts: 0 }, { initialMs: NaN }, { maxMs: -1 }, { factor: 0.5 }, { jitter: 'some' }])(
    'refuses %o before any try',
    async (backoff) => {
      const { times, outcome } = await failWith('x', { backoff });
      expect(times).toEqual([]);
      expect(outcome.message).toContain(`backoff.${Object.keys(backoff)[0]}`);
    },
  );
});

it('retryOnConflict repeats nothing but conflicts', async () => {
  const tries = async (status) => (await failWith(new KubeError(status), {}, retryOnConflict)).times.length;
  expect(await tries({ code: 409 })).toBe(20);
  expect(await tries({ code: 409, reason: 'AlreadyExists' })).toBe(1);
  expect(await tries({ code: 503 })).toBe(1);
});

it('backoffDelay spreads its pauses, and stays finite after any number of failures', () => {
  const full = Array.from({ length: 500 }, () => backoffDelay(5000));
  expect([Math.min(...full) < 500, Math.max(...full) > 1500, Math.max(...full) <= 2000]).toEqual([
    true,
    true,
    true,
  ]);
  const added = Array.from({ length: 500 }, () => backoffDelay(1, { jitter: 0.5 }));
  expect(added.filter((delay) => delay < 100 || delay > 150)).toEqual([]);
  expect(backoffDelay(5000, { initialMs: 0 })).toBe(0);
});
