import { asKubeError, groupOf, type KubeClient, type Resource } from '@keelson/core';
import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';

/**
 * Whether `error`, from a list or watch, means that the server does not serve the kind. A proxy in front of the
 * server can answer 404 as well, so discovery has to agree.
 */
export async function isUnserved(
  client: Partial<Pick<KubeClient, 'request'>>,
  { apiVersion, plural }: Resource,
  error: unknown,
  signal: AbortSignal,
): Promise<boolean> {
  if (asKubeError(error)?.code !== 404) return false;
  const read = async (path: string): Promise<unknown> =>
    (await client.request?.({ method: 'GET', path, signal, maxRetries: 0 }))?.json();
  try {
    if (groupOf(apiVersion)) {
      const { groups } = (await read('/apis')) as V1APIGroupList;
      const versions = groups.flatMap((group) => group.versions);
      if (!versions.some(({ groupVersion }) => groupVersion === apiVersion)) return true;
    }
    const { resources } = (await read(
      `${groupOf(apiVersion) ? '/apis' : '/api'}/${apiVersion}`,
    )) as V1APIResourceList;
    return !resources.some(({ name }) => name === plural);
  } catch {
    // Unknown, so the caller tries again later.
    return false;
  }
}
