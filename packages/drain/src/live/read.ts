import {
  type Abortable,
  isNotFound,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  type Resource,
} from '@keelson/core';

/** The object, unless it is gone or, where a `uid` is given, another one has taken its name. */
export async function getIfExists<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  { uid, ...key }: ObjectKey & { uid?: string | undefined },
  { signal }: Abortable,
): Promise<T | undefined> {
  try {
    const object = await client.get(resource, key, { signal });
    return !uid || object.metadata?.uid === uid ? object : undefined;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

export function identityOf({ metadata }: KubeObject): ObjectKey & { uid: string | undefined } {
  return { namespace: metadata?.namespace, name: metadata?.name ?? '', uid: metadata?.uid };
}
