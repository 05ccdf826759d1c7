import {
  type Abortable,
  formatKey,
  isLabelKey,
  isNotFound,
  keyOf,
  type KubeClient,
  KubeError,
  type KubeObject,
  quote,
  type Resource,
} from '@keelson/core';
import { readAgain, retryWrite } from './read-again.ts';

export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return object.metadata?.finalizers?.includes(finalizer) ?? false;
}

/**
 * Adds a finalizer unless it is there, and resolves to the object. Call it before you make anything that needs
 * cleaning up. It rejects with a 404 if the object is gone or replaced, and with a 422 if it is being deleted.
 */
export async function addFinalizer<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  finalizer: string,
  options: Abortable = {},
): Promise<T> {
  const result = await setFinalizer(client, resource, object, finalizer, true, options);
  if (result) return result;
  throw new KubeError({
    code: 404,
    message: `${resource.kind} ${formatKey(keyOf(object))} is gone, so it takes no finalizer`,
  });
}

/** Removes a finalizer if it is there. Others stay, and so does that of a new object of the same name. */
export async function removeFinalizer<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  finalizer: string,
  options: Abortable = {},
): Promise<void> {
  await setFinalizer(client, resource, object, finalizer, false, options);
}

async function setFinalizer<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: T,
  finalizer: string,
  isWanted: boolean,
  { signal }: Abortable,
): Promise<T | undefined> {
  if (typeof finalizer !== 'string' || !isLabelKey(finalizer)) {
    throw new TypeError(`A finalizer must look like "example.com/cleanup", but is ${quote(finalizer)}.`);
  }
  const write = async (attempt: number): Promise<T | undefined> => {
    const isUsable = attempt === 1 && object.metadata?.resourceVersion;
    const current = isUsable ? object : await readAgain(client, resource, object, { signal });
    if (!current || hasFinalizer(current, finalizer) === isWanted) return current;
    const { uid, resourceVersion, finalizers } = current.metadata ?? {};
    const others = finalizers?.filter((name) => name !== finalizer) ?? [];
    // A merge patch replaces the whole list. The resourceVersion makes it fail if that is no longer the list we saw.
    const metadata = { uid, resourceVersion, finalizers: isWanted ? [...others, finalizer] : others };
    try {
      return await client.patch(resource, keyOf(object), { type: 'merge', body: { metadata } }, { signal });
    } catch (error) {
      if (isNotFound(error)) return undefined;
      throw error;
    }
  };
  return retryWrite(write, { signal });
}
