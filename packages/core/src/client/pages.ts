import { badReply, type Call, parseObject } from './requester.ts';

export interface Page {
  metadata?: { resourceVersion?: string; continue?: string };
  items: Iterable<unknown>;
}

// Lists of built-in kinds begin like this, so the next page can be requested before any item is parsed.
const HEAD = /^\{"kind":"\w+","apiVersion":"[\w./-]+","metadata":\{[^{}]*\},"items":\[(?=\{"metadata":)/;
const BETWEEN_ITEMS = '},{"metadata":';
const BATCH_LENGTH = 50_000;

/**
 * Parses a page of a list. A large page of a built-in kind is parsed as its items are read: one `JSON.parse` of
 * megabytes blocks the event loop, and keeps so much alive at once that the collector has to copy it all.
 */
export function readPage(body: string, call: Call): Page {
  const head = body.length > BATCH_LENGTH ? HEAD.exec(body)?.[0] : undefined;
  return head
    ? { ...parsePage(`${head}]}`, call), items: readItems(body, head, call) }
    : parsePage(body, call);
}

function* readItems(body: string, head: string, call: Call): Generator {
  let start = head.length;
  for (let end; (end = body.indexOf(BETWEEN_ITEMS, start + BATCH_LENGTH) + 1) > 0; start = end + 1) {
    let batch: unknown[];
    try {
      batch = JSON.parse(`[${body.slice(start, end)}]`) as unknown[];
    } catch {
      // The cut was inside an item, as between a StatefulSet's claim templates.
      break;
    }
    yield* batch;
  }
  yield* parsePage(head + body.slice(start), call).items;
}

function parsePage(body: string, call: Call): Page {
  const page = parseObject(body, call) as Omit<Page, 'items'> & { kind?: unknown; items?: unknown };
  if (Array.isArray(page.items)) return { ...page, items: page.items };
  // Kubernetes 1.30 omits `items` from an empty list of some kinds.
  const omitsItems = page.items === undefined && typeof page.kind === 'string' && page.kind.endsWith('List');
  // Any other reply, read as an empty list, would tell a watcher that everything was deleted.
  if (page.items !== null && !omitsItems) throw badReply(call, 'a list');
  return { ...page, items: [] };
}
