const MAX_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for any delay. The built-in fires at once past 24.8 days, and for `Infinity`. */
export function startTimer(delayMs: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (remainingMs: number): void => {
    timer =
      remainingMs > MAX_TIMER_MS
        ? setTimeout(arm, MAX_TIMER_MS, remainingMs - MAX_TIMER_MS)
        : setTimeout(callback, Math.max(0, remainingMs));
  };
  arm(delayMs);
  return () => clearTimeout(timer);
}
