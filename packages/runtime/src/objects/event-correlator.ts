import type { CoreV1Event } from '@kubernetes/client-node';

/** What makes two Events the same. */
export type EventFacts = Pick<CoreV1Event, 'involvedObject'> & {
  type: string;
  reason: string;
  message: string;
};

/** The occurrences that one stored Event stands for. */
export interface Series {
  facts: EventFacts;
  count: number;
  firstTimestamp: Date;
  lastTimestamp: Date;
  /** The Event's name, from the first attempt to store it. */
  name?: string;
  isStored?: boolean;
}

export const MAX_MESSAGE_LENGTH = 1024;
const MAX_REMEMBERED = 4096;
// The limits of client-go's recorder.
const MAX_MESSAGES_PER_REASON = 10;
const SIMILAR_WITHIN_MS = 600_000;
const BURST = 25;
const REFILL_MS = 300_000;

/** Keeps a noisy controller from flooding etcd: it aggregates repeated and similar Events, and limits their writes. */
export class EventCorrelator {
  readonly #series = new Map<string, Series>();
  readonly #reasons = new Map<string, { messages: number; lastAtMs: number }>();
  readonly #buckets = new Map<string, { tokens: number; atMs: number }>();

  /** Counts new occurrences, and returns the series that now holds them. */
  add({ facts: given, count, firstTimestamp, lastTimestamp }: Series): Series {
    const { message, ...similar } = given;
    const isCombined =
      !this.#series.has(JSON.stringify(given)) && !this.#admitsMessage(JSON.stringify(similar));
    const combinedMessage = `(combined from similar events): ${message}`.slice(0, MAX_MESSAGE_LENGTH);
    const facts = isCombined ? { ...given, message: combinedMessage } : given;
    const id = JSON.stringify(isCombined ? similar : given);
    const series = remember(this.#series, id, { facts, count: 0, firstTimestamp, lastTimestamp });
    return Object.assign(series, { facts, count: series.count + count, lastTimestamp });
  }

  /** Takes a token from the rate limit for this object and Event type. False if none is left. */
  takeWrite({ involvedObject, type }: EventFacts): boolean {
    const atMs = performance.now();
    const bucket = remember(this.#buckets, JSON.stringify([involvedObject, type]), { tokens: BURST, atMs });
    const tokens = Math.min(BURST, bucket.tokens + (atMs - bucket.atMs) / REFILL_MS);
    Object.assign(bucket, { tokens: tokens >= 1 ? tokens - 1 : tokens, atMs });
    return tokens >= 1;
  }

  #admitsMessage(reasonId: string): boolean {
    const nowMs = performance.now();
    const recent = remember(this.#reasons, reasonId, { messages: 0, lastAtMs: nowMs });
    if (nowMs - recent.lastAtMs > SIMILAR_WITHIN_MS) recent.messages = 0;
    recent.lastAtMs = nowMs;
    return ++recent.messages < MAX_MESSAGES_PER_REASON;
  }
}

/** The entry for `id`, or else `initial`. The least recently used entry makes room. */
function remember<T>(entries: Map<string, T>, id: string, initial: T): T {
  const entry = entries.get(id) ?? initial;
  entries.delete(id);
  entries.set(id, entry);
  if (entries.size > MAX_REMEMBERED) entries.delete(entries.keys().next().value ?? '');
  return entry;
}
