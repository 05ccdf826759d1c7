import {
  type Abortable,
  getIfExists,
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  retry,
} from '@keelson/core';
import { identityOf } from './identity.ts';

export const FIELD_MANAGER = 'keelson-drain';

/** A merge patch, in which `null` removes a field. */
export interface Edit {
  metadata?: {
    labels?: Record<string, string | null>;
    annotations?: Record<string, string | null>;
    ownerReferences?: object[];
  };
  spec?: object;
}

/**
 * Writes what `decide` asks for, guarded by the resourceVersion that it saw, and decides again after a conflict
 * or a lost reply. Resolves to the stored object, or to nothing if it is gone or was replaced.
 */
export function edit<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  known: T,
  decide: (current: T) => Edit | undefined,
  { signal }: Abortable,
): Promise<T | undefined> {
  return retry(
    async (attempt) => {
      const isKnown = attempt === 1 && known.metadata?.resourceVersion;
      const current = isKnown ? known : await getIfExists(client, resource, identityOf(known), { signal });
      const change = current && decide(current);
      if (!current || !change) return current;
      const body = {
        ...change,
        metadata: { ...change.metadata, resourceVersion: current.metadata?.resourceVersion },
      };
      try {
        return await client.patch(
          resource,
          keyOf(current),
          { type: 'merge', body },
          { signal, fieldManager: FIELD_MANAGER },
        );
      } catch (error) {
        if (isNotFound(error)) return undefined;
        throw error;
      }
    },
    { signal, shouldRetry: (error) => isConflict(error) || isTransient(error) },
  );
}
