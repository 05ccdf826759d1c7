import { encodeObject } from '../codec/encode.ts';
import { quote } from '../errors/text.ts';
import { stringifyJson } from '../objects/deep-json.ts';
import { isRecord, type JsonRecord } from '../objects/json.ts';
import type { RawRequest } from './kube-client.ts';
import { checkRawPath } from './paths.ts';
import { type Call, toSearchParams } from './requester.ts';

const METHODS = new Set(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']);

/** Checks a request that a user or a generated API class put together. */
export function toCall({ method, path: target, query: given, headers = {}, body }: RawRequest): Call {
  if (!METHODS.has(method))
    throw new TypeError(`method must be one of ${[...METHODS].join(', ')}, but is ${quote(method)}.`);
  if (typeof target !== 'string')
    throw new TypeError(`path must be a string such as "/version", but is ${quote(target)}.`);
  const [path = '', ...search] = target.split('?');
  checkRawPath(path);
  const query = new URLSearchParams([...new URLSearchParams(search.join('?')), ...toSearchParams(given)]);
  const text = typeof body === 'object' ? stringifyJson(encodeObject(body, undefined)) : body;
  return {
    method,
    path,
    query,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    body: method === 'DELETE' && text ? withQueryOptions(text, query) : text,
  };
}

/** A DELETE's body makes the server ignore its query, so `?dryRun=All` with a body would really delete. */
function withQueryOptions(text: string, query: URLSearchParams): string {
  const options: JsonRecord = {};
  for (const [name, value] of query) {
    if (name === 'dryRun') options[name] = [value];
    else if (name === 'gracePeriodSeconds') options[name] = Number(value);
    else if (name === 'propagationPolicy') options[name] = value;
    else if (name === 'orphanDependents') options[name] = value === 'true';
  }
  if (Object.keys(options).length === 0) return text;
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    // Reported below.
  }
  if (!isRecord(body))
    throw new TypeError('A DELETE with options in its query needs a JSON object as its body, or none.');
  return JSON.stringify({ ...body, ...options });
}
