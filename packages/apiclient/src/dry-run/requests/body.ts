import { cloneObject, isRecord, KubeError, type Patch, quote, type TransportRequest } from '@keelson/core';
import type { Wire } from '../../wire.ts';
import { badRequest } from '../refusals.ts';
import { loadYaml } from '../yaml.ts';

const LARGEST_BODY_BYTES = 3 * 1024 * 1024;
const PATCH_TYPES = new Map<string, Patch['type']>([
  ['application/merge-patch+json', 'merge'],
  ['application/strategic-merge-patch+json', 'strategic'],
  ['application/json-patch+json', 'json'],
  ['application/apply-patch+yaml', 'apply'],
]);

/** A request's body. Past the server's own limit of size it is a 413. */
export function parseBody({ body, headers }: TransportRequest): unknown {
  if (!body) return undefined;
  if (Buffer.byteLength(body) > LARGEST_BODY_BYTES) {
    throw new KubeError({ code: 413, message: 'The request is larger than the 3 MiB that a server takes.' });
  }
  const isYaml = headers['content-type']?.includes('yaml') && !body.startsWith('{"');
  try {
    // The copy refuses nesting that would overflow the stack later on.
    return cloneObject<unknown>(isYaml ? loadYaml().parse(body, { logLevel: 'error' }) : JSON.parse(body));
  } catch {
    // The parser's own error would quote the text, which may be a Secret.
    throw badRequest(`The request's body is not ${isYaml ? 'YAML' : 'JSON'}, or is nested too deeply.`);
  }
}

export function asObject(body: unknown): Wire {
  if (!isRecord(body)) throw badRequest(`The request's body must be an object.`);
  return body;
}

export function asPatch(body: unknown, contentType = ''): Patch {
  const type = PATCH_TYPES.get(contentType.split(';')[0]?.trim() ?? '');
  if (!type)
    throw new KubeError({ code: 415, message: `${quote(contentType)} is no content type of a patch.` });
  if (type !== 'json') return { type, body: asObject(body) };
  if (!Array.isArray(body) || !body.every((step) => isRecord(step) && typeof step['path'] === 'string')) {
    throw badRequest('A JSON Patch must be an array of operations, each with a path.');
  }
  return { type, body };
}
