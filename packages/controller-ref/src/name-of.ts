import { formatKey, keyOf, type KubeObject, printable } from '@keelson/core';

/** Names an object in a message, such as `Pod "shop/web-1"`. */
export function nameOf(object: KubeObject, kind: string = object.kind ?? 'Object'): string {
  return printable(`${kind} "${formatKey(keyOf(object))}"`);
}
