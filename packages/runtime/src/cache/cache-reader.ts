import {
  type CallOptions,
  getIfExists,
  type GetOptions,
  type KubeObject,
  type ListOptions,
  type ListResult,
  type ObjectKey,
  type Reader,
  type Resource,
  type Stored,
} from '@keelson/core';
import type { CacheSelection } from './query.ts';

/** A `Reader` that answers from memory, with copies that may be edited. It may lag behind other writers. */
export interface CacheReader {
  /** Like `get`, but resolves to `undefined` for a missing object. */
  find<T extends KubeObject, Namespaced extends boolean = boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    key: ObjectKey,
    options?: CallOptions,
  ): Promise<Stored<T, Namespaced> | undefined>;
  get: (<T extends KubeObject, Namespaced extends boolean = boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    key: ObjectKey,
    options?: CallOptions,
  ) => Promise<Stored<T, Namespaced>>) &
    Reader['get'];
  list<T extends KubeObject, Namespaced extends boolean = boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    options?: ListOptions & CacheSelection,
  ): Promise<ListResult<Stored<T, Namespaced>>>;
}

/**
 * A stand-in for `manager.cache` that reads straight from a client. It needs no start and no sync, so with
 * a fake client it lets a unit test call a reconciler directly.
 *
 * @example
 * const client = createDryRunClient({ objects: [website] });
 * await reconcileWebsite({ client, cache: cacheOver(client) }, keyOf(website));
 */
export function cacheOver(client: Reader): CacheReader {
  return {
    find: (resource: Resource, key: ObjectKey, options?: CallOptions) =>
      getIfExists(client, resource, key, options),
    get: (resource: Resource, key: ObjectKey, options?: GetOptions) => client.get(resource, key, options),
    async list(resource: Resource, { ownerUid, ...options }: ListOptions & CacheSelection = {}) {
      const { items } = await client.list(resource, options);
      const isOwned = ({ metadata }: KubeObject): boolean =>
        ownerUid === undefined || (metadata?.ownerReferences ?? []).some(({ uid }) => uid === ownerUid);
      return { items: items.filter(isOwned), resourceVersion: '' };
    },
  } as CacheReader;
}
