import { printable } from '@keelson/core/toolkit';

/** A JSON Schema node, or a CRD schema node as the API server spells it. */
export interface JsonSchema {
  type?: string | string[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  propertyNames?: JsonSchema;
  items?: JsonSchema;
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  enum?: unknown[];
  default?: unknown;
  description?: string;
  format?: string;
  pattern?: string;
  nullable?: boolean;
  'x-kubernetes-validations'?: object[];
  [keyword: string]: unknown;
}

/** Marks a node that a CRD cannot express. Its value is the reason. */
export const UNSUPPORTED = 'x-keelson-unsupported';
/** The same, for a zod object that has lost a marker. */
export const DROPPED_MARKER = 'x-keelson-dropped-marker';
/** Holds the objects of a union, until they are merged. */
export const VARIANTS = 'x-keelson-variants';
export const MAX_DEPTH = 100;
export const MAX_NODES = 200_000;

/** Adds a check that must hold beside the node's own. */
export function addCheck(node: JsonSchema, check: JsonSchema): void {
  node.allOf = [...(node.allOf ?? []), check];
}

export function refuse(path: string, reason: string, cause?: unknown): never {
  const message = printable(`A CRD cannot express ${path}: ${reason}.`);
  throw new TypeError(message, cause === undefined ? {} : { cause });
}

export function fieldOf(
  { properties, additionalProperties }: JsonSchema,
  name: string,
): JsonSchema | undefined {
  if (properties && Object.hasOwn(properties, name)) return properties[name];
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}
