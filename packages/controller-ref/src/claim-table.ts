import { getControllerOf, type KubeObject } from '@keelson/core';

export type ClaimAction = 'keep' | 'adopt' | 'release' | 'ignore';

/** What a controller should do about one object. `matches` is called only if the answer depends on it. */
export function decideClaim<T extends KubeObject>(
  controller: KubeObject,
  object: T,
  matches: (object: T) => boolean,
): ClaimAction {
  const reference = getControllerOf(object);
  if (!reference) {
    return !isTerminating(controller) && !isTerminating(object) && matches(object) ? 'adopt' : 'ignore';
  }
  if (reference.uid !== controller.metadata?.uid) return 'ignore';
  if (matches(object)) return 'keep';
  // What happens to the children of a deleted controller is up to the garbage collector.
  return isTerminating(controller) ? 'ignore' : 'release';
}

export function isTerminating(object: KubeObject): boolean {
  return Boolean(object.metadata?.deletionTimestamp);
}
