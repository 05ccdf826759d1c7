import type { Backoff } from '../async/backoff.ts';
import type { Abortable } from '../async/sleep.ts';
import type { KubeClient, WriteOptions } from '../client/kube-client.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import { messageOf, quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import { describeObject, keyOf, type KubeObject, type ObjectKey } from '../objects/kube-object.ts';
import type { ObjectInput } from '../objects/object-input.ts';
import { checkResource, type Resource } from '../objects/resource.ts';
import { type Decide, guardedWrite, type Write } from './guarded-write.ts';
import { checkMutator, type Mutator, runMutator } from './mutator.ts';
import { refuseDryRun } from './refuse-dry-run.ts';
import { overwritesParts, sendDifference } from './send-difference.ts';
import { editStatus, keepingStatusEdit } from './status.ts';
import { type WriteResult, writeResult } from './write-result.ts';

export interface EditOptions extends Abortable, Pick<WriteOptions, 'fieldManager' | 'fieldValidation'> {
  /** `status` writes through the status subresource. The mutator may then change only `status`. */
  subresource?: 'status' | undefined;
  /** The deadline for all tries together. Past it, the call rejects with `ETIMEDOUT`. Default 60,000. */
  timeoutMs?: number | undefined;
  /** How to retry after a conflict or a transient error. Default: 20 tries. */
  backoff?: Backoff | undefined;
}

/**
 * Changes one object without losing what other writers did. `mutator` edits a copy, and only the difference is
 * sent, guarded by the resourceVersion. After a conflict or a lost reply, it runs again on the live object.
 *
 * Pass its key, or an object that you have read, which saves a request unless a list changes. `changed: false` always rests on a live
 * read. It rejects with a 404 if the object is gone, or if the one that you passed was replaced by another of
 * the same name. It needs the verbs `get` and `patch`.
 *
 * @example
 * const { changed } = await editObject(client, ConfigMaps, { namespace: 'shop', name: 'flags' }, (flags) => {
 *   flags.data = { ...flags.data, checkout: 'on' };
 * });
 */
export async function editObject<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  objectOrKey: NoInfer<T | ObjectInput<T>> | ObjectKey,
  mutator: Mutator<T>,
  editOptions: EditOptions = {},
): Promise<WriteResult<T>> {
  refuseDryRun(editOptions);
  const { signal, timeoutMs = 60_000, backoff, subresource, fieldManager, fieldValidation } = editOptions;
  checkResource(resource);
  checkMutator('mutator', mutator);
  if (!isRecord(objectOrKey)) {
    throw new TypeError(
      `objectOrKey must be an object or { namespace, name }, but is ${quote(objectOrKey)}.`,
    );
  }
  const key = 'metadata' in objectOrKey ? keyOf(objectOrKey as T) : (objectOrKey as ObjectKey);
  const name = describeObject(resource, key);
  let previous: T | undefined;

  const decide: Decide<T> = async (current, trySignal) => {
    previous = undefined;
    function send(edited: T): Write<T> | undefined {
      // The caller's copy may be trimmed, as by a cache's transform. With no write, the live object is read next.
      if (current === objectOrKey && overwritesParts(resource, current, edited)) return undefined;
      previous = current;
      const options = { subresource, fieldManager, fieldValidation };
      return (call) => sendDifference(client, resource, current, edited, { ...call, ...options });
    }
    if (subresource) return editStatus(client, resource, current, { mutator, signal: trySignal, send });
    const edited = await runMutator(resource, current, mutator, trySignal);
    const write = edited && send(edited);
    return edited && write && keepingStatusEdit(resource, current, edited, write);
  };
  const timeoutError = (cause: unknown): Error =>
    new ConnectionError(
      `Editing ${name} did not finish in ${timeoutMs} ms. ` +
        (cause === undefined
          ? 'Check the API server, or raise timeoutMs.'
          : `Last error: ${messageOf(cause)}`),
      { code: 'ETIMEDOUT', requestSent: true, cause },
    );

  const { object, changed } = await guardedWrite(client, resource, objectOrKey as T | ObjectKey, decide, {
    signal,
    timeoutMs,
    backoff,
    timeoutError,
  });
  // The server keeps the version if defaults or normalisation undo the edit.
  const isUndone = previous && previous.metadata?.resourceVersion === object.metadata?.resourceVersion;
  return writeResult(changed && !isUndone ? 'updated' : 'unchanged', object);
}
