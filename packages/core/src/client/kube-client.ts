import type { V1Scale } from '@kubernetes/client-node';
import type { Abortable } from '../async/sleep.ts';
import type { JsonPatchOperation } from '../codec/encode.ts';
import type { KubeObject, ObjectKey } from '../objects/kube-object.ts';
import type { ObjectInput } from '../objects/object-input.ts';
import type { Resource } from '../objects/resource.ts';
import type { SelectorInput } from '../selectors/selector.ts';
import type { HttpMethod, TransportResponse } from '../transport/transport.ts';

export interface CallOptions extends Abortable {
  /** The deadline for one request, including its retries. Default: the client's. */
  timeoutMs?: number | undefined;
  /** How often to retry a request that is safe to retry. Default: the client's. */
  maxRetries?: number | undefined;
  /** Does not wait behind other requests for one of `maxConnections`. For rare calls, such as renewing a Lease. */
  urgent?: boolean | undefined;
}

export interface GetOptions extends CallOptions {
  subresource?: string | undefined;
}

/** Which objects a list or watch covers. */
export interface Selection {
  /** Leave it out for all namespaces. An empty string is refused. */
  namespace?: string | undefined;
  labelSelector?: SelectorInput | undefined;
  /** The server's syntax, or fields and the values that they must equal, which are escaped for you. */
  fieldSelector?: string | Readonly<Record<string, string>> | undefined;
}

export interface ListOptions extends Selection, CallOptions {
  /** Objects per request. Default 500. */
  pageSize?: number | undefined;
}

export interface ListResult<T> {
  items: T[];
  /** Watch from here to miss nothing. */
  resourceVersion: string;
}

export interface WriteOptions extends GetOptions {
  /** The server checks the write and stores nothing. */
  dryRun?: boolean | undefined;
  fieldManager?: string | undefined;
  /** What the server does about a field that it does not know. Default `Strict`: it refuses the write. */
  fieldValidation?: 'Ignore' | 'Warn' | 'Strict' | undefined;
}

export interface PatchOptions extends WriteOptions {
  /** For `apply`: take over fields that another manager owns. */
  force?: boolean | undefined;
}

/** Put `metadata.resourceVersion` in a body to make the patch fail with a conflict if the object has changed. */
export type Patch =
  | { type: 'merge' | 'strategic' | 'apply'; body: object }
  | { type: 'json'; body: readonly JsonPatchOperation[] };

export interface EvictOptions extends CallOptions {
  dryRun?: boolean | undefined;
  /** Pass the UID that you saw, so that a new object of the same name is not deleted. */
  preconditions?: { uid?: string | undefined; resourceVersion?: string | undefined } | undefined;
  /** Absent or negative: the object's own. 0 removes it without waiting for the kubelet. */
  gracePeriodSeconds?: number | undefined;
}

export interface DeleteOptions extends EvictOptions {
  /** What becomes of the object's dependents. Default `Background`: they are deleted after it. */
  propagationPolicy?: 'Orphan' | 'Background' | 'Foreground' | undefined;
}

export interface WatchOptions extends Selection, Abortable {
  /** Without one, or with `0`, the objects that exist come first, as `ADDED`. */
  resourceVersion?: string | undefined;
  /**
   * A stream that is silent for this long is dead, and fails with a `ConnectionError`. The server is asked to end
   * the stream a little sooner, so a healthy one never is. Default 120,000; at least 1,500.
   */
  idleTimeoutMs?: number | undefined;
}

export type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: T }
  | { type: 'BOOKMARK'; resourceVersion: string };

export interface RawRequest extends CallOptions {
  method: HttpMethod;
  /** Such as `/apis/apps/v1`, percent-encoded. It may end in a query. */
  path: string;
  query?: Readonly<Record<string, string | number | boolean | undefined>> | undefined;
  headers?: Readonly<Record<string, string>> | undefined;
  /** Text is sent as it is, and an object as JSON. */
  body?: string | object | undefined;
}

export interface RawResponse {
  readonly status: number;
  readonly headers: TransportResponse['headers'];
  readonly text: string;
  json(): unknown;
}

