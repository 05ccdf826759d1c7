import {
  type Abortable,
  getIfExists,
  isConflict,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  retry,
} from '@keelson/core';

/** The object as the server has it now; `undefined` if it is gone, or another has taken its name. */
export function readAgain<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  object: T,
  { signal }: Abortable,
): Promise<T | undefined> {
  const key = { ...keyOf(object), uid: object.metadata?.uid };
  return getIfExists(client, resource, key, { signal, maxRetries: 0 });
}

/** Repeats an idempotent, guarded write after a conflict or a passing fault. */
export function retryWrite<T>(write: (attempt: number) => Promise<T>, { signal }: Abortable): Promise<T> {
  return retry(write, { signal, shouldRetry: (error) => isConflict(error) || isTransient(error) });
}
