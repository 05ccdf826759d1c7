import { keyOf, type KubeObject, type ObjectKey } from '@keelson/core';

/** Names this very object, and no later one of the same name. */
export function identityOf(object: KubeObject): ObjectKey & { uid: string | undefined } {
  return { ...keyOf(object), uid: object.metadata?.uid };
}
