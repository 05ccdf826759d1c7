import { keyOf, type KubeObject, type ObjectKey } from '@keelson/core';

/** A key that matches this exact object, and not a new object with the same name. */
export function identityOf(object: KubeObject): ObjectKey & { uid: string | undefined } {
  return { ...keyOf(object), uid: object.metadata?.uid };
}
