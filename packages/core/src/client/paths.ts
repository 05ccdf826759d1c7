import { quote } from '../errors/text.ts';
import type { ObjectKey } from '../objects/kube-object.ts';
import { checkResource, type Resource } from '../objects/resource.ts';

const MAX_NAME_LENGTH = 1024;
const LONGEST_PATH = 16_384;
// Discovery and health paths may end in a slash. Below them, a final slash means that a name was empty.
const MAY_END_IN_SLASH = /^\/(api(\/[^/]+)?|apis(\/[^/]+){0,2}|(?!apis?\/).*)\/$|^\/$|\/proxy\/(.*\/)?$/;

export function apiPath(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

/** Without a namespace, the path covers all namespaces. */
export function collectionPath(resource: Resource, namespace: string | undefined): string {
  checkResource(resource);
  const base = apiPath(resource.apiVersion);
  if (resource.namespaced && namespace !== undefined) {
    return `${base}/namespaces/${segment(resource, 'namespace', namespace)}/${resource.plural}`;
  }
  if (namespace) {
    throw new TypeError(
      `${resource.kind} is cluster-scoped, so leave out the namespace ${quote(namespace)}.`,
    );
  }
  return `${base}/${resource.plural}`;
}

/** The collection that holds, or will hold, one object. */
export function homePath(resource: Resource, { namespace, name }: Partial<ObjectKey>): string {
  const path = collectionPath(resource, namespace);
  if (resource.namespaced && namespace === undefined) {
    throw new TypeError(
      `${resource.kind}${name ? ` ${quote(name)}` : ''} is namespaced, so pass its namespace.`,
    );
  }
  return path;
}

export function objectPath(resource: Resource, key: ObjectKey, subresource?: string): string {
  if (typeof key !== 'object' || key === null) {
    throw new TypeError(`key must be an object such as { namespace, name }, but is ${quote(key)}.`);
  }
  const path = `${homePath(resource, key)}/${segment(resource, 'name', key.name)}`;
  return subresource === undefined ? path : `${path}/${segment(resource, 'subresource', subresource)}`;
}

/** An empty name addresses the whole collection and `..` the namespace, and the server decodes `%2F` before routing. */
function segment(resource: Resource, field: string, text: unknown): string {
  if (typeof text !== 'string' || /^\.{0,2}$|[/%]|\p{Cs}/u.test(text) || text.length > MAX_NAME_LENGTH) {
    throw new TypeError(
      `${quote(text)} is not a valid ${field} for a ${resource.kind}. ` +
        `Use a string of 1 to ${MAX_NAME_LENGTH} characters, without "/" or "%", other than "." and "..".`,
    );
  }
  return encodeURIComponent(text);
}

/** The same guards, for a path that someone else put together. */
export function checkRawPath(path: string): void {
  const isSafe =
    /^\/[\x21-\x7e]*$/.test(path) &&
    path.length <= LONGEST_PATH &&
    !/\/\/|\/(\.|%2e){1,2}(\/|$)|%2f|[\\#]/i.test(path) &&
    (!path.endsWith('/') || MAY_END_IN_SLASH.test(path));
  if (!isSafe) {
    throw new TypeError(
      `${quote(path)} is not a safe request path. Start it with "/", percent-encode its names, ` +
        'and check that none of them is empty, "." or "..", or holds a "/".',
    );
  }
}
