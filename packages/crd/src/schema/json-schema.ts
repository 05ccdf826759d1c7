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
export const MAX_DEPTH = 100;
export const MAX_NODES = 200_000;

export function refuse(path: string, reason: string, cause?: unknown): never {
  const message = printable(`A CRD cannot express ${path}: ${reason}.`);
  throw new TypeError(message, cause === undefined ? {} : { cause });
}
