import { isRecord, type JsonRecord } from './json.ts';

/**
 * The key in `metadata` that marks an object of which parts were left out. It is a string, since a symbol or a
 * WeakSet would not survive `structuredClone`, and every edit of a cached object starts with a copy.
 */
export const TRIMMED = 'keelson.dev/trimmed';

/** For a write that takes the object as the whole truth. */
export function refuseTrimmed({ kind, metadata }: JsonRecord): void {
  if (!isRecord(metadata) || !metadata[TRIMMED]) return;
  throw new TypeError(
    `This ${String(kind)} was trimmed by an informer's transform or by metadataOf, so writing it whole would erase ` +
      'what it lacks. Use editObject, mutateStatus or a patch, or read the whole object with client.get.',
  );
}

/** For a write that erases nothing. The server would refuse the mark as an unknown field. */
export function withoutMark<T extends JsonRecord>(body: T): T {
  if (!isRecord(body['metadata']) || !(TRIMMED in body['metadata'])) return body;
  const { [TRIMMED]: _, ...metadata } = body['metadata'];
  return { ...body, metadata };
}
