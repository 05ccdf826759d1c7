import { setImmediate } from 'node:timers/promises';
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

/** For `listWatch`, whose transform then runs while the server works on the next page. */
export interface PagedListOptions<T> extends ListOptions {
  mapItem?: ((item: T) => T) | undefined;
}

// Lists of built-in kinds begin like this, so the next page can be asked for before this one is parsed.
const LEADING_TOKEN =
  /^\{"kind":"\w+","apiVersion":"[\w./-]+","metadata":\{"resourceVersion":"\d+","continue":"([\w-]+)"/;

export async function listAll<T extends KubeObject>(
  requester: Requester,
  resource: Resource<T>,
  options: PagedListOptions<T>,
): Promise<ListResult<T>> {
  const { pageSize = 500, mapItem = (item: T): T => item } = options;
  checkCount('pageSize', pageSize);
  const call: Call = { method: 'GET', path: collectionPath(resource, options.namespace) };
  const query = { ...selectionQuery(options), limit: pageSize === Infinity ? undefined : pageSize };
  const type = typeOf(resource);
  const request = (token?: string): Promise<{ body: string }> =>
    requester.send({ ...call, query: toSearchParams({ ...query, continue: token }) }, options);
  const items: T[] = [];
  let token: string | undefined;
  try {
    for (let reply = request(); ;) {
      const { body } = await reply;
      let page: Page<T> | undefined;
      token = LEADING_TOKEN.exec(body)?.[1] ?? (page = parsePage<T>(body, call)).metadata?.continue;
      if (token) {
        reply = request(token);
        // It is awaited in the next round, unless this page turns out to be bad.
        reply.catch(() => {});
        // Lets the request leave before the work below takes the thread.
        await setImmediate();
      }
      page ??= parsePage<T>(body, call);
      for (const item of page.items ?? []) {
        // The items of built-in lists come without these, unlike the same objects from a get or a watch.
        item.apiVersion = resource.apiVersion;
        item.kind = resource.kind;
        items.push(mapItem(decodeInPlace(item, type) as T));
      }
      if (!token) return { items, resourceVersion: page.metadata?.resourceVersion ?? '' };
    }
  } catch (error) {
    // The snapshot was compacted under us. The token that comes with the 410 would mix two snapshots.
    if (token && isExpired(error)) return listAll(requester, resource, { ...options, pageSize: Infinity });
    throw error;
  }
}

function parsePage<T>(body: string, call: Call): Page<T> {
  const page = parseObject(body, call) as Page<T>;
  // Read as an empty list, it would tell a watcher that everything was deleted.
  if (page.items !== null && !Array.isArray(page.items)) throw badReply(call, 'a list');
  return page;
}
