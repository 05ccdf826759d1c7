import { isDeepStrictEqual } from 'node:util';
import {
  type Abortable,
  cloneObject,
  isNotFound,
  type KubeClient,
  type KubeObject,
  type Resource,
  toWire,
} from '@keelson/core';
import { readAgain, retryWrite } from './read-again.ts';

/**
 * Changes an object's status without losing what others wrote, and writes nothing if nothing changes.
 *
 * `mutate` edits a copy of `object` that has the server's present status (`{}` if there is none). So its generation
 * is the one that you reconciled, and conditions never speak of a spec that you have not seen. It is called again
 * after a conflict. Resolves to the stored object, or to `undefined` if that is gone or replaced.
 */
export function mutateStatus<T extends KubeObject & { status?: object | undefined }>(
  client: Pick<KubeClient, 'get' | 'updateStatus'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  mutate: (draft: T & { status: NonNullable<T['status']> }) => unknown,
  options: Abortable = {},
): Promise<T | undefined> {
  return retryWrite(async () => {
    const live = await readAgain(client, resource, object, options);
    if (!live) return undefined;
    const draft = cloneObject({ ...object, status: (live.status ?? {}) as NonNullable<T['status']> });
    await mutate(draft);
    const wanted = { ...live, status: draft.status };
    if (isDeepStrictEqual(toWire(resource, wanted), toWire(resource, { status: {}, ...live }))) return live;
    try {
      return await client.updateStatus(resource, wanted, options);
    } catch (error) {
      if (!isNotFound(error)) throw error;
      if (!(await readAgain(client, resource, object, options))) return undefined;
      throw new Error(
        `${resource.kind} has no status subresource. Add "subresources: { status: {} }" to its CRD.`,
        { cause: error },
      );
    }
  }, options);
}
