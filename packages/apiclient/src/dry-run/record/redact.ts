import type { JsonPatchOperation, Patch, Resource } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { valueAt } from '../../wire.ts';

const REDACTED = '<redacted>';
// All else is hidden, annotations too: kubectl copies the whole Secret into one.
const HARMLESS = /^\/(apiVersion|kind|type|immutable|metadata\/(?!annotations(\/|$)).+)$/;
const TOKEN_KINDS = /^(Secret|TokenReview|TokenRequest)$/;

/** Whether objects of the resource, or this one wherever it was sent, hold values that must not be shown. */
export function isSensitive(resource: Resource, object: unknown): boolean {
  return TOKEN_KINDS.test(resource.kind) || TOKEN_KINDS.test(String(valueAt(object, 'kind')));
}

/** A copy with the same keys, in which only values that are known to be harmless remain. */
export function redact<T>(value: T, pointer = ''): T {
  if (value === null || value === undefined || HARMLESS.test(pointer)) return value;
  if (Array.isArray(value))
    return value.map((item: unknown, index) => redact(item, `${pointer}/${index}`)) as T;
  if (!isRecord(value)) return REDACTED as T;
  const entries = Object.entries(value).map(([key, item]) => [key, redact(item, `${pointer}/${key}`)]);
  return Object.fromEntries(entries) as T;
}

export function redactPatch(patch: Patch): Patch {
  if (patch.type !== 'json') return { ...patch, body: redact(patch.body) };
  const body = patch.body.map(({ op, path, from, value }): JsonPatchOperation => ({
    op,
    path,
    ...(from !== undefined && { from }),
    ...(value !== undefined && { value: redact(value, path) }),
  }));
  return { ...patch, body };
}
