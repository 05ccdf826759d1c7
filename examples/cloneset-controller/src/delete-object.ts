import {
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  retry,
} from '@keelson/core';

/** Deletes this very object and spares a new one of the same name, which makes it safe to repeat. One that is gone is no error. */
export async function deleteObject(
  client: KubeClient,
  resource: Resource,
  object: KubeObject,
  signal: AbortSignal,
): Promise<void> {
  const options = { preconditions: { uid: object.metadata?.uid }, signal };
  try {
    await retry(() => client.delete(resource, keyOf(object), options), { shouldRetry: isTransient, signal });
  } catch (error) {
    if (!isNotFound(error) && !isConflict(error)) throw error;
  }
}
