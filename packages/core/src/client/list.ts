import { decodeInPlace } from '../codec/decode.ts';
import { typeOf } from '../codec/models.ts';
import { checkCount } from '../errors/arguments.ts';
import { isExpired } from '../errors/predicates.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import type { ListOptions, ListResult } from './kube-client.ts';
import { collectionPath } from './paths.ts';
import { badReply, type Call, parseObject, type Requester, toSearchParams } from './requester.ts';
import { selectionQuery } from './selection.ts';

interface Page<T> {
  metadata?: { resourceVersion?: string; continue?: string };
  items?: T[] | null;
}

export async function listAll<T extends KubeObject>(
  requester: Requester,
  resource: Resource<T>,
  options: ListOptions,
): Promise<ListResult<T>> {
  const { pageSize = 500 } = options;
  checkCount('pageSize', pageSize);
  const path = collectionPath(resource, options.namespace);
  const query = { ...selectionQuery(options), limit: pageSize === Infinity ? undefined : pageSize };
  const type = typeOf(resource);
  const items: T[] = [];
  let token: string | undefined;
  try {
    for (;;) {
      const call: Call = { method: 'GET', path, query: toSearchParams({ ...query, continue: token }) };
      const page = parseObject((await requester.send(call, options)).body, call) as Page<T>;
      // Read as an empty list, it would tell a watcher that everything was deleted.
      if (page.items !== null && !Array.isArray(page.items)) throw badReply(call, 'a list');
      for (const item of page.items ?? []) {
        // The items of built-in lists come without these, unlike the same objects from a get or a watch.
        item.apiVersion = resource.apiVersion;
        item.kind = resource.kind;
        items.push(decodeInPlace(item, type) as T);
      }
      token = page.metadata?.continue;
      if (!token) return { items, resourceVersion: page.metadata?.resourceVersion ?? '' };
    }
  } catch (error) {
    // The snapshot was compacted under us. The token that comes with the 410 would mix two snapshots.
    if (token && isExpired(error)) return listAll(requester, resource, { ...options, pageSize: Infinity });
    throw error;
  }
}
