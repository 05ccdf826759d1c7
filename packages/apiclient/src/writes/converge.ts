import { isDeepStrictEqual } from 'node:util';
import {
  type Abortable,
  type Backoff,
  fromWire,
  getIfExists,
  isAlreadyExists,
  isConflict,
  isNotFound,
  isRecord,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  printable,
  quote,
  type Resource,
  toWire,
  type WriteOptions,
} from '@keelson/core';
import { retryWithin } from '../deadline/retry-within.ts';
import { nameObject } from '../identity.ts';
import { serverMetadataOf, withMetadata } from '../wire.ts';

/** How long a write keeps trying. */
export interface PersistOptions extends Abortable {
  /** The deadline for all tries together. Past it, the call rejects with a `WaitTimeoutError`. Default 60,000. */
  timeoutMs?: number | undefined;
  /** The pauses between tries. Default: core's, with no limit on attempts. */
  backoff?: Backoff | undefined;
}

/** Options of the idempotent writes. */
export interface IdempotentWriteOptions
  extends PersistOptions, Pick<WriteOptions, 'fieldManager' | 'fieldValidation'> {}

/** What an idempotent write did, and the object as the server now holds it. */
export interface WriteResult<T> {
  /** `updated` only if the stored object differs from the one that was read. After a lost reply, a write may be told as `unchanged`. */
  outcome: 'created' | 'updated' | 'unchanged';
  object: T;
}

export const DEFAULT_WRITE_TIMEOUT_MS = 60_000;

/** What to write over a live object; `undefined` for nothing. Whatever it throws ends the call. */
export type Revise<T> = (live: T, desired: T, signal: AbortSignal) => T | undefined | Promise<T | undefined>;

/** What sets one idempotent write apart from the others. */
interface Steps<T> {
  create: (desired: T, call: WriteOptions) => Promise<T>;
  /** Without it, an existing object is left alone. */
  existing?: { revise: Revise<T>; update: (revised: T, call: WriteOptions) => Promise<T> };
}

/** Reads the object, then creates or updates it, and starts over after any failure that can pass. */
export async function converge<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  object: T,
  { create, existing }: Steps<T>,
  options: IdempotentWriteOptions,
): Promise<WriteResult<T>> {
  const { timeoutMs = DEFAULT_WRITE_TIMEOUT_MS, backoff, fieldManager, fieldValidation } = options;
  const desired = toDesired(resource, object);
  const key = keyOf(desired);
  let canPass: (error: unknown) => boolean = isTransient;

  async function attempt(signal: AbortSignal): Promise<WriteResult<T>> {
    const call = { signal, fieldManager, fieldValidation, maxRetries: 0 };
    canPass = isTransient;
    const live = await getIfExists(client, resource, key, { signal, maxRetries: 0 });
    if (!live) {
      // A 404 here is about the namespace or the kind, and does not pass.
      canPass = (error) => isTransient(error) || isAlreadyExists(error) || isConflict(error);
      return { outcome: 'created', object: await create(desired, call) };
    }
    if (live.metadata?.deletionTimestamp) {
      canPass = () => true;
      throw stillTerminating(resource, key, live);
    }
    canPass = () => false;
    const revised = await existing?.revise(live, desired, signal);
    if (!existing || !revised) return { outcome: 'unchanged', object: live };
    canPass = (error) => isTransient(error) || isConflict(error) || isNotFound(error);
    const stored = await existing.update(guardedBy(live, revised), call);
    return { outcome: isSame(live, stored) ? 'unchanged' : 'updated', object: stored };
  }

  return retryWithin(attempt, {
    activity: `writing ${nameObject(resource, key)}`,
    timeoutMs,
    backoff,
    signal: options.signal,
    shouldRetry: (error) => canPass(error),
  });
}

/** A private copy without what a server has set, so that an object read elsewhere can be given as it is. */
function toDesired<T extends KubeObject>(resource: Resource<T>, object: T): T {
  if (!isRecord(resource) || !isRecord(object)) {
    throw new TypeError(
      `Expected a resource such as ConfigMaps and an object, but got ${quote(resource)} and ${quote(object)}.`,
    );
  }
  if (!object.metadata?.name) {
    throw new TypeError(`The ${resource.kind} needs a metadata.name, by which a repeated call finds it.`);
  }
  for (const field of ['apiVersion', 'kind'] as const) {
    if (object[field] && object[field] !== resource[field]) {
      throw new TypeError(`The object has the ${field} ${quote(object[field])}. Pass the resource for that.`);
    }
  }
  const namespace = resource.namespaced ? object.metadata.namespace : undefined;
  return fromWire(resource, withMetadata(toWire(resource, object), { ...serverMetadataOf({}), namespace }));
}

/** Without the UID, a write to a Service or Lease that was just deleted would bring it back as an "update". */
function guardedBy<T extends KubeObject>({ metadata }: T, revised: T): T {
  const guard = { uid: metadata?.uid, resourceVersion: metadata?.resourceVersion };
  return { ...revised, metadata: { ...revised.metadata, ...guard } };
}

/**
 * Both come from the server, so defaults and spellings agree. The version does not decide: the server moves it
 * when it only stores the same object anew, as on the first update of a Job.
 */
function isSame(live: KubeObject, stored: KubeObject): boolean {
  return isDeepStrictEqual(
    live,
    withMetadata({ ...stored }, { resourceVersion: live.metadata?.resourceVersion }),
  );
}

function stillTerminating(resource: Resource, key: ObjectKey, { metadata }: KubeObject): Error {
  const finalizers = metadata?.finalizers?.join(', ');
  return new Error(
    `${nameObject(resource, key)} is still terminating, and can be created only once it is gone.` +
      (finalizers ? ` Check its finalizers: ${printable(finalizers)}.` : ''),
  );
}
