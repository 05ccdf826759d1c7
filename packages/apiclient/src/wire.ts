import { isRecord } from '@keelson/core/toolkit';

/** An object, or a part of one, as plain JSON in the server's spelling. */
export type Wire = Record<string, unknown>;

/** The value at a path, or `undefined`. Inherited keys such as `constructor` do not count. */
export function valueAt(root: unknown, ...path: string[]): unknown {
  let value = root;
  for (const key of path) value = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

export function recordAt(root: unknown, ...path: string[]): Wire {
  const value = valueAt(root, ...path);
  return isRecord(value) ? value : {};
}

export function listAt(root: unknown, ...path: string[]): unknown[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value : [];
}

export function textAt(root: unknown, ...path: string[]): string | undefined {
  const value = valueAt(root, ...path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function isBlank(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** A shallow copy with these fields set. One that is `undefined` is removed. */
export function withFields(record: Wire, fields: Wire): Wire {
  return Object.fromEntries(
    Object.entries({ ...record, ...fields }).filter(([, value]) => value !== undefined),
  );
}

export function withMetadata(object: Wire, fields: Wire): Wire {
  return { ...object, metadata: withFields(recordAt(object, 'metadata'), fields) };
}

/** The metadata that only the server sets, as `object` has it. Pass `{}` to get fields that remove it. */
export function serverMetadataOf(object: Wire): Wire {
  const fields = [
    'uid',
    'resourceVersion',
    'generation',
    'creationTimestamp',
    'deletionTimestamp',
    'deletionGracePeriodSeconds',
    'managedFields',
  ];
  return Object.fromEntries(fields.map((field) => [field, valueAt(object, 'metadata', field)]));
}
