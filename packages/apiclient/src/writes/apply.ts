import { keyOf, type KubeClient, type KubeObject, type Resource, type WriteOptions } from '@keelson/core';
import { converge, type IdempotentWriteOptions, type WriteResult } from './converge.ts';

/** Options of `apply`. */
export interface ApplyOptions extends IdempotentWriteOptions {
  /** The name of your controller. The server tracks which fields it owns. */
  fieldManager: string;
  /** Takes over fields that another manager owns, instead of failing with a 409 that names them. */
  force?: boolean | undefined;
}

// The server ignores a version when apply creates, and no stored object has this one. So if someone else creates
// the object first, the answer is a conflict, and only one caller is told "created".
const ONLY_IF_ABSENT = '1';

/** Server-side apply with a true outcome. Fields that this manager applied before, and now leaves out, are removed. */
export async function apply<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  options: ApplyOptions,
): Promise<WriteResult<T>> {
  if (!options?.fieldManager)
    throw new TypeError('apply needs { fieldManager }: pass the name of your controller.');
  const update = (body: T, call: WriteOptions): Promise<T> =>
    client.patch(resource, keyOf(body), { type: 'apply', body }, { ...call, force: options.force });
  const create = (desired: T, call: WriteOptions): Promise<T> =>
    update({ ...desired, metadata: { ...desired.metadata, resourceVersion: ONLY_IF_ABSENT } }, call);
  return converge(
    client,
    resource,
    object,
    { create, existing: { revise: (_live, desired) => desired, update } },
    options,
  );
}
