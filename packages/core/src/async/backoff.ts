import { checkCount, checkDuration } from '../errors/arguments.ts';

/** How often to try, and how long to pause in between. */
export interface Backoff {
  /** The total number of attempts, including the first. May be `Infinity`. Default 20. */
  attempts?: number | undefined;
  /** The first pause, before jitter. Default 100. */
  initialMs?: number | undefined;
  /** Each pause is this many times the one before. Default 2. */
  factor?: number | undefined;
  /** The longest pause, before jitter. Default 2,000. */
  maxMs?: number | undefined;
  /** `'full'` (the default) picks a time between 0 and the pause. A number adds up to that fraction, as in Go. */
  jitter?: 'full' | number | undefined;
}

export const DEFAULT_ATTEMPTS = 20;

/** The pause after the given number of failures in a row (1 for the first). */
export function backoffDelay(failures: number, backoff: Backoff = {}): number {
  const { initialMs = 100, factor = 2, maxMs = 2000, jitter = 'full' } = backoff;
  // The power overflows after enough failures, and 0 * Infinity is NaN.
  const pause = initialMs === 0 ? 0 : Math.min(maxMs, initialMs * factor ** (failures - 1));
  return pause * (jitter === 'full' ? Math.random() : 1 + jitter * Math.random());
}

export function checkBackoff({ attempts, initialMs, factor, maxMs, jitter }: Backoff): void {
  checkCount('backoff.attempts', attempts);
  checkDuration('backoff.initialMs', initialMs);
  checkDuration('backoff.maxMs', maxMs);
  if (factor !== undefined && !(factor >= 1)) {
    throw new RangeError(`backoff.factor must be 1 or more, but is ${factor}.`);
  }
  if (jitter !== undefined && jitter !== 'full' && !(jitter >= 0)) {
    throw new RangeError(`backoff.jitter must be 'full' or a non-negative number, but is ${jitter}.`);
  }
}
