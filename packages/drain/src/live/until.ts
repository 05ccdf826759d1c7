import { type Notifier, startTimer } from '@keelson/core/toolkit';

/** A condition that time alone can make true. It calls `recheckIn` to say when that may happen. */
export type TimedCondition = (recheckIn: (delayMs: number) => void) => boolean;

/** Like `Notifier.until`. The timer wakes all waiters, so that they are still served in their order of arrival. */
export async function until(
  changes: Notifier,
  condition: TimedCondition,
  signal: AbortSignal,
): Promise<void> {
  let cancelTimer: (() => void) | undefined;
  const check = (): boolean => {
    let soonestMs = Infinity;
    if (condition((delayMs) => (soonestMs = Math.min(soonestMs, delayMs)))) return true;
    cancelTimer?.();
    if (soonestMs < Infinity) cancelTimer = startTimer(Math.max(1, Math.ceil(soonestMs)), changes.notify);
    return false;
  };
  try {
    await changes.until(check, signal);
  } finally {
    cancelTimer?.();
  }
}
