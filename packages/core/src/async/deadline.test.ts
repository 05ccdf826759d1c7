import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { KubeError } from '../errors/kube-error.ts';
import { withDeadline } from './deadline.ts';
import { RetryPolicy } from './retry-policy.ts';
import { sleep } from './sleep.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

async function outcomeOf(promise) {
  const outcome = promise.catch((error) => error);
  await vi.runAllTimersAsync();
  return outcome;
}

describe('withDeadline', () => {
  const slow = (signal) => sleep(100, { signal });

  it('rejects with a TimeoutError, or gives what onTimeout makes', async () => {
    expect(await outcomeOf(withDeadline({ timeoutMs: 10 }, slow))).toMatchObject({ name: 'TimeoutError' });
    expect(await outcomeOf(withDeadline({ timeoutMs: 10, onTimeout: () => 'late' }, slow))).toBe('late');
  });

  it('keeps a result that arrives late', async () => {
    expect(await outcomeOf(withDeadline({ timeoutMs: 10 }, () => sleep(20).then(() => 'done')))).toBe('done');
  });

  it("rejects with the caller's reason, which is not a timeout", async () => {
    const controller = new AbortController();
    const running = withDeadline({ signal: controller.signal, timeoutMs: 10, onTimeout: () => 'late' }, slow);
    controller.abort('stop');
    expect(await outcomeOf(running)).toBe('stop');
  });

  it('ends its signal and its timer with the work', async () => {
    const signal = await withDeadline({ timeoutMs: 10 }, async (given) => given);
    expect([signal.aborted, vi.getTimerCount()]).toEqual([true, 0]);
  });
});

describe('RetryPolicy', () => {
  it.each([
    ['a denial becomes permanent after 5 s', {}, [403, 401, 403], [true, true, false]],
    ['an outage restarts the grace period', {}, [403, 503, 403, 403, 403], [true, true, true, true, false]],
    ['other API errors are permanent', {}, [404, 422, 409, 410], [false, false, true, true]],
    ['it can fail fast', { afterOutageOnly: true }, [403, 503, 403], [false, true, true]],
    [
      'it can wait for a CRD',
      { isStartupError: ({ code }) => code === 404 },
      [404, 404, 404],
      [true, true, false],
    ],
  ])('%s', (_, options, codes, expected) => {
    const policy = new RetryPolicy(options);
    const every3s = (code) => (vi.advanceTimersByTime(3000), policy.shouldRetry(new KubeError({ code })));
    expect(codes.map(every3s)).toEqual(expected);
  });
});
