import {
  type Abortable,
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  retry,
} from '@keelson/core';

/** The object as the server has it now; `undefined` if it is gone, or another has taken its name. */
export async function readAgain<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  object: T,
  { signal }: Abortable,
): Promise<T | undefined> {
  try {
    const live = await client.get(resource, keyOf(object), { signal, maxRetries: 0 });
    const uid = object.metadata?.uid;
    return uid && live.metadata?.uid !== uid ? undefined : live;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Repeats an idempotent, guarded write after a conflict or a passing fault. */
export function retryWrite<T>(write: (attempt: number) => Promise<T>, { signal }: Abortable): Promise<T> {
  return retry(write, { signal, shouldRetry: (error) => isConflict(error) || isTransient(error) });
}
