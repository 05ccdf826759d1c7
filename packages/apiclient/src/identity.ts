import type { Resource } from '@keelson/core';

export type Kind = Pick<Resource, 'apiVersion' | 'kind'>;

/** Resources are structural, so two values may stand for one kind. */
export function isSameKind(a: Kind, b: Kind): boolean {
  return a.apiVersion === b.apiVersion && a.kind === b.kind;
}
