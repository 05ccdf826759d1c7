import { isDeepStrictEqual } from 'node:util';
import {
  type Abortable,
  type Backoff,
  fromWire,
  isConflict,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  toWire,
  type WriteOptions,
} from '@keelson/core';
import {
  type Decide,
  describeObject,
  guardedWrite,
  type GuardedWriteOptions,
  isRecord,
  printable,
  quote,
} from '@keelson/core/toolkit';
import { timedOut } from '../wait-timeout-error.ts';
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
  /**
   * `updated` only if the stored object differs from the one that was read, in more than who manages its fields.
   * After a lost reply, a write may be reported as `unchanged`.
   */
  outcome: 'created' | 'updated' | 'unchanged';
  object: T;
}

/** What sets one idempotent write apart from the others. */
interface Steps<T> {
  create: (call: WriteOptions) => Promise<T>;
  /** Sees every live object first, even a terminating one. Whatever it throws ends the call. */
  check?: ((live: T, signal: AbortSignal) => Promise<void>) | undefined;
  /** Without it, an existing object is left alone. */
  update?: Decide<T>;
}

class StillTerminating extends Error {}

/** Reads the object, then creates or updates it, and starts over after any retryable failure. */
export async function converge<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  desired: T,
  { create, check, update }: Steps<T>,
  options: IdempotentWriteOptions,
): Promise<WriteResult<T>> {
  const { fieldManager, fieldValidation } = options;
  const key = keyOf(desired);
  const subject = describeObject(resource, key);
  let before: T | undefined;

  const decide: Decide<T> = async (live, signal) => {
    before = live;
    await check?.(live, signal);
    if (live.metadata?.deletionTimestamp) return () => Promise.reject(stillTerminating(subject, live));
    const write = await update?.(live, signal);
    return write && ((call) => write({ ...call, fieldManager, fieldValidation } as WriteOptions));
  };
  const { object } = await guardedWrite(client, resource, key, decide, {
    ...persisting(`writing ${subject}`, options),
    shouldRetry: (error) => error instanceof StillTerminating || isConflict(error) || isTransient(error),
    create(call) {
      before = undefined;
      return create({ ...call, fieldManager, fieldValidation });
    },
  });
  if (!before) return { outcome: 'created', object };
  return { outcome: isSame(before, object) ? 'unchanged' : 'updated', object };
}

/** The bounds that every write of this package has. */
export function persisting(
  activity: string,
  { timeoutMs = 60_000, backoff, signal }: PersistOptions,
): GuardedWriteOptions<never> {
  return {
    signal,
    timeoutMs,
    backoff: { ...backoff, attempts: backoff?.attempts ?? Infinity },
    timeoutError: (cause) => timedOut(activity, timeoutMs, cause),
  };
}

/** A private copy without what a server has set, so that an object read elsewhere can be given as it is. */
export function toDesired<T extends KubeObject>(resource: Resource<T>, given: unknown): T {
  if (!isRecord(resource) || !isRecord(given)) {
    // Text is not quoted, since it may be a Secret's JSON.
    const got = [resource, given].map((value) => (typeof value === 'string' ? 'a string' : quote(value)));
    throw new TypeError(
      `Expected a resource such as ConfigMaps and an object, but got ${got.join(' and ')}.`,
    );
  }
  const object = given as KubeObject;
  if (!object.metadata?.name) {
    throw new TypeError(`The ${resource.kind} needs a metadata.name, so that a retry can find it.`);
  }
  for (const field of ['apiVersion', 'kind'] as const) {
    if (object[field] && object[field] !== resource[field]) {
      throw new TypeError(
        `The object's ${field} is ${quote(object[field])}. Pass the resource that matches it.`,
      );
    }
  }
  const namespace = resource.namespaced ? object.metadata.namespace : undefined;
  return fromWire(resource, withMetadata(toWire(resource, object), { ...serverMetadataOf({}), namespace }));
}

/** Without the UID, a write to a Service or Lease that was just deleted would bring it back as an "update". */
export function guardedBy<T extends KubeObject>({ metadata }: T, revised: T): T {
  const guard = { uid: metadata?.uid, resourceVersion: metadata?.resourceVersion };
  return { ...revised, metadata: { ...revised.metadata, ...guard } };
}

/**
 * Both come from the server, so defaults and spellings agree. The version does not decide: the server moves it
 * when it only stores the same object anew, as on the first update of a Job.
 */
function isSame(live: KubeObject, stored: KubeObject): boolean {
  const ignored = { resourceVersion: undefined, managedFields: undefined };
  return isDeepStrictEqual(withMetadata({ ...live }, ignored), withMetadata({ ...stored }, ignored));
}

function stillTerminating(subject: string, { metadata }: KubeObject): Error {
  const finalizers = metadata?.finalizers?.join(', ');
  return new StillTerminating(
    `${subject} is still terminating, and can be created only once it is gone.` +
      (finalizers ? ` Check its finalizers: ${printable(finalizers)}.` : ''),
  );
}
