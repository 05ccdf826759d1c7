const MIB = 1024 * 1024;
// Above the largest object that a server stores.
const MIN_LIMIT_MIB = 8;
const MAX_LIMIT_MIB = 256;
// A reply is held as pieces, as one text and as objects, and the next page arrives meanwhile.
const HEAP_PER_REPLY_BYTE = 16;

export class ReplyTooLargeError extends RangeError {}

/** The error for a reply of this size, if parsing it could exhaust the heap. */
export function checkReplySize(bytes: number, request: string): ReplyTooLargeError | undefined {
  if (bytes <= MIN_LIMIT_MIB * MIB) return undefined;
  const heapMib = process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit / MIB;
  const limitMib = Math.min(
    MAX_LIMIT_MIB,
    Math.max(MIN_LIMIT_MIB, Math.floor(heapMib / HEAP_PER_REPLY_BYTE)),
  );
  if (bytes <= limitMib * MIB) return undefined;
  const advice = limitMib < MAX_LIMIT_MIB ? ', or raise --max-old-space-size' : '';
  return new ReplyTooLargeError(
    `The reply to ${request} is over ${limitMib} MiB. Ask for less at once${advice}.`,
  );
}
