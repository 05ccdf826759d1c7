import { isRecord } from '@keelson/core/toolkit';

/** The part of a CRD's schema that decides what is stored. */
export interface Schema {
  type?: string;
  nullable?: boolean;
  default?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
}

export const ENVELOPE: readonly string[] = ['apiVersion', 'kind', 'metadata'];

export function fieldSchema(schema: Schema | undefined, name: string): Schema | undefined {
  const { properties, additionalProperties } = schema ?? {};
  if (properties && Object.hasOwn(properties, name)) return properties[name];
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

/** A value as the API server hands it back: without unknown fields, with defaults, and with sorted keys. */
export function asStored(
  value: unknown,
  schema: Schema | undefined,
  { defaults = true, keepsUnknown = false }: { defaults?: boolean; keepsUnknown?: boolean } = {},
): unknown {
  const isOpen = !schema || keepsUnknown || schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (Array.isArray(value))
    return value.map((item) => asStored(item, schema?.items, { defaults, keepsUnknown: isOpen }));
  if (!isRecord(value)) return value;
  const fields: [string, unknown][] = [];
  for (const name of [...new Set([...Object.keys(value), ...Object.keys(schema?.properties ?? {})])].sort()) {
    const isEnvelope = schema?.['x-kubernetes-embedded-resource'] && ENVELOPE.includes(name);
    const field = isEnvelope ? undefined : fieldSchema(schema, name);
    if (!field && !isOpen && !isEnvelope && schema.additionalProperties !== true) continue;
    const given = Object.hasOwn(value, name) ? value[name] : undefined;
    const isAbsent = given === undefined || (given === null && field && !field.nullable);
    const present = isAbsent ? (defaults ? field?.default : undefined) : given;
    if (present !== undefined) fields.push([name, asStored(present, field, { defaults })]);
  }
  return Object.fromEntries(fields);
}

/** The API server does not validate a converted object, and typed clients cannot read one with a wrong type. */
export function hasTypeOf(value: unknown, schema: Schema | undefined): boolean {
  const type = schema?.type;
  if (type === undefined || value === null || value === undefined) return true;
  if (type === 'array') return Array.isArray(value) && value.every((item) => hasTypeOf(item, schema?.items));
  if (type !== 'object') return type === 'integer' ? Number.isInteger(value) : typeof value === type;
  return (
    isRecord(value) &&
    Object.entries(value).every(([name, field]) => hasTypeOf(field, fieldSchema(schema, name)))
  );
}