/** One HTTP request that has ended. Each retry is one of its own. */
export interface ObservedRequest {
  readonly method: HttpMethod;
  /** The API server's host and port, or empty if the transport has none. */
  readonly host: string;
  /** Percent-encoded, without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
  readonly body: string | undefined;
  /** Absent if no answer came. A watch counts as ended once its headers are in, and has an empty body here. */
  readonly response: { readonly status: number; readonly body: string } | undefined;
  /** False if the server cannot have seen the request. */
  readonly requestSent: boolean;
  readonly isRetry: boolean;
  readonly durationMs: number;
}

/**
 * A client for every kind, built in or custom. Calls reject with a `KubeError` if the server refuses, and with
 * a `ConnectionError` if it does not answer. Methods may be added, so depend on a `Pick` of those that you use.
 */
export interface KubeClient {
  /** The manager of writes that name none, if `userAgent` makes it another than `keelson`. A wrapper should pass it on. */
  readonly fieldManager?: string | undefined;

  get(resource: Resource, key: ObjectKey, options: GetOptions & { subresource: 'scale' }): Promise<V1Scale>;
  get<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, options?: GetOptions): Promise<T>;

  /** Reads all pages, as one consistent snapshot. */
  list<T extends KubeObject>(resource: Resource<T>, options?: ListOptions): Promise<ListResult<T>>;

  /** A `resourceVersion` on the object is left out, so an object that was read can be created elsewhere. */
  create<T extends KubeObject, Input extends KubeObject = never>(
    resource: Resource<T> & { readonly inputType?: Input },
    object: NoInfer<T | Input | ObjectInput<T | Input>>,
    options?: Omit<WriteOptions, 'subresource'>,
  ): Promise<T>;

  /** Replaces an object. It must carry the `resourceVersion` that you read: blind overwrites are refused. */
  update(
    resource: Resource,
    scale: V1Scale,
    options: WriteOptions & { subresource: 'scale' },
  ): Promise<V1Scale>;
  update<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T | ObjectInput<T>>,
    options?: WriteOptions,
  ): Promise<T>;

  /** `update` through the `status` subresource. */
  updateStatus<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T | ObjectInput<T>>,
    options?: Omit<WriteOptions, 'subresource'>,
  ): Promise<T>;

  /** `apply` needs a `fieldManager`. Custom resources do not support `strategic` patches. */
  patch(
    resource: Resource,
    key: ObjectKey,
    patch: Patch,
    options: PatchOptions & { subresource: 'scale' },
  ): Promise<V1Scale>;
  patch<T extends KubeObject>(
    resource: Resource<T>,
    key: ObjectKey,
    patch: Patch,
    options?: PatchOptions,
  ): Promise<T>;

  /** Resolves to the object if the server sent it back, as it does when finalizers or a grace period hold it. */
  delete<T extends KubeObject>(
    resource: Resource<T>,
    key: ObjectKey,
    options?: DeleteOptions,
  ): Promise<T | undefined>;

  /** Deletes a pod if its disruption budget allows. A budget's 429 is never retried. */
  evict(key: ObjectKey, options?: EvictOptions): Promise<void>;

  /** Sends a request to any path. It skips the codec, but has the same path checks, deadlines and errors. */
  request(request: RawRequest): Promise<RawResponse>;

  /** One stream. It ends when the server ends it, and throws an in-stream error. `listWatch` keeps going. */
  watch<T extends KubeObject>(resource: Resource<T>, options?: WatchOptions): AsyncIterable<WatchEvent<T>>;

  /** Looks a kind up through discovery. Only built-in kinds are remembered, since a CRD can be deleted. Rejects with a 404 if the server does not serve it. */
  resourceFor<T extends KubeObject = KubeObject>(
    type: { apiVersion: string; kind: string },
    options?: CallOptions,
  ): Promise<Resource<T>>;

  /**
   * Calls `observer` as each request ends, before its caller gets the result. Returns a function that unsubscribes.
   * The bodies may hold Secrets, so do not log them. What an observer throws is ignored. Every client that Keelson
   * makes has this method; a wrapper should pass it on, so that caches can show its writes.
   */
  readonly observe?: ((observer: (request: ObservedRequest) => unknown) => () => void) | undefined;

  /** Ends all requests and watches. An idle client needs no closing: it never keeps a process alive. */
  close(): void;
}

/** The reading half of a client. A manager's cache is one too. */
export type Reader = Pick<KubeClient, 'get' | 'list'>;
