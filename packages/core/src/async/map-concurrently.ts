import { checkCount } from '../errors/arguments.ts';
import type { Abortable } from './sleep.ts';

/**
 * Maps `items` with at most `concurrency` calls running, and keeps their order. After a failure or an abort
 * it starts nothing new, lets running calls settle, and rejects with the first error or `signal.reason`.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  map: (item: T, index: number) => R | Promise<R>,
  { concurrency, signal }: Abortable & { concurrency: number },
): Promise<R[]> {
  checkCount('concurrency', concurrency);
  signal?.throwIfAborted();
  const results: R[] = [];
  const errors: unknown[] = [];
  const remaining = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of remaining) {
      if (errors.length > 0) return;
      try {
        signal?.throwIfAborted();
        results[index] = await map(item, index);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, work));
  if (errors.length > 0) throw errors[0];
  return results;
}
