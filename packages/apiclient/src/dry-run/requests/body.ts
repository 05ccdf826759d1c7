import { KubeError, type Patch, type TransportRequest } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import { CORE_SCHEMA, load } from 'js-yaml';
import type { Wire } from '../../wire.ts';
import { badRequest } from '../api-errors.ts';

const MAX_BODY_BYTES = 3 * 1024 * 1024;
const PATCH_TYPES = new Map<string, Patch['type']>([
  ['application/merge-patch+json', 'merge'],
  ['application/strategic-merge-patch+json', 'strategic'],
  ['application/json-patch+json', 'json'],
  ['application/apply-patch+yaml', 'apply'],
]);

/** A request's body. Past the server's own limit of size it is a 413. */
export function parseBody({ body, headers }: TransportRequest): unknown {
  if (!body) return undefined;
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) {
    throw new KubeError({
      code: 413,
      message: 'The request is larger than the 3 MiB that the API server accepts.',
    });
  }
  const isYaml = headers['content-type']?.includes('yaml') && !body.startsWith('{"');
  try {
    const value: unknown = isYaml ? parseYaml(body) : JSON.parse(body);
    checkNesting(value, 0);
    return value;
  } catch {
    // The parser's own error would quote the text, which may be a Secret.
    throw badRequest(`The request's body is not ${isYaml ? 'YAML' : 'JSON'}, or is nested too deeply.`);
  }
}

/** Deeper nesting would overflow the stack when a patch is applied or shown. */
function checkNesting(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > 500) throw new RangeError('Nested too deeply.');
  for (const child of Object.values(value)) checkNesting(child, depth + 1);
}

/** Aliases can make a short text stand for a huge value, so its size is checked as they are written out. */
function parseYaml(text: string): unknown {
  let size = 0;
  const json = JSON.stringify(load(text, { schema: CORE_SCHEMA }), (key, value: unknown) => {
    size += 1 + key.length + (typeof value === 'string' ? value.length : 0);
    if (size > MAX_BODY_BYTES) throw new RangeError('The YAML is too large.');
    return value;
  });
  return JSON.parse(json);
}

export function asObject(body: unknown): Wire {
  if (!isRecord(body)) throw badRequest(`The request's body must be an object.`);
  return body;
}

export function asPatch(body: unknown, contentType = ''): Patch {
  const type = PATCH_TYPES.get(contentType.split(';')[0]?.trim() ?? '');
  if (!type)
    throw new KubeError({ code: 415, message: `${quote(contentType)} is not a content type of a patch.` });
  if (type !== 'json') return { type, body: asObject(body) };
  if (!Array.isArray(body) || !body.every((step) => isRecord(step) && typeof step['path'] === 'string')) {
    throw badRequest('A JSON Patch must be an array of operations, each with a path.');
  }
  return { type, body };
}
