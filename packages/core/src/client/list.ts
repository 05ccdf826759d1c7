import { setImmediate } from 'node:timers/promises';
import { forEachInSlices } from '../async/time-slice.ts';
import { typeOf } from '../codec/models.ts';
import { checkCount } from '../errors/arguments.ts';
import { isExpired } from '../errors/predicates.ts';
import { isRecord } from '../objects/json.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { ReplyTooLargeError } from '../transport/reply-limit.ts';
import type { ListOptions, ListResult } from './kube-client.ts';
import { readPage } from './pages.ts';
import { collectionPath } from './paths.ts';
import { acceptFor, decodeObject, isWellFormed } from './replies.ts';
import { badReply, type Call, type Requester, toSearchParams } from './requester.ts';
import { selectionQuery } from './selection.ts';

/** For `listWatch`, whose transform then runs while the server works on the next page. Items are checked for it. */
export interface PagedListOptions<T> extends ListOptions {
  mapItem?: ((item: T) => T) | undefined;
}

// After this many expired tokens, paging is too slow for the server's compaction.
const MAX_RESTARTS = 3;

export async function listAll<T extends KubeObject>(
  requester: Requester,
  resource: Resource<T>,
  options: PagedListOptions<T>,
): Promise<ListResult<T>> {
  checkCount('pageSize', options.pageSize);
  let pageSize = options.pageSize ?? 500;
  for (let restarts = 0; ;) {
    try {
      const list = await listPages(requester, resource, pageSize, options);
      if (list) return list;
      if (++restarts > MAX_RESTARTS) pageSize = Infinity;
    } catch (error) {
      // Anyone who may create a few hundred large objects could otherwise make the whole kind unreadable.
      if (!(error instanceof ReplyTooLargeError) || pageSize === 1 || pageSize === Infinity) throw error;
      pageSize = Math.ceil(pageSize / 5);
    }
  }
}

/** Resolves to `undefined` if the snapshot was compacted between two pages. */
async function listPages<T extends KubeObject>(
  requester: Requester,
  resource: Resource<T>,
  pageSize: number,
  options: PagedListOptions<T>,
): Promise<ListResult<T> | undefined> {
  const { mapItem = (item: T): T => item } = options;
  const isUsable = options.mapItem ? isWellFormed : isRecord;
  const path = collectionPath(resource, options.namespace);
  const call: Call = { method: 'GET', path, headers: acceptFor(resource, 'list') };
  const query = { ...selectionQuery(options), limit: pageSize === Infinity ? undefined : pageSize };
  const type = typeOf(resource);
  const request = (token?: string): Promise<{ body: string }> =>
    requester.send({ ...call, query: toSearchParams({ ...query, continue: token }) }, options);
  const items: T[] = [];
  const tokens = new Set<string>();
  let token: string | undefined;
  try {
    // Declared in the loop's head, it would keep the first page alive until the last.
    let reply = request();
    for (;;) {
      const page = readPage((await reply).body, call);
      token = page.metadata?.continue;
      if (token) {
        if (typeof token !== 'string' || tokens.has(token)) throw badReply(call, 'the next page of the list');
        tokens.add(token);
        reply = request(token);
        // It is awaited in the next round, unless this page turns out to be bad.
        reply.catch(() => {});
        // Lets the request leave before the work below takes the thread.
        await setImmediate();
      }
      await forEachInSlices(page.items as Iterable<T>, (item) => {
        if (!isUsable(item)) throw badReply(call, 'a list of API objects');
        // The items of built-in lists come without these, unlike the same objects from a get or a watch.
        item.apiVersion = resource.apiVersion;
        item.kind = resource.kind;
        items.push(mapItem(decodeObject<T>(resource, item, type)));
      });
      if (!token) return { items, resourceVersion: page.metadata?.resourceVersion ?? '' };
    }
  } catch (error) {
    // The token that comes with the 410 would mix two snapshots.
    if (token && pageSize !== Infinity && isExpired(error)) return undefined;
    throw error;
  }
}
