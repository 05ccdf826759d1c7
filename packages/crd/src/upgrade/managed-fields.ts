import { isRecord } from '@keelson/core/toolkit';
import type { V1ManagedFieldsEntry } from '@kubernetes/client-node';

/**
 * Moves the entries of retired versions to `apiVersion`. The API server converts an object to each version that an
 * entry names, so an entry of a version that is gone fails every apply. `undefined` if no entry must move.
 */
export function moveManagedFields(
  entries: readonly V1ManagedFieldsEntry[],
  apiVersion: string,
  isRetired: (apiVersion: string) => boolean,
): V1ManagedFieldsEntry[] | undefined {
  const mustMove = (entry: V1ManagedFieldsEntry): boolean => isRetired(entry.apiVersion ?? '');
  if (!entries.some(mustMove)) return undefined;
  const moved = new Map<string, V1ManagedFieldsEntry>();
  for (const given of entries) {
    const entry = mustMove(given) ? { ...given, apiVersion } : given;
    // A manager that has updated in two versions has two entries, and the server would keep only one of them.
    const identity = JSON.stringify([entry.manager, entry.operation, entry.subresource, entry.apiVersion]);
    moved.set(identity, {
      ...entry,
      fieldsV1: unite(moved.get(identity)?.fieldsV1, entry.fieldsV1) as object,
    });
  }
  return [...moved.values()];
}

function unite(left: unknown, right: unknown): unknown {
  if (!isRecord(left) || !isRecord(right)) return right ?? left;
  const keys = new Set([...Object.keys(left), ...Object.keys(right)]);
  // An empty set owns its field. Beside children, "." says the same.
  if (keys.size > 0 && [left, right].some((set) => Object.keys(set).length === 0))
    return { ...left, ...right, '.': {} };
  return Object.fromEntries(Array.from(keys, (key) => [key, unite(left[key], right[key])]));
}
