import { quote } from '@keelson/core/toolkit';
import { badRequest } from '../api-errors.ts';

/** What the path of a request for objects says. */
export interface Route {
  apiVersion: string;
  plural: string;
  namespace: string | undefined;
  name: string | undefined;
  /** With all that follows it, as in `proxy/metrics`. */
  subresource: string | undefined;
}

const OBJECTS_PATH = /^\/(?:api\/([^/]+)|apis\/([^/]+\/[^/]+))\/(.+)$/;
const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];

/** `undefined` for a path that addresses no objects, such as `/version`. */
export function parseRoute(path: string): Route | undefined {
  const [, coreVersion, groupVersion = '', tail] = OBJECTS_PATH.exec(path) ?? [];
  if (tail === undefined) return undefined;
  const segments = tail.split('/').map(decode);
  const [first, , third] = segments;
  const isInNamespace =
    first === 'namespaces' && third !== undefined && !NAMESPACE_SUBRESOURCES.includes(third);
  const [plural = '', name, ...rest] = isInNamespace ? segments.slice(2) : segments;
  return {
    apiVersion: coreVersion ?? groupVersion,
    plural,
    namespace: isInNamespace ? segments[1] : undefined,
    name,
    subresource: rest.length > 0 ? rest.join('/') : undefined,
  };
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw badRequest(`${quote(segment)} is not properly percent-encoded.`);
  }
}
