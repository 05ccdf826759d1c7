import { vi } from 'vitest';

export function startFakeTime() {
  vi.useFakeTimers({
    now: Date.parse('2030-01-01T00:00:00Z'),
    toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'],
  });
}

const isYielding = () => process.getActiveResourcesInfo().includes('Immediate');

/** Runs timers, one at a time, until the promise settles. */
export async function settle<T>(promise: Promise<T>): Promise<T> {
  const progress = { isSettled: false };
  const stop = () => (progress.isSettled = true);
  promise.then(stop, stop);
  let idleTurns = 0;
  for (const limit = Date.now() + 3_600_000; ; vi.advanceTimersToNextTimer()) {
    // Long computations yield to the event loop without a timer, and take no fake time.
    for (let turns = 0; turns === 0 || (turns < 1000 && isYielding()); turns++)
      await new Promise(setImmediate);
    if (progress.isSettled) return promise;
    idleTurns = vi.getTimerCount() === 0 ? idleTurns + 1 : 0;
    if (idleTurns > 1000 || Date.now() > limit) throw new Error('It hangs.');
  }
}
