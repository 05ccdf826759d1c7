import { type JsonSchema, printable } from '@keelson/core/toolkit';

export { fieldOf, type JsonSchema, MAX_SCHEMA_DEPTH as MAX_DEPTH } from '@keelson/core/toolkit';

/** Marks a node that a CRD cannot express. Its value is the reason. */
export const UNSUPPORTED = 'x-keelson-unsupported';
/** The same, for a zod object that has lost a marker. */
export const DROPPED_MARKER = 'x-keelson-dropped-marker';
/** Holds the objects of a union, until they are merged. */
export const VARIANTS = 'x-keelson-variants';
export const MAX_NODES = 200_000;

/** Adds a check that must hold beside the node's own. */
export function addCheck(node: JsonSchema, check: JsonSchema): void {
  node.allOf = [...(node.allOf ?? []), check];
}

export function refuse(path: string, reason: string, cause?: unknown): never {
  const message = printable(`A CRD cannot express ${path}: ${reason}.`);
  throw new TypeError(message, cause === undefined ? {} : { cause });
}
