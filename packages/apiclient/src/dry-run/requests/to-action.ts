import { fromWire, KubeError, type Resource, type TransportRequest } from '@keelson/core';
import { listAt, recordAt, textAt, type Wire, withFields } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import { notAllowed } from '../api-errors.ts';
import { asObject, asPatch } from './body.ts';
import type { Route } from './route.ts';

// Of all other subresources, a GET may run a command or reach a workload.
const READABLE_SUBRESOURCES = ['status', 'scale', 'log'];
const CONNECTING_SUBRESOURCE = /^(exec|attach|portforward|proxy)(\/|$)/;

/** Says what a request asks for. Fields that do not apply are left out. */
export function toAction(
  request: TransportRequest,
  route: Route,
  resource: Resource,
  body: unknown,
): DryRunAction {
  const { query, headers } = request;
  const { namespace, name, subresource } = route;
  const verb = verbOf(request, route);
  const spansNamespaces = resource.namespaced && namespace === undefined;
  if ((spansNamespaces && verb !== 'list' && verb !== 'watch') || (!resource.namespaced && namespace)) {
    const scope = resource.namespaced ? 'needs a' : 'takes no';
    throw new KubeError({ code: 404, message: `The path of ${resource.plural} ${scope} namespace.` });
  }
  const object = verb === 'create' || verb === 'update' ? asObject(body) : undefined;
  const isDelete = verb === 'delete' || verb === 'deletecollection';
  const evictOptions = subresource === 'eviction' ? recordAt(body, 'deleteOptions') : undefined;
  const deleteOptions: Wire | undefined = isDelete ? asObject(body ?? {}) : evictOptions;
  const option = (key: string): string | undefined => query.get(key) || undefined;
  const details: Omit<DryRunAction, 'verb' | 'resource'> = {
    namespace,
    name: name ?? textAt(object, 'metadata', 'name'),
    subresource,
    labelSelector: option('labelSelector'),
    fieldSelector: option('fieldSelector'),
    resourceVersion: verb === 'watch' ? option('resourceVersion') : undefined,
    object: object && fromWire(resource, object),
    patch: verb === 'patch' ? asPatch(body, headers['content-type']) : undefined,
    fieldManager: option('fieldManager'),
    fieldValidation: option('fieldValidation') as DryRunAction['fieldValidation'],
    force: option('force') === 'true' || undefined,
    deleteOptions,
    dryRun: query.has('dryRun') || listAt(deleteOptions, 'dryRun').length > 0 || undefined,
  };
  return { verb, resource, ...withFields({}, details) };
}

function verbOf(
  { method, path, query }: TransportRequest,
  { name, subresource }: Route,
): DryRunAction['verb'] {
  if (subresource !== undefined && CONNECTING_SUBRESOURCE.test(subresource)) return 'connect';
  if (method === 'GET' || method === 'HEAD') {
    if (subresource !== undefined && !READABLE_SUBRESOURCES.includes(subresource)) return 'connect';
    if (name !== undefined) return 'get';
    return /^(true|1)$/.test(query.get('watch') ?? '') ? 'watch' : 'list';
  }
  if (method === 'POST' && (name === undefined || subresource)) return 'create';
  if (method === 'PUT' && name !== undefined) return 'update';
  if (method === 'PATCH' && name !== undefined) return 'patch';
  if (method === 'DELETE' && !subresource) return name === undefined ? 'deletecollection' : 'delete';
  throw notAllowed(`${method} ${path}`);
}
