import {
  type Abortable,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ObjectInput,
  type Resource,
} from '@keelson/core';
import {
  checkMutator,
  type Decide,
  editStatus,
  guardedWrite,
  refuseDryRun,
  unlessNotFound,
} from '@keelson/core/toolkit';

/**
 * Changes an object's status without losing what others wrote, and writes nothing if nothing changes.
 *
 * `mutate` edits, in place, a copy of the object that has the server's current status (`{}` if there is none). The
 * copy keeps the generation that you reconciled, so a condition never refers to a spec that you have not seen.
 * An edit outside `status` is an error, since the server would drop it.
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
  given: NoInfer<T | ObjectInput<T>>,
  mutate: (draft: T & { status: NonNullable<T['status']> }) => unknown,
  options: Abortable = {},
): Promise<T | undefined> {
  refuseDryRun(options);
  checkMutator('mutate', mutate);
  const object = given as T;
  const decide: Decide<T> = (live, signal) =>
    editStatus(
      client,
      resource,
      { ...object, status: live.status ?? {} },
      {
        mutator: mutate as (draft: T) => unknown,
        signal,
        send:
          ({ status }) =>
          (call) =>
            client.updateStatus(resource, { ...live, status }, { ...options, ...call }),
      },
    );
  const identity = { ...keyOf(object), uid: object.metadata?.uid };
  return (await unlessNotFound(guardedWrite(client, resource, identity, decide, { signal: options.signal })))
    ?.object;
}
