import { METADATA_ONLY, typeOf } from '../codec/models.ts';
import { checkCount } from '../errors/arguments.ts';
import { quote } from '../errors/text.ts';
import { Pods } from '../objects/built-in-resources.ts';
import { stringifyJson } from '../objects/deep-json.ts';
import type { KubeObject, ObjectKey } from '../objects/kube-object.ts';
import { checkResource, type Resource } from '../objects/resource.ts';
import { refuseTrimmed, withoutMark } from '../objects/trimmed.ts';
import type { KubeConfigLike } from '../transport/kube-config-like.ts';
import { HttpTransport } from '../transport/http-transport.ts';
import type { Transport } from '../transport/transport.ts';
import { watchOnce } from '../watch/watch.ts';
import { deleteOptionsBody, objectBody, patchBody } from './bodies.ts';
import { Discovery } from './discovery.ts';
import type {
  CallOptions,
  DeleteOptions,
  GetOptions,
  KubeClient,
  Patch,
  PatchOptions,
  WriteOptions,
} from './kube-client.ts';
import { keepLargeIntegers } from './large-integers.ts';
import { listAll } from './list.ts';
import { homePath, objectPath } from './paths.ts';
import { toCall } from './raw-request.ts';
import { acceptFor, decodeObject } from './replies.ts';
import {
  type Call,
  type ClientOptions,
  parseJson,
  parseObject,
  Requester,
  toSearchParams,
} from './requester.ts';

const SCALE: Resource = { apiVersion: 'autoscaling/v1', kind: 'Scale', plural: 'scales', namespaced: true };

/**
 * A client for the current cluster of a loaded `KubeConfig`. It connects on first use. Without one, use `connect`.
 *
 * @example
 * const client = createClient(kubeConfig);
 * const { items } = await client.list(Pods, { namespace: 'shop', labelSelector: 'app=web' });
 */
export function createClient(kubeConfig: KubeConfigLike, options: ClientOptions = {}): KubeClient {
  checkCount('maxConnections', options.maxConnections);
  return createClientFromTransport(new HttpTransport(kubeConfig, options.maxConnections ?? 100), options);
}

