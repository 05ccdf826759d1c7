import type { Backoff } from '../async/backoff.ts';
import { withDeadline } from '../async/deadline.ts';
import { retry, type RetryOptions } from '../async/retry.ts';
import type { ScopeOptions } from '../async/scope.ts';
import { checkClient } from '../client/check-client.ts';
import { unlessNotFound } from '../client/get-if-exists.ts';
import type { CallOptions, KubeClient } from '../client/kube-client.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError } from '../errors/kube-error.ts';
import { isAlreadyExists, isConflict, isNotFound, isTransient } from '../errors/predicates.ts';
import { describeObject, keyOf, type KubeObject, type ObjectKey } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';

/** Sends one write, guarded by the version that was read. Pass `call` on, so that retries do not multiply. */
export type Write<T> = (call: CallOptions) => Promise<T>;

/** The write that an object needs, or `undefined` for none. Whatever it throws ends the call. */
export type Decide<T> = (
  current: T,
  signal: AbortSignal,
) => Write<T> | undefined | Promise<Write<T> | undefined>;

export interface EditResult<T> {
  /** The object as the server last showed it. */
  object: T;
  /** False if the object was already as wanted. */
  changed: boolean;
}

export interface GuardedWriteOptions<T> extends ScopeOptions, Pick<RetryOptions, 'onRetry'> {
  /** Default: 20 tries. There is no deadline unless you give `timeoutMs`. */
  backoff?: Backoff | undefined;
  /** Judges the errors of reads and writes. Default: conflicts and transient errors are retried. */
  shouldRetry?: ((error: unknown) => boolean) | undefined;
  /** Makes the error for a missed deadline, from the last error that was retried. */
  timeoutError?: ((lastError: unknown) => Error) | undefined;
  /** Creates the object if it does not exist. Without it, the call rejects with a 404. */
  create?: Write<T> | undefined;
  /** Trusts the given object if it needs no write. By default, a live read confirms that. */
  trustUnchanged?: boolean | undefined;
}

// The metadata of objects that a write was based on. Callers often pass such an object again, and it is stale.
const superseded = new WeakSet<object>();

/**
 * The read-modify-write loop. It reads the object, sends the write that `decide` asks for, and starts over after
 * a conflict or a transient error. An object that you pass with its resourceVersion saves the first read.
 * If you pass a UID, another object of the same name counts as not found.
 */
export function guardedWrite<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  target: NoInfer<T> | (ObjectKey & { uid?: string | undefined }),
  decide: Decide<T>,
  options: GuardedWriteOptions<T> = {},
): Promise<EditResult<T>> {
  checkClient(client);
  const { backoff, create, trustUnchanged, timeoutError, shouldRetry = isRetryable } = options;
  const given = 'metadata' in target ? target : undefined;
  const { uid, namespace, name } = given
    ? { ...keyOf(given), uid: given.metadata?.uid }
    : (target as Identity);
  const key = namespace === undefined ? { name } : { namespace, name };
  let stage: 'read' | 'decide' | 'create' | 'write';
  let lastError: unknown;
  // After a lost reply the next read may find nothing to do, although this call made the change.
  let unconfirmed: { over: string | undefined } | undefined;

  async function read(call: CallOptions): Promise<T> {
    stage = 'read';
    const live = await client.get(resource, key, call);
    if (!uid || live.metadata?.uid === uid) return live;
    const message = `${describeObject(resource, key)} was deleted, and another object now has its name.`;
    throw new KubeError({ code: 404, message, details: { name, kind: resource.plural } });
  }

  async function send(write: Write<T>, current: T | undefined, call: CallOptions): Promise<EditResult<T>> {
    stage = current ? 'write' : 'create';
    if (current?.metadata) superseded.add(current.metadata);
    try {
      return { object: await write(call), changed: true };
    } catch (error) {
      if (mayHaveLanded(error)) unconfirmed = { over: current?.metadata?.resourceVersion };
      throw error;
    }
  }

  async function attempt(known: T | undefined, signal: AbortSignal): Promise<EditResult<T>> {
    const call = { signal, maxRetries: 0 };
    const current = known ?? (await (create ? unlessNotFound(read(call)) : read(call)));
    if (!current) return send(create as Write<T>, undefined, call);
    stage = 'decide';
    const write = await decide(current, signal);
    if (write) return send(write, current, call);
    if (known && !trustUnchanged) return attempt(undefined, signal);
    const changed = unconfirmed !== undefined && unconfirmed.over !== current.metadata?.resourceVersion;
    return { object: current, changed };
  }

  function canRetry(error: unknown): boolean {
    if (stage === 'decide') return false;
    const lostRace = stage === 'create' ? isAlreadyExists(error) : Boolean(create) && isNotFound(error);
    return lostRace || shouldRetry(error);
  }

  const onTimeout =
    timeoutError &&
    ((): never => {
      throw timeoutError(lastError);
    });
  const known =
    given?.metadata?.resourceVersion && !superseded.has(given.metadata) ? (given as T) : undefined;
  return withDeadline({ signal: options.signal, timeoutMs: options.timeoutMs, onTimeout }, (signal) =>
    retry((count) => attempt(count === 1 ? known : undefined, signal), {
      signal,
      backoff,
      shouldRetry: canRetry,
      onRetry(event) {
        lastError = event.error;
        return options.onRetry?.(event);
      },
    }),
  );
}

type Identity = ObjectKey & { uid?: string | undefined };

function isRetryable(error: unknown): boolean {
  return isConflict(error) || isTransient(error);
}

/** True if a write that failed in this way may still have been stored. */
export function mayHaveLanded(error: unknown): boolean {
  if (error instanceof ConnectionError) return error.requestSent;
  return isTransient(error) && !(error instanceof KubeError && error.code === 429);
}

/** A merge patch that fails with a conflict unless the server still holds exactly `current`. */
export function guardedPatch(
  { metadata }: KubeObject,
  changes: { metadata?: object | undefined },
): { type: 'merge'; body: object } {
  const guard = { uid: metadata?.uid, resourceVersion: metadata?.resourceVersion };
  return { type: 'merge', body: { ...changes, metadata: { ...changes.metadata, ...guard } } };
}
