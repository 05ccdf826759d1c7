import { getControllerOf, type KubeObject, type ObjectInput } from '@keelson/core';

export type ClaimAction = 'keep' | 'adopt' | 'release' | 'ignore';

/** A test of one object. It may be async. */
export type ObjectTest<T> = (object: T) => boolean | Promise<boolean>;

/** What a controller should do about one object. `matches` is called only if the answer depends on it. */
export async function decideClaim<T extends KubeObject>(
  controller: ObjectInput<KubeObject>,
  object: T,
  matches: ObjectTest<T>,
): Promise<ClaimAction> {
  const reference = getControllerOf(object);
  if (!reference) {
    const isAdoptable = !isTerminating(controller) && !isTerminating(object);
    return isAdoptable && (await matches(object)) ? 'adopt' : 'ignore';
  }
  if (reference.uid !== controller.metadata?.uid) return 'ignore';
  if (await matches(object)) return 'keep';
  // What happens to the children of a deleted controller is up to the garbage collector.
  return isTerminating(controller) ? 'ignore' : 'release';
}

export function isTerminating(object: ObjectInput<KubeObject>): boolean {
  return Boolean(object.metadata?.deletionTimestamp);
}
