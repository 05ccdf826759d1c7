import {
  type Abortable,
  type Backoff,
  isConflict,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  type Resource,
  toWire,
  type WriteOptions,
  type WriteResult as CoreWriteResult,
} from '@keelson/core';
import {
  describeObject,
  guardedWrite,
  type GuardedWriteOptions,
  isSameJson,
  mayHaveLanded,
  refuseDryRun,
  resultOf,
  writeResult,
} from '@keelson/core/toolkit';
import type { RecordedAction } from '../dry-run/action.ts';
import { mergeManifest } from '../fields/merge-manifest.ts';
import { isSameKind } from '../identity.ts';
import { timedOut } from '../wait-timeout-error.ts';
import { toManifest } from './desired.ts';
import { stillTerminating, TerminatingError } from './terminating-error.ts';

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
export interface WriteResult<T> extends CoreWriteResult<T> {
  /** In a dry run: why no server has judged this write, whose real result may therefore differ. */
  unverified?: string;
}

type Write<T> = (call: WriteOptions) => Promise<T>;

/** What sets one idempotent write apart from the others. */
export interface Steps<T> {
  create: Write<T>;
  /** Sees every live object first, even a terminating one. Whatever it throws ends the call. */
  check?: ((live: T, signal: AbortSignal) => Promise<void>) | undefined;
  /** Without it, an existing object is left alone. */
  update?: (live: T, signal: AbortSignal) => Write<T> | undefined | Promise<Write<T> | undefined>;
  shouldRetry?: ((error: unknown) => boolean) | undefined;
}

/** Reads the object, then creates or updates it, and starts over after any retryable failure. */
export async function converge<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  desired: T,
  { create, check, update, shouldRetry = isRetryable }: Steps<T>,
  options: IdempotentWriteOptions,
): Promise<WriteResult<T>> {
  const { fieldManager, fieldValidation } = options;
  const key = keyOf(desired);
  let before: T | undefined;
  // What the first write with a lost reply was sent over. The next read may already show its result.
  let lost: { over: T | undefined } | undefined;

  const sending =
    (write: Write<T>, over: T | undefined): Write<T> =>
    async (call) => {
      before = over;
      try {
        return await write({ ...call, fieldManager, fieldValidation });
      } catch (error) {
        if (mayHaveLanded(error)) lost ??= { over };
        throw error;
      }
    };
  async function decide(live: T, signal: AbortSignal): Promise<Write<T> | undefined> {
    before = live;
    await check?.(live, signal);
    if (live.metadata?.deletionTimestamp) return () => Promise.reject(stillTerminating(resource, live));
    const write = await update?.(live, signal);
    return write && sending(write, live);
  }
  const { object } = await guardedWrite(client, resource, key, decide, {
    ...persisting(`writing ${describeObject(resource, key)}`, options),
    shouldRetry,
    create: sending(create, undefined),
  });
  const isOwnCreate = !before || (lost && !lost.over && holds(resource, before, desired));
  const result =
    before && !isOwnCreate ? resultOf(lost?.over ?? before, object) : writeResult('created', object);
  const unverified = whyUnverified(client, resource, key);
  return unverified ? { ...result, unverified } : result;
}

function isRetryable(error: unknown): boolean {
  return error instanceof TerminatingError || isConflict(error) || isTransient(error);
}

/** Tells an object that a lost create made from one that another writer made meanwhile. */
function holds(resource: Resource, live: KubeObject, desired: KubeObject): boolean {
  const [stored, nobody] = [toWire(resource, live), { mine: undefined, others: undefined }];
  return isSameJson(mergeManifest(resource, stored, toManifest(resource, desired), nobody), stored);
}

function whyUnverified(client: object, kind: Resource, { namespace, name }: ObjectKey): string | undefined {
  const { actions } = client as { actions?: readonly RecordedAction[] };
  if (!Array.isArray(actions as unknown)) return undefined;
  const last = actions?.findLast(
    (action) => action.name === name && action.namespace === namespace && isSameKind(action.resource, kind),
  );
  return last?.unverified;
}

/** The bounds that every write of this package has. */
export function persisting(activity: string, options: PersistOptions): GuardedWriteOptions<never> {
  refuseDryRun(options);
  const { timeoutMs = 60_000, backoff, signal } = options;
  return {
    signal,
    timeoutMs,
    backoff: { ...backoff, attempts: backoff?.attempts ?? Infinity },
    timeoutError: (cause) => timedOut(activity, timeoutMs, cause),
  };
}

/** Without the UID, a write to a Service or Lease that was just deleted would bring it back as an "update". */
export function guardedBy<T extends KubeObject>({ metadata }: T, revised: T): T {
  const guard = { uid: metadata?.uid, resourceVersion: metadata?.resourceVersion };
  return { ...revised, metadata: { ...revised.metadata, ...guard } };
}
