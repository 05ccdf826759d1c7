import { formatKey, type ObjectKey, printable, type Resource } from '@keelson/core';

/** How messages name an object: `ConfigMap default/settings`. */
export function nameObject({ kind }: Pick<Resource, 'kind'>, key: ObjectKey): string {
  return printable(`${kind} ${formatKey(key)}`);
}

export type Kind = Pick<Resource, 'apiVersion' | 'kind'>;

/** Resources are structural, so two values may stand for one kind. */
export function isSameKind(a: Kind, b: Kind): boolean {
  return a.apiVersion === b.apiVersion && a.kind === b.kind;
}
