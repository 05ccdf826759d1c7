import type { Abortable } from '@keelson/core';
import { brandError, checkCount, messageOf, quote } from '@keelson/core/toolkit';

const MAX_CALLS = 1_000_000;

/** The options of `doItSlowly`. An abort lets the running batch finish, and starts no other. */
export interface SlowStartOptions extends Abortable {
  /** The maximum number of concurrent calls. Default: no limit. */
  maxBatchSize?: number | undefined;
}

/** `doItSlowly` stopped early. `cause` is the signal's reason after an abort, and otherwise the first error. */
export class SlowStartError extends AggregateError {
  static {
    brandError(this, 'SlowStartError');
  }

  /** How many calls succeeded. */
  readonly successes: number;
  /** The indexes of the calls that failed, in order. */
  readonly failed: number[];
  /** The indexes that were never called. */
  readonly skipped: number[];
  /** What each of `failed` threw. */
  declare readonly errors: unknown[];

  constructor(
    outcome: Pick<SlowStartError, 'successes' | 'failed' | 'skipped' | 'errors'> & { cause: unknown },
  ) {
    const { successes, failed, skipped, errors, cause } = outcome;
    const tally = `${successes} succeeded, ${failed.length} failed, ${skipped.length} skipped`;
    super(errors, `Slow start stopped (${tally}): ${messageOf(cause)}`, { cause });
    this.successes = successes;
    this.failed = failed;
    this.skipped = skipped;
  }
}

/**
 * Calls `operation` for each index below `count`, in concurrent batches that double in size, so that a failure which
 * would hit every call (a quota, say) costs only a few. Resolves to `count`. After a failure or an abort it lets
 * the batch finish, skips the rest and rejects with a `SlowStartError`. `count` is at most 1,000,000.
 *
 * @example
 * await doItSlowly(missing, 1, () => client.create(Pods, pod, { signal }), { signal });
 */
export async function doItSlowly(
  count: number,
  initialBatchSize: number,
  operation: (index: number) => unknown,
  { maxBatchSize = Infinity, signal }: SlowStartOptions = {},
): Promise<number> {
  if (!Number.isInteger(count) || count < 0 || count > MAX_CALLS) {
    throw new RangeError(`count must be an integer from 0 to ${MAX_CALLS}, but is ${quote(count)}.`);
  }
  checkCount('initialBatchSize', initialBatchSize ?? NaN);
  checkCount('maxBatchSize', maxBatchSize);
  const failed: number[] = [];
  const errors: unknown[] = [];
  let started = 0;
  for (let size = initialBatchSize; started < count && failed.length === 0 && !signal?.aborted; size *= 2) {
    const batch = range(started, Math.min(count, started + Math.min(size, maxBatchSize)));
    const outcomes = await Promise.allSettled(batch.map(async (index) => operation(index)));
    for (const [offset, outcome] of outcomes.entries()) {
      if (outcome.status === 'fulfilled') continue;
      failed.push(started + offset);
      errors.push(outcome.reason);
    }
    started += batch.length;
  }
  const successes = started - failed.length;
  if (successes === count) return count;
  const cause: unknown = signal?.aborted ? signal.reason : errors[0];
  throw new SlowStartError({ successes, failed, skipped: range(started, count), errors, cause });
}

function range(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, offset) => from + offset);
}
