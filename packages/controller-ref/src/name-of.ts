import { formatKey, keyOf, type KubeObject, type ObjectInput } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';

/** Names an object in a message, such as `Pod "shop/web-1"`. */
export function nameOf(object: ObjectInput<KubeObject>, kind: string = object.kind ?? 'Object'): string {
  return printable(`${kind} "${formatKey(keyOf(object))}"`);
}
