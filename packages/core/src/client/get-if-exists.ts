import { isNotFound } from '../errors/predicates.ts';
import type { KubeObject, ObjectKey } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { checkClient } from './check-client.ts';
import type { CallOptions, KubeClient } from './kube-client.ts';

/**
 * The object, or `undefined` if it is gone or, where the key has a `uid`, another one has taken its name.
 *
 * @example
 * const secret = await getIfExists(client, Secrets, { namespace: 'shop', name: 'db' });
 */
export async function getIfExists<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  { uid, ...key }: ObjectKey & { uid?: string | undefined },
  { signal, timeoutMs, maxRetries }: CallOptions = {},
): Promise<T | undefined> {
  checkClient(client);
  const object = await unlessNotFound(client.get(resource, key, { signal, timeoutMs, maxRetries }));
  return !uid || object?.metadata?.uid === uid ? object : undefined;
}

/** The result of a call, or `undefined` if the API server says that its object does not exist. */
export async function unlessNotFound<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}
