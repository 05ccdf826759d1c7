import { isDeepStrictEqual } from 'node:util';
import {
  type Abortable,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  toWire,
} from '@keelson/core';
import {
  checkMutator,
  type Decide,
  describeObject,
  guardedWrite,
  quote,
  runMutator,
  statusWrite,
  unlessNotFound,
} from '@keelson/core/toolkit';
import { markAsStatus } from './conditions.ts';

/**
 * Changes an object's status without losing what others wrote, and writes nothing if nothing changes.
 *
 * `mutate` edits, in place, a copy of `object` that has the server's current status (`{}` if there is none). The
 * copy keeps the generation that you reconciled, so a condition never refers to a spec that you have not seen.
 * Only `status` is written, so it rejects if `mutate` changes something else and never uses `status`.
 * `mutate` runs again after a conflict. Resolves to the stored object, or to `undefined` if that is gone or replaced.
 *
 * @example
 * await mutateStatus(client, Websites, website, (draft) => {
 *   setCondition(draft, { type: 'Ready', status: true, reason: 'Serving' });
 * });
 */
export async function mutateStatus<T extends KubeObject & { status?: object | undefined }>(
  client: Pick<KubeClient, 'get' | 'updateStatus'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  mutate: (draft: T & { status: NonNullable<T['status']> }) => unknown,
  options: Abortable = {},
): Promise<T | undefined> {
  checkMutator('mutate', mutate);
  const decide: Decide<T> = async (live, signal) => {
    const status = live.status ?? {};
    const current = { ...object, status };
    let usesStatus = false;
    const mutator = async (copy: T): Promise<unknown> => {
      const wasUsed = watchStatus(copy);
      const returned = await (mutate as (draft: T) => unknown)(copy);
      usesStatus = wasUsed();
      return returned;
    };
    const draft = await runMutator(resource, current, mutator, signal);
    if (draft && !usesStatus) throw droppedEdit(resource, current, draft);
    if (!draft || isDeepStrictEqual(toWire(resource, { status: draft.status }), toWire(resource, { status })))
      return undefined;
    const wanted = { ...live, status: draft.status };
    return statusWrite(client, resource, live, (call) =>
      client.updateStatus(resource, wanted, { ...options, ...call }),
    );
  };
  const identity = { ...keyOf(object), uid: object.metadata?.uid };
  return (await unlessNotFound(guardedWrite(client, resource, identity, decide, { signal: options.signal })))
    ?.object;
}

/** A comparison cannot tell a mutator that misses the status from one that finds it up to date. */
function watchStatus(draft: { status?: object | undefined }): () => boolean {
  let { status } = draft;
  let isUsed = false;
  if (status) markAsStatus(status);
  Object.defineProperty(draft, 'status', {
    get() {
      isUsed = true;
      return status;
    },
    set(value: object | undefined) {
      isUsed = true;
      status = value;
    },
  });
  return () => isUsed || !('status' in draft);
}

function droppedEdit(resource: Resource, current: KubeObject, draft: KubeObject): TypeError {
  const [before, after] = [toWire(resource, current), toWire(resource, draft)];
  const field = Object.keys({ ...before, ...after }).find(
    (key) => !isDeepStrictEqual(before[key], after[key]),
  );
  return new TypeError(
    `The mutator of ${describeObject(resource, keyOf(current))} changed ${quote(field)}, ` +
      'which mutateStatus does not write. Edit draft.status, or use editObject.',
  );
}
