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
  guardedWrite,
  runMutator,
  statusWrite,
  unlessNotFound,
} from '@keelson/core/toolkit';

/**
 * Changes an object's status without losing what others wrote, and writes nothing if nothing changes.
 *
 * `mutate` edits, in place, a copy of `object` that has the server's current status (`{}` if there is none). The
 * copy keeps the generation that you reconciled, so a condition never refers to a spec that you have not seen.
 * Edits outside `status` are ignored.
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
    const draft = await runMutator(resource, { ...object, status }, mutate as (draft: T) => unknown, signal);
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
