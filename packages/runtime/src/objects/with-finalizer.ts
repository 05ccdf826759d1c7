import {
  type Abortable,
  asKubeError,
  hasCause,
  isInvalid,
  type KubeClient,
  type KubeObject,
  type Resource,
} from '@keelson/core';
import { quote, unlessNotFound } from '@keelson/core/toolkit';
import { type ReconcileResult, requeueDelayOf } from '../controller/reconcile.ts';
import { addFinalizer, checkFinalizer, hasFinalizer, removeFinalizer } from './finalizers.ts';

export interface FinalizerSteps<T> extends Abortable {
  /** Reconciles an object that is not being deleted. It gets the object with the finalizer on it. */
  apply: (object: T) => ReconcileResult | void | Promise<ReconcileResult | void>;
  /** Undoes what `apply` did. Return `requeueAfterMs` to say that it is not finished yet. */
  cleanUp: (object: T) => ReconcileResult | void | Promise<ReconcileResult | void>;
}

/**
 * The finalizer flow of one reconcile. For a live object it stores the finalizer, then runs `apply`. For one that
 * is being deleted it runs `cleanUp`, then removes the finalizer. It resolves to what that step returned, so a
 * reconciler can return it.
 *
 * Guarantees:
 * - `apply` never runs before the finalizer is stored, so whatever it creates gets a `cleanUp`.
 * - The finalizer stays until `cleanUp` has succeeded without asking for a requeue, across crashes too.
 * - Other finalizers, and a new object of the same name, are left alone.
 *
 * Assumptions:
 * - Both steps are idempotent. `cleanUp` can run several times, and after an `apply` that never ran or ran halfway.
 * - Only this controller removes the finalizer, and it reconciles an object again when its deletion begins.
 *
 * Caveats:
 * - While the controller is down or `cleanUp` fails, the object and its namespace cannot be deleted.
 * - Neither step runs for an object that is deleted before it gets the finalizer.
 * - `apply` can still run once on a copy that does not yet show the deletion. `cleanUp` follows it.
 *
 * It rejects with what a step throws, or with the error of the finalizer's write. It needs `get` and `patch`.
 *
 * @example
 * return withFinalizer(client, Websites, website, 'example.com/dns', {
 *   apply: (site) => dns.upsert(site),
 *   cleanUp: (site) => dns.remove(site),
 *   signal,
 * });
 */
export async function withFinalizer<T extends KubeObject, Given extends T = T>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: Given,
  finalizer: string,
  { apply, cleanUp, signal }: FinalizerSteps<NoInfer<Given>>,
): Promise<ReconcileResult> {
  checkFinalizer(finalizer);
  for (const [name, step] of Object.entries({ apply, cleanUp })) {
    if (typeof step !== 'function') throw new TypeError(`${name} must be a function, but is ${quote(step)}.`);
  }
  signal?.throwIfAborted();
  const current = object.metadata?.deletionTimestamp
    ? object
    : await unlessNotFound(addFinalizer<T>(client, resource, object, finalizer, { signal })).catch(
        unlessDeleting,
      );
  if (!current || !hasFinalizer(current, finalizer)) return {};
  if (!current.metadata?.deletionTimestamp) return (await apply(current as Given)) ?? {};
  const result = (await cleanUp(current as Given)) ?? {};
  if (requeueDelayOf(result) === undefined)
    await removeFinalizer(client, resource, current, finalizer, { signal });
  return result;
}

/** The server forbids a new finalizer on an object whose deletion began after our copy was read. */
function unlessDeleting(error: unknown): undefined {
  const causes = asKubeError(error)?.causes ?? [];
  const isAboutFinalizers = causes.some(({ field }) => field === 'metadata.finalizers');
  if (isInvalid(error) && isAboutFinalizers && hasCause(error, 'FieldValueForbidden')) return undefined;
  throw error;
}
