import { isRecord } from '@keelson/core/toolkit';
import { recordAt, valueAt, type Wire, withFields } from '../../wire.ts';

/** Applies a JSON Merge Patch (RFC 7386). */
export function mergePatch(current: unknown, patch: unknown): unknown {
  return isRecord(patch) ? mergeFields(current, patch, mergePatch) : patch;
}

/** `null` removes a field. Any other value goes through `merge`. */
export function mergeFields(
  current: unknown,
  patch: Wire,
  merge: (current: unknown, patch: unknown, key: string) => unknown,
): Wire {
  const fields = Object.entries(patch).map(([key, value]) => [
    key,
    value === null ? undefined : merge(valueAt(current, key), value, key),
  ]);
  return withFields(recordAt(current), Object.fromEntries(fields));
}