/** A client with all of its checks and its codec on a transport of your own, such as a fake. */
export function createClientFromTransport(
  transport: Transport,
  clientOptions: Omit<ClientOptions, 'maxConnections'> = {},
): KubeClient {
  const requester = new Requester(transport, clientOptions);
  const discovery = new Discovery(requester);

  async function exchange<T>(call: Call, resource: Resource, options: GetOptions): Promise<T> {
    const json = parseObject((await requester.send(call, options)).body, call);
    const { expected, type } = shapeOf(resource, options);
    return decodeObject(expected, json, type);
  }

  async function update<T>(resource: Resource, object: unknown, options: WriteOptions = {}): Promise<T> {
    const { expected, type } = shapeOf(resource, options);
    if (resource.metadataOnly && options.subresource !== 'scale') {
      throw new TypeError(
        `An update through metadataOf would erase the rest of the ${resource.kind}. Use editObject or a patch.`,
      );
    }
    const body = objectBody(expected, object, type);
    if (options.subresource !== 'scale') refuseTrimmed(body);
    const key = addressOf(resource, body);
    const path = objectPath(resource, key, options.subresource);
    if (!body.metadata['resourceVersion']) {
      throw new TypeError(
        `${resource.kind} ${quote(key.name)} has no metadata.resourceVersion, so an update could overwrite ` +
          "another writer's changes. Read the object first, or use a patch.",
      );
    }
    const call = {
      method: 'PUT',
      path,
      query: writeQuery(options),
      body: stringifyJson(withoutMark(body)),
    } as const;
    return exchange(await keepLargeIntegers(requester, call, options), resource, options);
  }

  return {
    fieldManager: clientOptions.userAgent?.split('/')[0],

    async get<T>(resource: Resource, key: ObjectKey, options: GetOptions = {}): Promise<T> {
      const path = objectPath(resource, key, options.subresource);
      const headers = options.subresource ? {} : acceptFor(resource, 'object');
      return exchange({ method: 'GET', path, headers }, resource, options);
    },

    list: (resource, options = {}) => listAll(requester, resource, options),

    async create<T extends KubeObject>(
      resource: Resource<T>,
      object: unknown,
      options: WriteOptions = {},
    ): Promise<T> {
      const { type } = shapeOf(resource, {});
      const body = withoutMark(objectBody(resource, object, type));
      delete body.metadata['resourceVersion'];
      const path = homePath(resource, addressOf(resource, body));
      return exchange(
        { method: 'POST', path, query: writeQuery(options), body: stringifyJson(body) },
        resource,
        options,
      );
    },

    update,

    updateStatus: (resource, object, options) =>
      update(resource, object, { ...options, subresource: 'status' }),

    async patch<T>(resource: Resource, key: ObjectKey, patch: Patch, options: PatchOptions = {}): Promise<T> {
      const path = objectPath(resource, key, options.subresource);
      const { expected, type } = shapeOf(resource, options);
      const { contentType, body } = patchBody(expected, key, patch, type, options);
      const headers = { 'content-type': contentType };
      const query = writeQuery(options);
      const call = { method: 'PATCH', path, query, headers, body: stringifyJson(body) } as const;
      return exchange(await keepLargeIntegers(requester, call, options), resource, options);
    },

    async delete<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options: DeleteOptions = {}) {
      const path = objectPath(resource, key);
      // The server's own default would leave the pods of a Job or a ReplicationController behind.
      const body = deleteOptionsBody({
        ...options,
        propagationPolicy: options.propagationPolicy ?? 'Background',
      });
      const call: Call = { method: 'DELETE', path, body: JSON.stringify(body) };
      const reply: KubeObject = parseObject((await requester.send(call, options)).body, call);
      const isStatus = reply.kind === 'Status' && reply.apiVersion === 'v1';
      return isStatus ? undefined : decodeObject<T>(resource, reply, typeOf(resource));
    },

    async evict(key, options = {}) {
      const path = objectPath(Pods, key, 'eviction');
      const body = JSON.stringify({
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { namespace: key.namespace, name: key.name },
        deleteOptions: deleteOptionsBody(options),
      });
      // Admission webhooks learn of a dry run only from the query.
      const query = toSearchParams({ dryRun: options.dryRun ? 'All' : undefined });
      await requester.send({ method: 'POST', path, query, body }, options);
    },

    async request(request) {
      const call = toCall(request);
      const { status, headers, body: text } = await requester.send(call, request);
      return { status, headers, text, json: () => parseJson(text, call) };
    },

    watch: (resource, options = {}) => watchOnce(requester, resource, options),

    async resourceFor<T extends KubeObject>(
      type: { apiVersion: string; kind: string },
      options: CallOptions = {},
    ) {
      return (await discovery.find(type.apiVersion, type.kind, options)) as Resource<T>;
    },

    observe: (observer) => requester.observe(observer),

    close: () => requester.close(),
  };
}

function shapeOf(resource: Resource, { subresource }: GetOptions): { expected: Resource; type: string } {
  checkResource(resource);
  return subresource === 'scale'
    ? { expected: SCALE, type: METADATA_ONLY }
    : { expected: resource, type: typeOf(resource) };
}

/** Manifests often carry a namespace on cluster-scoped objects, and the server ignores it. */
function addressOf(resource: Resource, { metadata }: KubeObject): ObjectKey {
  return { namespace: resource.namespaced ? metadata?.namespace : undefined, name: metadata?.name ?? '' };
}

function writeQuery({
  dryRun,
  fieldManager,
  fieldValidation = 'Strict',
  force,
}: PatchOptions): URLSearchParams {
  return toSearchParams({
    dryRun: dryRun ? 'All' : undefined,
    fieldManager,
    fieldValidation,
    force: force || undefined,
  });
}
