import {
  type Abortable,
  isLabelKey,
  isNotFound,
  keyOf,
  type KubeClient,
  KubeError,
  type KubeObject,
  type Resource,
} from '@keelson/core';
import {
  type Decide,
  describeObject,
  guardedPatch,
  guardedWrite,
  quote,
  refuseDryRun,
  unlessNotFound,
  type Write,
} from '@keelson/core/toolkit';

/** True if this copy of the object has the finalizer. */
export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return object.metadata?.finalizers?.includes(finalizer) ?? false;
}

/**
 * Adds a finalizer unless it is present, and resolves to the object. Call it before you create anything that needs
 * cleaning up. It rejects with a 404 if the object is gone or replaced, and with a 422 if it is being deleted.
 *
 * @example
 * const current = await addFinalizer(client, Websites, website, 'example.com/dns', { signal });
 */
export async function addFinalizer<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  finalizer: string,
  options: Abortable = {},
): Promise<T> {
  refuseDryRun(options);
  const { signal } = options;
  checkFinalizer(finalizer);
  const decide: Decide<T> = (current) =>
    hasFinalizer(current, finalizer)
      ? undefined
      : writeFinalizers(client, resource, current, { add: finalizer });
  try {
    return (await guardedWrite(client, resource, object, decide, { signal, trustUnchanged: true })).object;
  } catch (error) {
    if (!isNotFound(error)) throw error;
    const message = `Cannot add a finalizer: ${describeObject(resource, keyOf(object))} has been deleted or replaced`;
    throw new KubeError({ code: 404, message });
  }
}

/**
 * Removes a finalizer if it is present, even if your copy of the object is too old to show it. It leaves other
 * finalizers alone, and never changes a new object of the same name.
 *
 * @example
 * await removeFinalizer(client, Websites, website, 'example.com/dns', { signal });
 */
export async function removeFinalizer<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  finalizer: string,
  options: Abortable = {},
): Promise<void> {
  refuseDryRun(options);
  const { signal } = options;
  checkFinalizer(finalizer);
  const decide: Decide<T> = (current) =>
    hasFinalizer(current, finalizer)
      ? writeFinalizers(client, resource, current, { remove: finalizer })
      : undefined;
  // An object that is being deleted cannot gain a finalizer.
  const trustUnchanged = Boolean(object.metadata?.deletionTimestamp);
  await unlessNotFound(guardedWrite(client, resource, object, decide, { signal, trustUnchanged }));
}

export function checkFinalizer(finalizer: string): void {
  if (typeof finalizer !== 'string' || !isLabelKey(finalizer)) {
    throw new TypeError(`A finalizer must look like "example.com/cleanup", but is ${quote(finalizer)}.`);
  }
}

function writeFinalizers<T extends KubeObject>(
  client: Pick<KubeClient, 'patch'>,
  resource: Resource<T>,
  current: T,
  { add, remove }: { add?: string; remove?: string },
): Write<T> {
  const kept = current.metadata?.finalizers?.filter((name) => name !== remove) ?? [];
  const patch = guardedPatch(current, { metadata: { finalizers: add ? [...kept, add] : kept } });
  return (call) => client.patch(resource, keyOf(current), patch, call);
}
