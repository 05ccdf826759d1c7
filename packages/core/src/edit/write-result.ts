import { isSameJson } from '../objects/deep-json.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { EditResult } from './guarded-write.ts';

/** What a write did, and the object as the server now holds it. */
export interface WriteResult<T> extends EditResult<T> {
  /** `updated` only if the stored object differs from the one that was read, in more than who manages its fields. */
  outcome: 'created' | 'updated' | 'unchanged';
}

export function writeResult<T>(outcome: WriteResult<T>['outcome'], object: T): WriteResult<T> {
  return { outcome, changed: outcome !== 'unchanged', object };
}

/**
 * Compares two replies of the server, so defaults and spellings agree. A new version alone is no change: the server
 * also moves it when it only stores the same object anew, as on the first update of a Job.
 */
export function resultOf<T extends KubeObject>(before: T, stored: T): WriteResult<T> {
  const content = (object: T): object => ({
    ...object,
    metadata: { ...object.metadata, resourceVersion: undefined, managedFields: undefined },
  });
  const isSame =
    before.metadata?.resourceVersion === stored.metadata?.resourceVersion ||
    isSameJson(content(before), content(stored));
  return writeResult(isSame ? 'unchanged' : 'updated', stored);
}
